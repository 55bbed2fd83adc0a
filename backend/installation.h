// Finds Sonde's own files from the place of the running program, so that both the build tree
// and a prefix that has been moved work.
#pragma once

#include <glib.h>

typedef enum {
  SONDE_PART_COMMAND,
  SONDE_PART_WINDOW,
  SONDE_PART_PRELOAD,
  SONDE_PART_PRELOAD_IO,
  SONDE_PART_PRELOAD_HEAP,
  SONDE_PART_PRELOAD_IO_HEAP,
  SONDE_PART_COUNTER_NAMES,
  SONDE_PART_CUPTI,
  SONDE_PART_GPU_PROBE,
  SONDE_PART_PICTURES,
  SONDE_PART_FONT_SETTINGS,
  SONDE_PART_EXAMPLE,
  SONDE_PART_EXAMPLE_SOURCE,
  SONDE_PART_LOCALES,
} SondePart;

// An absolute path. Nothing need exist there: a part can be left out of a build.
char *sonde_installation_dup_path(SondePart part);

// In a Flatpak's sandbox, programs run on the host, and the two have different names for some
// files. Elsewhere, each path is its own answer.
gboolean sonde_installation_is_sandboxed(void);
char *sonde_installation_dup_host_path(const char *own_path);
char *sonde_installation_dup_own_path(const char *host_path);

// Adopts the user's locale and binds Sonde's translations.
void sonde_installation_set_up_locale(void);
