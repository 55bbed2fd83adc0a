#include "trace-probes.h"

#include <math.h>

SondeWaits sonde_find_waits(const SondeDatabase *database) {
  SondeWaits waits = {0};
  guint count;
  const SondeMetric *metrics = sonde_database_get_metrics(database, &count);
  for (guint i = 0; sonde_database_has_weights(database) && i < MIN(count, sizeof waits); i++)
    waits.by_metric[i] = g_str_has_prefix(metrics[i].name, "Wait time");
  return waits;
}

SondeProbes *sonde_probes_new(double from_ns, double to_ns, guint count) {
  g_assert(count > 0 && from_ns >= 0 && from_ns <= to_ns);
  double step_ns = (to_ns - from_ns) / count;
  SondeProbes *self = g_new(SondeProbes, 1);
  *self = (SondeProbes){count, step_ns < 2 ? 0 : ilogb(step_ns), g_new(guint64, count)};
  for (guint i = 0; i < count; i++)
    self->ticks[i] = (guint64)ceil(ldexp(from_ns + i * step_ns, -(int)self->shift));
  guint64 n_ticks = self->ticks[count - 1] - self->ticks[0] + 1;
  self->firsts = g_new(guint32, n_ticks);
  for (guint64 tick = 0, probe = 0; tick < n_ticks; tick++) {
    while (self->ticks[probe] - self->ticks[0] < tick)
      probe++;
    self->firsts[tick] = probe;
  }
  return self;
}

void sonde_probes_free(SondeProbes *self) {
  g_free(self->ticks);
  g_free(self->firsts);
  g_free(self);
}

// Both count, for each probe, the elements from `first` on that are not later than it.
static void count_few(const SondeTraceLine *line, guint64 first, guint64 end, guint64 first_ns,
                      const SondeProbes *probes, guint32 *counts) {
  guint64 last_tick = probes->ticks[probes->count - 1] - probes->ticks[0];
  guint64 round_up = (G_GUINT64_CONSTANT(1) << probes->shift) - 1;
  memset(counts, 0, probes->count * sizeof *counts);
  for (guint64 i = first; i < end; i++) {
    guint64 tick = (line->elements[i].time_ns - first_ns + round_up) >> probes->shift;
    counts[probes->firsts[MIN(tick, last_tick)]] = i - first + 1;
  }
  for (guint32 i = 0, count = 0; i < probes->count; i++)
    counts[i] = count = MAX(count, counts[i]);
}

static void count_many(const SondeTraceLine *line, guint64 first, guint64 end, guint64 start_ns,
                       const SondeProbes *probes, guint32 *counts) {
  guint64 low = first, usual_step = (end - first) / probes->count + 1;
  for (guint i = 0; i < probes->count; i++) {
    guint64 after_ns = start_ns + (probes->ticks[i] << probes->shift) + 1, high = low;
    for (guint64 step = usual_step; high < end && line->elements[high].time_ns < after_ns;
         step *= 2) {
      low = high + 1;
      high = MIN(high + step, end);
    }
    low = sonde_trace_line_find_between(line, after_ns, low, high);
    counts[i] = (guint32)MIN(low - first, G_MAXUINT32);
  }
}

void sonde_probe_samples(const SondeTraceLine *line, const SondeWaits *waits, guint64 start_ns,
                         const SondeProbes *probes, SondeCell *cells) {
  enum { FEW_PER_PROBE = 16 };
  guint64 first_ns = start_ns + (probes->ticks[0] << probes->shift);
  guint64 last_ns = start_ns + (probes->ticks[probes->count - 1] << probes->shift);
  guint64 first = sonde_trace_line_find(line, first_ns + 1);
  guint64 end = sonde_trace_line_find_between(line, last_ns + 1, first, line->length);
  if (end - first <= (guint64)FEW_PER_PROBE * probes->count)
    count_few(line, first, end, first_ns, probes, cells);
  else
    count_many(line, first, end, start_ns, probes, cells);

  const SondeTraceLine own = *line; // The compiler cannot know that writing cells leaves it alone.
  for (guint i = 0; i < probes->count; i++) {
    guint64 index = first + cells[i] - 1, time_ns = start_ns + (probes->ticks[i] << probes->shift);
    if (index >= own.length - 1 || !own.length ||
        time_ns - own.elements[index].time_ns >= own.longest_ns) {
      cells[i] = 0;
      continue;
    }
    guint32 context = sonde_trace_line_get_context(&own, index);
    guint waiting = own.weights ? waits->by_metric[own.weights[index] >> SONDE_METRIC_SHIFT] : 0;
    cells[i] = context * 2 + (waiting & (context != 0));
  }
}
