#include "pattern.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

static gboolean is_expression(const char *text) {
  return strlen(text) > 2 && *text == '/' && g_str_has_suffix(text, "/");
}

static char *translate(const char *text, SondeMatch match) {
  if (is_expression(text))
    return g_strndup(text + 1, strlen(text) - 2);
  g_autofree char *escaped = g_regex_escape_string(text, -1);
  GString *source = g_string_new(NULL);
  for (const char *at = escaped; *at; at++)
    if (*at == '\\' && (at[1] == '*' || at[1] == '?'))
      g_string_append(source, *++at == '*' ? ".*" : ".");
    else if (*at == '\\')
      g_string_append_len(source, at++, 2);
    else
      g_string_append_c(source, *at);
  if (match == SONDE_MATCH_NAME)
    g_string_append(g_string_prepend_c(source, '^'), "(?:$|\\(| \\[|\\.so)");
  return g_string_free(source, FALSE);
}

GRegex *sonde_pattern_compile(const char *given, SondeMatch match, GError **error) {
  g_autofree char *text = g_strstrip(g_utf8_make_valid(given, -1));
  if (!*text) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _("The pattern is empty"));
    return NULL;
  }
  g_autofree char *source = translate(text, match);
  return g_regex_new(source, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_OPTIMIZE, 0, error);
}

char *sonde_pattern_quote(const char *name) {
  if (!strpbrk(name, "*?/"))
    return g_strdup(name);
  g_autofree char *escaped = g_regex_escape_string(name, -1);
  return g_strconcat("/^", escaped, "$/", NULL);
}
