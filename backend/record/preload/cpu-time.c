// Signal-safe.
#include "cpu-time.h"

#include "signals.h"

// The calling thread's clocks of user time and of all time, as the ticks have counted them.
enum { USER_TICKS_CLOCK = -3, ALL_TICKS_CLOCK = -4 };

static uint64_t least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

typedef struct {
  uint64_t user_ns, kernel_ns;
} Ticks;

static Ticks take_new_ticks(SondeCpuTime *cpu) {
  uint64_t user_ns = sonde_clock_ns(USER_TICKS_CLOCK);
  uint64_t kernel_ns = sonde_clock_ns(ALL_TICKS_CLOCK) - user_ns;
  // A tick between the two readings counts as the kernel's until the next time.
  Ticks ticks = {user_ns - cpu->user_ns, kernel_ns - least(cpu->kernel_ns, kernel_ns)};
  cpu->user_ns = user_ns;
  cpu->kernel_ns = kernel_ns;
  return ticks;
}

void sonde_cpu_time_start(SondeCpuTime *cpu, pid_t tid) {
  SondeTicks ticks = sonde_process.settings.ticks;
  uint64_t period_ns = sonde_process.settings.cpu_period_ns;
  *cpu = (SondeCpuTime){.timer = -1};
  if (period_ns < sonde_process.tick_ns || ticks == SONDE_TICKS_NONE) {
    SondeCounter clock = sonde_perf_event_task_clock(period_ns);
    if (!sonde_counter_start(&cpu->fast_clock, &clock, tid))
      sonde_process.channel->failed_fast_clocks++;
  }
  cpu->start_ns = cpu->billed_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  if (ticks != SONDE_TICKS_ALL)
    take_new_ticks(cpu);
  if (ticks == SONDE_TICKS_NONE)
    return;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SONDE_SIGNAL};
  event._sigev_un._tid = tid;
  // The first expiry is at the very next tick, so that short threads are seen in proportion.
  struct itimerspec times = {
      .it_value = {0, 1},
      .it_interval = {(time_t)(period_ns / 1000000000), (long)(period_ns % 1000000000)}};
  clockid_t clock = ticks == SONDE_TICKS_ALL ? CLOCK_THREAD_CPUTIME_ID : USER_TICKS_CLOCK;
  if (syscall(SYS_timer_create, clock, &event, &cpu->timer) != 0 ||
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
static SondeCpuWeight weigh_beside_fast_clock(SondeCpuTime *cpu, bool by_timer, uint64_t debt_ns) {
  enum { MAX_DEBT_TICKS = 32 };
  uint64_t period_ns = sonde_process.settings.cpu_period_ns;
  SondeCounterProgress progress = sonde_counter_drain(&cpu->fast_clock, NULL, NULL);
  uint64_t weight = progress.was_full ? debt_ns : least(progress.n_overflows * period_ns, debt_ns);
  if (!by_timer && cpu->timer >= 0)
    return (SondeCpuWeight){.here_ns = weight};
  bool was_in_kernel = take_new_ticks(cpu).kernel_ns > 0;
  if (was_in_kernel && sonde_process.settings.ticks != SONDE_TICKS_ALL)
    return (SondeCpuWeight){.here_ns = weight, .kernel_ns = debt_ns - weight};
  // Only a tick can find a thread that ends before the first overflow.
  if (was_in_kernel || !cpu->weighed_ns || debt_ns > MAX_DEBT_TICKS * sonde_process.tick_ns)
    weight = debt_ns;
  return (SondeCpuWeight){.here_ns = weight};
}

// The ticks tell the shares, and the clock the amount.
static SondeCpuWeight split(SondeCpuTime *cpu, uint64_t debt_ns) {
  Ticks ticks = sonde_process.settings.ticks == SONDE_TICKS_ALL ? (Ticks){0} : take_new_ticks(cpu);
  uint64_t kernel_ns = ticks.kernel_ns ? (uint64_t)((unsigned __int128)debt_ns * ticks.kernel_ns /
                                                    (ticks.kernel_ns + ticks.user_ns))
                                       : 0;
  return (SondeCpuWeight){.here_ns = debt_ns - kernel_ns, .kernel_ns = kernel_ns};
}

static SondeCpuWeight bill(SondeCpuTime *cpu, SondeCpuWeight weight) {
  uint64_t sum_ns = weight.here_ns + weight.kernel_ns;
  cpu->billed_ns += sum_ns;
  if (sum_ns && !cpu->weighed_ns && !cpu->fast_clock.page && sum_ns < sonde_process.tick_ns)
    *(weight.here_ns ? &weight.here_ns : &weight.kernel_ns) += sonde_process.tick_ns - sum_ns;
  cpu->weighed_ns += weight.here_ns + weight.kernel_ns;
  return weight;
}

SondeCpuWeight sonde_cpu_time_weigh(SondeCpuTime *cpu, bool by_timer, uint64_t now_ns) {
  uint64_t debt_ns = now_ns - cpu->billed_ns;
  if (cpu->fast_clock.page)
    return bill(cpu, weigh_beside_fast_clock(cpu, by_timer, debt_ns));
  return by_timer ? bill(cpu, split(cpu, debt_ns)) : (SondeCpuWeight){0};
}

SondeCpuWeight sonde_cpu_time_weigh_kernel(SondeCpuTime *cpu, uint64_t now_ns) {
  if (sonde_process.settings.ticks == SONDE_TICKS_ALL)
    return (SondeCpuWeight){0};
  return bill(cpu, (SondeCpuWeight){
                       .kernel_ns = least(take_new_ticks(cpu).kernel_ns, now_ns - cpu->billed_ns)});
}
