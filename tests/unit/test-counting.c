#include "fixture.h"

#include "attribute/charged-work.h"
#include "database/builder.h"
#include "query/messages.h"
#include "query/tracks.h"
#include "query/traffic.h"
#include "record/preload/counting/map.h"
#include "record/preload/signals.h"

#include <glib/gstdio.h>
#include <math.h>

// The map blocks signals while it grows, and no handler uses it here.
SondeSignalMask sonde_signals_block(void) {
  return 0;
}

void sonde_signals_restore(SondeSignalMask) {}

static void test_map_is_a_map(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GHashTable) twin = g_hash_table_new(NULL, NULL);
  SondeMap map = {2};
  for (guint64 step = 1; step < 200000; step++) {
    guint64 key = 16 * (guint64)g_rand_int_range(random, 1, 3000),
            *values = sonde_map_find(&map, key);
    g_assert_cmpuint(values ? values[1] : 0, ==, (guint64)g_hash_table_lookup(twin, (gpointer)key));
    if (values && g_rand_boolean(random)) {
      sonde_map_remove(&map, values);
      g_hash_table_remove(twin, (gpointer)key);
    } else {
      ((guint64 *)sonde_map_add(&map, key))[1] = step;
      g_hash_table_insert(twin, (gpointer)key, (gpointer)step);
    }
    g_assert_cmpuint(map.count, ==, g_hash_table_size(twin));
  }
  sonde_map_clear(&map);
}

static void test_charges_follow_the_overlap(void) {
  enum { N_WORK = 50, N_CHARGES = 40 };
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  SondeWork work[N_WORK];
  SondeCharge charges[N_CHARGES];
  double expected[N_WORK] = {0};
  for (guint64 i = 0, time_ns = 0; i < N_WORK; time_ns = work[i++].to_ns) {
    time_ns += g_rand_int_range(random, 0, 10);
    work[i] = (SondeWork){time_ns, time_ns + g_rand_int_range(random, 1, 30)};
  }
  for (guint i = 0; i < N_CHARGES; i++) {
    guint64 from_ns = g_rand_int_range(random, 0, (int)work[N_WORK - 1].from_ns);
    charges[i] = (SondeCharge){from_ns, from_ns + g_rand_int_range(random, 11, 300), 1000 + i};
    double overlaps[N_WORK], sum = 0;
    for (guint k = 0; k < N_WORK; k++)
      sum += overlaps[k] = fmax(
          (double)MIN(work[k].to_ns, charges[i].to_ns) - (double)MAX(work[k].from_ns, from_ns), 0);
    for (guint k = 0; k < N_WORK; k++)
      expected[k] += (double)charges[i].ns * overlaps[k] / sum;
  }
  sonde_spread_charges(charges, N_CHARGES, 0, work, N_WORK);
  for (guint k = 0; k < N_WORK; k++)
    g_assert_cmpfloat_with_epsilon(work[k].ns, expected[k], 1e-6);
}

enum { START_NS = 1000, LENGTH_NS = 100000 };

// Two ranks with random tallies of every kind, whose bytes go to the one metric.
static SondeDatabase *build_tallies(GRand *random) {
  const char *folder = g_get_user_cache_dir();
  g_mkdir_with_parents(folder, 0700);
  g_autoptr(SondeBuilder) builder = sonde_builder_new(folder, NULL);
  sonde_builder_add_metric(builder, "Bytes read", "B", 1);
  sonde_builder_add_subject(builder, "/data");
  guint32 entry = sonde_builder_add_entry(builder, SONDE_ENTRY_MAIN_THREAD, "main thread");
  for (gint64 rank = 0; rank < 2; rank++) {
    SondeProfileBuilder *profile =
        sonde_builder_begin_profile(builder, &(SondeProfile){0, rank, 0, -1});
    sonde_profile_builder_add_sample(profile, &(SondeTraceElement){START_NS, entry});
    for (int i = 0; i < 60; i++) {
      guint64 from_ns = START_NS + g_rand_int_range(random, 0, LENGTH_NS / 2),
              bytes = g_rand_int_range(random, 0, 5000);
      SondeTallyKind kind = i % SONDE_TALLY_STAY;
      SondeTally tally = {from_ns,
                          from_ns + (guint64)(i % 3) * g_rand_int_range(random, 0, LENGTH_NS / 4),
                          {1, 1, bytes, 5},
                          entry,
                          2 - rank,
                          kind,
                          sonde_size_class(bytes),
                          {0, kind == SONDE_TALLY_READ}};
      sonde_profile_builder_add_tally(profile, &tally);
    }
    sonde_builder_end_profile(builder, profile);
  }
  SondeFacts *facts = sonde_builder_get_facts(builder);
  facts->command = g_strdup("test");
  facts->start_ns = START_NS;
  facts->end_ns = START_NS + LENGTH_NS;
  g_assert_true(sonde_builder_finish(builder, "test", NULL));
  return sonde_database_open(folder, NULL);
}

// Returns the bytes read, which the trees, the sizes and the tracks must agree on.
static double use_tallies(SondeDatabase *database, guint64 from_ns, guint64 to_ns,
                          gboolean is_whole) {
  static SondeListing *(*const listers[])(const SondeCosts *) = {
      sonde_list_mpi_sites, sonde_list_wait_causes, sonde_list_message_sizes,
      sonde_list_io_sizes,  sonde_list_pairs,       sonde_list_files};
  g_autoptr(SondeCosts) costs = sonde_costs_new_for_database(
      database, &(SondeSelection){.has_time = TRUE, .from_ns = from_ns, .to_ns = to_ns}, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(listers); i++)
    sonde_listing_free(listers[i](costs));
  g_autoptr(GArray) messages =
      sonde_find_messages(database, costs->tree->trace, &costs->region, &(double){0});
  sonde_listing_free(sonde_list_messages(database, messages));
  g_autoptr(SondeListing) tracks = sonde_list_tracks(database, &costs->region, 7);
  if (is_whole)
    g_assert_cmpfloat_with_epsilon(sonde_listing_add_up(tracks, SONDE_TRACK_READ),
                                   sonde_costs_get_total(costs, 0), 1e-3);
  return sonde_costs_get_total(costs, 0);
}

static void test_ranges_add_up(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  g_autoptr(SondeDatabase) database = build_tallies(random);
  double total = sonde_database_get_metrics(database, NULL)->total;
  g_assert_cmpfloat(total, >, 0);
  for (int round = 0; round < 50; round++) {
    guint64 cut_ns = g_rand_int_range(random, 1, LENGTH_NS);
    g_assert_cmpfloat_with_epsilon(use_tallies(database, 0, cut_ns, TRUE) +
                                       use_tallies(database, cut_ns, LENGTH_NS, TRUE),
                                   total, 1e-6);
  }
}

static void test_damage(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  sonde_database_unref(build_tallies(random));
  g_autofree char *path = g_build_filename(g_get_user_cache_dir(), SONDE_TALLIES_FILE, NULL),
                  *whole = NULL;
  gsize size;
  g_assert_true(g_file_get_contents(path, &whole, &size, NULL));
  for (int round = 0; round < 400; round++) {
    g_autofree char *damaged = g_memdup2(whole, size);
    gboolean is_cut = round % 10 == 0;
    for (int n = 0; n < 8; n++)
      damaged[size - 1 - g_rand_int_range(random, 0, n || round % 3 ? (int)size : 32)] =
          (char)g_rand_int(random);
    g_unlink(path);
    g_file_set_contents_full(path, damaged,
                             (gssize)size - (gssize)is_cut * g_rand_int_range(random, 1, (int)size),
                             0, 0600, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(SondeDatabase) database = sonde_database_open(g_get_user_cache_dir(), &error);
    g_assert_no_error(error);
    if (fixture_notes_name(database, SONDE_TALLIES_FILE))
      continue;
    g_assert_false(is_cut);
    use_tallies(database, 0, LENGTH_NS, FALSE);
  }
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/counting/map-is-a-map", test_map_is_a_map);
  g_test_add_func("/counting/charges-follow-the-overlap", test_charges_follow_the_overlap);
  g_test_add_func("/counting/ranges-add-up", test_ranges_add_up);
  g_test_add_func("/counting/damage", test_damage);
  return g_test_run();
}
