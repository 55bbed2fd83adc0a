// Preloaded into `sonde`, this makes a folder act like a cluster's. Locks exclude nobody, and
// listings lack all measurements and all marks of ranks. FOLDER_FAULT adds a failure, and
// FOLDER_LOG names a file that gets a line for each listing and each new folder.
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool has_fault(const char *name) {
  const char *fault = getenv("FOLDER_FAULT");
  return fault && !strcmp(fault, name);
}

static bool leads_to(int fd, const char *part) {
  char link[64], path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  return readlink(link, path, sizeof path - 1) > 0 && strstr(path, part);
}

static void log_call(const char *call, const char *path) {
  const char *log = getenv("FOLDER_LOG");
  int fd =
      log && strstr(path, "measurements") ? open(log, O_WRONLY | O_APPEND | O_CREAT, 0666) : -1;
  if (fd >= 0) {
    dprintf(fd, "%s %d\n", call, getpid());
    NEXT(close)(fd);
  }
}

int flock(int, int) {
  return 0;
}

DIR *opendir(const char *path) {
  // A rank that has lost the race for the folder removes its own draft of it, "run.XXXXXX".
  if (!strstr(path, "run."))
    log_call("list", path);
  return NEXT(opendir)(path);
}

struct dirent64 *readdir64(DIR *folder) {
  return leads_to(dirfd(folder), "/run/measurements") ? NULL : NEXT(readdir64)(folder);
}

int mkdir(const char *path, mode_t mode) {
  log_call("make", path);
  errno = ENOSPC;
  return has_fault("full") ? -1 : NEXT(mkdir)(path, mode);
}

ssize_t pwrite64(int fd, const void *data, size_t bytes, off64_t offset) {
  if (has_fault("crash") && leads_to(fd, ".samples") && offset > 0)
    abort();
  return NEXT(pwrite64)(fd, data, bytes, offset);
}

int close(int fd) {
  bool fails = has_fault("quota") && leads_to(fd, ".samples") &&
               (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY;
  int result = NEXT(close)(fd);
  errno = fails ? EDQUOT : errno;
  return fails ? -1 : result;
}
