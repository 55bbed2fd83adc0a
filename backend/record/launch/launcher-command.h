// Reads the command line of a launcher, such as srun or mpirun, as far as the programs that it is
// to start.
#pragma once

#include <glib.h>

// By its name alone. Schedulers' commands count.
gboolean sonde_is_launcher(const char *program);

// The indexes in `words` of the launcher's programs, a guint each. NULL where they cannot be told
// for certain, or would not find Sonde where they run.
GArray *sonde_launcher_find_programs(char **words);

// `words` with `prefix` before each of those programs.
GStrv sonde_launcher_insert(char **words, const GArray *programs, char **prefix);
