#include "tick-choice.h"

#include "../unwind/arch.h"

#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <unistd.h>

// From these versions on, CONFIG_POSIX_CPU_TIMERS_TASK_WORK cannot be turned off.
static gboolean is_new_enough(void) {
  struct utsname system = {0};
  uname(&system);
  return strverscmp(system.release, SONDE_ELF_MACHINE == EM_X86_64 ? "5.10" : "5.16") >= 0;
}

static volatile sig_atomic_t n_signals;

static void count_signal(int) {
  n_signals++;
}

// Nearly all of this is spent in a call that gives up at any signal.
static gboolean reads_stay_whole(int zeros) {
  enum { N_TICKS = 3, PIECE_BYTES = 16 << 10, MOST_READS = 1000 };
  g_autofree char *piece = g_malloc(PIECE_BYTES);
  struct iovec pieces[IOV_MAX / 4];
  for (gsize i = 0; i < G_N_ELEMENTS(pieces); i++)
    pieces[i] = (struct iovec){piece, PIECE_BYTES};
  for (int i = 0; i < MOST_READS && n_signals < N_TICKS; i++)
    if (readv(zeros, pieces, G_N_ELEMENTS(pieces)) != G_N_ELEMENTS(pieces) * PIECE_BYTES)
      return FALSE;
  return n_signals >= N_TICKS;
}

// Distributions have brought the change to older kernels, so those are tried.
static gboolean holds_signals_back(void) {
  struct sigaction inherited_action;
  sigset_t own, inherited_mask;
  sigemptyset(&own);
  sigaddset(&own, SIGPROF);
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = count_signal}, &inherited_action);
  sigprocmask(SIG_UNBLOCK, &own, &inherited_mask);
  int timer = -1, zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
  gboolean is_whole =
      zeros >= 0 && syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0 &&
      syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){{0, 1000}, {0, 1}}, NULL) == 0 &&
      reads_stay_whole(zeros);
  syscall(SYS_timer_delete, timer);
  if (zeros >= 0)
    close(zeros);
  sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
  sigaction(SIGPROF, &inherited_action, NULL);
  return is_whole;
}

// There user time is counted exactly, so its timer can also run out at a tick in the kernel.
static gboolean has_tickless_processors(void) {
  g_autofree char *list = NULL;
  return g_file_get_contents("/sys/devices/system/cpu/nohz_full", &list, NULL, NULL) &&
         g_ascii_isdigit(*g_strchug(list));
}

SondeTicks sonde_choose_ticks(void) {
  if (is_new_enough() || holds_signals_back())
    return SONDE_TICKS_ALL;
  return has_tickless_processors() ? SONDE_TICKS_NONE : SONDE_TICKS_USER;
}
