// The programs without the preload that a process with it has said it will start. It knows only
// their names then, so they must be looked for: in the process itself, and among its children.
#pragma once

#include "../launch/loadability.h"

#include <glib.h>
#include <sys/types.h>

typedef struct SondeAwaitedPrograms SondeAwaitedPrograms;

SondeAwaitedPrograms *sonde_awaited_programs_new(pid_t pid);
void sonde_awaited_programs_free(SondeAwaitedPrograms *awaited);

void sonde_awaited_programs_add(SondeAwaitedPrograms *awaited, const char *path,
                                SondeLoadability obstacle);

// Appends a pid_t for each that has appeared. Returns whether any is still awaited.
gboolean sonde_awaited_programs_find(SondeAwaitedPrograms *awaited, GArray *found);

// The path of one that must have ended unseen, or NULL. With `is_over`, all have.
char *sonde_awaited_programs_take_missed(SondeAwaitedPrograms *awaited, gboolean is_over,
                                         SondeLoadability *obstacle);
