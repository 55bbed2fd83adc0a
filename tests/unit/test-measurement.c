#include "fixture.h"

#include "record/format/measurement-reader.h"
#include "record/format/measurement-writer.h"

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

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/measurement/any-cut-keeps-the-whole-blocks",
                  test_any_cut_keeps_the_whole_blocks);
  g_test_add_func("/measurement/damage-never-changes-a-sample", test_damage_never_changes_a_sample);
  return g_test_run();
}
