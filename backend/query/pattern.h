// Patterns as users type them, in any letter case: plain text, text with the wildcards * and ?, or
// a /regular expression/ between slashes.
#pragma once

#include <glib.h>

typedef enum {
  SONDE_MATCH_PART,
  SONDE_MATCH_NAME, // A whole name, less a function's parameters or a library's ".so" and version.
} SondeMatch;

GRegex *sonde_pattern_compile(const char *text, SondeMatch match, GError **error);

// A pattern for this very name.
char *sonde_pattern_quote(const char *name);

static inline gboolean sonde_pattern_matches(const GRegex *pattern, const char *text) {
  return g_regex_match(pattern, text, 0, NULL);
}
