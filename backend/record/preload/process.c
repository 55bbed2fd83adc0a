// Starts measuring in a new program, and again in each child of fork.
#include "../unwind/arch.h"
#include "calls/entries.h"
#include "copied-path.h"
#include "counting/binding.h"
#include "counting/map.h"
#include "environment.h"
#include "exec.h"
#include "loader-error.h"
#include "loader.h"
#include "modules.h"
#include "preload.h"
#include "regions.h"
#include "signals.h"
#include "thread.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

SondeProcess sonde_process;
__thread bool sonde_is_forking;

static void begin_generation(void) {
  sonde_process.pid = getpid();
  sonde_process.generation++;
  sonde_process.n_threads = 0;
  sonde_process.ended_threads_debt_ns = 0;
}

static void open_channel(bool paused) {
  SondeChannel *channel = sonde_channel_open(&sonde_process.settings);
  if (!channel)
    return;
  channel->paused = sonde_process.may_be_paused = paused;
  channel->pauses = paused;
  sonde_process.capacity = channel->ledger.capacity;
  if (sonde_heap_start)
    sonde_heap_start(channel);
  sonde_process.channel = channel;
}

static void begin_fork(void) {
  sonde_is_forking = true;
}

static void end_fork(void) {
  sonde_is_forking = false;
}

static void wake(bool paused) {
  int program_errno = errno;
  SondeSignalMask mask = sonde_signals_block();
  if (sonde_process.is_dormant) {
    sonde_new_pages_are_locked = sonde_process.is_dormant = false;
    if (sonde_process.parents_channel)
      munmap(sonde_process.parents_channel, sonde_channel_measure(sonde_process.capacity));
    sonde_process.parents_channel = NULL;
    begin_generation();
    sonde_rules_set_up();
    sonde_copied_paths_restart_in_child();
    open_channel(paused);
    sonde_regions_restart_in_child();
    sonde_threads_restart_in_child();
  }
  sonde_signals_restore(mask);
  errno = program_errno;
}

// Most children call exec or end before their first tick, and each page that this touches costs
// them a fault. So a child only asks for that tick. The supervisor finds one that waits meanwhile.
static void restart_in_child(void) {
  SondeChannel *parents = sonde_process.channel;
  end_fork();
  if ((!parents && !sonde_process.is_dormant) || sonde_process.is_confined)
    return;
  bool paused = parents && sonde_process.may_be_paused && parents->paused;
  sonde_process.parents_channel = parents ? parents : sonde_process.parents_channel;
  sonde_process.channel = NULL;
  sonde_process.is_dormant = true;
  sonde_process.pid = (pid_t)sonde_arch_call_kernel(SYS_getpid, 0, 0, 0, 0);
  sonde_process.first_timer = sonde_thread ? sonde_cpu_time_ask_for_tick(sonde_process.pid) : -1;
  if (paused || sonde_process.first_timer < 0 ||
      sonde_process.settings.cpu_period_ns < sonde_process.tick_ns ||
      sonde_process.settings.n_counters || sonde_settings_count_much(&sonde_process.settings))
    wake(paused);
}

// Under `ulimit -v`, what the library maps is lost to the program.
static uint64_t find_address_budget(void) {
  enum { SHARE = 64 };
  struct rlimit limit;
  return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur / SHARE : UINT64_MAX;
}

__attribute__((constructor)) void sonde_process_start(void) {
  static atomic_bool started;
  if (started || !environ || atomic_exchange(&started, true))
    return;
  int program_errno = errno;
  sonde_loader_set_up();
  sonde_loader_error_set_up();
  sonde_exec_set_up();
  sonde_bindings_set_up();
  sonde_process.tick_ns = sonde_tick_ns();
  sonde_process.address_budget = find_address_budget();
  if (sonde_environment_take(&sonde_process.settings) && sonde_rules_set_up() &&
      sonde_threads_set_up() && pthread_atfork(begin_fork, end_fork, restart_in_child) == 0) {
    sonde_modules_set_up();
    begin_generation();
    open_channel(sonde_process.settings.starts_paused);
  }
  sonde_entries_set_up();
  if (sonde_process.channel) {
    sonde_signals_claim();
    sonde_threads_start_main();
  }
  errno = program_errno;
}

__attribute__((destructor)) static void end_process(void) {
  sonde_sample_end_rest();
  sonde_sample_collect();
}

bool sonde_process_is_measured(void) {
  sonde_process_start();
  if ((!sonde_process.channel && !sonde_process.is_dormant) || sonde_process.is_confined ||
      sonde_process.pid != getpid())
    return false;
  if (sonde_process.is_dormant)
    wake(false);
  return sonde_process.channel != NULL;
}

// AddressSanitizer would otherwise end a program in which another library comes before its own.
// NOLINTBEGIN(bugprone-reserved-identifier)
SONDE_EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void) {
  return "verify_asan_link_order=0";
}
// NOLINTEND(bugprone-reserved-identifier)
