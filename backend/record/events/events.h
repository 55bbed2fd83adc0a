// What a recording measures: turns the user's EVENT[@PERIOD|@fHZ] into settings and metrics.
#pragma once

#include "../format/measurement.h"

enum { SONDE_METRIC_CPU, SONDE_METRIC_WAIT };

typedef struct {
  SondeSettings settings; // All but the socket and the token.
  guint64 wait_period_ns;
  double rank_fraction; // The share of a job's ranks that is measured.
  GArray *metrics;      // SondeMeasuredMetric
  guint32 counter_metrics[SONDE_MAX_COUNTERS];
  guint64 clock_metrics; // A bit for each metric that counts CPU time in nanoseconds.
  GStringChunk *names;
  GPtrArray *notes; // Sentences on what is not measured as it was asked for.
} SondeEvents;

// With the default events.
SondeEvents *sonde_events_new(void);
void sonde_events_free(SondeEvents *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeEvents, sonde_events_free)

// Refuses, with the cause and the remedy, an event that would not work on this machine.
gboolean sonde_events_add(SondeEvents *events, const char *text, GError **error);

// Whether such a refusal would be the same on any machine.
gboolean sonde_events_error_is_mistake(const GError *error);

// Call once all events are added. Chooses the clock, and lowers a rate above the scheduler's tick
// where that cannot be had.
void sonde_events_settle_clock(SondeEvents *events);

typedef struct {
  char *name, *description;
  const char *family; // Translated.
} SondeEventInfo;

// The events that can be sampled here: a SondeEventInfo each. `obstacle`, if set, gets a sentence
// on why counters or those of the hardware are missing.
GArray *sonde_events_list(char **obstacle);
