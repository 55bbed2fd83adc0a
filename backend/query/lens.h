// What the timeline shows for each context: the function at some call depth, or the kind of work.
// Immutable.
#pragma once

#include "listing.h"
#include "palette.h"

typedef enum {
  SONDE_ACTIVITY_NONE,
  SONDE_ACTIVITY_COMPUTING,
  SONDE_ACTIVITY_MPI,
  SONDE_ACTIVITY_OPENMP,
  SONDE_ACTIVITY_IO,
  SONDE_ACTIVITY_WAITING, // In none of the others.
  SONDE_ACTIVITY_GPU,     // In its runtime, mostly waiting for it. On a stream, its work.
  SONDE_N_ACTIVITIES
} SondeActivity;

static inline SondeActivity sonde_activity_when_waiting(SondeActivity activity) {
  return activity == SONDE_ACTIVITY_COMPUTING ? SONDE_ACTIVITY_WAITING : activity;
}

static inline gboolean sonde_activity_is_useful(SondeActivity activity) {
  return activity == SONDE_ACTIVITY_COMPUTING || activity == SONDE_ACTIVITY_IO;
}

SondeColour sonde_activity_get_colour(SondeActivity activity);
const char *sonde_activity_get_label(SondeActivity activity); // Translated.

// Appends a column for each activity from computing on.
SondeListing *sonde_add_activity_columns(SondeListing *listing, const char *unit);

typedef struct {
  gboolean is_by_state;
  guint depth;       // 0 is the entry. A shorter stack shows its innermost function.
  guint32 highlight; // A function's scope, or 0. What is not in it or below it is dimmed.
} SondeFocus;

// A shade is a slot of the palette or an activity, with this added where it is dimmed. 0 is a gap.
enum { SONDE_DIMMED = 128 };

typedef struct {
  SondeCallTree *tree;
  SondePalette *palette;
  SondeFocus focus;
  guint deepest;           // The greatest depth of any stack.
  guint32 *key_by_context; // A scope, or an activity.
  guint8 *shade_by_context;
} SondeLens;

// A lens by state needs no palette.
SondeLens *sonde_lens_new(SondeCallTree *tree, SondePalette *palette, SondeFocus focus);
SondeLens *sonde_lens_ref(SondeLens *lens);
void sonde_lens_unref(SondeLens *lens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeLens, sonde_lens_unref)

static inline guint32 sonde_lens_get_key(const SondeLens *lens, SondeCell cell) {
  guint32 key = lens->key_by_context[sonde_cell_get_context(cell)];
  return lens->focus.is_by_state && sonde_cell_is_waiting(cell) ? sonde_activity_when_waiting(key)
                                                                : key;
}

SondeColour sonde_lens_get_shade_colour(const SondeLens *lens, guint shade, gboolean is_waiting);
SondeColour sonde_lens_get_key_colour(const SondeLens *lens, guint32 key);

// The name is the same in every locale. The label is for people.
const char *sonde_lens_get_name(const SondeLens *lens, guint32 key);
char *sonde_lens_dup_label(const SondeLens *lens, guint32 key, guint room);

// Like "Function at depth 3".
char *sonde_lens_describe(const SondeLens *lens);

// The least depth at which these guint32 profiles are seen to pass through phases.
guint sonde_choose_depth(SondeCallTree *tree, const GArray *profiles);

// One of the rows from `first` up to `end`, to stand for them. A fixed step could fall in with the
// pattern of threads in a rank.
static inline guint sonde_pick_between(guint64 first, guint64 end) {
  return first + (first * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 40) % (end - first);
}

// The same for part number `nth` of `count` equal ones.
static inline guint sonde_pick_nth(guint64 nth, guint count, guint first, guint end) {
  return sonde_pick_between(first + nth * (end - first) / count,
                            first + (nth + 1) * (end - first) / count);
}
