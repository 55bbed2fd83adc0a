#include "queueing.h"

#include <math.h>

// A thread that is neither running nor blocked between its first sample and its last is queued.
double sonde_measure_queueing(const SondeEvidence *evidence, const SondeThreadTime *thread) {
  SondeTraceLine line = sonde_database_get_trace_line(evidence->tree->database, thread->profile);
  if (!line.length || !evidence->facts || sonde_facts_get_number(evidence->facts, "pauses") > 0)
    return 0;
  const SondeRegion *region = &evidence->costs->region;
  double first_ns = (double)(line.elements[0].time_ns - evidence->facts->start_ns),
         last_ns = (double)(line.elements[line.length - 1].time_ns - evidence->facts->start_ns);
  double seconds =
      (fmin(last_ns, (double)region->to_ns) - fmax(first_ns, (double)region->from_ns)) / 1e9;
  for (SondeActivity activity = 0; activity < SONDE_N_ACTIVITIES; activity++)
    seconds -= thread->seconds[activity];
  return fmax(seconds, 0);
}

double sonde_measure_hold_up(const SondeEvidence *evidence) {
  const SondeThreadTime *thread = evidence->busiest;
  return thread && thread->running > 0
             ? sonde_measure_queueing(evidence, thread) *
                   fmin(sonde_thread_time_get_useful(thread) / thread->running, 1)
             : 0;
}
