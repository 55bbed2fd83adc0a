#include "study.h"

static const char *const kind_names[] = {"", "comparison", "strong scaling", "weak scaling"};
static const char runs_type[] = "a(dddddd)";
G_STATIC_ASSERT(sizeof(SondeStudyRun) == 6 * sizeof(double));

void sonde_study_note_runs(SondeFacts *facts, SondeStudyKind kind, const GArray *runs) {
  g_autoptr(GVariant) list = g_variant_ref_sink(g_variant_new_fixed_array(
      G_VARIANT_TYPE(runs_type + 1), runs->data, runs->len, sizeof(SondeStudyRun)));
  json_object_set_string_member(facts->audit, "study", kind_names[kind]);
  json_object_set_member(facts->audit, "study_runs", json_gvariant_serialize(list));
}

GArray *sonde_study_list_runs(const SondeDatabase *database) {
  GArray *runs = g_array_new(FALSE, FALSE, sizeof(SondeStudyRun));
  JsonNode *node = json_object_get_member(sonde_database_get_facts(database)->audit, "study_runs");
  GVariant *floating = node ? json_gvariant_deserialize(node, runs_type, NULL) : NULL;
  g_autoptr(GVariant) list = floating ? g_variant_ref_sink(floating) : NULL;
  gsize count = 0;
  const void *data = list ? g_variant_get_fixed_array(list, &count, sizeof(SondeStudyRun)) : NULL;
  return g_array_append_vals(runs, data, count);
}

guint sonde_study_count_group(const GArray *runs, guint group) {
  guint count = 0;
  for (guint i = 0; i < runs->len; i++)
    count += g_array_index(runs, SondeStudyRun, i).group == group;
  return count;
}

// Facts that do not fit the database make it a plain one.
static gboolean is_whole(const SondeDatabase *database, SondeStudyKind kind) {
  g_autoptr(GArray) runs = sonde_study_list_runs(database);
  guint n_profiles, n_metrics, n_placed = 0;
  sonde_database_get_profiles(database, &n_profiles);
  sonde_database_get_metrics(database, &n_metrics);
  if (n_metrics < 2 || runs->len != n_profiles || (kind == SONDE_COMPARISON && n_metrics % 2))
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
