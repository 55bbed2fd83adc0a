#include "balance.h"

#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

static const SondeListingColumn unit_columns[] = {{"rank", N_("Rank"), SONDE_INDEX_UNIT},
                                                  {"thread", N_("Thread"), SONDE_INDEX_UNIT},
                                                  {"threads", N_("Threads"), ""},
                                                  {0}};

static const SondeListingColumn efficiency_columns[] = {
    {"load balance", N_("Load balance"), SONDE_SHARE_UNIT},
    {"communication efficiency", N_("Communication efficiency"), SONDE_SHARE_UNIT},
    {"parallel efficiency", N_("Parallel efficiency"), SONDE_SHARE_UNIT},
    {"elapsed", N_("Elapsed"), "s"},
    {0}};

static double get_elapsed_ns(const SondeCosts *costs) {
  return (double)sonde_region_get_length_ns(&costs->region, costs->tree->database);
}

// A launcher that was recorded with its job is no part of it.
static GArray *list_threads(const SondeCosts *costs) {
  const SondeProfile *who = sonde_database_get_profiles(costs->tree->database, NULL);
  gboolean has_ranks = sonde_database_count_ranks(costs->tree->database) > 0;
  GArray *profiles = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = 0; i < costs->region.profiles->len; i++) {
    guint32 profile = g_array_index(costs->region.profiles, guint32, i);
    if (who[profile].gpu_stream < 0 && (!has_ranks || who[profile].rank >= 0))
      g_array_append_val(profiles, profile);
  }
  return profiles;
}

static gboolean may_go_on(const SondeJob *job) {
  return !job || !g_cancellable_is_cancelled(job->cancellable);
}

// A thread is idle if it runs for less than this share of the time that the busiest does.
static const double idle_share = 0.01;

// Fills `running_ns`, but exactly only for the threads that could be idle, and returns a limit that
// parts the idle ones from the rest. So it reads little of the busy threads' traces.
static double find_idle_limit(const SondeCosts *costs, const GArray *profiles, const SondeJob *job,
                              double *running_ns) {
  const guint32 *ids = (const guint32 *)profiles->data;
  const SondeTrace *trace = costs->tree->trace;
  double busy_ns = idle_share * get_elapsed_ns(costs), doubtful_ns = 0, most_ns = 0;
  for (guint i = 0; i < profiles->len && may_go_on(job); i++) {
    running_ns[i] = sonde_trace_measure_running(trace, &costs->region, ids[i], busy_ns);
    doubtful_ns = fmax(doubtful_ns, running_ns[i] <= busy_ns ? running_ns[i] : 0);
  }
  double enough_ns = doubtful_ns / idle_share;
  for (guint i = 0; i < profiles->len && most_ns <= enough_ns && may_go_on(job); i++)
    most_ns =
        fmax(most_ns, running_ns[i] <= busy_ns
                          ? running_ns[i]
                          : sonde_trace_measure_running(trace, &costs->region, ids[i], enough_ns));
  return fmin(idle_share * most_ns, busy_ns);
}

// They are in order of rank. Each rank keeps its busiest.
static void drop_idle(const SondeCosts *costs, GArray *profiles, const SondeJob *job) {
  const SondeProfile *who = sonde_database_get_profiles(costs->tree->database, NULL);
  guint32 *ids = (guint32 *)profiles->data;
  g_autofree double *running_ns = g_new0(double, profiles->len + 1);
  double limit_ns = find_idle_limit(costs, profiles, job, running_ns);
  guint kept = 0;
  for (guint first = 0, end = 0; first < profiles->len; first = end) {
    guint busiest = first;
    for (; end < profiles->len && who[ids[end]].rank == who[ids[first]].rank; end++)
      busiest = running_ns[end] > running_ns[busiest] ? end : busiest;
    for (guint i = first; i < end; i++)
      if (i == busiest || (running_ns[i] > 0 && running_ns[i] >= limit_ns))
        ids[kept++] = ids[i];
  }
  g_array_set_size(profiles, kept);
}

static gboolean measure_threads(SondeBalance *self, const SondeCosts *costs, const SondeJob *job,
                                GError **error) {
  G_STATIC_ASSERT((int)SONDE_N_ACTIVITIES <= SONDE_MAX_TIME_CLASSES);
  const SondeProfile *who = sonde_database_get_profiles(costs->tree->database, NULL);
  g_autoptr(GArray) profiles = list_threads(costs);
  drop_idle(costs, profiles, job);
  self->states = sonde_lens_new(costs->tree, NULL, (SondeFocus){.is_by_state = TRUE});
  g_autofree double(*ns)[SONDE_MAX_TIME_CLASSES][2] = g_malloc_n(profiles->len + 1, sizeof *ns);
  self->ns_by_cell = sonde_trace_split_time(
      costs->tree->trace, &(SondeRegion){profiles, costs->region.from_ns, costs->region.to_ns},
      &(SondeTimeSplit){self->states->shade_by_context, ns}, job, error);
  self->threads = g_array_new(FALSE, FALSE, sizeof(SondeThreadTime));
  for (guint i = 0; self->ns_by_cell && i < profiles->len; i++) {
    guint32 profile = g_array_index(profiles, guint32, i);
    SondeThreadTime thread = {profile, &who[profile]};
    for (SondeActivity activity = 0; activity < SONDE_N_ACTIVITIES; activity++) {
      thread.running += ns[i][activity][FALSE] / 1e9;
      thread.seconds[activity] += ns[i][activity][FALSE] / 1e9;
      thread.seconds[sonde_activity_when_waiting(activity)] += ns[i][activity][TRUE] / 1e9;
    }
    g_array_append_val(self->threads, thread);
  }
  return self->ns_by_cell != NULL;
}

static SondeListing *list_units(const SondeThreadTime *threads, guint count) {
  SondeListing *units = sonde_add_activity_columns(sonde_listing_new(unit_columns), "s");
  gboolean is_by_rank = count && threads[0].who->rank != threads[count - 1].who->rank;
  for (guint i = 0; i < count; i++) {
    gboolean is_new = !i || !is_by_rank || threads[i].who->rank != threads[i - 1].who->rank;
    SondeListingRow *row = sonde_listing_reach(units, units->rows->len - !is_new);
    row->cells[SONDE_BALANCE_RANK].number = (double)threads[i].who->rank;
    row->cells[SONDE_BALANCE_THREAD].number = is_by_rank ? -1 : (double)threads[i].who->thread;
    double n_threads = ++row->cells[SONDE_BALANCE_THREADS].number;
    for (SondeActivity activity = SONDE_ACTIVITY_COMPUTING; activity < SONDE_N_ACTIVITIES;
         activity++) {
      double *mean = &row->cells[sonde_balance_column(activity)].number;
      *mean += (threads[i].seconds[activity] - *mean) / n_threads;
    }
  }
  return units;
}

static SondeListing *list_efficiency(const SondeCosts *costs, const SondeThreadTime *threads,
                                     guint count) {
  double elapsed = get_elapsed_ns(costs) / 1e9, mean = 0, most = 0;
  for (guint i = 0; i < count; i++) {
    double useful = sonde_thread_time_get_useful(&threads[i]);
    mean += useful / count;
    most = fmax(most, useful);
  }
  SondeListing *efficiency = sonde_listing_new(efficiency_columns);
  *sonde_listing_reach(efficiency, 0) =
      (SondeListingRow){{{mean / most}, {most / elapsed}, {mean / elapsed}, {elapsed}}};
  return efficiency;
}

gboolean sonde_balance_measure(SondeBalance *self, const SondeCosts *costs, const SondeJob *job,
                               GError **error) {
  if (!measure_threads(self, costs, job, error))
    return FALSE;
  const GArray *threads = self->threads;
  self->units = list_units((const SondeThreadTime *)threads->data, threads->len);
  self->efficiency = list_efficiency(costs, (const SondeThreadTime *)threads->data, threads->len);
  return TRUE;
}

void sonde_balance_clear(SondeBalance *self) {
  g_clear_pointer(&self->threads, g_array_unref);
  g_clear_pointer(&self->states, sonde_lens_unref);
  g_clear_pointer(&self->ns_by_cell, g_free);
  g_clear_pointer(&self->units, sonde_listing_free);
  g_clear_pointer(&self->efficiency, sonde_listing_free);
}

char *sonde_balance_dup_label(const SondeBalance *self, guint row, gboolean is_short) {
  const SondeListingRow *unit = sonde_listing_get(self->units, row);
  return sonde_profile_dup_label(&(SondeProfile){-1, (gint64)unit->cells[SONDE_BALANCE_RANK].number,
                                                 (gint64)unit->cells[SONDE_BALANCE_THREAD].number,
                                                 -1},
                                 is_short);
}
