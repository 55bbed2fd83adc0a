#include "installation.h"

#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>

// Both are relative to the folder of the running program.
static const struct {
  const char *installed, *built;
} places[] = {
    [SONDE_PART_COMMAND] = {"sonde", "../cli/sonde"},
    [SONDE_PART_WINDOW] = {"sonde-gui", "../app/sonde-gui"},
    [SONDE_PART_PRELOAD] = {BIN_TO_PKGLIBDIR "/libsonde-preload.so",
                            "../backend/record/libsonde-preload.so"},
    [SONDE_PART_PRELOAD_IO] = {BIN_TO_PKGLIBDIR "/libsonde-preload-io.so",
                               "../backend/record/libsonde-preload-io.so"},
    [SONDE_PART_PRELOAD_HEAP] = {BIN_TO_PKGLIBDIR "/libsonde-preload-heap.so",
                                 "../backend/record/libsonde-preload-heap.so"},
    [SONDE_PART_PRELOAD_IO_HEAP] = {BIN_TO_PKGLIBDIR "/libsonde-preload-io-heap.so",
                                    "../backend/record/libsonde-preload-io-heap.so"},
    [SONDE_PART_COUNTER_NAMES] = {BIN_TO_PKGLIBDIR "/libsonde-counter-names.so",
                                  "../backend/record/libsonde-counter-names.so"},
    [SONDE_PART_CUPTI] = {BIN_TO_PKGLIBDIR "/libsonde-cupti.so",
                          "../backend/record/gpu/libsonde-cupti.so"},
    [SONDE_PART_GPU_PROBE] = {BIN_TO_PKGLIBDIR "/sonde-gpu-probe",
                              "../backend/record/gpu/sonde-gpu-probe"},
    [SONDE_PART_PICTURES] = {BIN_TO_PKGLIBDIR "/libsonde-pictures.so",
                             "../backend/picture/libsonde-pictures.so"},
    [SONDE_PART_OPEN_MPI] = {BIN_TO_PKGLIBDIR "/libsonde-open-mpi.so",
                             "../backend/attribute/libsonde-open-mpi.so"},
    [SONDE_PART_MPICH] = {BIN_TO_PKGLIBDIR "/libsonde-mpich.so",
                          "../backend/attribute/libsonde-mpich.so"},
    [SONDE_PART_EXAMPLE] = {BIN_TO_PKGLIBDIR "/galaxy", "../data/example/galaxy"},
    [SONDE_PART_EXAMPLE_SOURCE] = {BIN_TO_DATADIR "/sonde/example", "../data/example"},
    [SONDE_PART_LOCALES] = {BIN_TO_LOCALEDIR, "../po"},
};

char *sonde_installation_dup_path(SondePart part) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(program ? program : "");
  g_autofree char *marker = g_build_filename(folder, "..", "meson-private", NULL);
  gboolean in_build_tree = g_file_test(marker, G_FILE_TEST_IS_DIR);
  return g_canonicalize_filename(in_build_tree ? places[part].built : places[part].installed,
                                 folder);
}

void sonde_installation_set_up_locale(void) {
  g_autofree char *locales = sonde_installation_dup_path(SONDE_PART_LOCALES);
  setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, locales);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}
