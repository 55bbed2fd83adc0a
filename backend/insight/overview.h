// A run at a glance: what bounds it, where the time went, what is hottest, and what to fix. For a
// study: what has changed, or how it scales. The terminal, the web page and the window all show it.
#pragma once

#include "findings.h"

typedef enum {
  SONDE_OVERVIEW_SPLIT, // A row for each SondeActivity that has time.
  SONDE_OVERVIEW_USE,   // In steps of time, the mean number of threads in each activity.
  SONDE_OVERVIEW_FINDINGS,
  SONDE_OVERVIEW_KERNELS,
  SONDE_OVERVIEW_COPIES,
  SONDE_OVERVIEW_FUNCTIONS,
  SONDE_OVERVIEW_LOOPS,
  SONDE_OVERVIEW_ASSESSMENT,
  SONDE_OVERVIEW_TOTALS, // Of a comparison.
  SONDE_OVERVIEW_CHANGES,
  SONDE_OVERVIEW_SCALING, // Of a scaling study.
  SONDE_OVERVIEW_LOSSES,
  SONDE_N_OVERVIEW_PARTS
} SondeOverviewPart;

enum { SONDE_SPLIT_ACTIVITY, SONDE_SPLIT_SECONDS, SONDE_SPLIT_SHARE, SONDE_SPLIT_KEY };
enum { SONDE_USE_FROM, SONDE_USE_TO, SONDE_USE_COMPUTING };

typedef struct {
  const char *title, *hint, *if_empty; // Untranslated.
  guint n_first;                       // The most rows for a glance.
} SondeOverviewHeading;
extern const SondeOverviewHeading sonde_overview_headings[SONDE_N_OVERVIEW_PARTS];

typedef struct {
  char *verdict; // One sentence.
  double elapsed;
  guint n_threads;
  // NULL if it belongs to another kind of database, and empty if this one lacks what it needs.
  SondeListing *parts[SONDE_N_OVERVIEW_PARTS];
} SondeOverview;

// NULL if the job is cancelled.
SondeOverview *sonde_overview_new(SondeSheet *sheet, const SondeJob *job);
SondeOverview *sonde_overview_ref(SondeOverview *overview);
void sonde_overview_unref(SondeOverview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeOverview, sonde_overview_unref)

static inline gboolean sonde_overview_has(const SondeOverview *overview, SondeOverviewPart part) {
  return overview->parts[part] && overview->parts[part]->rows->len;
}

// How many of a part's rows are worth a glance, or with `times` above 1 a longer look.
guint sonde_overview_count_first(const SondeOverview *overview, SondeOverviewPart part,
                                 guint times);

static inline SondeActivity sonde_split_get_activity(const SondeListing *split, guint row) {
  return (SondeActivity)sonde_listing_get(split, row)->cells[SONDE_SPLIT_KEY].number;
}

// Like "up to 1.20 s, 31.0% of the run", or "" for a finding that costs no time.
char *sonde_overview_dup_saving(const SondeOverview *overview, guint finding);

// One HTML page that needs no other file. The caller checks the stream for errors.
void sonde_overview_write_html(const SondeOverview *overview, const SondeCosts *costs,
                               FILE *stream);
