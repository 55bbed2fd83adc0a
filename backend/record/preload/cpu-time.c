// Signal-safe.
#include "cpu-time.h"

#include "signals.h"

// The calling thread's clocks of user time and of all time, as the ticks have counted them.
enum { USER_TICKS_CLOCK = -3, ALL_TICKS_CLOCK = -4 };

static uint64_t least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

void sonde_cpu_time_start(SondeCpuTime *cpu, pid_t tid) {
  uint64_t period_ns = sonde_process.settings.cpu_period_ns;
  *cpu = (SondeCpuTime){.timer = -1};
  if (period_ns < sonde_process.tick_ns) {
    SondeCounter clock = sonde_perf_event_task_clock(period_ns);
    if (!sonde_counter_start(&cpu->fast_clock, &clock, tid))
      sonde_process.channel->failed_fast_clocks++;
  }
  cpu->start_ns = cpu->billed_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SONDE_SIGNAL};
  event._sigev_un._tid = tid;
  // The first expiry is at the very next tick, so that short threads are seen in proportion.
  struct itimerspec times = {
      .it_value = {0, 1},
      .it_interval = {(time_t)(period_ns / 1000000000), (long)(period_ns % 1000000000)}};
  if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &cpu->timer) != 0 ||
      syscall(SYS_timer_settime, cpu->timer, 0, &times, NULL) != 0)
    sonde_process.channel->failed_timers++;
}

// A busy processor changes threads at its ticks, so a short one often ends before the next, and
// their samples fall short of their clocks. One that has a sample makes up for those that have
// none.
static uint64_t settle_short_thread(const SondeCpuTime *cpu, uint64_t life_ns) {
  _Atomic int64_t *shared = &sonde_process.short_threads_debt_ns;
  *shared += (int64_t)(life_ns - cpu->weighed_ns);
  int64_t debt_ns = *shared;
  return cpu->weighed_ns && debt_ns > 0 && atomic_compare_exchange_strong(shared, &debt_ns, 0)
             ? debt_ns
             : 0;
}

uint64_t sonde_cpu_time_stop(SondeCpuTime *cpu) {
  uint64_t now_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID), unpaid_ns = now_ns - cpu->billed_ns;
  bool was_fast = cpu->fast_clock.page != NULL;
  sonde_counter_stop(&cpu->fast_clock);
  if (cpu->timer >= 0)
    syscall(SYS_timer_delete, cpu->timer);
  if (sonde_process.channel->paused)
    return 0;
  uint64_t life_ns = now_ns - cpu->start_ns;
  if (life_ns < (was_fast ? sonde_process.settings.cpu_period_ns : sonde_process.tick_ns))
    return settle_short_thread(cpu, life_ns);
  // The whole tick that the first sample weighs stands for the part of one at each end.
  return was_fast ? unpaid_ns : unpaid_ns - unpaid_ns % sonde_process.tick_ns;
}

// The perf event sees only user time. What it misses is a debt, which must be paid by a tick that
// finds the thread in the kernel, and not by whatever function runs next.
static uint64_t weigh_beside_fast_clock(SondeCpuTime *cpu, bool by_timer, uint64_t debt_ns) {
  enum { MAX_DEBT_TICKS = 32 };
  uint64_t period_ns = sonde_process.settings.cpu_period_ns;
  uint64_t weight = least(sonde_counter_drain(&cpu->fast_clock).n_overflows * period_ns, debt_ns);
  if (!by_timer)
    return weight;
  uint64_t user_ns = sonde_clock_ns(USER_TICKS_CLOCK);
  uint64_t kernel_ns = sonde_clock_ns(ALL_TICKS_CLOCK) - user_ns;
  bool in_kernel = kernel_ns != cpu->kernel_ns;
  cpu->kernel_ns = kernel_ns;
  // Only a tick can find a thread that ends before the first overflow.
  return in_kernel || !cpu->weighed_ns || debt_ns > MAX_DEBT_TICKS * sonde_process.tick_ns ? debt_ns
                                                                                           : weight;
}

uint64_t sonde_cpu_time_weigh(SondeCpuTime *cpu, bool by_timer, uint64_t now_ns) {
  uint64_t debt_ns = now_ns - cpu->billed_ns, weight = 0;
  if (cpu->fast_clock.page)
    weight = weigh_beside_fast_clock(cpu, by_timer, debt_ns);
  else if (by_timer)
    weight = debt_ns;
  cpu->billed_ns += weight;
  if (weight && !cpu->weighed_ns && !cpu->fast_clock.page && weight < sonde_process.tick_ns)
    weight = sonde_process.tick_ns;
  cpu->weighed_ns += weight;
  return weight;
}
