// libFuzzer's way into each of Sonde's parsers. tests/fuzzing.py sets up the folder that it runs
// in.
//
// FUZZ_FILES names files of the run in that folder. An input's first byte chooses a report, its
// second one of those files, and the rest takes that file's place while the report is made. A
// measurement's rest is its records, without the header and the compression. With FUZZ_OPTIONS in
// place of FUZZ_FILES, the rest is the value of one of those options. With FUZZ_WINDOW, what only
// the window reads takes the place of the report: the timeline's index and the saved positions.
#include "command.h"
#include "file-tree.h"
#include "query/positions.h"
#include "query/raster.h"
#include "record/format/measurement.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <zstd.h>

static const char *const reports[] = {
    "",
    "-f html",
    "-v top-down -f csv --statistics all",
    "-v bottom-up -f json --time 1ms:90ms",
    "-v flat --ranks 1 --fold-system",
    "-v functions --time 0:0.1 --statistics all",
    "-v callers",
    "-v source",
    "-v assembly",
    "-v histogram",
    "-f folded",
    "-v timeline -f csv",
    "-v timeline -f trace-json",
    "-v stacks",
    "-v parallel",
    "-v matrix",
    "-v messages",
    "-v sizes",
    "-v tracks",
    "-v flame -f svg",
    "-v timeline -f png --size 300x200",
    NULL, // `sonde info`
};

static void run_command(guint8 choice, const char *option, const char *value) {
  const char *report = reports[choice % G_N_ELEMENTS(reports)];
  g_autofree char *line = g_strjoin(report && *report ? " " : "", "report run", report, NULL);
  g_auto(GStrv) words = g_strsplit(line, " ", -1);
  guint count = g_strv_length(words);
  g_autofree char **argv = g_new0(char *, count + 3);
  memcpy(argv, words, count * sizeof *argv);
  if (option && report) {
    argv[count++] = (char *)option;
    argv[count++] = (char *)value;
  }
  (report ? sonde_command_report : sonde_command_info)((int)count, argv);
}

static void paint(const SondeScene *scene) {
  enum { WIDTH = 100, HEIGHT = 4 };
  guint32 pixels[HEIGHT][WIDTH];
  g_autoptr(GArray) bands = sonde_plan_bands(scene, HEIGHT, 1);
  sonde_paint_bands(scene, bands, &(SondeCanvas){pixels[0], WIDTH, HEIGHT, WIDTH, 1});
  printf("%08x\n", pixels[0][WIDTH / 2]);
}

static void show_timeline(guint8 choice) {
  g_autoptr(SondeDatabase) database = sonde_database_open("run", NULL);
  g_autoptr(SondeCosts) costs = database && sonde_database_has_trace(database)
                                    ? sonde_costs_new_for_database(database, NULL, NULL)
                                    : NULL;
  if (!costs)
    return;
  g_assert_true(sonde_trace_index_load(sonde_trace_get_index(costs->tree->trace), NULL, NULL));
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS);
  g_autoptr(SondePalette) palette = sonde_palette_new(costs, NULL);
  g_auto(SondeScene) scene = {sonde_lens_new(costs->tree, palette, (SondeFocus){.depth = choice}),
                              sonde_list_timeline_rows(sheet, SONDE_ORDER_BY_RANK)};
  if (!scene.rows->len)
    return;
  const SondeViewport home = scene.viewport = sonde_scene_get_home(&scene);
  // From the coarsest level of the index to below its finest.
  for (guint zoom = 0; zoom < 12; zoom++) {
    paint(&scene);
    *(choice >> zoom % 8 & 1 ? &scene.viewport.from_ns : &scene.viewport.to_ns) =
        (scene.viewport.from_ns + scene.viewport.to_ns) / 2;
    scene.viewport = sonde_viewport_confine(scene.viewport, &home);
  }
  g_autoptr(GArray) positions = sonde_positions_load(database);
  for (guint i = 0; i < positions->len; i++) {
    scene.viewport =
        sonde_viewport_confine(g_array_index(positions, SondePosition, i).viewport, &home);
    paint(&scene);
  }
}

static GBytes *wrap_records(const guint8 *records, gsize size) {
  const SondeMeasurementHeader header = {SONDE_MEASUREMENT_MAGIC, SONDE_MEASUREMENT_VERSION};
  gsize room = ZSTD_compressBound(size);
  guint8 *file = memcpy(g_malloc(sizeof header + room), &header, sizeof header);
  return g_bytes_new_take(file, sizeof header +
                                    ZSTD_compress(file + sizeof header, room, records, size, 1));
}

static void put(const char *path, const void *data, gsize size) {
  g_assert_true(g_file_set_contents_full(path, size ? data : "", (gssize)size,
                                         G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static void try_file(guint8 choice, const char *name, const guint8 *data, gsize size) {
  gboolean is_measurement = g_str_has_suffix(name, SONDE_MEASUREMENT_SUFFIX);
  g_autoptr(GBytes) content = is_measurement ? wrap_records(data, size) : g_bytes_new(data, size);
  g_autofree char *path = g_build_filename("run", name, NULL), *original = NULL;
  gsize original_size;
  GStatBuf status;
  g_assert_true(g_stat(path, &status) == 0);
  g_assert_true(g_file_get_contents(path, &original, &original_size, NULL));
  put(path, g_bytes_get_data(content, NULL), g_bytes_get_size(content));
  if (g_getenv("FUZZ_WINDOW"))
    show_timeline(choice);
  else
    run_command(choice, NULL, NULL);
  put(path, original, original_size);
  // A stored index counts only for a trace of the same time.
  utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
  sonde_remove_tree("cache");
  if (is_measurement)
    g_unlink("run/meta.db");
}

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size);
int LLVMFuzzerTestOneInput(const guint8 *data, gsize size) {
  const char *files = g_getenv("FUZZ_FILES");
  g_auto(GStrv) names = g_strsplit(files ? files : g_getenv("FUZZ_OPTIONS"), " ", -1);
  if (size < 2)
    return 0;
  const char *name = names[data[1] % g_strv_length(names)];
  g_autofree char *text = g_strndup((const char *)data + 2, size - 2);
  if (files)
    try_file(data[0], name, data + 2, size - 2);
  else
    run_command(data[0], name, text);
  return 0;
}

#ifdef WITH_LIBFUZZER
gsize LLVMFuzzerMutate(guint8 *data, gsize size, gsize room);

// The binary files are full of offsets, so most changes must leave all else in its place.
gsize LLVMFuzzerCustomMutator(guint8 *data, gsize size, gsize room, guint seed);
gsize LLVMFuzzerCustomMutator(guint8 *data, gsize size, gsize room, guint seed) {
  enum { WINDOW = 8 };
  if (seed % 4 == 0 || size < 2 + WINDOW || !g_getenv("FUZZ_FILES"))
    return LLVMFuzzerMutate(data, size, room);
  if (seed % 16 == 1)
    data[0] = seed >> 8;
  else
    LLVMFuzzerMutate(data + 2 + (seed >> 4) % ((size - 2) / WINDOW) * WINDOW, WINDOW, WINDOW);
  return size;
}
#else
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    g_autofree char *data = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(argv[i], &data, &size, NULL));
    LLVMFuzzerTestOneInput((const guint8 *)data, size);
  }
}
#endif
