// Signal-safe.
#include "cpu-time.h"

#include "../unwind/arch.h"
#include "counting/map.h"
#include "signals.h"

#include <stdlib.h>
#include <sys/resource.h>

// The calling thread's clocks of user time and of all time, as the ticks have counted them.
enum { USER_TICKS_CLOCK = -3, ALL_TICKS_CLOCK = -4 };

// A shorter period would leave a thread in the kernel no time between the interrupts.
enum { LEAST_PERIOD_NS = 20000 };

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t read_clock(clockid_t clock) {
  return (int64_t)sonde_clock_ns(clock);
}

typedef struct {
  int64_t user_ns, kernel_ns;
} Ticks;

static Ticks take_new_ticks(SondeCpuTime *cpu) {
  int64_t user_ns = read_clock(USER_TICKS_CLOCK), kernel_ns = read_clock(ALL_TICKS_CLOCK) - user_ns;
  // A tick between the two readings counts as the kernel's until the next time.
  Ticks ticks = {user_ns - cpu->user_ns, kernel_ns - least(cpu->kernel_ns, kernel_ns)};
  cpu->user_ns = user_ns;
  cpu->kernel_ns = kernel_ns;
  return ticks;
}

static uint64_t draw(void) {
  return sonde_mix(read_clock(CLOCK_MONOTONIC), sonde_process.pid) >> 16;
}

static int64_t draw_period(void) {
  return (int64_t)sonde_vary_period(sonde_process.settings.cpu_period_ns, draw());
}

// The signals of a thread that blocks them pile up, and at the user's limit a fatal one is sent.
// And a period may happen to be a multiple of the program's, so none is kept for long.
static uint32_t count_safe_overflows(int64_t period_ns) {
  enum { SHARE = 64, LONGEST_NS = 500000000, FEW = 16, MOST = 1024 };
  struct rlimit limit = {0};
  getrlimit(RLIMIT_SIGPENDING, &limit);
  uint64_t most = least(LONGEST_NS / period_ns + FEW, MOST);
  return limit.rlim_cur / SHARE < most ? limit.rlim_cur / SHARE + 1 : most;
}

static void run_clock(SondeCpuTime *cpu, int64_t period_ns, uint32_t n_overflows) {
  SondeCounter clock =
      sonde_perf_event_task_clock(period_ns < LEAST_PERIOD_NS ? LEAST_PERIOD_NS : period_ns);
  cpu->n_overflows_left = n_overflows;
  sonde_counter_stop(&cpu->clock);
  sonde_counter_start(&cpu->clock, &clock, cpu->tid, n_overflows);
}

static void seek_phase(SondeCpuTime *cpu, int64_t now_ns) {
  int64_t period_ns = cpu->period_ns;
  cpu->is_in_phase = false;
  run_clock(cpu, period_ns - (now_ns - cpu->billed_ns + 2 * period_ns) % period_ns, 1);
}

// The first expiry is at the very next tick, so that short threads are seen in proportion.
static int start_timer(pid_t tid, uint64_t period_ns) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SONDE_SIGNAL};
  event._sigev_un._tid = tid;
  struct itimerspec times = {
      .it_value = {0, 1},
      .it_interval = {(time_t)(period_ns / 1000000000), (long)(period_ns % 1000000000)}};
  SondeTicks ticks = sonde_process.settings.ticks;
  int timer = -1;
  if (ticks != SONDE_TICKS_NONE &&
      sonde_arch_call_kernel(SYS_timer_create,
                             ticks == SONDE_TICKS_ALL ? CLOCK_THREAD_CPUTIME_ID : USER_TICKS_CLOCK,
                             (long)&event, (long)&timer, 0) == 0)
    sonde_arch_call_kernel(SYS_timer_settime, timer, 0, (long)&times, 0);
  return timer;
}

int sonde_cpu_time_ask_for_tick(pid_t tid) {
  return start_timer(tid, 0);
}

// The supervisor has found a thread that ran for long without a tick, and has its time.
uint64_t sonde_cpu_time_weigh_first_tick(SondeCpuTime *cpu) {
  enum { MOST_MISSED_TICKS = 10 };
  int64_t tick_ns = (int64_t)sonde_process.tick_ns;
  bool is_plausible = cpu->start_ns > tick_ns && cpu->start_ns < MOST_MISSED_TICKS * tick_ns;
  return cpu->weighed_ns = is_plausible ? cpu->start_ns : tick_ns;
}

static void report_failures(const SondeCpuTime *cpu) {
  if (!cpu->clock.page && !cpu->has_timer)
    sonde_process.channel->failed_timers++;
  else if (!cpu->clock.page && sonde_process.settings.cpu_period_ns < sonde_process.tick_ns)
    sonde_process.channel->failed_fast_clocks++;
}

void sonde_cpu_time_start(SondeCpuTime *cpu, pid_t tid) {
  int64_t now_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  *cpu = (SondeCpuTime){.tid = tid, .period_ns = draw_period(), .start_ns = now_ns};
  take_new_ticks(cpu);
  cpu->reviewed =
      (SondeCpuReading){read_clock(CLOCK_MONOTONIC), now_ns, cpu->user_ns + cpu->kernel_ns};
  cpu->timer = start_timer(tid, sonde_process.settings.cpu_period_ns);
  cpu->has_timer = cpu->timer >= 0;
  // Each moment of even the shortest thread is then as likely to be sampled as any other.
  cpu->billed_ns = now_ns - (int64_t)(draw() % cpu->period_ns);
  if (sonde_process.settings.has_perf_clock)
    seek_phase(cpu, now_ns);
  if (!cpu->clock.page)
    cpu->billed_ns = now_ns;
  report_failures(cpu);
}

void sonde_cpu_time_stop(SondeCpuTime *cpu) {
  sonde_counter_stop(&cpu->clock);
  if (cpu->has_timer)
    syscall(SYS_timer_delete, cpu->timer);
  cpu->has_timer = false;
}

static int64_t count_whole_periods(const SondeCpuTime *cpu, int64_t ns) {
  return ns < 0 ? 0 : ns - ns % cpu->period_ns;
}

uint64_t sonde_cpu_time_take_rest(SondeCpuTime *cpu) {
  int64_t rest_ns = count_whole_periods(cpu, read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu->billed_ns);
  cpu->billed_ns += rest_ns;
  return rest_ns;
}

// A busy processor changes threads at its ticks, so a thread often ends before the next, and the
// samples of short ones fall short of their clocks. One that has a sample makes up for the others.
uint64_t sonde_cpu_time_settle(SondeCpuTime *cpu) {
  int64_t now_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (sonde_process.channel->paused)
    return 0;
  if (cpu->clock.page)
    return sonde_cpu_time_take_rest(cpu);
  _Atomic int64_t *shared = &sonde_process.ended_threads_debt_ns;
  int64_t own_ns = now_ns - cpu->start_ns - cpu->weighed_ns;
  int64_t debt_ns = atomic_fetch_add(shared, own_ns) + own_ns;
  return cpu->weighed_ns && debt_ns > 0 && atomic_compare_exchange_strong(shared, &debt_ns, 0)
             ? debt_ns
             : 0;
}

// The event also runs while a hypervisor has the processor, so the thread's clock bounds it.
static int64_t take_overflows(SondeCpuTime *cpu, int64_t debt_ns) {
  SondeCounterProgress progress = sonde_counter_drain(&cpu->clock, NULL, NULL);
  cpu->n_overflows_left =
      progress.was_full ? 0 : cpu->n_overflows_left - (int64_t)progress.n_overflows;
  // A single overflow that is late was due in the kernel.
  if (!cpu->is_in_phase && progress.count > cpu->clock.counter.period * 2)
    return 0;
  if (progress.was_full)
    return count_whole_periods(cpu, debt_ns);
  int64_t most_ns = debt_ns + cpu->period_ns;
  return most_ns < 0 ? 0 : least((int64_t)progress.n_overflows * cpu->period_ns, most_ns);
}

static void renew_clock(SondeCpuTime *cpu, int64_t now_ns, bool is_in_phase) {
  if (is_in_phase) {
    cpu->is_in_phase = true;
    cpu->period_ns = draw_period();
    run_clock(cpu, cpu->period_ns, count_safe_overflows(cpu->period_ns));
  } else {
    seek_phase(cpu, now_ns);
  }
  report_failures(cpu);
}

static SondeCpuWeight weigh_by_perf_clock(SondeCpuTime *cpu, int code, int64_t now_ns) {
  enum { MOST_OWED_PERIODS = 32 };
  int64_t debt_ns = now_ns - cpu->billed_ns;
  int64_t here_ns = code == SI_QUEUE ? 0 : take_overflows(cpu, debt_ns), kernel_ns = 0;
  int64_t owed_ns = count_whole_periods(cpu, debt_ns - here_ns);
  bool is_overdue = owed_ns > MOST_OWED_PERIODS * (cpu->period_ns + (int64_t)sonde_process.tick_ns);
  if (sonde_process.settings.ticks != SONDE_TICKS_ALL) {
    // What the ticks have not seen in the kernel has passed while the clock stood still.
    int64_t slack_ns = 2 * (cpu->period_ns + (int64_t)sonde_process.tick_ns);
    kernel_ns = least(owed_ns, count_whole_periods(cpu, take_new_ticks(cpu).kernel_ns + slack_ns));
    here_ns += code == SI_QUEUE ? 0 : owed_ns - kernel_ns;
  } else if (code == SI_TIMER && take_new_ticks(cpu).kernel_ns > 0) {
    here_ns += owed_ns;
  } else {
    kernel_ns = is_overdue ? owed_ns : 0;
  }
  cpu->billed_ns += here_ns + kernel_ns;
  // Its last signal may have gone to the C library's handler.
  if (cpu->n_overflows_left <= 0)
    renew_clock(cpu, now_ns, here_ns || cpu->is_in_phase);
  return (SondeCpuWeight){here_ns, kernel_ns};
}

// The ticks tell the shares, and the clock the amount.
static SondeCpuWeight weigh_by_ticks(SondeCpuTime *cpu, int code, int64_t now_ns) {
  int64_t debt_ns = now_ns - cpu->billed_ns, tick_ns = (int64_t)sonde_process.tick_ns;
  if ((code != SI_TIMER && code != SI_QUEUE) || debt_ns <= 0)
    return (SondeCpuWeight){0};
  Ticks ticks = sonde_process.settings.ticks == SONDE_TICKS_ALL ? (Ticks){0} : take_new_ticks(cpu);
  if (code == SI_QUEUE) {
    cpu->billed_ns += least(ticks.kernel_ns, debt_ns);
    return (SondeCpuWeight){.kernel_ns = least(ticks.kernel_ns, debt_ns)};
  }
  cpu->billed_ns = now_ns;
  if (!cpu->weighed_ns && debt_ns < tick_ns)
    debt_ns = tick_ns;
  int64_t kernel_ns =
      ticks.kernel_ns
          ? (int64_t)((__int128)debt_ns * ticks.kernel_ns / (ticks.kernel_ns + ticks.user_ns))
          : 0;
  return (SondeCpuWeight){debt_ns - kernel_ns, kernel_ns};
}

// The kernel stops and starts a perf event's timer at each switch of threads, which can take
// microseconds. So a thread that blocks very often goes by the ticks, as long as they fall on it at
// random: then they add up to its clock, and do not find it running every time.
static void review_clock(SondeCpuTime *cpu, int64_t now_ns) {
  enum { TICKS_IN_REVIEW = 200, SHORT_TURN_NS = 200000 };
  const SondeCpuReading before = cpu->reviewed;
  int64_t run_ns = now_ns - before.run_ns;
  if (run_ns < TICKS_IN_REVIEW * (int64_t)sonde_process.tick_ns || !cpu->has_timer)
    return;
  struct rusage use = {0};
  getrusage(RUSAGE_THREAD, &use);
  cpu->reviewed = (SondeCpuReading){read_clock(CLOCK_MONOTONIC), now_ns,
                                    read_clock(ALL_TICKS_CLOCK), use.ru_nvcsw};
  int64_t passed_ns = cpu->reviewed.time_ns - before.time_ns;
  int64_t ticks_ns = cpu->reviewed.ticks_ns - before.ticks_ns;
  bool is_locked = llabs(ticks_ns - run_ns) > run_ns / 5;
  if (!cpu->clock.page && !cpu->prefers_ticks) {
    sonde_process.channel->locked_threads += is_locked && !cpu->was_locked;
    cpu->was_locked |= is_locked;
    return;
  }
  cpu->prefers_ticks = (use.ru_nvcsw - before.n_blockings) * SHORT_TURN_NS > passed_ns &&
                       !is_locked && ticks_ns < passed_ns / 10 * 9 &&
                       sonde_process.settings.cpu_period_ns >= SONDE_USUAL_PERIOD_NS;
  if (cpu->prefers_ticks)
    sonde_counter_stop(&cpu->clock);
  else if (!cpu->clock.page)
    renew_clock(cpu, now_ns, false);
}

SondeCpuWeight sonde_cpu_time_weigh(SondeCpuTime *cpu, int code, int64_t now_ns) {
  SondeCpuWeight weight =
      (cpu->clock.page ? weigh_by_perf_clock : weigh_by_ticks)(cpu, code, now_ns);
  review_clock(cpu, now_ns);
  cpu->weighed_ns += (int64_t)(weight.here_ns + weight.kernel_ns);
  return weight;
}
