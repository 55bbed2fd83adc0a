#include "gpu-work.h"

#include "interner.h"

typedef struct {
  guint64 from_ns, to_ns;
  guint32 context;
} Operation;

// Tallies that agree in this become one.
typedef struct {
  guint64 stretch, kind;
  guint32 place, subject;
} TallyKey;

typedef struct {
  SondeInterner *keys;
  GArray *tallies;
} Tallies;

typedef struct {
  guint64 key; // Its device and its id.
  GArray *operations;
  Tallies tallies;
} Stream;

typedef struct {
  GArray *samples;
  gboolean launches;
} Thread;

struct SondeGpuWork {
  const guint16 *metrics;
  guint64 stretch_ns;
  SondeInterner *stream_keys;
  GArray *streams, *threads;
};

static Tallies new_tallies(void) {
  return (Tallies){sonde_interner_new(sizeof(TallyKey)),
                   g_array_new(FALSE, FALSE, sizeof(SondeTally))};
}

static void clear_tallies(Tallies *self) {
  sonde_interner_free(self->keys);
  g_array_unref(self->tallies);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tallies, clear_tallies)

static void merge_tally(const SondeGpuWork *self, const Tallies *into, const SondeTally *tally) {
  guint32 id =
      sonde_interner_add(into->keys, &(TallyKey){tally->from_ns / self->stretch_ns, tally->kind,
                                                 tally->place, tally->subject});
  if (id == into->tallies->len) {
    g_array_append_vals(into->tallies, tally, 1);
    return;
  }
  SondeTally *sum = &g_array_index(into->tallies, SondeTally, id);
  sum->from_ns = MIN(sum->from_ns, tally->from_ns);
  sum->to_ns = MAX(sum->to_ns, tally->to_ns);
  sum->amounts.calls += tally->amounts.calls;
  sum->amounts.transfers += tally->amounts.transfers;
  sum->amounts.bytes += tally->amounts.bytes;
  sum->amounts.ns += tally->amounts.ns;
}

static void write_tallies(const SondeGpuWork *self, const Tallies *tallies,
                          SondeProfileBuilder *profile) {
  for (guint i = 0; i < tallies->tallies->len; i++)
    sonde_add_counted_tally(profile, self->metrics, g_array_index(tallies->tallies, SondeTally, i));
}

static void clear_stream(gpointer data) {
  Stream *stream = data;
  g_array_unref(stream->operations);
  clear_tallies(&stream->tallies);
}

static void clear_thread(gpointer thread) {
  g_array_unref(((Thread *)thread)->samples);
}

SondeGpuWork *sonde_gpu_work_new(guint64 length_ns, const guint16 *metrics) {
  enum { STRETCHES = 512, LEAST_STRETCH_NS = 1000000 };
  SondeGpuWork *self = g_new(SondeGpuWork, 1);
  *self = (SondeGpuWork){
      metrics, MAX(length_ns / STRETCHES, LEAST_STRETCH_NS), sonde_interner_new(sizeof(guint64)),
      g_array_new(FALSE, FALSE, sizeof(Stream)), g_array_new(FALSE, FALSE, sizeof(Thread))};
  g_array_set_clear_func(self->streams, clear_stream);
  g_array_set_clear_func(self->threads, clear_thread);
  return self;
}

void sonde_gpu_work_free(SondeGpuWork *self) {
  sonde_interner_free(self->stream_keys);
  g_array_unref(self->streams);
  g_array_unref(self->threads);
  g_free(self);
}

static Thread *reach_thread(SondeGpuWork *self, guint32 index) {
  while (self->threads->len <= index)
    g_array_append_vals(self->threads, &(Thread){g_array_new(FALSE, FALSE, sizeof(SondeWork))}, 1);
  return &g_array_index(self->threads, Thread, index);
}

void sonde_gpu_work_add_operation(SondeGpuWork *self, SondeGpuStream which, guint32 thread,
                                  const SondeTally *tally) {
  guint64 key = (guint64)which.device << 32 | which.id;
  guint32 id = sonde_interner_add(self->stream_keys, &key);
  if (id == self->streams->len)
    g_array_append_vals(self->streams,
                        &(Stream){key, g_array_new(FALSE, FALSE, sizeof(Operation)), new_tallies()},
                        1);
  const Stream *stream = &g_array_index(self->streams, Stream, id);
  g_array_append_vals(stream->operations, &(Operation){tally->from_ns, tally->to_ns, tally->place},
                      1);
  merge_tally(self, &stream->tallies, tally);
  reach_thread(self, thread)->launches = TRUE;
}

void sonde_gpu_work_add_sample(SondeGpuWork *self, guint32 thread, SondeWork sample) {
  g_array_append_val(reach_thread(self, thread)->samples, sample);
}

// For anything that begins with a guint64.
static int compare_keys(gconstpointer a, gconstpointer b) {
  guint64 x = *(const guint64 *)a, y = *(const guint64 *)b;
  return (x > y) - (x < y);
}

// An operation that begins before the last has ended keeps its whole cost, and is drawn after that.
static void write_trace(const SondeGpuWork *self, GArray *operations,
                        SondeProfileBuilder *profile) {
  guint64 end_ns = 0;
  g_array_sort(operations, compare_keys);
  for (guint i = 0; i < operations->len; i++) {
    const Operation *operation = &g_array_index(operations, Operation, i);
    if (i && operation->from_ns > end_ns)
      sonde_profile_builder_add_sample(profile, &(SondeTraceElement){end_ns});
    sonde_profile_builder_add_sample(
        profile, &(SondeTraceElement){MAX(operation->from_ns, end_ns), operation->context,
                                      self->metrics[SONDE_COUNTED_GPU_TIME] - 1,
                                      operation->to_ns - operation->from_ns});
    end_ns = MAX(end_ns, operation->to_ns);
  }
  sonde_profile_builder_add_sample(profile, &(SondeTraceElement){end_ns});
}

guint sonde_gpu_work_write_streams(SondeGpuWork *self, SondeBuilder *builder, SondeProfile who) {
  g_array_sort(self->streams, compare_keys);
  for (guint i = 0; i < self->streams->len; i++, who.gpu_stream++) {
    const Stream *stream = &g_array_index(self->streams, Stream, i);
    SondeProfileBuilder *profile = sonde_builder_begin_profile(builder, &who);
    write_trace(self, stream->operations, profile);
    write_tallies(self, &stream->tallies, profile);
    sonde_builder_end_profile(builder, profile);
  }
  return self->streams->len;
}

// From `time_ns` on, this much changes. Then: how things stand from then on.
typedef struct {
  guint64 time_ns;
  gint32 n_operations, n_threads;
  double idle_ns; // One thread's share of the idle time so far.
} Step;

static void add_steps(GArray *steps, guint64 from_ns, guint64 to_ns, int n_operations,
                      int n_threads) {
  g_array_append_vals(
      steps, (Step[]){{from_ns, n_operations, n_threads}, {to_ns, -n_operations, -n_threads}}, 2);
}

static double get_idle_ns(const Step *step, guint64 time_ns) {
  return step->idle_ns + (step->n_operations || step->n_threads <= 0
                              ? 0
                              : (double)(time_ns - step->time_ns) / step->n_threads);
}

static GArray *list_steps(const SondeGpuWork *self) {
  GArray *steps = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Step)), 1);
  for (guint i = 0; i < self->streams->len; i++) {
    const GArray *operations = g_array_index(self->streams, Stream, i).operations;
    for (guint k = 0; k < operations->len; k++)
      add_steps(steps, g_array_index(operations, Operation, k).from_ns,
                g_array_index(operations, Operation, k).to_ns, 1, 0);
  }
  for (guint i = 0; i < self->threads->len; i++) {
    const Thread *thread = &g_array_index(self->threads, Thread, i);
    for (guint k = 0; thread->launches && k < thread->samples->len; k++)
      add_steps(steps, g_array_index(thread->samples, SondeWork, k).from_ns,
                g_array_index(thread->samples, SondeWork, k).to_ns, 0, 1);
  }
  g_array_sort(steps, compare_keys);
  for (Step *step = (Step *)steps->data + 1; step < (Step *)steps->data + steps->len; step++) {
    step->idle_ns = get_idle_ns(step - 1, step->time_ns);
    step->n_operations += step[-1].n_operations;
    step->n_threads += step[-1].n_threads;
  }
  return steps;
}

// There is a step at that time.
static double find_idle_ns(const GArray *steps, guint64 time_ns) {
  return ((const Step *)bsearch(&time_ns, steps->data, steps->len, sizeof(Step), compare_keys))
      ->idle_ns;
}

void sonde_gpu_work_charge_idle_time(SondeGpuWork *self, SondeProfileBuilder *const *profiles) {
  g_autoptr(GArray) steps = list_steps(self);
  for (guint i = 0; i < self->threads->len; i++) {
    const Thread *thread = &g_array_index(self->threads, Thread, i);
    g_auto(Tallies) tallies = new_tallies();
    for (guint k = 0; thread->launches && k < thread->samples->len; k++) {
      const SondeWork *sample = &g_array_index(thread->samples, SondeWork, k);
      guint64 ns =
          (guint64)(find_idle_ns(steps, sample->to_ns) - find_idle_ns(steps, sample->from_ns));
      if (ns)
        merge_tally(self, &tallies,
                    &(SondeTally){sample->from_ns,
                                  sample->to_ns,
                                  {.ns = ns},
                                  sample->context,
                                  .kind = SONDE_TALLY_GPU_IDLE});
    }
    write_tallies(self, &tallies, profiles[i]);
  }
}
