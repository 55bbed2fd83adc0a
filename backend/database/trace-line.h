// One profile's trace as it lies in the mapped files, for loops that read millions of elements.
#pragma once

#include "format.h"
#include "model.h"

typedef struct {
  const V4TraceElement *elements;
  const guint64 *weights; // NULL in a database from elsewhere.
  guint64 length;
  // An element lasts until the next, or this long. Other tools leave a blocked thread's trace open.
  guint64 longest_ns;
  const guint32 *context_by_id;
  guint32 n_ids, n_metrics;
} SondeTraceLine;

static inline guint32 sonde_trace_line_get_context(const SondeTraceLine *line, guint64 index) {
  guint32 id = line->elements[index].context;
  return id < line->n_ids ? line->context_by_id[id] : 0;
}

static inline SondeTraceElement sonde_trace_line_get(const SondeTraceLine *line, guint64 index) {
  SondeTraceElement element = {.time_ns = line->elements[index].time_ns,
                               .context = sonde_trace_line_get_context(line, index)};
  guint64 word = line->weights ? line->weights[index] : 0;
  if (word >> SONDE_METRIC_SHIFT < line->n_metrics) {
    guint8 twin = word >> SONDE_TWIN_SHIFT;
    element.metric = word >> SONDE_METRIC_SHIFT;
    element.weight = word & SONDE_MAX_WEIGHT;
    element.twin = twin <= line->n_metrics ? twin : 0;
  }
  return element;
}

// The last element takes no time.
static inline guint64 sonde_trace_line_get_end(const SondeTraceLine *line, guint64 index) {
  guint64 start_ns = line->elements[index].time_ns;
  guint64 next_ns = line->elements[index + (index + 1 < line->length)].time_ns;
  return next_ns > start_ns ? start_ns + MIN(next_ns - start_ns, line->longest_ns) : start_ns;
}

// The index of the first element at or after `time_ns`, from `low` up to `high`.
static inline guint64 sonde_trace_line_find_between(const SondeTraceLine *line, guint64 time_ns,
                                                    guint64 low, guint64 high) {
  while (low < high) {
    guint64 middle = low + (high - low) / 2;
    if (line->elements[middle].time_ns < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// As above, in the whole line. It may be the line's length.
static inline guint64 sonde_trace_line_find(const SondeTraceLine *line, guint64 time_ns) {
  return sonde_trace_line_find_between(line, time_ns, 0, line->length);
}
