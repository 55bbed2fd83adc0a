#include "installation.h"

#include "config.h"
#include "source-text.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/auxv.h>

#define SANDBOX_INFO "/.flatpak-info"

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
    [SONDE_PART_FONT_SETTINGS] = {BIN_TO_DATADIR "/sonde/fonts/fonts.conf", "fonts.conf"},
    [SONDE_PART_EXAMPLE] = {BIN_TO_PKGLIBDIR "/galaxy", "../data/example/galaxy"},
    [SONDE_PART_EXAMPLE_SOURCE] = {BIN_TO_DATADIR "/sonde/example", "../data/example"},
    [SONDE_PART_LOCALES] = {BIN_TO_LOCALEDIR, "../po"},
};

// Where the loader is run with the program as its argument, the kernel knows only of the loader.
static char *dup_program(void) {
  return getauxval(AT_BASE) ? g_file_read_link("/proc/self/exe", NULL)
                            : realpath(GSIZE_TO_POINTER(getauxval(AT_EXECFN)), NULL);
}

char *sonde_installation_dup_path(SondePart part) {
  g_autofree char *program = dup_program();
  g_autofree char *folder = g_path_get_dirname(program ? program : "");
  g_autofree char *marker = g_build_filename(folder, "..", "meson-private", NULL);
  gboolean in_build_tree = g_file_test(marker, G_FILE_TEST_IS_DIR);
  return g_canonicalize_filename(in_build_tree ? places[part].built : places[part].installed,
                                 folder);
}

gboolean sonde_installation_is_sandboxed(void) {
  return g_file_test(SANDBOX_INFO, G_FILE_TEST_EXISTS);
}

// The host's name for a folder of the sandbox, or NULL.
static char *dup_origin(const char *key) {
  g_autoptr(GKeyFile) info = g_key_file_new();
  g_key_file_load_from_file(info, SANDBOX_INFO, G_KEY_FILE_NONE, NULL);
  return g_key_file_get_string(info, "Instance", key, NULL);
}

char *sonde_installation_dup_host_path(const char *own_path) {
  g_autofree char *app = dup_origin("app-path"), *runtime = dup_origin("runtime-path");
  char *path = app ? sonde_source_dup_moved_path(own_path, "/app", app) : NULL;
  if (!path && runtime)
    path = sonde_source_dup_moved_path(own_path, "/usr", runtime);
  return path ? path : g_strdup(own_path);
}

char *sonde_installation_dup_own_path(const char *host_path) {
  g_autofree char *app = dup_origin("app-path");
  g_autofree char *shown = g_build_filename("/run/host", host_path, NULL);
  if (app && g_file_test(shown, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&shown);
  char *path = app ? sonde_source_dup_moved_path(host_path, app, "/app") : NULL;
  return path ? path : g_strdup(host_path);
}

void sonde_installation_set_up_locale(void) {
  g_autofree char *locales = sonde_installation_dup_path(SONDE_PART_LOCALES);
  setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, locales);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}
