// The parallel job, if any, in which a launcher has started this process as one rank.
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
  gint64 rank;    // -1 outside a job.
  gint64 size;    // -1 where the launcher does not say.
  char *identity; // The same on every rank, and for no other job. It gives nothing away.
  char *label;    // Short, for a folder's name.
  gboolean has_several_programs;
} SondeLaunch;

SondeLaunch sonde_launch_detect(void);
void sonde_launch_clear(SondeLaunch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeLaunch, sonde_launch_clear)

// The rank of another process, or -1.
gint64 sonde_launch_find_rank(pid_t pid);

// Whether this process is rank 0 or in no job, and so the one to say what all would.
gboolean sonde_launch_is_first(void);

// How many processes the launcher has started like this one. 1 if a rank's script has started this
// one, as the other ranks' scripts need not do the same.
gint64 sonde_launch_count_peers(void);

// Whether this process is in a chosen fraction of the ranks. Rank 0 always is.
gboolean sonde_launch_is_chosen(double fraction);
gint64 sonde_launch_count_chosen(const SondeLaunch *launch, double fraction);
