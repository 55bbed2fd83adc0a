// Places in a timeline that the user has saved with a run.
#pragma once

#include "scene.h"

typedef struct {
  char *name;
  SondeViewport viewport;
  guint depth;
} SondePosition;

// SondePosition, in the order in which they were saved. Empty if they cannot be read.
GArray *sonde_positions_load(const SondeDatabase *database);

// In place of any of the same name.
gboolean sonde_position_save(const SondeDatabase *database, const SondePosition *position,
                             GError **error);
gboolean sonde_position_remove(const SondeDatabase *database, const char *name, GError **error);
