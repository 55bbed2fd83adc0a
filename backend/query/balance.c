#include "balance.h"

#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

static const SondeListingColumn unit_columns[] = {{"rank", N_("Rank"), SONDE_INDEX_UNIT},
                                                  {"thread", N_("Thread"), SONDE_INDEX_UNIT},
                                                  {"threads", N_("Threads"), ""},
                                                  {"computing", N_("Computing"), "s"},
                                                  {"mpi", N_("MPI"), "s"},
                                                  {"openmp", N_("OpenMP runtime"), "s"},
                                                  {"io", N_("I/O"), "s"},
                                                  {"waiting", N_("Waiting"), "s"},
                                                  {0}};

static const SondeListingColumn efficiency_columns[] = {
    {"load balance", N_("Load balance"), SONDE_SHARE_UNIT},
    {"communication efficiency", N_("Communication efficiency"), SONDE_SHARE_UNIT},
    {"parallel efficiency", N_("Parallel efficiency"), SONDE_SHARE_UNIT},
    {"elapsed", N_("Elapsed"), "s"},
    {0}};

// A launcher that was recorded with its job is no part of it.
static GArray *measure_threads(const SondeCosts *costs, const SondeJob *job, GError **error) {
  const SondeCallTree *tree = costs->tree;
  const SondeProfile *profiles = sonde_database_get_profiles(tree->database, NULL);
  g_autoptr(SondeLens) states = sonde_lens_new(tree, NULL, (SondeFocus){.is_by_state = TRUE});
  gboolean has_ranks = sonde_database_count_ranks(tree->database) > 0;
  g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(SondeThreadTime));
  g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autofree double *times = g_new0(double, 2 * (gsize)tree->n_contexts);
  for (guint i = 0; i < costs->region.profiles->len; i++) {
    guint32 profile = g_array_index(costs->region.profiles, guint32, i);
    SondeThreadTime thread = {profile, &profiles[profile]};
    if (!sonde_job_advance(job, _("Adding up samples"), i, costs->region.profiles->len, error))
      return NULL;
    if (thread.who->gpu_stream >= 0 || (has_ranks && thread.who->rank < 0))
      continue;
    sonde_trace_add_up_profile_time(tree->trace, &costs->region, profile, times,
                                    g_array_set_size(touched, 0));
    for (guint k = 0; k < touched->len; k++) {
      SondeCell cell = g_array_index(touched, guint32, k);
      thread.seconds[sonde_lens_get_key(states, cell)] += times[cell] / 1e9;
      thread.running += sonde_cell_is_waiting(cell) ? 0 : times[cell] / 1e9;
      times[cell] = 0;
    }
    g_array_append_val(threads, thread);
  }
  return g_steal_pointer(&threads);
}

// They are in order of rank. Each rank keeps its busiest.
static void drop_idle(GArray *list) {
  SondeThreadTime *threads = (SondeThreadTime *)list->data;
  double most = 0;
  for (guint i = 0; i < list->len; i++)
    most = fmax(most, threads[i].running);
  guint kept = 0;
  for (guint first = 0, end = 0; first < list->len; first = end) {
    guint busiest = first;
    for (; end < list->len && threads[end].who->rank == threads[first].who->rank; end++)
      busiest = threads[end].running > threads[busiest].running ? end : busiest;
    for (guint i = first; i < end; i++)
      if (i == busiest || (threads[i].running > 0 && threads[i].running >= 0.01 * most))
        threads[kept++] = threads[i];
  }
  g_array_set_size(list, kept);
}

static SondeListing *list_units(const SondeThreadTime *threads, guint count) {
  SondeListing *units = sonde_listing_new(unit_columns);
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
  guint64 start_ns, end_ns;
  sonde_database_get_time_range(costs->tree->database, &start_ns, &end_ns);
  double elapsed =
      fmax((double)MIN(costs->region.to_ns, end_ns - start_ns) - (double)costs->region.from_ns, 0) /
      1e9;
  double mean = 0, most = 0;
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
  g_autoptr(GArray) threads = measure_threads(costs, job, error);
  if (!threads)
    return FALSE;
  drop_idle(threads);
  self->threads = g_array_ref(threads);
  self->units = list_units((const SondeThreadTime *)threads->data, threads->len);
  self->efficiency = list_efficiency(costs, (const SondeThreadTime *)threads->data, threads->len);
  return TRUE;
}

void sonde_balance_clear(SondeBalance *self) {
  g_clear_pointer(&self->threads, g_array_unref);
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
