#include "audit.h"

#include "counted-metrics.h"
#include "record/launch/injection.h"

#include <glib/gi18n.h>

static gint64 add_up(const SondeSurvey *survey, const char *fact) {
  guint64 sum = 0;
  for (guint i = 0; i < survey->processes->len; i++)
    sum += sonde_run_process_get_number(survey->processes->pdata[i], fact);
  return (gint64)sum;
}

static GHashTable *new_set(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

// Takes the set. The list borrows nothing.
static JsonArray *to_sorted_list(GHashTable *given) {
  g_autoptr(GHashTable) set = given;
  g_autoptr(GList) items = g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)strverscmp);
  JsonArray *list = json_array_new();
  for (const GList *item = items; item; item = item->next) {
    g_autofree char *valid = g_utf8_make_valid(item->data, -1);
    json_array_add_string_element(list, valid);
  }
  return list;
}

// The distinct values of a fact. For a `key` that ends in a dot, of all facts that begin with it.
static JsonArray *collect(const SondeSurvey *survey, const char *key, gboolean with_names) {
  GHashTable *values = new_set();
  for (guint i = 0; i < survey->processes->len; i++) {
    GHashTableIter facts;
    g_hash_table_iter_init(&facts, ((const SondeRunProcess *)survey->processes->pdata[i])->facts);
    for (gpointer name, value; g_hash_table_iter_next(&facts, &name, &value);)
      if (g_str_has_suffix(key, ".") ? g_str_has_prefix(name, key) : g_str_equal(name, key))
        g_hash_table_add(values, with_names
                                     ? g_strconcat((char *)name + strlen(key), "=", value, NULL)
                                     : g_strdup(value));
  }
  return to_sorted_list(values);
}

static void audit_modules(SondeFacts *facts, const SondeSurvey *survey) {
  GHashTable *compilers = new_set(), *bare = new_set(), *unavailable = new_set();
  for (guint id = 1; id < survey->modules->len; id++) {
    const SondeRunModule *module = survey->modules->pdata[id];
    if (module->measured.kind != SONDE_MODULE_FILE)
      continue;
    g_autofree GStrv names = sonde_structure_dup_compilers(module->structure);
    for (char **name = names; *name; name++)
      g_hash_table_add(compilers, *name);
    SondeBinaryState state = sonde_structure_get_state(module->structure);
    if (state == SONDE_BINARY_WITHOUT_DEBUG_INFO && module->cpu_us)
      g_hash_table_add(bare, g_strdup(module->name));
    if (state > SONDE_BINARY_CHANGED || !g_hash_table_add(unavailable, g_strdup(module->name)))
      continue;
    sonde_facts_add_note(
        facts,
        state == SONDE_BINARY_CHANGED
            ? _("“%s” has been rebuilt since the run, so its code is shown by address. Put back "
                "the file that ran, and run “sonde analyze”.")
            : _("“%s” cannot be read any more, so its code is shown by address. Put back the "
                "file that ran, and run “sonde analyze”."),
        module->name);
  }
  json_object_set_array_member(facts->audit, "compilers", to_sorted_list(compilers));
  json_object_set_array_member(facts->audit, "modules_without_debug_info", to_sorted_list(bare));
  json_object_set_array_member(facts->audit, "unavailable_modules", to_sorted_list(unavailable));
}

static void audit_processes(SondeFacts *facts, const SondeSurvey *survey) {
  g_autoptr(JsonArray) reports = collect(survey, "unmeasured.", FALSE);
  JsonArray *programs = json_array_new();
  for (guint i = 0; i < json_array_get_length(reports); i++) {
    char *path;
    SondeLoadability obstacle =
        g_ascii_strtoull(json_array_get_string_element(reports, i), &path, 10);
    path += *path == ' ';
    json_array_add_string_element(programs, path);
    sonde_facts_add_note(facts, _("“%s” ran unmeasured: %s."), path,
                         sonde_injection_describe_obstacle(obstacle));
  }
  json_object_set_array_member(facts->audit, "unmeasured_programs", programs);

  gint64 n_expected = 0, n_ranks = 0, last_rank = -1;
  gboolean is_finished = TRUE;
  for (guint i = 0; i < survey->processes->len; i++) {
    const SondeRunProcess *process = survey->processes->pdata[i];
    n_expected = MAX(n_expected, sonde_run_process_get_number(process, "ranks"));
    n_ranks += process->rank != last_rank;
    last_rank = process->rank;
    is_finished &= sonde_run_process_get_number(process, "end_ns") != 0;
  }
  json_object_set_int_member(facts->audit, "processes", survey->processes->len);
  json_object_set_boolean_member(facts->audit, "finished", is_finished);
  if (!is_finished)
    sonde_facts_add_note(facts, _("The run is still going, or its recording was cut off."));
  if (n_ranks < n_expected)
    sonde_facts_add_note(facts, _("Only %d of the job’s %d ranks were measured."), (int)n_ranks,
                         (int)n_expected);
  g_autoptr(JsonArray) launchers = collect(survey, "launcher", FALSE);
  if (json_array_get_length(launchers) && n_ranks < MAX(n_expected, 1)) {
    const char *name = json_array_get_string_element(launchers, 0);
    sonde_facts_add_note(
        facts,
        _("“%s” has started processes where Sonde cannot follow. To measure them, put “sonde "
          "record” before the program that it starts: “%s … sonde record ./app”."),
        name, name);
  }
}

// Either may miss some: descendants that nobody waited for, or those too short to be seen.
static gint64 add_up_real_cpu_ns(const SondeSurvey *survey) {
  gint64 waited_for_ns = add_up(survey, "real_cpu_ns"), seen_ns = add_up(survey, "own_cpu_ns");
  return waited_for_ns ? MAX(waited_for_ns, seen_ns) : 0;
}

static void audit_samples(SondeFacts *facts, const SondeSurvey *survey,
                          const SondeSampleCounts *counts) {
  // Counts of the preload's, and the note that one above zero earns.
  static const char *const tallies[][2] = {
      {"lost_samples", N_("%d samples found no room, and count under “<lost samples>”.")},
      {"failed_timers", N_("%d threads got no timer, and were not sampled. Raise “ulimit -i”.")},
      {"failed_counters",
       N_("%d counters could not be started for their thread, so their totals are "
          "too low. Raise “ulimit -l”.")},
      {"failed_fast_clocks", N_("%d threads were sampled only at the scheduler’s tick. Raise "
                                "“ulimit -l” for the higher rate.")},
      {"multiplexed_samples", N_("In %d samples the counters took turns on the hardware, and were "
                                 "scaled up. Record fewer at once for exact counts.")},
      {"pathless_calls", N_("%d calls had more call paths than there is room for, and count under "
                            "“<no call path>”.")},
      {"unknown_mpi",
       N_("%d processes use an MPI whose interface is not Open MPI’s, MPICH’s or the standard’s. "
          "They are sampled, but their MPI calls and messages are not counted.")},
      {"own_allocator", N_("%d processes have their allocator in the executable, where its calls "
                           "cannot be counted. Link it as a shared library.")},
      {"folded_paths", N_("There are too many call paths to keep, so %d of them are shortened by "
                          "“<frames left out>”. Each function’s count is still exact.")},
      {"lost_gpu_records", N_("%d GPU operations were dropped or had no times, and are missing "
                              "from the GPU’s totals.")},
      {"open_gpu_buffers", N_("The last GPU operations are missing: CUPTI still held %d buffers of "
                              "them, as when a program is killed or calls _exit.")},
      {"failed_gpu_starts",
       N_("In %d processes CUPTI would not start, so their GPUs were not measured. It needs a "
          "driver as new as its toolkit, and no other profiler in the program.")},
      {"locked_threads",
       N_("%d threads keep in step with the scheduler’s tick, at which they were sampled, so their "
          "time may lie in the wrong functions. Allow perf events for a clock of Sonde’s own: "
          "“sysctl kernel.perf_event_paranoid=2”.")},
      {"shortened_samples", N_("There are too many deep call paths to keep, so %d of them are "
                               "shortened by “<frames left out>”.")},
      {"sampled_at_ticks", NULL},
      {"estimated_mpi_calls", NULL},
      {"slowed_samples", NULL},
      {"migrations", NULL},
      {"pauses", NULL}};
  for (gsize i = 0; i < G_N_ELEMENTS(tallies); i++) {
    gint64 count = add_up(survey, tallies[i][0]);
    json_object_set_int_member(facts->audit, tallies[i][0], count);
    if (count && tallies[i][1])
      sonde_facts_add_note(facts, _(tallies[i][1]), (int)MIN(count, G_MAXINT));
  }
  json_object_set_double_member(
      facts->audit, "complete_stacks",
      counts->n_samples ? 1 - (double)counts->n_partial / (double)counts->n_samples : 1);
  gint64 period_ns = sonde_run_process_get_number(survey->processes->pdata[0], "cpu_period_ns");
  json_object_set_double_member(facts->audit, "cpu_rate_hz",
                                period_ns ? 1e9 / (double)period_ns : 0);
  json_object_set_int_member(
      facts->audit, "vector_bits",
      sonde_run_process_get_number(survey->processes->pdata[0], "vector_bits"));
  gint64 n_readings = add_up(survey, "pace_readings");
  json_object_set_double_member(facts->audit, "processor_pace",
                                n_readings ? (double)add_up(survey, "pace_sum") / (double)n_readings
                                           : 0);
  json_object_set_double_member(facts->audit, "sampled_cpu_seconds", (double)counts->cpu_us / 1e6);
  json_object_set_double_member(facts->audit, "real_cpu_seconds",
                                (double)add_up_real_cpu_ns(survey) / 1e9);
  static const char *const times[][2] = {{"overhead_seconds", "overhead_ns"},
                                         {"supervisor_seconds", "supervisor_cpu_ns"}};
  for (gsize i = 0; i < G_N_ELEMENTS(times); i++)
    json_object_set_double_member(facts->audit, times[i][0],
                                  (double)add_up(survey, times[i][1]) / 1e9);
}

static void audit_coverage(SondeFacts *facts, const SondeSurvey *survey,
                           const SondeSampleCounts *counts) {
  enum { WORTH_A_NOTE_US = 200000 };
  gint64 real_us = add_up_real_cpu_ns(survey) / 1000, missing_us = real_us - (gint64)counts->cpu_us;
  if (missing_us > MAX(WORTH_A_NOTE_US, real_us / 10) && !add_up(survey, "pauses") &&
      json_object_get_boolean_member(facts->audit, "finished") && !survey->damages->len)
    sonde_facts_add_note(
        facts,
        _("%d%% of the CPU time has no samples. Starting and ending a process has none, nor has a "
          "thread or program without Sonde’s library that ends before it is found."),
        (int)(100 * (double)missing_us / (double)real_us));
}

static void audit_events(SondeFacts *facts, const SondeSurvey *survey) {
  guint asked = 0, found = 0;
  for (guint i = 0; i < survey->processes->len; i++) {
    asked |= sonde_run_process_get_families(survey->processes->pdata[i]);
    found |= ((const SondeRunProcess *)survey->processes->pdata[i])->families;
  }
  if ((asked & ~found) >> SONDE_FAMILY_CALLS & 1)
    sonde_facts_add_note(
        facts, _("No calls were counted. Build the program with -finstrument-functions or -pg."));
  JsonArray *estimated = json_array_new();
  json_object_set_array_member(facts->audit, "estimated_metrics", estimated);
  for (SondeCounted i = 0; i < SONDE_N_COUNTED; i++)
    if (sonde_counted_metrics[i].family == SONDE_FAMILY_MPI &&
        add_up(survey, "estimated_mpi_calls"))
      json_array_add_string_element(estimated, sonde_counted_metrics[i].measured.name);
  if (json_array_get_length(estimated))
    sonde_facts_add_note(
        facts, _("MPI’s calls, bytes and times are estimates (≈): the program makes calls so "
                 "fast that measuring each would slow it. “-e mpi” measures them all."));
  if ((asked & ~found) >> SONDE_FAMILY_GPU & 1)
    sonde_facts_add_note(facts, _("No work of a GPU was seen."));
}

void sonde_audit_run(SondeFacts *facts, const SondeSurvey *survey,
                     const SondeSampleCounts *counts) {
  for (guint i = 0; i < survey->damages->len; i++)
    sonde_facts_add_note(facts, _("%s. What comes before that is shown."),
                         (char *)survey->damages->pdata[i]);
  json_object_set_int_member(facts->audit, "damaged_files", survey->damages->len);
  for (const char *const *key = (const char *[]){"note", "note.", NULL}; *key; key++) {
    g_autoptr(JsonArray) notes = collect(survey, *key, FALSE);
    for (guint i = 0; i < json_array_get_length(notes); i++)
      sonde_facts_add_note(facts, "%s.", json_array_get_string_element(notes, i));
  }
  audit_samples(facts, survey, counts);
  audit_events(facts, survey);
  audit_processes(facts, survey);
  audit_coverage(facts, survey, counts);
  audit_modules(facts, survey);
  static const char *const lists[][2] = {{"hosts", "host"},
                                         {"processors", "processor"},
                                         {"kernels", "kernel"},
                                         {"bindings", "binding"},
                                         {"settings", "setting."}};
  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
    json_object_set_array_member(facts->audit, lists[i][0],
                                 collect(survey, lists[i][1], g_str_has_suffix(lists[i][1], ".")));
}
