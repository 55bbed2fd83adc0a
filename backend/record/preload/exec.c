// Signal-safe, and fit for a child of vfork: nothing here allocates or changes shared state.
#include "exec.h"

#include "../unwind/arch.h"
#include "environment.h"
#include "sample.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
  __typeof__(&execve) execve, execvpe;
  __typeof__(&fexecve) fexecve;
  __typeof__(&posix_spawn) posix_spawn, posix_spawnp;
} real;

// Before glibc 2.36, RTLD_NEXT gives a function's oldest version. On x86-64, that of these two
// hands a file that is no program to the shell.
static void *find_current(void *next, const char *name) {
  if (SONDE_ELF_MACHINE == EM_X86_64 && next == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
    return dlvsym(RTLD_NEXT, name, "GLIBC_2.15");
  return next;
}

void sonde_exec_set_up(void) {
  real.execve = SONDE_NEXT(execve);
  real.execvpe = SONDE_NEXT(execvpe);
  real.fexecve = SONDE_NEXT(fexecve);
  real.posix_spawn = find_current(SONDE_NEXT(posix_spawn), "posix_spawn");
  real.posix_spawnp = find_current(SONDE_NEXT(posix_spawnp), "posix_spawnp");
  sonde_loadability_trust_own_loader();
}

__attribute__((noinline)) bool sonde_exec_should_enter(SondeExecution execution, bool search) {
  sonde_process_start();
  if (!sonde_environment_get_preload() || sonde_process.is_confined)
    return false;
  int program_errno = errno;
  char found[PATH_MAX];
  if (search)
    execution.path = sonde_search_path(execution.path, sonde_environment_get("PATH"), found);
  const char *path = execution.path, *preload = sonde_environment_get_preload();
  uint64_t answer = SONDE_LOADABLE;
  if (faccessat(AT_FDCWD, preload, R_OK, 0) != 0)
    answer = SONDE_UNLOADABLE_NO_ACCESS;
  else if (path)
    answer = sonde_loadability_check(&execution, preload);
  if (answer != SONDE_LOADABLE && path && access(path, X_OK) == 0) {
    sonde_process_is_measured();
    sonde_send_masked(SONDE_MESSAGE_UNMEASURED, &answer, sizeof answer, path, strlen(path) + 1);
  }
  errno = program_errno;
  return answer == SONDE_LOADABLE;
}

// Points `environment` at a copy on the caller's stack that has Sonde's variables.
#define EXTEND(environment, name, search)                                                          \
  size_t n_entries = 1, n_bytes = 1;                                                               \
  bool enter = sonde_exec_should_enter((SondeExecution){name, arguments, environment}, search);    \
  if (enter)                                                                                       \
    sonde_environment_measure(environment, &n_entries, &n_bytes);                                  \
  char *entries[n_entries], text[n_bytes];                                                         \
  if (enter)                                                                                       \
  (environment) = sonde_environment_extend(environment, entries, text)

static int run(const char *name, bool search, char *const *arguments, char *const *environment) {
  EXTEND(environment, name, search);
  sonde_sample_collect();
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

// Writes backwards from `end`.
static const char *name_descriptor(unsigned fd, char *end) {
  static const char folder[] = "/proc/self/fd/";
  *--end = 0;
  do
    *--end = (char)('0' + fd % 10);
  while (fd /= 10);
  return memcpy(end - (sizeof folder - 1), folder, sizeof folder - 1);
}

SONDE_EXPORT int fexecve(int fd, char *const arguments[], char *const environment[]) {
  char path[sizeof "/proc/self/fd/2147483647"];
  EXTEND(environment, name_descriptor(fd, path + sizeof path), false);
  return real.fexecve(fd, arguments, environment);
}

// glibc has it from 2.34 on, as no more than the system call.
SONDE_EXPORT int wrap_execveat(int folder, const char *path, char *const arguments[],
                               char *const environment[], int flags) __asm__("execveat");
int wrap_execveat(int folder, const char *path, char *const arguments[], char *const environment[],
                  int flags) {
  EXTEND(environment, folder == AT_FDCWD || *path == '/' ? path : NULL, false);
  return (int)syscall(SYS_execveat, folder, path, arguments, environment, flags);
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
