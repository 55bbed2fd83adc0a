// Slow work on another thread, one piece at a time. A new piece cancels the last, and takes the
// place of any that is still waiting.
#pragma once

#include "job.h"

// `data` holds both what a piece needs and what it makes.
typedef struct {
  void (*run)(gpointer data, const SondeJob *job); // On another thread.
  void (*done)(gpointer owner, gpointer data);     // In the main loop, unless it was cancelled.
  GDestroyNotify free;
  gboolean is_never_stale; // A later piece waits for it, and does not cancel it.
} SondeWorkType;

// All zero at first. It lies inside its owner, a GObject, which a running piece keeps alive.
typedef struct {
  GCancellable *running;
  const SondeWorkType *next_type;
  gpointer next_data;
} SondeWork;

void sonde_work_start(SondeWork *work, gpointer owner, const SondeWorkType *type, gpointer data);
void sonde_work_cancel(SondeWork *work);

static inline gboolean sonde_work_is_busy(const SondeWork *work) {
  return work->running != NULL;
}
