// Signal-safe.
#include "loader-trial.h"

#include "../unwind/arch.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_BYTES = 64 << 10 };

typedef struct {
  _Alignas(16) char loaders_stack[STACK_BYTES], judges_stack[STACK_BYTES];
  const SondeExecution *execution;
  char *environment[6];
  char preload_entry[sizeof "LD_PRELOAD=" + PATH_MAX];
  char complaints[1 << 16];
  bool has_failed;
} Trial;

static int run_loader(void *data) {
  Trial *trial = data;
  return (int)sonde_arch_call_kernel(SYS_execve, (long)trial->execution->path,
                                     (long)trial->execution->arguments, (long)trial->environment,
                                     0);
}

// The program's own missing symbols may never be called, and are not held against the preload.
static int judge(void *data) {
  Trial *trial = data;
  const uint64_t default_action[4] = {0};
  sonde_arch_call_kernel(SYS_rt_sigaction, SIGCHLD, (long)default_action, 0, sizeof(uint64_t));
  for (int fd = 0; fd <= STDERR_FILENO; fd++)
    sonde_arch_call_kernel(SYS_close, fd, 0, 0, 0);
  // The loader's list goes to the second descriptor, and its complaints to the third.
  for (int fd = 0; fd <= STDERR_FILENO; fd++)
    if (sonde_arch_call_kernel(SYS_memfd_create, (long)"sonde", 0, 0, 0) != fd)
      return 0;
  int status = 0;
  pid_t loader = clone(run_loader, trial->loaders_stack + STACK_BYTES,
                       CLONE_VM | CLONE_VFORK | SIGCHLD, trial);
  if (loader < 0)
    return 0;
  sonde_arch_call_kernel(SYS_wait4, loader, (long)&status, 0, 0);
  sonde_arch_call_kernel(SYS_pread64, STDERR_FILENO, (long)trial->complaints,
                         sizeof trial->complaints - 1, 0);
  trial->has_failed = status != 0 || strstr(trial->complaints, "' not found") ||
                      strstr(trial->complaints, strrchr(trial->preload_entry, '/'));
  return 0;
}

static void describe(Trial *trial, const SondeExecution *execution, const char *preload) {
  stpcpy(stpcpy(trial->preload_entry, "LD_PRELOAD="), preload);
  trial->execution = execution;
  char **entry = trial->environment;
  *entry++ = "LD_TRACE_LOADED_OBJECTS=1";
  *entry++ = "LD_WARN=1";
  *entry++ = "LD_BIND_NOW=1";
  *entry++ = trial->preload_entry;
  for (char *const *environment = execution->environment; environment && *environment;
       environment++)
    if (!strncmp(*environment, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")))
      *entry = *environment;
}

// A process that calls exec sends SIGCHLD when it ends. So the judge, which sends no signal, stands
// between the caller and the loader.
bool sonde_loader_trial_succeeds(const SondeExecution *execution, const char *preload) {
  Trial *trial =
      mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED)
    return true;
  describe(trial, execution, preload);
  uint64_t all = UINT64_MAX, mask;
  sonde_arch_call_kernel(SYS_rt_sigprocmask, SIG_SETMASK, (long)&all, (long)&mask, sizeof mask);
  pid_t child = clone(judge, trial->judges_stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, trial);
  if (child > 0)
    sonde_arch_call_kernel(SYS_wait4, child, 0, __WALL, 0);
  sonde_arch_call_kernel(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask);
  bool has_failed = trial->has_failed;
  munmap(trial, sizeof *trial);
  return !has_failed;
}
