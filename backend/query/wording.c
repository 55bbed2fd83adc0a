#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

char *sonde_format_value(double value, const char *unit) {
  static const char *const prefixes[] = {"n", "µ", "m", "", "k", "M", "G", "T", "P", "E"};
  enum { PLAIN = 3 };
  if (value == 0)
    return g_strdup("");
  if (g_str_equal(unit, "µs"))
    return sonde_format_value(value / 1e6, "s");
  gboolean is_time = g_str_equal(unit, "s");
  // Sums over thousands of threads.
  if (is_time && fabs(value) >= 9999.5)
    return sonde_format_value(value / 3600, "h");
  int prefix = PLAIN, last = is_time ? PLAIN : (int)G_N_ELEMENTS(prefixes) - 1;
  for (; is_time && prefix > 0 && fabs(value) < 0.9995; prefix--)
    value *= 1000;
  for (; prefix < last && fabs(value) >= 999.5; prefix++)
    value /= 1000;
  const char *space = *unit || prefix != PLAIN ? " " : "";
  if (fabs(value) < 0.9995 || fabs(value) >= 1e9)
    return g_strdup_printf("%.3g%s%s%s", value, space, prefixes[prefix], unit);
  gboolean whole = !is_time && prefix == PLAIN && value == round(value);
  int decimals = whole || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
  return g_strdup_printf("%.*f%s%s%s", decimals, value, space, prefixes[prefix], unit);
}

char *sonde_format_power_of_two(double bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  gsize unit = 0;
  for (; bytes >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
    bytes /= 1024;
  return g_strdup_printf("%.0f %s", bytes, units[unit]);
}

char *sonde_format_percent(double share) {
  // Translators: a percentage, such as 12.5%.
  return isnan(share) ? g_strdup("")
                      : g_strdup_printf(_("%.1f%%"), fabs(share) < 5e-4 ? 0 : 100 * share);
}

char *sonde_format_moment(double ns, double step_ns) {
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  int unit = 0;
  for (; unit < 3 && fmax(ns, step_ns) >= 999.9999; unit++) {
    ns /= 1000;
    step_ns /= 1000;
  }
  int decimals = (int)CLAMP(ceil(-log10(step_ns) - 1e-9), 0, 3 * unit);
  return g_strdup_printf("%.*f %s", decimals, ns, units[unit]);
}

char *sonde_format_time_range(double from_ns, double to_ns) {
  g_autofree char *from = sonde_format_moment(from_ns, (to_ns - from_ns) / 20);
  g_autofree char *to = sonde_format_moment(to_ns, (to_ns - from_ns) / 20);
  return g_strconcat(from_ns > 0 ? from : "0", " – ", to, NULL);
}

char *sonde_profile_dup_label(const SondeProfile *profile, gboolean is_short) {
  GString *text = g_string_new(NULL);
  if (profile->rank >= 0)
    g_string_append_printf(text, is_short ? "%ld" : _("rank %ld"), (long)profile->rank);
  const char *separator = !text->len ? "" : !is_short ? ", " : profile->gpu_stream >= 0 ? " " : ".";
  if (profile->gpu_stream >= 0)
    g_string_append_printf(g_string_append(text, separator),
                           is_short ? _("GPU %ld") : _("GPU stream %ld"),
                           (long)profile->gpu_stream);
  else if (profile->thread >= 0)
    g_string_append_printf(g_string_append(text, separator), is_short ? "%ld" : _("thread %ld"),
                           (long)profile->thread);
  return g_string_free(text, FALSE);
}

// The length of what begins at `at` and only looks like brackets, as in `operator<<`.
static gsize measure_literal(const char *at) {
  static const char anonymous[] = "(anonymous namespace)", word[] = "operator";
  if (g_str_has_prefix(at, anonymous))
    return strlen(anonymous);
  if (g_str_has_prefix(at, "operator()"))
    return strlen("operator()");
  return g_str_has_prefix(at, word) ? strlen(word) + strspn(at + strlen(word), "<>=-") : 0;
}

char *sonde_shorten_name(const char *name) {
  if (*name == '<')
    return g_strdup(name);
  GString *text = g_string_new(NULL);
  int depth = 0;
  for (const char *at = name; *at;) {
    gsize length = measure_literal(at);
    gboolean opens = !length && (*at == '<' || *at == '(');
    gboolean closes = !length && depth > 0 && (*at == '>' || *at == ')');
    length = MAX(length, 1);
    depth -= closes;
    if (depth == 0)
      g_string_append_len(text, at, (gssize)length);
    if (opens && depth++ == 0 && at[1] != '>' && at[1] != ')')
      g_string_append(text, "…");
    at += length;
  }
  return g_string_free(text, FALSE);
}

char *sonde_scope_dup_label(const SondeScope *scope, guint room) {
  // Rows that the analysis or the call tree names.
  static const char *const made_up[] = {
      N_("main thread"),           N_("application thread"), N_("<partial call paths>"),
      N_("<program start-up>"),    N_("<frames left out>"),  N_("<lost samples>"),
      N_("<code without a file>"), N_("<no call path>"),     N_("<no module>"),
      N_("<no source file>"),      N_("<unknown function>"), N_("<pruned calls>"),
      N_("<measuring>"),           N_("<OpenMP overhead>"),  N_("<OpenMP barrier wait>"),
      N_("<OpenMP lock wait>"),    N_("<OpenMP idle>"),      N_("<not running>")};
  if (scope->kind == SONDE_KIND_LOOP)
    return g_strdup_printf(_("loop at %s"), scope->name + strlen("loop at "));
  if (g_str_has_prefix(scope->name, "parallel region at "))
    return g_strdup_printf(_("parallel region at %s"), scope->name + strlen("parallel region at "));
  if (g_str_has_prefix(scope->name, "task at "))
    return g_strdup_printf(_("task at %s"), scope->name + strlen("task at "));
  for (gsize i = 0; i < G_N_ELEMENTS(made_up); i++)
    if (g_str_equal(scope->name, made_up[i]))
      return g_strdup(_(made_up[i]));
  if (scope->kind == SONDE_KIND_FUNCTION && g_utf8_strlen(scope->name, -1) > room)
    return sonde_shorten_name(scope->name);
  return g_strdup(scope->name);
}

char *sonde_scope_dup_place(const SondeCallTree *tree, const SondeScope *scope) {
  const char *path = scope->file ? sonde_database_get_file(tree->database, scope->file)->path
                                 : sonde_database_get_module(tree->database, scope->module);
  g_autofree char *name = path ? g_path_get_basename(path) : g_strdup("");
  return scope->line ? g_strdup_printf("%s:%u", name, scope->line) : g_steal_pointer(&name);
}

char *sonde_dup_printable(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *printable = g_string_new(NULL);
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    g_string_append_unichar(printable, g_unichar_iscntrl(character) ? ' ' : character);
  }
  return g_string_free(printable, FALSE);
}
