// Signal-safe. Gives the files that a process uses ids, as subjects of its tallies. Past the limit
// the id is 0. All of it keeps errno.
#pragma once

#include <stdint.h>

uint32_t sonde_file_name_add(const char *path);

// Of the file that a descriptor is open on. Pipes share a name, and so do sockets.
uint32_t sonde_file_name_find(int fd);

// The descriptors from `first` to `last` may have come to mean other files.
void sonde_file_names_forget(unsigned first, unsigned last);
