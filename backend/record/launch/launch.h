// What a launcher and a scheduler, if there are any, have told this process.
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
  gint64 rank;             // -1 outside a parallel job.
  gint64 size;             // -1 where the launcher does not say.
  char *identity;          // The same on every rank. It gives nothing away.
  char *label;             // Short, for a folder's name.
  gboolean is_unique;      // No other job has this identity. An unknown launcher's may.
  gboolean is_on_one_host; // As far as the launcher says.
  gboolean has_several_programs;
  gboolean has_outer_sonde; // It has run the launcher and made the folder, and will conclude.

  char *scheduler_job; // Its id, or NULL.
  gint64 n_restarts;   // How often that job has been requeued.
} SondeLaunch;

// `identity` is NULL, unless an outer Sonde has passed its own on.
SondeLaunch sonde_launch_detect(const char *identity);

void sonde_launch_clear(SondeLaunch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeLaunch, sonde_launch_clear)

// For a process that is no rank of a job, whatever its variables say. Its identity is new.
SondeLaunch sonde_launch_new_alone(void);

// Whether other ranks may be running.
static inline gboolean sonde_launch_has_peers(const SondeLaunch *launch) {
  return launch->rank >= 0 && launch->size != 1;
}

// The rank of another process, or -1.
gint64 sonde_launch_find_rank(pid_t pid);

// Whether this process is rank 0 or in no job, and so the one to say what all would.
gboolean sonde_launch_is_first(void);

// How many processes the launcher has started like this one, or -1 where it does not say. 1 if a
// rank's script has started this one, as the other ranks' scripts need not do the same.
gint64 sonde_launch_count_peers(void);

// Whether a rank is in a chosen fraction of them. Rank 0 always is, and so is -1.
gboolean sonde_rank_is_chosen(gint64 rank, double fraction);
