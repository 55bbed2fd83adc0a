#include "description.h"

#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
  GArray *details;
  const char *group;
  const SondeFacts *facts;
} Writer;

static double get_elapsed_seconds(const SondeDatabase *database) {
  return (double)sonde_get_run_length_ns(database) / 1e9;
}

char *sonde_describe_size(const SondeDatabase *database) {
  guint n_profiles, n_streams = 0, n_ranks = sonde_database_count_ranks(database);
  const SondeProfile *profiles = sonde_database_get_profiles(database, &n_profiles);
  for (guint i = 0; i < n_profiles; i++)
    n_streams += profiles[i].gpu_stream >= 0;
  n_profiles -= n_streams;
  g_autofree char *elapsed = sonde_format_value(get_elapsed_seconds(database), "s");
  GString *text = g_string_new(elapsed);
  if (n_ranks)
    g_string_append_printf(g_string_append(text, text->len ? ", " : ""),
                           ngettext("%u rank", "%u ranks", n_ranks), n_ranks);
  if (n_profiles)
    g_string_append_printf(g_string_append(text, text->len ? ", " : ""),
                           ngettext("%u thread", "%u threads", n_profiles), n_profiles);
  if (n_streams)
    g_string_append_printf(g_string_append(text, text->len ? ", " : ""),
                           ngettext("%u GPU stream", "%u GPU streams", n_streams), n_streams);
  return g_string_free(text, FALSE);
}

static char *describe_set(const SondeSet *set, const char *one, const char *several) {
  g_autofree char *text = set ? sonde_set_to_string(set) : NULL;
  return text ? g_strdup_printf(strpbrk(text, ",-") ? several : one, text) : NULL;
}

char *sonde_describe_selection(const SondeDatabase *database, const SondeSelection *selection,
                               SondeSelectionPart part) {
  if (part == SONDE_SELECTED_TIME && selection->has_time)
    return sonde_format_time_range(
        (double)selection->from_ns,
        fmax(fmin((double)selection->to_ns, get_elapsed_seconds(database) * 1e9),
             (double)selection->from_ns + 1));
  if (part == SONDE_SELECTED_RANKS)
    return describe_set(selection->ranks, _("rank %s"), _("ranks %s"));
  if (part == SONDE_SELECTED_THREADS)
    return describe_set(selection->threads, _("thread %s"), _("threads %s"));
  if (part != SONDE_SELECTED_PICKED || !selection->hidden)
    return NULL;
  guint count;
  sonde_database_get_profiles(database, &count);
  g_autoptr(GArray) left =
      sonde_selection_list_profiles(&(SondeSelection){.hidden = selection->hidden}, database);
  return g_strdup_printf(ngettext("%u of %u thread", "%u of %u threads", count), left->len, count);
}

char *sonde_dup_picture_title(const SondeCosts *costs, const char *subject) {
  GString *title = g_string_new(subject);
  g_string_append_printf(title, " · %s", sonde_database_get_title(costs->tree->database));
  for (SondeSelectionPart part = 0; part < SONDE_N_SELECTION_PARTS; part++) {
    g_autofree char *text =
        sonde_describe_selection(costs->tree->database, &costs->selection, part);
    if (text)
      g_string_append_printf(title, " · %s", text);
  }
  if (costs->accuracy != SONDE_EXACT)
    g_string_append_printf(title, " · %s", _("estimated"));
  return g_string_free(title, FALSE);
}

// Takes the value, and leaves out an empty one.
static void add(Writer *self, const char *label, char *value) {
  if (*value)
    g_array_append_vals(self->details, &(SondeDetail){self->group, label, value}, 1);
  else
    g_free(value);
}

static double get_number(const Writer *self, const char *key) {
  return sonde_facts_get_number(self->facts, key);
}

static char *join_list(const Writer *self, const char *key, const char *separator) {
  enum { MOST = 12 };
  g_autoptr(GPtrArray) list = sonde_facts_list_strings(self->facts, key);
  guint count = list->len;
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < MIN(count, MOST); i++)
    g_string_append_printf(text, "%s%s", i ? separator : "", (const char *)list->pdata[i]);
  if (count > MOST)
    g_string_append_printf(g_string_append(text, separator), _("and %u more"), count - MOST);
  return g_string_free(text, FALSE);
}

static char *compare_times(const char *format, double part, double whole) {
  g_autofree char *first = sonde_format_value(part, "s");
  g_autofree char *second = sonde_format_value(whole, "s");
  g_autofree char *share = sonde_format_percent(part > 0 && whole > 0 ? part / whole : NAN);
  return *share ? g_strdup_printf(format, first, second, share) : g_steal_pointer(&first);
}

static void describe_audit(Writer *self, const SondeFacts *facts) {
  double sampled = get_number(self, "sampled_cpu_seconds");
  self->group = _("Audit");
  add(self, _("Samples"),
      g_strdup_printf(_("%'lu, of CPU time at %.0f Hz"), facts->samples,
                      get_number(self, "cpu_rate_hz")));
  if (get_number(self, "sampled_at_ticks"))
    add(self, _("Clock"),
        g_strdup(_("The scheduler’s tick, as perf events are not allowed. A program that keeps in "
                   "step with it is always seen in the same place.")));
  add(self, _("Complete stacks"),
      g_strdup_printf(_("%.2f%%"), 100 * get_number(self, "complete_stacks")));
  add(self, _("Lost samples"), g_strdup_printf("%'.0f", get_number(self, "lost_samples")));
  add(self, _("Samples skipped to save time"),
      sonde_format_value(get_number(self, "slowed_samples"), ""));
  add(self, _("Multiplexed samples"),
      sonde_format_value(get_number(self, "multiplexed_samples"), ""));
  add(self, _("CPU time sampled"),
      compare_times(_("%s of the real %s (%s)"), sampled, get_number(self, "real_cpu_seconds")));
  add(self, _("Time spent measuring"),
      compare_times(_("%s of %s (%s)"), get_number(self, "overhead_seconds"), sampled));
  add(self, _("Supervisor’s CPU time"),
      sonde_format_value(get_number(self, "supervisor_seconds"), "s"));
  add(self, _("Unmeasured programs"), join_list(self, "unmeasured_programs", "\n"));
  g_autofree char *bare = join_list(self, "modules_without_debug_info", "\n");
  if (*bare)
    add(self, _("Without debug information"),
        g_strconcat(bare, "\n",
                    _("For lines and inlined calls, build with -g, install the debug packages, or "
                      "set DEBUGINFOD_URLS. Then analyse again."),
                    NULL));

  self->group = _("Conditions");
  add(self, _("Hosts"), join_list(self, "hosts", ", "));
  add(self, _("Processor"), join_list(self, "processors", "\n"));
  add(self, _("Kernel"), join_list(self, "kernels", ", "));
  add(self, _("Allowed processors"), join_list(self, "bindings", "; "));
  add(self, _("Settings"), join_list(self, "settings", "\n"));
  add(self, _("Compilers"), join_list(self, "compilers", "\n"));
}

static void clear_detail(gpointer detail) {
  g_free(((SondeDetail *)detail)->value);
}

GArray *sonde_describe_run(const SondeDatabase *database) {
  const SondeFacts *facts = sonde_database_get_facts(database);
  Writer writer = {g_array_new(FALSE, FALSE, sizeof(SondeDetail)), _("Run"), facts};
  g_array_set_clear_func(writer.details, clear_detail);
  add(&writer, _("Title"), g_strdup(sonde_database_get_title(database)));
  add(&writer, _("Command"), g_strdup(facts ? facts->command : ""));
  g_autoptr(GDateTime) start =
      facts ? g_date_time_new_from_unix_local((gint64)(facts->start_ns / 1000000000)) : NULL;
  if (start)
    add(&writer, _("Started"), g_date_time_format(start, "%F %T %Z"));
  add(&writer, _("Size"), sonde_describe_size(database));
  add(&writer, _("Trace"),
      sonde_database_has_trace(database)
          ? g_strdup_printf(_("%'lu elements"), sonde_database_count_trace_elements(database))
          : g_strdup(_("None")));
  const GPtrArray *notes = sonde_database_get_notes(database);
  for (guint i = 0; i < notes->len; i++)
    add(&writer, _("Note"), g_strdup(notes->pdata[i]));

  writer.group = _("Totals");
  guint n_metrics;
  const SondeMetric *metrics = sonde_database_get_metrics(database, &n_metrics);
  for (const SondeMetric *metric = metrics; n_metrics--; metric++) {
    g_autofree char *total = sonde_format_value(metric->total, metric->unit);
    add(&writer, metric->name,
        g_strconcat(metric->is_estimated ? SONDE_ESTIMATE_SIGN : "",
                    metric->total != 0 ? total : "0", NULL));
  }
  if (facts)
    describe_audit(&writer, facts);
  return writer.details;
}

JsonNode *sonde_describe_run_as_json(const SondeDatabase *database) {
  g_autoptr(JsonObject) run = json_object_new();
  guint n_profiles, n_metrics;
  sonde_database_get_profiles(database, &n_profiles);
  json_object_set_string_member(run, "title", sonde_database_get_title(database));
  json_object_set_int_member(run, "profiles", n_profiles);
  json_object_set_int_member(run, "ranks", sonde_database_count_ranks(database));
  json_object_set_int_member(run, "trace_samples",
                             (gint64)sonde_database_count_trace_elements(database));
  if (get_elapsed_seconds(database) > 0)
    json_object_set_double_member(run, "elapsed", get_elapsed_seconds(database));

  const SondeMetric *metrics = sonde_database_get_metrics(database, &n_metrics);
  JsonArray *totals = json_array_new();
  for (const SondeMetric *metric = metrics; n_metrics--; metric++) {
    JsonObject *item = json_object_new();
    json_object_set_string_member(item, "name", metric->name);
    json_object_set_string_member(item, "unit", metric->unit);
    json_object_set_double_member(item, "total", metric->total);
    json_object_set_boolean_member(item, "estimated", metric->is_estimated);
    json_array_add_object_element(totals, item);
  }
  json_object_set_array_member(run, "metrics", totals);

  const SondeFacts *facts = sonde_database_get_facts(database);
  JsonArray *notes = json_array_new();
  for (guint i = 0; i < sonde_database_get_notes(database)->len; i++)
    json_array_add_string_element(notes, sonde_database_get_notes(database)->pdata[i]);
  json_object_set_array_member(run, "notes", notes);
  if (facts) {
    json_object_set_int_member(run, "samples", (gint64)facts->samples);
    json_object_set_string_member(run, "command", facts->command);
    json_object_set_object_member(run, "audit", json_object_ref(facts->audit));
  } else {
    json_object_set_null_member(run, "samples");
  }
  return json_node_init_object(json_node_alloc(), run);
}
