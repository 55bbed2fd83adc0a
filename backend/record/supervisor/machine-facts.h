// What makes a measurement repeatable, and its times comparable with another host's.
#pragma once

#include <glib.h>
#include <sys/types.h>

// Adds the host, the processor, the clocks and the settings that bear on performance to a table
// that owns its keys and values. `folder` is on the file system that all hosts share.
void sonde_machine_add_facts(GHashTable *facts, const char *folder, char **environment);

// The processors on which a process may run, like "0-3,8". NULL if it has gone.
char *sonde_machine_dup_binding(pid_t pid);
