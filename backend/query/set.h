// A set of ranks or threads as users type it: `0-3,8,16-63:4`, or `min:max:stride`.
#pragma once

#include <glib.h>

typedef struct SondeSet SondeSet;

SondeSet *sonde_set_parse(const char *text, GError **error);
SondeSet *sonde_set_copy(const SondeSet *set);
void sonde_set_free(SondeSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeSet, sonde_set_free)

gboolean sonde_set_contains(const SondeSet *set, gint64 number);

// Whether they were typed alike. Either may be NULL.
gboolean sonde_set_equal(const SondeSet *a, const SondeSet *b);

// As it could be typed.
char *sonde_set_to_string(const SondeSet *set);
