#include "../gpu/hooks.h"
#include "counting/bookkeeper.h"

#include <errno.h>
#include <pthread.h>

static void launch(uint32_t correlation) {
  if (!sonde_process_has_ledger())
    return;
  int program_errno = errno;
  SondeGpuLaunch message = {correlation, .thread = sonde_thread ? sonde_thread->serial : 0,
                            .is_paused = !sonde_process_is_counting()};
  if (!message.is_paused) {
    SondeOrigin origin = SONDE_ORIGIN();
    SondeBookkeeper *bookkeeper = sonde_bookkeeper_open(origin.sp);
    message.node = sonde_trail_follow(bookkeeper, origin);
    sonde_bookkeeper_close(bookkeeper);
  }
  sonde_send_masked(SONDE_MESSAGE_GPU_LAUNCH, &message, sizeof message, NULL, 0);
  errno = program_errno;
}

static void end_wait(uint64_t start_ns) {
  sonde_call_count(&(SondeCall){SONDE_ORIGIN(), NULL, start_ns, sonde_now_ns()},
                   SONDE_TALLY_GPU_SYNC, 0, -1);
}

static SondeGpuCounts *get_counts(void) {
  static SondeGpuCounts unread;
  return sonde_process.channel ? &sonde_process.channel->gpu : &unread;
}

static void report(SondeGpuOperation operation, const char *name) {
  enum { N_SLOTS = 4096, MOST_NAME_BYTES = 1 << 16 };
  static _Atomic uint64_t sent[N_SLOTS]; // Keys of names. One that is pushed out is sent again.
  if (!sonde_process_has_ledger())
    return;
  if (name && strnlen(name, MOST_NAME_BYTES) == MOST_NAME_BYTES)
    name = "<kernel with a very long name>";
  operation.name_key = name ? sonde_mix(sonde_hash_text(name), sonde_process.generation) : 0;
  _Atomic uint64_t *slot = &sent[operation.name_key % N_SLOTS];
  size_t name_bytes = name && *slot != operation.name_key ? strlen(name) + 1 : 0;
  if (!sonde_send_masked(SONDE_MESSAGE_GPU_OPERATION, &operation, sizeof operation, name,
                         name_bytes))
    get_counts()->lost_gpu_records++;
  else if (name)
    *slot = operation.name_key;
}

static void *run_repeatedly(void *function) {
  enum { PERIOD_NS = 500000000 };
  pthread_setname_np(pthread_self(), SONDE_OWN_THREAD_NAME);
  for (uint64_t counted_ns = 0; sonde_process_has_ledger();) {
    ((void (*)(void))function)();
    uint64_t cpu_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sonde_process.channel->overhead_ns += cpu_ns - counted_ns;
    counted_ns = cpu_ns;
    nanosleep(&(struct timespec){0, PERIOD_NS}, NULL);
  }
  return NULL;
}

// The thread takes none of the program's signals.
static void repeat(void (*function)(void)) {
  pthread_t thread;
  sigset_t all, inherited;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &inherited);
  if (SONDE_NEXT(pthread_create)(&thread, NULL, run_repeatedly, function) == 0)
    pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &inherited, NULL);
}

bool sonde_hook_gpu(SondeGpuHooks *hooks) {
  if (!sonde_process_is_measured() || !sonde_process.settings.measures_gpu)
    return false;
  *hooks = (SondeGpuHooks){launch, end_wait, report, get_counts, repeat};
  return true;
}
