// Signal-safe, and fit for a child of vfork: nothing here allocates or changes shared state.
#include "exec.h"

#include "../loadability.h"
#include "environment.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

static struct {
  __typeof__(&execve) execve, execvpe;
  __typeof__(&execveat) execveat;
  __typeof__(&fexecve) fexecve;
  __typeof__(&posix_spawn) posix_spawn, posix_spawnp;
} real;

void sonde_exec_set_up(void) {
  real.execve = SONDE_NEXT(execve);
  real.execvpe = SONDE_NEXT(execvpe);
  real.execveat = SONDE_NEXT(execveat);
  real.fexecve = SONDE_NEXT(fexecve);
  real.posix_spawn = SONDE_NEXT(posix_spawn);
  real.posix_spawnp = SONDE_NEXT(posix_spawnp);
}

// Where the preload cannot be loaded, the loader would complain or give up. `name` may be NULL.
__attribute__((noinline)) static bool should_enter(const char *name, bool search) {
  sonde_process_start();
  if (!sonde_environment_get_preload())
    return false;
  int program_errno = errno;
  char found[PATH_MAX];
  const char *path =
      name && search ? sonde_search_path(name, sonde_environment_get("PATH"), found) : name;
  uint64_t answer = path ? sonde_loadability_check(path) : SONDE_LOADABLE;
  if (faccessat(AT_FDCWD, sonde_environment_get_preload(), R_OK, 0) != 0)
    answer = SONDE_UNLOADABLE_NO_ACCESS;
  if (answer != SONDE_LOADABLE && path && access(path, X_OK) == 0)
    sonde_send_masked(SONDE_MESSAGE_UNMEASURED, &answer, sizeof answer, path, strlen(path) + 1);
  errno = program_errno;
  return answer == SONDE_LOADABLE;
}

// Points `environment` at a copy on the caller's stack that has Sonde's variables.
#define EXTEND(environment, name, search)                                                          \
  size_t n_entries = 1, n_bytes = 1;                                                               \
  bool enter = should_enter(name, search);                                                         \
  if (enter)                                                                                       \
    sonde_environment_measure(environment, &n_entries, &n_bytes);                                  \
  char *entries[n_entries], text[n_bytes];                                                         \
  if (enter)                                                                                       \
  (environment) = sonde_environment_extend(environment, entries, text)

static int run(const char *name, bool search, char *const *arguments, char *const *environment) {
  EXTEND(environment, name, search);
  return (search ? real.execvpe : real.execve)(name, arguments, environment);
}

SONDE_EXPORT int execve(const char *path, char *const arguments[], char *const environment[]) {
  return run(path, false, arguments, environment);
}

SONDE_EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[]) {
  return run(name, true, arguments, environment);
}

SONDE_EXPORT int execv(const char *path, char *const arguments[]) {
  return run(path, false, arguments, environ);
}

SONDE_EXPORT int execvp(const char *name, char *const arguments[]) {
  return run(name, true, arguments, environ);
}

SONDE_EXPORT int fexecve(int fd, char *const arguments[], char *const environment[]) {
  EXTEND(environment, NULL, false);
  return real.fexecve(fd, arguments, environment);
}

SONDE_EXPORT int execveat(int folder, const char *path, char *const arguments[],
                          char *const environment[], int flags) {
  EXTEND(environment, folder == AT_FDCWD || *path == '/' ? path : NULL, false);
  return real.execveat(folder, path, arguments, environment, flags);
}

static int run_list(const char *name, bool search, bool has_environment, const char *first,
                    va_list rest) {
  size_t count = 1;
  va_list counted;
  va_copy(counted, rest);
  for (const char *argument = first; argument; argument = va_arg(counted, const char *))
    count++;
  va_end(counted);
  char *arguments[count];
  arguments[0] = (char *)first;
  for (size_t i = 1; i < count; i++)
    arguments[i] = va_arg(rest, char *);
  return run(name, search, arguments, has_environment ? va_arg(rest, char *const *) : environ);
}

#define DEFINE_LIST_FORM(function, search, has_environment)                                        \
  SONDE_EXPORT int function(const char *name, const char *first, ...) {                            \
    va_list rest;                                                                                  \
    va_start(rest, first);                                                                         \
    int result = run_list(name, search, has_environment, first, rest);                             \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }
DEFINE_LIST_FORM(execl, false, false)
DEFINE_LIST_FORM(execle, false, true)
DEFINE_LIST_FORM(execlp, true, false)

#define DEFINE_SPAWN(function, search)                                                             \
  SONDE_EXPORT int function(                                                                       \
      pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,                   \
      const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {   \
    EXTEND(environment, name, search);                                                             \
    return real.function(child, name, actions, attributes, arguments, environment);                \
  }
DEFINE_SPAWN(posix_spawn, false)
DEFINE_SPAWN(posix_spawnp, true)
