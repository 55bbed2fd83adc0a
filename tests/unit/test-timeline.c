#include "fixture.h"

#include "query/export-timeline.h"
#include "query/raster.h"
#include "query/stacks.h"

#include <math.h>

static SondeScene new_scene(SondeDatabase *database, SondeFocus focus) {
  g_autoptr(SondeCosts) costs = sonde_costs_new_for_database(database, NULL, NULL);
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS);
  g_autoptr(SondePalette) palette = sonde_palette_new(costs, NULL);
  SondeScene scene = {sonde_lens_new(costs->tree, palette, focus),
                      sonde_list_timeline_rows(sheet, SONDE_ORDER_BY_RANK)};
  scene.viewport = sonde_scene_get_home(&scene);
  return scene;
}

// One sample after another, with no search.
static void scan(const SondeScene *scene, guint row, const SondeProbes *probes, SondeCell *cells) {
  const SondeDatabase *database = scene->lens->tree->database;
  guint64 start_ns;
  sonde_database_get_time_range(database, &start_ns, &(guint64){0});
  SondeTraceLine line =
      sonde_database_get_trace_line(database, g_array_index(scene->rows, guint32, row));
  for (guint64 i = 0, probe = 0; probe < probes->count; probe++) {
    guint64 ns = start_ns + (probes->ticks[probe] << probes->shift);
    while (i + 1 < line.length && line.elements[i + 1].time_ns <= ns)
      i++;
    SondeTraceElement sample = sonde_trace_line_get(&line, i);
    gboolean is_there =
        sample.context && sample.time_ns <= ns && ns < sonde_trace_line_get_end(&line, i);
    cells[probe] = is_there ? sample.context * 2 + (sample.metric == 1) : 0;
  }
}

enum { MOST_WIDTH = 700, BACKGROUND = 0x123456 };

static void check_raster(SondeScene *scene, GRand *random) {
  SondeViewport home = sonde_scene_get_home(scene);
  double length_ns =
      home.to_ns * exp2(-g_rand_double_range(random, 0, 3) * g_rand_double_range(random, 0, 9));
  double from_ns = g_rand_double_range(random, 0, home.to_ns - length_ns);
  scene->viewport = (SondeViewport){from_ns, from_ns + length_ns, 0, home.end_row};
  guint32 pixels[4][MOST_WIDTH];
  SondeCanvas canvas = {
      pixels[0], g_rand_int_range(random, 1, MOST_WIDTH), (int)scene->rows->len, MOST_WIDTH, 1,
      BACKGROUND};
  g_autoptr(GArray) bands = sonde_plan_bands(scene, canvas.height, 1);
  sonde_paint_bands(scene, bands, &canvas);
  g_autoptr(SondeProbes) probes = sonde_probes_new(from_ns, from_ns + length_ns, canvas.width);
  for (guint row = 0; row < scene->rows->len; row++) {
    SondeCell cells[MOST_WIDTH], expected[MOST_WIDTH] = {0};
    sonde_scene_probe(scene, row, probes, cells);
    scan(scene, row, probes, expected);
    g_assert_cmpmem(cells, probes->count * sizeof *cells, expected, probes->count * sizeof *cells);
    for (int x = 0; x < canvas.width; x++) {
      double column =
          ((double)(probes->ticks[x] << probes->shift) - from_ns) / length_ns * canvas.width;
      g_assert_true(length_ns < canvas.width || (column > x - 1e-3 && column < x + 1.001));
      SondeColour work = sonde_lens_get_key_colour(scene->lens,
                                                   sonde_lens_get_key(scene->lens, expected[x])),
                  painted = pixels[row][x] & 0xffffff;
      g_assert_cmpint(painted == BACKGROUND, ==, !expected[x]);
      g_assert_cmpint(painted == work, ==, expected[x] && !sonde_cell_is_waiting(expected[x]));
    }
  }
}

static void test_raster_equals_a_plain_scan(void) {
  for (guint32 seed = 0; seed < 8; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(GStrv) stacks = fixture_make_stacks(random, seed ? 3000 * seed : 100);
    fixture_add_waits_and_gaps(random, stacks);
    // Ranks begin late, and one sample is long enough to count as a gap in a foreign trace.
    for (guint rank = 0; rank < 4; rank++) {
      g_free(stacks[rank]);
      stacks[rank] =
          g_strdup_printf("%u %d%s a", rank, g_rand_int_range(random, 100, 900), rank ? "g" : "");
    }
    g_autoptr(SondeDatabase) database =
        (seed % 3 ? fixture_build : fixture_build_foreign)((const char *const *)stacks);
    // The second scene finds the index that the first has stored.
    for (int turn = 0; turn < 2; turn++) {
      g_auto(SondeScene) scene = new_scene(database, (SondeFocus){.depth = seed % 4});
      for (int round = 0; round < 60; round++) {
        if (round == 20)
          g_assert_true(
              sonde_trace_index_load(sonde_trace_get_index(scene.lens->tree->trace), NULL, NULL));
        check_raster(&scene, random);
      }
    }
  }
}

static char *export_spans(const SondeScene *scene) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  sonde_export_timeline(scene, SONDE_RECORDS_CSV, NULL, stream);
  fclose(stream);
  return text;
}

static void test_spans(void) {
  g_autoptr(SondeDatabase) database =
      fixture_build((const char *[]){"0 2 main f a", "0 2 main f b", "0 1g", "0 1 main f",
                                     "0 3w main MPI_Recv poll", "0 1 main", NULL});
  g_auto(SondeScene) scene = new_scene(database, (SondeFocus){.depth = 2});
  scene.viewport.from_ns = 1e6;
  g_autofree char *text = export_spans(&scene);
  g_assert_cmpstr(text, ==,
                  "rank,thread,gpu_stream,start,end,state,name\r\n0,0,,0.001,0.004,running,f\r\n0,"
                  "0,,0.005,0.006,running,f\r\n"
                  "0,0,,0.006,0.009,waiting,MPI_Recv\r\n0,0,,0.009,0.01,running,main\r\n");
  g_auto(SondeScene) states = new_scene(database, (SondeFocus){.is_by_state = TRUE});
  g_autoptr(GArray) shares =
      sonde_measure_region(states.lens, &(SondeRegion){states.rows, 1000000, 8000000}, NULL, NULL);
  const SondeShare expected[] = {{SONDE_ACTIVITY_COMPUTING, 4e6, 0}, {SONDE_ACTIVITY_MPI, 0, 2e6}};
  g_assert_cmpuint(shares->len, ==, G_N_ELEMENTS(expected));
  for (guint i = 0; i < shares->len; i++) {
    const SondeShare *share = &g_array_index(shares, SondeShare, i);
    g_assert_true(share->key == expected[i].key && share->running_ns == expected[i].running_ns &&
                  share->waiting_ns == expected[i].waiting_ns);
  }
}

// A thread that stands in the queue for a processor has no sample then, but has not ended.
static void test_stacks_in_a_gap(void) {
  g_autoptr(SondeCosts) costs =
      fixture_new_costs((const char *[]){"0 2w main f", "0 5g", "0 1 main g", "1 3 main", NULL});
  g_autoptr(GArray) groups =
      sonde_group_stacks(costs->tree, &(SondeSelection){.has_time = TRUE, .to_ns = 5000000}, NULL);
  g_assert_cmpuint(groups->len, ==, 1);
  const SondeStackGroup *group = &g_array_index(groups, SondeStackGroup, 0);
  g_assert_cmpstr(
      g_array_index(group->frames, SondeStackFrame, group->frames->len - 1).function->name, ==,
      "f");
  g_assert_cmpfloat_with_epsilon(group->seconds, 0.002, 1e-12);
}

static void test_foreign_sample_does_not_fill_a_gap(void) {
  g_autoptr(GPtrArray) stacks = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  for (int i = 0; i < 41; i++)
    g_ptr_array_add(stacks, i == 20 ? "0 1000 f" : "0 5 f");
  g_autoptr(SondeDatabase) database = fixture_build_foreign((const char *const *)stacks->pdata);
  g_auto(SondeScene) scene = new_scene(database, (SondeFocus){.depth = 1});
  g_autofree char *text = export_spans(&scene);
  g_assert_cmpstr(text, ==,
                  "rank,thread,gpu_stream,start,end,state,name\r\n0,0,,0,0.15,running,f\r\n0,0,,1."
                  "1,1.2,running,f\r\n");
}

static void test_depth_shows_phases(void) {
  g_autoptr(GPtrArray) stacks = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  g_ptr_array_add(stacks, "0 20 main read");
  for (int i = 0; i < 40; i++)
    g_ptr_array_add(stacks, i % 4 == 0   ? "0 5 main run step exchange send"
                            : i % 4 == 1 ? "0 5 main run step solve dot"
                                         : "0 5 main run step solve add");
  g_autoptr(SondeDatabase) database = fixture_build((const char *const *)stacks->pdata);
  g_auto(SondeScene) scene = new_scene(database, (SondeFocus){0});
  g_assert_cmpuint(sonde_choose_depth(scene.lens->tree, scene.rows), ==, 4);
}

// Every rank changes from one function to another at about the same time, but for the odd one.
static SondeDatabase *build_many_ranks(guint count, guint odd, GRand *random) {
  g_autofree char *folder = fixture_make_folder();
  g_autoptr(SondeBuilder) builder = sonde_builder_new(folder, NULL);
  sonde_builder_add_metric(builder, "CPU time", "s", 1);
  sonde_builder_get_facts(builder)->end_ns = 1000000;
  guint32 contexts[2],
      entry = sonde_builder_add_entry(builder, SONDE_ENTRY_MAIN_THREAD, "main thread");
  for (int i = 0; i < 2; i++)
    contexts[i] = sonde_builder_add_context(
        builder, &(SondeContext){.parent = entry,
                                 .relation = SONDE_RELATION_CALL,
                                 .function = sonde_builder_add_function(
                                     builder, &(SondeFunction){i ? "wait" : "solve"})});
  for (guint rank = 0; rank < count; rank++) {
    SondeProfileBuilder *profile =
        sonde_builder_begin_profile(builder, &(SondeProfile){0, rank, 0, -1});
    sonde_profile_builder_add_sample(profile, &(SondeTraceElement){0, contexts[0], 0, 1});
    sonde_profile_builder_add_sample(
        profile,
        &(SondeTraceElement){rank == odd ? 800000 : g_rand_int_range(random, 450000, 550000),
                             contexts[1], 0, 1});
    sonde_profile_builder_add_sample(profile, &(SondeTraceElement){1000000});
    sonde_builder_end_profile(builder, profile);
  }
  return fixture_finish(builder, folder);
}

static void test_odd_rank_stays_visible(void) {
  for (guint32 seed = 0; seed < 6; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    guint count = g_rand_int_range(random, 1000, 5000),
          odd = seed == 0   ? 0
                : seed == 1 ? count - 1
                            : (guint)g_rand_int_range(random, 0, (int)count);
    g_autoptr(SondeDatabase) database = build_many_ranks(count, odd, random);
    g_auto(SondeScene) scene = new_scene(database, (SondeFocus){.depth = 1});
    g_autoptr(GArray) bands = sonde_plan_bands(&scene, 300, 1);
    guint n_odd = 0;
    for (guint i = 0; i < bands->len; i++) {
      const SondeBand *band = &g_array_index(bands, SondeBand, i);
      g_assert_cmpint(band->is_odd, ==, band->row == odd);
      g_assert_cmpint(band->bottom - band->top, ==, band->is_odd ? 3 : 1);
      n_odd += band->is_odd;
    }
    g_assert_cmpuint(n_odd, ==, 1);
  }
}

// In Oklab, as seen through one of the matrices of Machado, Oliveira and Fernandes (2009).
static void perceive(SondeColour colour, const double vision[3][3], double lab[3]) {
  static const double to_cones[3][3] = {{.4122, .5363, .0514},
                                        {.2119, .6807, .1074},
                                        {.0883, .2817, .63}},
                      to_lab[3][3] = {
                          {.2105, .7936, -.0041}, {1.978, -2.4286, .4506}, {.0259, .7828, -.8087}};
  const double(*const steps[])[3] = {vision, to_cones, to_lab};
  for (int i = 0; i < 3; i++) {
    double level = (colour >> (16 - 8 * i) & 255) / 255.0;
    lab[i] = level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
  }
  for (int step = 0; step < 3; step++) {
    const double last[3] = {lab[0], lab[1], lab[2]};
    for (int i = 0; i < 3; i++) {
      double sum =
          steps[step][i][0] * last[0] + steps[step][i][1] * last[1] + steps[step][i][2] * last[2];
      lab[i] = step == 0 ? CLAMP(sum, 0, 1) : step == 1 ? cbrt(sum) : sum;
    }
  }
}

static void assert_apart(const SondeColour *colours, guint count, double least) {
  static const double visions[][3][3] = {
      {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
      {{.152, 1.053, -.205}, {.115, .786, .099}, {-.004, -.048, 1.052}},
      {{.367, .861, -.228}, {.280, .673, .047}, {-.012, .043, .969}},
      {{1.256, -.077, -.179}, {-.078, .931, .148}, {.005, .691, .304}}};
  for (guint pair = 0; pair < G_N_ELEMENTS(visions) * count * count; pair++) {
    guint first = pair % count, second = pair / count % count;
    double a[3], b[3];
    perceive(colours[first], visions[pair / count / count], a);
    perceive(colours[second], visions[pair / count / count], b);
    if (first != second)
      g_assert_cmpfloat(hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]), >, least);
  }
}

// A difference of 0.02 can just be seen.
static void test_colours_suit_the_colour_blind(void) {
  enum { N_TONES = 12 };
  g_autoptr(SondeCosts) costs = fixture_new_costs((const char *[]){"0 1 f :1", NULL});
  g_autoptr(SondePalette) palette = sonde_palette_new(costs, NULL);
  assert_apart(palette->colours + 1, N_TONES, 0.08);
  SondeColour states[SONDE_N_ACTIVITIES];
  for (SondeActivity activity = 0; activity < SONDE_N_ACTIVITIES; activity++)
    states[activity] = sonde_activity_get_colour(activity);
  assert_apart(states + 1, SONDE_N_ACTIVITIES - 1, 0.1);
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/timeline/raster-equals-a-plain-scan", test_raster_equals_a_plain_scan);
  g_test_add_func("/timeline/spans", test_spans);
  g_test_add_func("/timeline/stacks-in-a-gap", test_stacks_in_a_gap);
  g_test_add_func("/timeline/foreign-sample-does-not-fill-a-gap",
                  test_foreign_sample_does_not_fill_a_gap);
  g_test_add_func("/timeline/depth-shows-phases", test_depth_shows_phases);
  g_test_add_func("/timeline/odd-rank-stays-visible", test_odd_rank_stays_visible);
  g_test_add_func("/timeline/colours-suit-the-colour-blind", test_colours_suit_the_colour_blind);
  return g_test_run();
}
