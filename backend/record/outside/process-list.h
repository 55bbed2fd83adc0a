// The user's own processes, for choosing one to record.
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
  pid_t pid;
  guint64 start_ticks;  // With the pid, this tells it from any later process.
  char *name, *command; // In UTF-8, and never NULL.
  double load;          // In a list: how many processors it has just kept busy.
} SondeProcessInfo;

SondeProcessInfo sonde_process_info_read(pid_t pid);
void sonde_process_info_clear(SondeProcessInfo *info);
gboolean sonde_process_info_is_running(const SondeProcessInfo *info);

// A SondeProcessInfo for each but the caller: the busiest first, and then the newest. Takes a
// moment, in which it measures their load.
GArray *sonde_process_list_new(void);
