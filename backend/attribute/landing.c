#include "landing.h"

#include "file-error.h"
#include "file-tree.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

// On a cluster the lock may exclude nobody. Then two analyses only do the same work twice: a
// draft's name tells whose it is, and a folder keeps their commits apart.
#define DRAFT_PREFIX ".draft-"
#define COMMIT_FOLDER ".committing"

enum { RETRY_US = 20000 };

struct SondeLanding {
  char *folder, *draft, *built;
  int lock;
};

SondeLanding *sonde_landing_new(const char *folder, const SondeJob *job, GError **error) {
  g_autoptr(SondeLanding) self = g_new0(SondeLanding, 1);
  g_autofree char *path = g_build_filename(folder, ".lock", NULL);
  self->folder = g_strdup(folder);
  self->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  while (self->lock >= 0 && flock(self->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (!sonde_job_advance(job, _("Waiting for another analysis of this run"), 0, 1, error))
      return NULL;
    g_usleep(RETRY_US);
  }
  return g_steal_pointer(&self);
}

void sonde_landing_free(SondeLanding *self) {
  if (self->draft)
    sonde_remove_tree(self->draft);
  if (self->lock >= 0)
    close(self->lock);
  g_free(self->folder);
  g_free(self->draft);
  g_free(self->built);
  g_free(self);
}

static char *dup_hosts_prefix(void) {
  return g_strdelimit(g_strconcat(DRAFT_PREFIX, g_get_host_name(), "+", NULL), "/", '_');
}

// Of another host's process, only time tells.
static gboolean is_abandoned(const char *path, const char *name) {
  enum { LONGEST_ANALYSIS_S = 24 * 3600 };
  g_autofree char *prefix = dup_hosts_prefix();
  if (g_str_has_prefix(name, prefix))
    return kill((pid_t)g_ascii_strtoull(name + strlen(prefix), NULL, 10), 0) != 0 && errno == ESRCH;
  GStatBuf status;
  return g_lstat(path, &status) == 0 && time(NULL) - status.st_mtime > LONGEST_ANALYSIS_S;
}

static void remove_drafts_of_killed_analyses(const char *path) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    if (g_str_has_prefix(name, DRAFT_PREFIX) && is_abandoned(inner, name))
      sonde_remove_tree(inner);
  }
}

const char *sonde_landing_begin(SondeLanding *self, GError **error) {
  remove_drafts_of_killed_analyses(self->folder);
  g_autofree char *prefix = dup_hosts_prefix();
  g_autofree char *draft = g_strdup_printf("%s/%s%d-XXXXXX", self->folder, prefix, getpid());
  if (g_mkdtemp_full(draft, 0777)) {
    self->draft = g_steal_pointer(&draft);
    self->built = g_build_filename(self->draft, "database", NULL);
    if (g_mkdir(self->built, 0777) == 0)
      return self->built;
  }
  sonde_set_file_error(error, _("Cannot write to “%s”: %s"), self->folder);
  return NULL;
}

// meta.db makes a folder a database. It goes first and comes last.
static gboolean commit(const SondeLanding *self, GError **error) {
  g_autofree char *built = g_build_filename(self->built, "meta.db", NULL);
  g_autofree char *held_back = g_build_filename(self->draft, "meta.db", NULL);
  g_autofree char *landed = g_build_filename(self->folder, "meta.db", NULL);
  if (g_rename(built, held_back) != 0 || (g_unlink(landed) != 0 && errno != ENOENT))
    return sonde_set_file_error(error, _("Cannot write “%s”: %s"), landed);
  return sonde_merge_tree(self->built, self->folder, error) &&
         sonde_merge_tree(held_back, landed, error);
}

// A commit takes a moment, so a folder that stays for long is that of a killed one.
gboolean sonde_landing_commit(SondeLanding *self, GError **error) {
  enum { LONGEST_COMMIT_US = 10000000 };
  g_autofree char *guard = g_build_filename(self->folder, COMMIT_FOLDER, NULL);
  for (guint waited_us = 0;
       g_mkdir(guard, 0777) != 0 && errno == EEXIST && waited_us < LONGEST_COMMIT_US;
       waited_us += RETRY_US)
    g_usleep(RETRY_US);
  gboolean is_committed = commit(self, error);
  g_rmdir(guard);
  return is_committed;
}
