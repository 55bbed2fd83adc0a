#include "kernel-time.h"

#include <glib/gi18n.h>

void sonde_explain_kernel_row(SondeMeasurementWriter *writer, guint64 row_ns, guint64 cpu_ns) {
  enum { WORTH_A_NOTE_NS = 100000000 };
  if (row_ns < MAX(WORTH_A_NOTE_NS, cpu_ns / 10))
    return;
  g_autofree char *note =
      g_strdup_printf(_("Time in the kernel has no call paths, and counts under “%s”. An "
                        "administrator can allow them with “sysctl kernel.perf_event_paranoid=1”"),
                      SONDE_KERNEL_ROW);
  sonde_measurement_writer_set_fact(writer, "note", note);
}

struct SondeKernelTime {
  const SondeKernelSink *sink;
  gpointer data;
  pid_t tid;
  guint64 period_ns, *scratch;
  gboolean has_tried_ring;
  SondeStackRing *ring;
  SondeRingLosses losses;
  guint64 next_ns; // Of a sample that has been taken from the ring too early, or 0.
  guint32 next_node;
  guint64 sampled_ns;
  gint64 unsampled_ns; // Reported, less sampled.
  gint64 n_excess;     // Samples beyond what has been reported. As many of the next do not count.
};

SondeKernelTime *sonde_kernel_time_new(pid_t tid, guint64 period_ns, guint64 *scratch,
                                       const SondeKernelSink *sink, gpointer data) {
  SondeKernelTime *self = g_new(SondeKernelTime, 1);
  *self = (SondeKernelTime){
      .sink = sink, .data = data, .tid = tid, .period_ns = period_ns, .scratch = scratch};
  return self;
}

void sonde_kernel_time_free(SondeKernelTime *self) {
  g_clear_pointer(&self->ring, sonde_stack_ring_free);
  g_free(self);
}

static void emit_samples(SondeKernelTime *self, guint64 until_ns) {
  for (SondeRingSample sample; self->next_ns <= until_ns;) {
    if (self->next_node && self->n_excess > 0) {
      self->n_excess--;
    } else if (self->next_node) {
      self->sink->emit(self->data, self->next_ns, self->period_ns, self->next_node);
      self->unsampled_ns -= (gint64)self->period_ns;
    }
    self->next_ns = self->next_node = 0;
    if (!self->ring || !sonde_stack_ring_take(self->ring, self->scratch, &sample))
      return;
    self->next_ns = self->sampled_ns = sample.time_ns;
    self->next_node = self->sink->locate(self->data, &sample.copy);
  }
}

// Reports and samples are two estimates of the same time, and may differ by a few samples.
void sonde_kernel_time_report(SondeKernelTime *self, guint64 time_ns, guint64 kernel_ns) {
  enum { DOUBTFUL_SAMPLES = 4 };
  emit_samples(self, time_ns);
  self->unsampled_ns += (gint64)kernel_ns;
  self->n_excess = -self->unsampled_ns / (gint64)self->period_ns;
  gint64 sure_ns =
      self->unsampled_ns - (self->ring ? DOUBTFUL_SAMPLES * (gint64)self->period_ns : 0);
  if (sure_ns > 0) {
    self->sink->emit(self->data, time_ns, sure_ns, 0);
    self->unsampled_ns -= sure_ns;
  }
}

gboolean sonde_kernel_time_catch_up(SondeKernelTime *self) {
  enum { QUIET_NS = 100000000 };
  if (!self->has_tried_ring)
    self->ring = sonde_stack_ring_new_for_kernel(self->tid, self->period_ns, &self->losses);
  self->has_tried_ring = TRUE;
  emit_samples(self, G_MAXUINT64);
  return self->sampled_ns + QUIET_NS > sonde_clock_ns(CLOCK_MONOTONIC);
}
