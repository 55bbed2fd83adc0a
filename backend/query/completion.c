#include "completion.h"

#include "formula-functions.h"

static void clear_completion(gpointer data) {
  SondeCompletion *completion = data;
  g_free(completion->text);
  g_free(completion->hint);
}

// Returns whether the cursor is inside quotes.
static gboolean find_word(const char *formula, gsize cursor, gsize *start, gsize *end) {
  gboolean is_quoted = FALSE;
  *start = 0;
  for (gsize at = 0; at < cursor; at++) {
    char next = formula[at];
    if (next == '"')
      *start = (is_quoted = !is_quoted) ? at : at + 1;
    else if (!is_quoted && !g_ascii_isalpha(next) && next != '_' && (guchar)next < 128 &&
             (at == *start || !g_ascii_isdigit(next)))
      *start = at + 1;
  }
  *end = cursor + (is_quoted && formula[cursor] == '"');
  return is_quoted;
}

static void add_metrics(GArray *list, const SondeMetrics *metrics, const char *own_name,
                        const char *begun, gboolean from_start) {
  for (guint i = 0; i < metrics->count; i++) {
    const SondeMetricInfo *info = &metrics->all[i];
    g_autofree char *folded = g_utf8_casefold(info->name, -1);
    const char *found = strstr(folded, begun);
    if (!found || (found == folded) != from_start || info->fault.message ||
        !g_strcmp0(info->name, own_name))
      continue;
    SondeCompletion completion = {sonde_formula_quote(info->name),
                                  info->definition
                                      ? g_strdup(info->definition->formula)
                                      : g_strdup_printf("$%u (I), $%u (E)", 2 * i, 2 * i + 1)};
    g_array_append_val(list, completion);
  }
}

static void add_functions(GArray *list, const char *begun) {
  guint count;
  const SondeOperation *all = sonde_list_operations(&count);
  for (const SondeOperation *function = all; function < all + count; function++)
    if (function->parameters && g_str_has_prefix(function->name, begun)) {
      SondeCompletion completion = {
          g_strconcat(function->name, function->most ? "(" : "", NULL),
          g_strdup_printf("%s(%s)", function->name, function->parameters)};
      g_array_append_val(list, completion);
    }
}

GArray *sonde_complete_formula(const SondeMetrics *metrics, const char *own_name,
                               const char *formula, gsize cursor, gsize *start, gsize *end) {
  GArray *list = g_array_new(FALSE, FALSE, sizeof(SondeCompletion));
  g_array_set_clear_func(list, clear_completion);
  gboolean is_quoted = find_word(formula, cursor, start, end);
  g_autofree char *begun =
      g_utf8_casefold(formula + *start + is_quoted, (gssize)(cursor - *start - is_quoted));
  add_metrics(list, metrics, own_name, begun, TRUE);
  if (!is_quoted)
    add_functions(list, begun);
  add_metrics(list, metrics, own_name, begun, FALSE);
  return list;
}
