#include "thread.h"

#include "alternate-stack.h"
#include "counting/map.h"
#include "sample.h"
#include "signals.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <threads.h>
#include <unistd.h>

__thread SondeThread *sonde_thread;

static _Atomic(SondeThread *) all_threads;
static pthread_key_t exit_hook;

static SondeThread *acquire(void) {
  for (SondeThread *thread = all_threads; thread; thread = thread->next)
    if (!thread->in_use && !atomic_exchange(&thread->in_use, true))
      return thread;
  // Past the budget, the supervisor samples a thread from outside.
  static _Atomic uint64_t taken_bytes;
  size_t guard_bytes = getpagesize(), bytes = guard_bytes + sizeof(SondeThread);
  char *memory = atomic_fetch_add(&taken_bytes, bytes) < sonde_process.address_budget
                     ? sonde_map_pages(bytes)
                     : NULL;
  if (!memory)
    return NULL;
  mprotect(memory, guard_bytes, PROT_NONE);
  SondeThread *thread = (SondeThread *)(memory + guard_bytes);
  thread->in_use = true;
  thread->next = all_threads;
  while (!atomic_compare_exchange_weak(&all_threads, &thread->next, thread))
    ;
  return thread;
}

SondeThread *sonde_threads_get_first(void) {
  return all_threads;
}

static void announce(const SondeThread *thread, SondeMessageType type, uint64_t cpu_ns) {
  SondeThreadMessage message = {.tid = thread->tid,
                                .root_mark = thread->root_mark,
                                .is_paused = sonde_process.channel->paused,
                                .follows_exec = thread->root_mark == SONDE_MARK_MAIN_THREAD &&
                                                sonde_process.generation == 1,
                                .time_ns = sonde_clock_ns(CLOCK_MONOTONIC),
                                .cpu_ns = cpu_ns,
                                .surroundings_address = (uint64_t)&thread->surroundings,
                                .signal_stack_address = (uint64_t)thread->stack,
                                .serial = thread->serial};
  sonde_send(type, &message, sizeof message, NULL, 0);
}

static void start_sampling(SondeThread *thread) {
  thread->tid = (pid_t)syscall(SYS_gettid);
  thread->serial = ++sonde_process.n_threads;
  thread->history = (SondeSampleHistory){0};
  thread->is_measuring = false;
  thread->surroundings = (SondeSurroundings){.regions = thread->surroundings.regions};
  SONDE_TELL_INSTRUMENTS(begin_thread, thread);
  announce(thread, SONDE_MESSAGE_THREAD_BEGIN, sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID));
  sonde_cpu_time_start(&thread->cpu, thread->tid);
  for (uint32_t i = 0; i < sonde_process.settings.n_counters; i++)
    if (!sonde_counter_start(&thread->counters[i], &sonde_process.settings.counters[i], thread->tid,
                             0))
      sonde_process.channel->failed_counters++;
}

// A thread that is aside as the process becomes confined is waited for.
static bool step_aside(SondeThread *thread) {
  thread->is_aside = true;
  return !sonde_process.is_confined;
}

static void begin(SondeThread *thread, uint32_t root_mark) {
  int program_errno = errno;
  SondeSignalMask mask = sonde_signals_block();
  thread->root_mark = root_mark;
  thread->surroundings.regions.depth = 0;
  thread->heap_nest = (SondeNest){0};
  thread->teams.depth = 0;
  if (root_mark == SONDE_MARK_MAIN_THREAD) {
    thread->stack_low = thread->stack_high = sonde_process.channel->first_sp;
  } else {
    // The thread's descriptor tops its stack block.
    thread->stack_high = (uint64_t)pthread_self();
    thread->stack_low = thread->stack_high - thread->stack_bytes + getpagesize();
  }
  sonde_thread = thread;
  pthread_setspecific(exit_hook, thread);
  sonde_alternate_stack_install(thread);
  if (step_aside(thread))
    start_sampling(thread);
  thread->is_aside = false;
  sonde_signals_restore(mask & ~SONDE_SIGNAL_BIT);
  errno = program_errno;
}

static void stop_sampling(SondeThread *thread) {
  for (uint32_t i = 0; i < sonde_process.settings.n_counters; i++)
    sonde_counter_stop(&thread->counters[i]);
  sonde_cpu_time_stop(&thread->cpu);
}

void sonde_threads_stop_all(void) {
  for (SondeThread *thread = all_threads; thread; thread = thread->next) {
    while (thread->is_aside && thread->in_use && thread != sonde_thread)
      syscall(SYS_nanosleep, &(struct timespec){0, 1000}, NULL);
    if (thread->in_use)
      stop_sampling(thread);
  }
}

static void end(void *data) {
  SondeThread *thread = data;
  if (thread != sonde_thread || !sonde_process_is_measured())
    return;
  sonde_signals_claim(); // A thread that cancels itself never returns to our wrapper.
  sonde_sample_collect();
  int program_errno = errno;
  SondeSignalMask mask = sonde_signals_block();
  if (step_aside(thread)) {
    SONDE_TELL_INSTRUMENTS(end_thread, thread);
    announce(thread, SONDE_MESSAGE_THREAD_END, sonde_cpu_time_settle(&thread->cpu));
    stop_sampling(thread);
    sonde_alternate_stack_remove(thread);
  }
  sonde_thread = NULL;
  thread->is_aside = false;
  thread->in_use = false;
  sonde_signals_restore(mask);
  errno = program_errno;
}

bool sonde_threads_set_up(void) {
  return pthread_key_create(&exit_hook, end) == 0;
}

void sonde_threads_start_main(void) {
  SondeThread *thread = syscall(SYS_gettid) == getpid() ? acquire() : NULL;
  if (thread)
    begin(thread, SONDE_MARK_MAIN_THREAD);
}

// The child has only this thread, and neither timers nor counters.
void sonde_threads_restart_in_child(void) {
  for (SondeThread *thread = all_threads; thread; thread = thread->next)
    if (thread != sonde_thread && thread->in_use)
      thread->in_use = false;
  if (sonde_process.first_timer >= 0)
    syscall(SYS_timer_delete, sonde_process.first_timer);
  if (!sonde_thread)
    return;
  sonde_thread->cpu = (SondeCpuTime){0};
  memset(sonde_thread->counters, 0, sizeof sonde_thread->counters);
  if (sonde_process.channel)
    start_sampling(sonde_thread);
}

// NULL where the thread will not be measured.
static SondeThread *prepare(const pthread_attr_t *attributes, void *(*routine)(void *),
                            void *argument) {
  int program_errno = errno;
  SondeThread *thread = sonde_process_is_measured() ? acquire() : NULL;
  if (thread) {
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &thread->stack_bytes);
    pthread_attr_destroy(&defaults);
    // In a child of fork, these may be those of a thread of the parent.
    thread->cpu = (SondeCpuTime){0};
    memset(thread->counters, 0, sizeof thread->counters);
    SONDE_TELL_INSTRUMENTS(prepare_thread, thread);
    thread->routine = routine;
    thread->argument = argument;
  }
  errno = program_errno;
  return thread;
}

static void *run_thread(void *data) {
  SondeThread *thread = data;
  begin(thread, SONDE_MARK_OTHER_THREAD);
  return thread->routine(thread->argument);
}

static int run_c11_thread(void *data) {
  SondeThread *thread = data;
  begin(thread, SONDE_MARK_OTHER_THREAD);
  return ((thrd_start_t)(void (*)(void))thread->routine)(thread->argument);
}

SONDE_EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                                void *(*routine)(void *), void *argument) {
  SondeThread *thread = prepare(attributes, routine, argument);
  int result = SONDE_NEXT(pthread_create)(id, attributes, thread ? run_thread : routine,
                                          thread ? thread : argument);
  if (thread && result != 0)
    thread->in_use = false;
  return result;
}

SONDE_EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument) {
  SondeThread *thread = prepare(NULL, (void *(*)(void *))(void (*)(void))routine, argument);
  int result =
      SONDE_NEXT(thrd_create)(id, thread ? run_c11_thread : routine, thread ? thread : argument);
  if (thread && result != thrd_success)
    thread->in_use = false;
  return result;
}
