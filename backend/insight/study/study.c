#include "study.h"

#include <math.h>

static const char *const kind_names[] = {"", "comparison", "strong scaling", "weak scaling"};

// A list among the facts, whose records consist of doubles.
typedef struct {
  const char *key, *type;
  gsize bytes;
} Table;
static const Table run_table = {"study_runs", "a(ddddddddd)", sizeof(SondeStudyRun)},
                   metric_table = {"study_metrics", "a(dd)", sizeof(SondeStudyMetric)};
G_STATIC_ASSERT(sizeof(SondeStudyRun) == 9 * sizeof(double));
G_STATIC_ASSERT(sizeof(SondeStudyMetric) == 2 * sizeof(double));

static void write_table(SondeFacts *facts, const Table *table, const GArray *records) {
  g_autoptr(GVariant) list = g_variant_ref_sink(g_variant_new_fixed_array(
      G_VARIANT_TYPE(table->type + 1), records->data, records->len, table->bytes));
  json_object_set_member(facts->audit, table->key, json_gvariant_serialize(list));
}

static GArray *read_table(const SondeDatabase *database, const Table *table) {
  JsonNode *node = json_object_get_member(sonde_database_get_facts(database)->audit, table->key);
  GVariant *floating = node ? json_gvariant_deserialize(node, table->type, NULL) : NULL;
  g_autoptr(GVariant) list = floating ? g_variant_ref_sink(floating) : NULL;
  gsize count = 0;
  const void *data = list ? g_variant_get_fixed_array(list, &count, table->bytes) : NULL;
  return g_array_append_vals(g_array_new(FALSE, FALSE, table->bytes), data, count);
}

void sonde_study_note(SondeFacts *facts, SondeStudyKind kind, const GArray *runs,
                      const GArray *metrics) {
  json_object_set_string_member(facts->audit, "study", kind_names[kind]);
  write_table(facts, &run_table, runs);
  write_table(facts, &metric_table, metrics);
}

GArray *sonde_study_list_runs(const SondeDatabase *database) {
  return read_table(database, &run_table);
}

GArray *sonde_study_list_metrics(const SondeDatabase *database) {
  return read_table(database, &metric_table);
}

guint sonde_study_count_group(const GArray *runs, guint group) {
  guint count = 0;
  for (guint i = 0; i < runs->len; i++)
    count += g_array_index(runs, SondeStudyRun, i).group == group;
  return count;
}

SondeStudyRun sonde_study_average(const GArray *runs, guint group) {
  SondeStudyRun mean = {group};
  double count = sonde_study_count_group(runs, group);
  for (guint i = 0; i < runs->len; i++) {
    const SondeStudyRun *run = &g_array_index(runs, SondeStudyRun, i);
    if (run->group != group)
      continue;
    mean.size += run->size;
    mean.elapsed += run->elapsed / count;
    mean.load_balance += run->load_balance / count;
    mean.communication += run->communication / count;
    mean.useful += run->useful / count;
    mean.idle += run->idle / count;
    mean.queued += run->queued / count;
    mean.pace += run->pace > 0 ? run->pace / count : NAN;
  }
  mean.size /= count; // Equal sizes stay whole.
  return mean;
}

// Facts that do not fit the database make it a plain one.
static gboolean is_whole(const SondeDatabase *database, SondeStudyKind kind) {
  g_autoptr(GArray) runs = sonde_study_list_runs(database),
                    pairs = sonde_study_list_metrics(database);
  guint n_profiles, n_metrics, n_placed = 0;
  sonde_database_get_profiles(database, &n_profiles);
  sonde_database_get_metrics(database, &n_metrics);
  if (n_metrics < 2 || runs->len != n_profiles ||
      (kind == SONDE_COMPARISON && n_metrics != 2 * pairs->len))
    return FALSE;
  for (guint group = 0; group < (kind == SONDE_COMPARISON ? 2 : n_metrics); group++) {
    if (!sonde_study_count_group(runs, group))
      return FALSE;
    n_placed += sonde_study_count_group(runs, group);
  }
  return n_placed == n_profiles && sonde_database_count_ranks(database) == n_profiles;
}

SondeStudyKind sonde_study_get_kind(const SondeDatabase *database) {
  const SondeFacts *facts = sonde_database_get_facts(database);
  JsonNode *node = facts ? json_object_get_member(facts->audit, "study") : NULL;
  const char *name = node && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : NULL;
  for (SondeStudyKind kind = SONDE_COMPARISON; kind < G_N_ELEMENTS(kind_names); kind++)
    if (!g_strcmp0(name, kind_names[kind]) && is_whole(database, kind))
      return kind;
  return SONDE_NO_STUDY;
}
