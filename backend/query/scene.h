// What a timeline looks at: its rows, the part of them and of the time that is in sight, and a
// lens.
#pragma once

#include "lens.h"
#include "sheet.h"

// Times are from the start of the run. Rows count from 0, and may be cut.
typedef struct {
  double from_ns, to_ns, first_row, end_row;
} SondeViewport;

typedef struct {
  SondeLens *lens;
  GArray *rows; // guint32 profiles.
  SondeViewport viewport;
} SondeScene;

SondeScene sonde_scene_copy(const SondeScene *scene);
void sonde_scene_clear(SondeScene *scene);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeScene, sonde_scene_clear)

// Says how to get a trace, and returns FALSE, where there is none.
gboolean sonde_require_trace(const SondeDatabase *database, GError **error);

#define SONDE_ORDER_BY_RANK G_MAXUINT

// The selected profiles that have samples: by rank, or falling by a metric.
GArray *sonde_list_timeline_rows(SondeSheet *sheet, guint metric);

// Runtimes start threads that only wait, and these would crowd out the rest. Removes them from
// `rows`, unless the selection names threads. Returns how many went.
guint sonde_drop_idle_rows(GArray *rows, const SondeCosts *costs, const double *activity);

// By profile: its busy time as a share of the busiest one's. `whole` is of the whole run.
double *sonde_measure_activity(SondeCosts *whole);

// All rows and all time.
SondeViewport sonde_scene_get_home(const SondeScene *scene);

// All rows, and the time of the costs' selection, which is empty if that lies after the run.
SondeViewport sonde_scene_get_selected(const SondeScene *scene, const SondeCosts *costs);

static inline gboolean sonde_viewport_equal(const SondeViewport *a, const SondeViewport *b) {
  return a->from_ns == b->from_ns && a->to_ns == b->to_ns && a->first_row == b->first_row &&
         a->end_row == b->end_row;
}

enum { SONDE_LEAST_VIEWPORT_NS = 100 };

// The nearest that lies within `home`, and is no smaller than a row and that time.
SondeViewport sonde_viewport_confine(SondeViewport viewport, const SondeViewport *home);

// The rows from `first` up to `end` are at least partly in sight.
void sonde_scene_find_rows(const SondeScene *scene, guint *first, guint *end);

// Their guint32 profiles.
GArray *sonde_scene_list_profiles(const SondeScene *scene);

const SondeProfile *sonde_scene_get_profile(const SondeScene *scene, guint row);
void sonde_scene_probe(const SondeScene *scene, guint row, const SondeProbes *probes,
                       SondeCell *cells);
SondeCell sonde_scene_probe_at(const SondeScene *scene, guint row, double time_ns);

typedef struct {
  guint32 key;
  double running_ns, waiting_ns;
  double fraction; // Of the time of all.
} SondeShare;

// The SondeShare of each of the lens's keys in a region, from every sample, the greatest first.
GArray *sonde_measure_region(const SondeLens *lens, const SondeRegion *region, const SondeJob *job,
                             GError **error);
