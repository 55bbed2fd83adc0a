#include "fixture.h"

#include "database/builder.h"
#include "database/mapped-file.h"
#include "database/trace-index.h"
#include "file-tree.h"
#include "query/description.h"
#include "query/stacks.h"

#include <unistd.h>

static SondeDatabase *build_random(guint count) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  g_auto(GStrv) stacks = fixture_make_stacks(random, count);
  return fixture_build((const char *const *)stacks);
}

static GHashTable *new_cells(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static char *name_cell(guint profile, guint context, guint metric, double value) {
  return g_strdup_printf("%u %u %u %g", profile, context, metric, value);
}

static GHashTable *read_by_profile(const char *folder) {
  SondeMappedFile file = {0};
  g_assert_true(sonde_mapped_file_open(&file, folder, V4_PROFILE, NULL));
  GHashTable *cells = new_cells();
  const V4List *list = sonde_mapped_file_get_section(&file, V4_PROFILE_INFOS, sizeof *list);
  for (guint profile = 1; profile < list->count; profile++) {
    const V4ProfileInfo *info = sonde_array_element(file.bytes + list->at, profile, list->stride);
    const V4ProfileValue *values = (const V4ProfileValue *)(file.bytes + info->values);
    const V4ProfileIndex *indexes = (const V4ProfileIndex *)(file.bytes + info->contexts);
    for (guint64 at = 0, i = 0; at < info->n_values; at++) {
      i += i + 1 < info->n_contexts && indexes[i + 1].start == at;
      g_assert_true(i == 0 || indexes[i - 1].context < indexes[i].context);
      g_hash_table_add(cells,
                       name_cell(profile, indexes[i].context, values[at].metric, values[at].value));
    }
  }
  sonde_mapped_file_clear(&file);
  return cells;
}

static void test_cct_is_the_transpose(void) {
  g_autoptr(SondeDatabase) database = build_random(500);
  g_autoptr(GHashTable) cells = read_by_profile(sonde_database_get_folder(database));
  g_assert_cmpuint(g_hash_table_size(cells), >, 1000);
  SondeMappedFile file = {0};
  g_assert_true(sonde_mapped_file_open(&file, sonde_database_get_folder(database), V4_CCT, NULL));
  const V4List *list = sonde_mapped_file_get_section(&file, 0, sizeof *list);
  for (guint context = 0; context < list->count; context++) {
    const V4ContextInfo *info = sonde_array_element(file.bytes + list->at, context, list->stride);
    const V4ContextValue *values = (const V4ContextValue *)(file.bytes + info->values);
    const V4ContextIndex *indexes = (const V4ContextIndex *)(file.bytes + info->metrics);
    for (guint64 at = 0, i = 0; at < info->n_values; at++) {
      i += i + 1 < info->n_metrics && indexes[i + 1].start == at;
      g_assert_true(at == indexes[i].start || values[at - 1].profile < values[at].profile);
      g_autofree char *cell =
          name_cell(values[at].profile, context, indexes[i].metric, values[at].value);
      g_assert_true(g_hash_table_remove(cells, cell));
    }
  }
  g_assert_cmpuint(g_hash_table_size(cells), ==, 0);
  sonde_mapped_file_clear(&file);
}

// Context 3 is the outer loop. The ids are point, function, lex_aware and execution.
static void test_stored_scopes(void) {
  g_autoptr(SondeDatabase) database = fixture_build(
      (const char *[]){"0 1 f @10 :1", "0 2 f @10 @20 :2", "0 4 f @10 :1 g :3", NULL});
  g_autoptr(GHashTable) cells = read_by_profile(sonde_database_get_folder(database));
  static const char *const expected[] = {"1 0 3 7", "1 2 1 3", "1 2 2 3", "1 2 3 7",
                                         "1 3 1 3", "1 3 2 1", "1 3 3 7", "1 4 0 1"};
  for (gsize i = 0; i < G_N_ELEMENTS(expected); i++)
    g_assert_true(g_hash_table_contains(cells, expected[i]));
}

static void test_copies_stay_inside(void) {
  g_autofree char *absolute = sonde_builder_dup_copy_path("/a/../../../etc/x.c");
  g_autofree char *relative = sonde_builder_dup_copy_path("../../x.c");
  g_assert_cmpstr(absolute, ==, "src/etc/x.c");
  g_assert_cmpstr(relative, ==, "src/./x.c");
}

static void test_index_is_not_written_through_a_link(void) {
  g_autoptr(SondeDatabase) database = build_random(12);
  const char *folder = sonde_database_get_folder(database);
  g_autofree char *name =
      g_strdup_printf("%s/sonde/.timeline-%s-%d", folder, g_get_host_name(), getpid());
  g_assert_cmpint(symlink("../outside", name), ==, 0);
  g_autoptr(SondeTraceIndex) index = sonde_trace_index_new(database);
  g_assert_true(sonde_trace_index_load(index, NULL, NULL));
  g_assert_false(sonde_folder_holds(folder, "outside"));
}

// Returns whether it opened without a word about `file`.
static gboolean use_all_of(const char *folder, const char *file) {
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeDatabase) database = sonde_database_open(folder, &error);
  g_autoptr(SondeCosts) costs =
      database ? sonde_costs_new_for_database(database, NULL, &error) : NULL;
  if (!costs) {
    g_assert_nonnull(strstr(error->message, folder));
    return FALSE;
  }
  for (SondeView view = SONDE_VIEW_TOP_DOWN; view <= SONDE_VIEW_FUNCTIONS; view++) {
    g_autoptr(SondeTree) tree = fixture_new_tree(costs, view);
    g_free(fixture_print(tree));
  }
  g_autoptr(SondeCosts) early = sonde_costs_new(
      costs->tree, &(SondeSelection){.has_time = TRUE, .to_ns = 1 << 24}, NULL, NULL);
  g_autoptr(GArray) stacks = sonde_group_stacks(costs->tree, NULL, NULL);
  g_autoptr(GArray) details = sonde_describe_run(database);
  g_assert_true(details && (early || !sonde_database_has_trace(database)));
  g_assert_true(!stacks || stacks->len <= 4);
  return !fixture_notes_name(database, file);
}

static void test_damage(void) {
  static const char *const names[] = {"meta.db",  "profile.db",     "cct.db",
                                      "trace.db", SONDE_FACTS_FILE, SONDE_WEIGHTS_FILE};
  g_autoptr(SondeDatabase) database = build_random(12);
  const char *folder = sonde_database_get_folder(database);
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_build_filename(folder, names[i], NULL), *whole = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(path, &whole, &size, NULL));
    for (int round = 0; round < 400; round++) {
      g_autofree char *damaged = g_memdup2(whole, size);
      gboolean is_cut = round % 10 == 0;
      for (int n = 0; n < 3 && !is_cut; n++)
        damaged[g_rand_int_range(random, 0, (int)size)] = (char)g_rand_int(random);
      unlink(path);
      g_file_set_contents_full(path, damaged,
                               is_cut ? g_rand_int_range(random, 0, (int)size) : (gssize)size, 0,
                               0600, NULL);
      g_assert_false(use_all_of(folder, names[i]) && is_cut);
    }
    g_file_set_contents(path, whole, (gssize)size, NULL);
    g_assert_true(use_all_of(folder, names[i]));
  }
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/database/cct-is-the-transpose", test_cct_is_the_transpose);
  g_test_add_func("/database/stored-scopes", test_stored_scopes);
  g_test_add_func("/database/copies-stay-inside", test_copies_stay_inside);
  g_test_add_func("/database/index-is-not-written-through-a-link",
                  test_index_is_not_written_through_a_link);
  g_test_add_func("/database/damage", test_damage);
  return g_test_run();
}
