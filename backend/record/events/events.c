#include "events.h"

#include "../gpu/access.h"
#include "core-types.h"
#include "counter-access.h"
#include "perf-event.h"
#include "tick-choice.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

enum { DEFAULT_WAIT_HZ = 50, MAX_HZ = 20000, MAX_WAIT_HZ = 1000 };
enum { SETS_CPU_RATE = 1, SETS_WAIT_RATE = 2 };
#define SECOND_NS G_GUINT64_CONSTANT(1000000000)

// One of Sonde's own events: a clock, or a setting of the preload's.
typedef struct {
  const char *name, *description; // Those without the second are other spellings.
  gsize setting;
  guint8 value, rates;
  gboolean (*check)(GError **error); // Whether this machine has what it needs.
} OwnEvent;

#define SETS(member, to) .setting = offsetof(SondeSettings, member), .value = (to)

static const OwnEvent own_events[] = {
    {"cpu", N_("Time on a processor, the kernel included (always on)"), .rates = SETS_CPU_RATE},
    {"wait", N_("Time for which a thread is blocked (always on)"), .rates = SETS_WAIT_RATE},
    {"mpi", N_("Every MPI call and message exactly, whatever that costs"),
     SETS(mpi, SONDE_MPI_EXACT)},
    {"io", N_("Bytes, calls and time of all input and output, by file"), SETS(counts_io, TRUE)},
    {"memory", N_("Bytes allocated, leaked and live at the heap’s peak"), SETS(counts_heap, TRUE)},
    {"calls", N_("Exact call counts, of code built with -finstrument-functions or -pg"),
     SETS(counts_calls, TRUE)},
    {"gpu", N_("CUDA’s kernels, copies and synchronisation, and the GPU’s idle time"),
     SETS(measures_gpu, TRUE), .check = sonde_gpu_check},
    {"mpi=off", SETS(mpi, SONDE_MPI_OFF)},
    {"gpu=nvidia", SETS(measures_gpu, TRUE), .check = sonde_gpu_check},
    {"gpu=cuda", SETS(measures_gpu, TRUE), .check = sonde_gpu_check},
    {"MEMLEAK", SETS(counts_heap, TRUE)},
    {"CPUTIME", .rates = SETS_CPU_RATE},
    {"REALTIME", .rates = SETS_CPU_RATE | SETS_WAIT_RATE},
    {"WALLCLOCK", .rates = SETS_CPU_RATE | SETS_WAIT_RATE},
};

typedef struct {
  guint64 number; // 0 where the user gave none.
  gboolean is_frequency;
} Rate;

static guint32 add_metric(SondeEvents *self, const SondeMeasuredMetric *metric) {
  g_array_append_vals(self->metrics, metric, 1);
  return self->metrics->len - 1;
}

SondeEvents *sonde_events_new(void) {
  SondeEvents *self = g_new0(SondeEvents, 1);
  // Where the tick is slower than the default rate, the tick will do.
  self->settings.cpu_period_ns = MAX(SONDE_USUAL_PERIOD_NS, sonde_tick_ns());
  self->wait_period_ns = SECOND_NS / DEFAULT_WAIT_HZ;
  self->rank_fraction = 1;
  self->metrics = g_array_new(FALSE, FALSE, sizeof(SondeMeasuredMetric));
  self->names = g_string_chunk_new(256);
  self->notes = g_ptr_array_new_with_free_func(g_free);
  add_metric(self, &(SondeMeasuredMetric){"CPU time", "s", 1000000, SONDE_ROLE_RUNNING});
  add_metric(self, &(SondeMeasuredMetric){"Wait time", "s", 1000000, SONDE_ROLE_WAITING});
  return self;
}

void sonde_events_free(SondeEvents *self) {
  g_array_unref(self->metrics);
  g_string_chunk_free(self->names);
  g_ptr_array_unref(self->notes);
  g_free(self);
}

static gboolean parse_rate(char *text, Rate *rate, GError **error) {
  g_strstrip(text);
  rate->is_frequency = g_ascii_tolower(*text) == 'f';
  if (g_ascii_string_to_unsigned(text + rate->is_frequency, 10, 1,
                                 rate->is_frequency ? MAX_HZ : G_MAXINT64 / 1000, &rate->number,
                                 NULL))
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
              _("“@%s” is no rate. Give a whole period such as @5000, or a frequency of at most %d "
                "Hz such as @f300"),
              text, MAX_HZ);
  return FALSE;
}

static gboolean set_clock_rate(SondeEvents *self, guint sets, Rate rate, guint64 period_unit_ns,
                               GError **error) {
  if (!rate.number)
    return TRUE;
  guint64 period_ns = rate.is_frequency ? SECOND_NS / rate.number : rate.number * period_unit_ns;
  int max_hz = sets & SETS_CPU_RATE ? MAX_HZ : MAX_WAIT_HZ;
  if (period_ns < SECOND_NS / max_hz) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("This event can be sampled at most %d times a second"), max_hz);
    return FALSE;
  }
  if (sets & SETS_CPU_RATE)
    self->settings.cpu_period_ns = period_ns;
  if (sets & SETS_WAIT_RATE)
    self->wait_period_ns = MAX(period_ns, SECOND_NS / MAX_WAIT_HZ);
  return TRUE;
}

// A clock that signals must leave out the kernel, and would bill that time to the next function.
static gboolean is_clock(const SondeCounter *counter) {
  return counter->type == PERF_TYPE_SOFTWARE && (counter->config == PERF_COUNT_SW_TASK_CLOCK ||
                                                 counter->config == PERF_COUNT_SW_CPU_CLOCK);
}

static gboolean has_room_for(const SondeEvents *self, const char *name, guint n_counters,
                             GError **error) {
  for (guint i = 0; i < self->metrics->len; i++)
    if (!g_ascii_strcasecmp(g_array_index(self->metrics, SondeMeasuredMetric, i).name, name)) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _("“%s” is given twice"), name);
      return FALSE;
    }
  if (self->settings.n_counters + n_counters <= SONDE_MAX_COUNTERS &&
      self->metrics->len < SONDE_MAX_MEASURED_METRICS)
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
              _("A run samples at most %d counters. Record the others in a second run, and join "
                "the two with “sonde analyze A B -o C”"),
              SONDE_MAX_COUNTERS);
  return FALSE;
}

static gboolean add_counter(SondeEvents *self, const char *name, Rate rate, GError **error) {
  SondeCounter parts[SONDE_MAX_COUNTERS];
  guint n_parts = sonde_counter_find(name, parts, error);
  if (!n_parts || !has_room_for(self, name, n_parts, error))
    return FALSE;
  for (guint i = 0; i < n_parts; i++) {
    parts[i].period = rate.number ? rate.number : SECOND_NS / SONDE_USUAL_PERIOD_NS;
    parts[i].is_frequency = rate.is_frequency || !rate.number;
    if (is_clock(parts) ? !set_clock_rate(self, SETS_CPU_RATE, rate, 1, error)
                        : !sonde_counter_try_sampling(name, &parts[i], error))
      return FALSE;
  }
  guint32 metric = add_metric(self, &(SondeMeasuredMetric){g_string_chunk_insert(self->names, name),
                                                           "", 1, SONDE_ROLE_COUNT});
  if (sonde_core_types_are_missed(parts, n_parts))
    g_ptr_array_add(
        self->notes,
        g_strdup_printf(
            _("“%s” is an event of one type of core, and misses what runs on this processor’s "
              "others. Bind the program to that type, or use perf’s names, such as “cycles”"),
            name));
  if (is_clock(parts))
    self->clock_metrics |= G_GUINT64_CONSTANT(1) << metric;
  for (guint i = 0; i < n_parts && !is_clock(parts); i++) {
    self->counter_metrics[self->settings.n_counters] = metric;
    self->settings.counters[self->settings.n_counters++] = parts[i];
  }
  return TRUE;
}

static gboolean start_counting(SondeEvents *self, const OwnEvent *event, const char *name,
                               Rate rate, GError **error) {
  if (rate.number) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("“%s” counts every call, and so takes no rate"), name);
    return FALSE;
  }
  if (event->check && !event->check(error))
    return FALSE;
  G_STRUCT_MEMBER(guint8, &self->settings, event->setting) = event->value;
  return TRUE;
}

gboolean sonde_events_add(SondeEvents *self, const char *text, GError **error) {
  g_autofree char *name = g_strdup(text);
  char *at = strchr(name, '@');
  Rate rate = {0};
  if (at) {
    *at = 0;
    if (!parse_rate(at + 1, &rate, error))
      return FALSE;
  }
  g_strstrip(name);
  for (gsize i = 0; i < G_N_ELEMENTS(own_events); i++)
    if (!g_ascii_strcasecmp(name, own_events[i].name))
      return own_events[i].rates ? set_clock_rate(self, own_events[i].rates, rate, 1000, error)
                                 : start_counting(self, &own_events[i], name, rate, error);
  return add_counter(self, name, rate, error);
}

gboolean sonde_events_error_is_mistake(const GError *error) {
  return error->code == G_IO_ERROR_INVALID_ARGUMENT || error->code == G_IO_ERROR_NOT_FOUND;
}

void sonde_events_settle_clock(SondeEvents *self) {
  guint64 tick_ns = sonde_tick_ns();
  SondeCounter clock = sonde_perf_event_task_clock(self->settings.cpu_period_ns);
  g_autoptr(GError) error = NULL;
  self->settings.ticks = sonde_choose_ticks();
  self->settings.has_perf_clock = sonde_counter_try_sampling("task-clock", &clock, &error);
  if (self->settings.has_perf_clock || self->settings.cpu_period_ns >= tick_ns)
    return;
  self->settings.cpu_period_ns = tick_ns;
  g_ptr_array_add(
      self->notes,
      g_strdup_printf(_("Sampling at the scheduler’s tick of %u Hz, as a higher rate needs a "
                        "perf event. %s"),
                      (guint)(SECOND_NS / tick_ns), error->message));
}

static void clear_info(gpointer data) {
  SondeEventInfo *info = data;
  g_free(info->name);
  g_free(info->description);
}

static void add_info(const char *name, const char *description, const char *family, gpointer list) {
  SondeEventInfo info = {g_strdup(name), g_strdup(description), family};
  g_array_append_val((GArray *)list, info);
}

GArray *sonde_events_list(char **obstacle) {
  GArray *list = g_array_new(FALSE, FALSE, sizeof(SondeEventInfo));
  g_array_set_clear_func(list, clear_info);
  for (gsize i = 0; i < G_N_ELEMENTS(own_events); i++)
    if (own_events[i].description && (!own_events[i].check || own_events[i].check(NULL)))
      add_info(own_events[i].name, _(own_events[i].description),
               own_events[i].rates ? _("Time") : _("Counted calls"), list);
  *obstacle = sonde_counter_list(add_info, list);
  return list;
}
