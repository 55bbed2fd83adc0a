#include "fixture.h"

#include "record/format/measurement-reader.h"
#include "record/format/measurement-writer.h"

#include <sys/resource.h>

static void log_sample(gpointer log, guint32 thread, guint32 metric, guint64 time_ns,
                       guint64 weight, guint32 node) {
  g_string_append_printf(log, "%u %u %lu %lu %u\n", thread, metric, time_ns, weight, node);
}

// Returns the file's path.
static char *write_random(GRand *random, GString *log) {
  const char *folder = g_get_user_cache_dir();
  g_mkdir_with_parents(folder, 0700);
  ZSTD_CCtx *compressor = ZSTD_createCCtx();
  SondeMeasurementWriter *writer = sonde_measurement_writer_new(folder, "test", compressor);
  guint32 module = sonde_measurement_writer_add_module(
      writer, &(SondeMeasuredModule){.path = "/a", .build_id = ""});
  guint32 last_node = sonde_measurement_writer_add_node(writer, 0, 0, SONDE_MARK_MAIN_THREAD);
  for (int i = 0; i < 3; i++) {
    sonde_measurement_writer_add_metric(writer,
                                        &(SondeMeasuredMetric){"m", "", 1, SONDE_ROLE_COUNT});
    sonde_measurement_writer_add_thread(writer, i, 1000);
  }
  for (int i = 0; i < 400; i++) {
    guint32 parent = g_rand_int_range(random, 1, (int)last_node + 1);
    guint32 node =
        sonde_measurement_writer_add_node(writer, parent, module, g_rand_int_range(random, 0, 3));
    guint32 thread = g_rand_int_range(random, 0, 3), metric = g_rand_int_range(random, 0, 3);
    guint64 time_ns = g_rand_int(random) * 1000ull, weight = (guint64)g_rand_int(random)
                                                             << (i % 16);
    last_node = MAX(last_node, node);
    sonde_measurement_writer_add_sample(writer, thread, metric, time_ns, weight, node);
    log_sample(log, thread, metric, time_ns, weight, node);
    if (i % 50 == 49)
      g_assert_true(sonde_measurement_writer_flush(writer, NULL));
  }
  sonde_measurement_writer_free(writer);
  ZSTD_freeCCtx(compressor);
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
  return g_build_filename(folder, g_dir_read_name(files), NULL);
}

static char *read_log(const char *path, guint64 max_bytes, GError **error) {
  GString *log = g_string_new(NULL);
  sonde_measurement_read(path, max_bytes, &(SondeMeasurementVisitor){.sample = log_sample}, log,
                         error);
  return g_string_free(log, FALSE);
}

static void test_any_cut_keeps_the_whole_blocks(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GString) written = g_string_new(NULL);
  g_autofree char *path = write_random(random, written);
  g_autofree char *all = read_log(path, G_MAXUINT64, NULL);
  g_assert_cmpstr(all, ==, written->str);
  for (gsize cut = 0, length = 0; length < written->len; cut += 7) {
    g_autoptr(GError) error = NULL;
    g_autofree char *some = read_log(path, cut, &error);
    g_assert_no_error(error);
    g_assert_true(g_str_has_prefix(written->str, some));
    g_assert_cmpuint(strlen(some), >=, length);
    length = strlen(some);
  }
}

static void test_damage_never_changes_a_sample(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  g_autoptr(GString) written = g_string_new(NULL);
  g_autofree char *path = write_random(random, written), *bytes = NULL;
  gsize size, n_reported = 0;
  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  for (int round = 0; round < 300; round++) {
    g_autofree guint8 *damaged = g_memdup2(bytes, size);
    damaged[g_rand_int_range(random, 0, (int)size)] ^= 1 << round % 7;
    g_file_set_contents_full(path, (char *)damaged, (gssize)size, 0, 0600, NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *some = read_log(path, G_MAXUINT64, &error);
    g_assert_true(g_str_has_prefix(written->str, some));
    n_reported += error && strstr(error->message, path);
  }
  g_assert_cmpuint(n_reported, >, 290);
}

static void add_weight(gpointer sum, guint32, guint32, guint64, guint64 weight, guint32) {
  *(guint64 *)sum += weight;
}

static SondeMeasurementWriter *begin_file(ZSTD_CCtx *compressor) {
  g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
  SondeMeasurementWriter *writer =
      sonde_measurement_writer_new(g_get_user_cache_dir(), "test", compressor);
  sonde_measurement_writer_add_metric(writer, &(SondeMeasuredMetric){"m", "", 1, SONDE_ROLE_COUNT});
  sonde_measurement_writer_add_module(writer, &(SondeMeasuredModule){.path = "/a", .build_id = ""});
  sonde_measurement_writer_add_thread(writer, 1, 0);
  sonde_measurement_writer_add_node(writer, 0, 0, SONDE_MARK_MAIN_THREAD);
  return writer;
}

static void finish_and_check(SondeMeasurementWriter *writer, guint64 written) {
  g_autoptr(GError) error = NULL;
  guint64 read = 0;
  g_assert_true(sonde_measurement_writer_close(writer, NULL));
  sonde_measurement_read(sonde_measurement_writer_get_path(writer), G_MAXUINT64,
                         &(SondeMeasurementVisitor){.sample = add_weight}, &read, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(read, ==, written);
  sonde_measurement_writer_free(writer);
}

// Long runs of one record pack thousands of times over.
static void test_whatever_is_written_is_read(void) {
  ZSTD_CCtx *compressor = ZSTD_createCCtx();
  for (guint32 seed = 0; seed < 3; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    SondeMeasurementWriter *writer = begin_file(compressor);
    guint64 written = 0;
    guint32 node = 1;
    for (guint32 run = 0; run < 3; run++) {
      guint64 time_ns = (guint64)g_rand_int(random) << g_rand_int_range(random, 0, 33);
      guint32 kind = (seed + run) % 3;
      for (int i = g_rand_int_range(random, 1, 1 << 20); i > 0; i--)
        if (kind == 0 && i < 1 << 17) {
          node = sonde_measurement_writer_add_node(writer, node, 1, G_MAXUINT64);
        } else if (kind == 1) {
          sonde_measurement_writer_add_sample(writer, 0, 0, time_ns, seed + 1, node);
          written += seed + 1;
        } else if (kind == 2) {
          sonde_measurement_writer_add_tally(
              writer, 0,
              &(SondeTally){.from_ns = time_ns,
                            .to_ns = G_MAXUINT64,
                            .place = node,
                            .amounts = {G_MAXUINT64, G_MAXUINT64, G_MAXUINT64, G_MAXUINT64}});
        }
      sonde_measurement_writer_flush(writer, NULL);
    }
    finish_and_check(writer, written);
  }
  ZSTD_freeCCtx(compressor);
}

static void note_gap(gpointer has_gap, const char *key, const char *value) {
  *(gboolean *)has_gap |= g_str_has_prefix(key, "note.gap") && strstr(value, g_strerror(EFBIG));
}

static void test_a_long_full_disk_keeps_the_sums(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  ZSTD_CCtx *compressor = ZSTD_createCCtx();
  SondeMeasurementWriter *writer = begin_file(compressor);
  g_autofree char *path = g_strdup(sonde_measurement_writer_get_path(writer));
  struct rlimit limit;
  signal(SIGXFSZ, SIG_IGN);
  getrlimit(RLIMIT_FSIZE, &limit);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, limit.rlim_max});
  guint64 written = 0;
  for (guint64 weight, i = 0; i < 3000000; i++, written += weight)
    sonde_measurement_writer_add_sample(writer, 0, 0, g_rand_int(random) * 1000ull,
                                        weight = g_rand_int(random), 1);
  gboolean was_whole = sonde_measurement_writer_flush(writer, NULL), has_gap = FALSE;
  setrlimit(RLIMIT_FSIZE, &limit);
  g_assert_false(was_whole);
  finish_and_check(writer, written);
  sonde_measurement_read(path, G_MAXUINT64, &(SondeMeasurementVisitor){.fact = note_gap}, &has_gap,
                         NULL);
  g_assert_true(has_gap);
  ZSTD_freeCCtx(compressor);
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/measurement/any-cut-keeps-the-whole-blocks",
                  test_any_cut_keeps_the_whole_blocks);
  g_test_add_func("/measurement/damage-never-changes-a-sample", test_damage_never_changes_a_sample);
  g_test_add_func("/measurement/whatever-is-written-is-read", test_whatever_is_written_is_read);
  g_test_add_func("/measurement/a-long-full-disk-keeps-the-sums",
                  test_a_long_full_disk_keeps_the_sums);
  return g_test_run();
}
