// Folders in the user's home for what Sonde may not write into a run itself.
#pragma once

#include <glib.h>

// A folder in the cache for what is made from `run`. It exists if the cache can be written to.
// Making a new one removes those that have not been asked for in a month.
char *sonde_make_cache_folder(const char *run);

// Where the user's own additions to `run` are kept. Nothing need exist there.
char *sonde_dup_data_folder(const char *run);

// Changes when an entry at the top of `folder` comes, goes or is written to.
char *sonde_dup_folder_stamp(const char *folder);
