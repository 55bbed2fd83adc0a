// The colour of each function, which is the same in every view of a run. Immutable.
#pragma once

#include "costs.h"

// As 0xRRGGBB.
typedef guint32 SondeColour;

typedef struct {
  char *pattern;
  SondeColour colour;
} SondeColourRule;

enum { SONDE_MOST_COLOUR_RULES = 100 };

// An empty array of SondeColourRule that owns their patterns.
GArray *sonde_colour_rules_new(void);

// The user's rules, which hold for all runs.
GArray *sonde_colour_rules_load(GError **error);
gboolean sonde_colour_rules_save(const GArray *rules, GError **error);

typedef struct {
  SondeColour colours[128]; // By slot. Slot 0 is not used.
  guint8 *slot_by_scope;
} SondePalette;

// `whole` has the costs of the whole run. The first of `rules` that matches a name holds.
SondePalette *sonde_palette_new(const SondeCosts *whole, const GArray *rules);
SondePalette *sonde_palette_ref(SondePalette *palette);
void sonde_palette_unref(SondePalette *palette);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondePalette, sonde_palette_unref)

static inline SondeColour sonde_palette_get(const SondePalette *palette, guint32 scope) {
  return palette->colours[palette->slot_by_scope[scope]];
}

// `share` of the first, and the rest of the second.
SondeColour sonde_mix_colours(SondeColour first, SondeColour second, double share);
