// Signal-safe.
#include "sample.h"

#include "../unwind/arch.h"
#include "blame.h"
#include "counting/binding.h"
#include "counting/bookkeeper.h"
#include "modules.h"
#include "own-memory.h"
#include "pace.h"

#include <sched.h>

// Sampling slows down rather than take more than one part in this many of a thread's time.
enum { RUN_TO_SAMPLE_RATIO = 10 };

static size_t capture_path(const SondeInterruption *interruption, SondeFrame *frames) {
  SondeThread *thread = interruption->thread;
  SondeRegisters registers = {.known = (1ull << SONDE_N_REGISTERS) - 1};
  registers.pc = sonde_arch_read_context(interruption->context, registers.values);
  if (sonde_process.settings.counts_calls && ((thread->bookkeeper && thread->bookkeeper->busy_sp) ||
                                              sonde_is_own_code((void *)registers.pc))) {
    frames[0] = SONDE_MARK_MEASURING;
    frames[1] = thread->root_mark;
    return 2;
  }
  SondeOwnStack stack = sonde_own_stack_open(thread, registers.values[SONDE_REGISTER_SP]);
  SondeOwnTarget target;
  sonde_modules_open_target(&target, &stack.memory);

  bool complete;
  size_t count =
      sonde_unwind(&thread->rules, &target.base, &registers, frames, SONDE_MAX_FRAMES, &complete);
  return count + sonde_thread_list_surroundings(
                     thread, complete ? thread->root_mark : SONDE_MARK_PARTIAL, frames + count);
}

static bool send_path(SondeThread *thread, SondeSampleMessage *message, const SondeFrame *frames,
                      size_t count) {
  SondeSampleHistory *history = &thread->history;
  const SondeFrame *before = thread->paths[history->sent];
  size_t kept = 0;
  while (kept < count && kept < history->n_sent &&
         frames[count - 1 - kept] == before[history->n_sent - 1 - kept])
    kept++;
  message->n_kept = kept;
  if (!sonde_send(SONDE_MESSAGE_SAMPLE, message, sizeof *message, frames,
                  (count - kept) * sizeof *frames))
    return false;
  history->sent = frames == thread->paths[1];
  history->n_sent = frames == thread->paths[history->sent] ? count : 0;
  return true;
}

static void send_sample(SondeThread *thread, SondeSampleMessage message, uint64_t weight,
                        const SondeFrame *frames, size_t count) {
  static const SondeFrame lost_path[] = {SONDE_MARK_LOST, SONDE_MARK_PARTIAL};
  uint64_t *lost = &thread->history.lost[message.event];
  message.weight = *lost;
  if (*lost && send_path(thread, &message, lost_path, 2))
    *lost = 0;
  message.weight = weight;
  if (!send_path(thread, &message, frames, count)) {
    *lost += weight;
    sonde_process.channel->lost_samples++;
  }
}

// A sample that was slow once may only have been preempted, so the cheaper of the last two counts.
static void rest_after(SondeSampleHistory *history, uint64_t start_ns) {
  uint64_t end_ns = sonde_clock_ns(CLOCK_MONOTONIC), cost_ns = end_ns - start_ns;
  uint64_t usual_ns = cost_ns < history->last_cost_ns ? cost_ns : history->last_cost_ns;
  history->last_cost_ns = cost_ns;
  history->rest_until_ns = end_ns + usual_ns * RUN_TO_SAMPLE_RATIO;
  atomic_fetch_add_explicit(&sonde_process.channel->overhead_ns, cost_ns, memory_order_relaxed);
}

static void note_processor(SondeSampleHistory *history) {
  int processor = sched_getcpu() + 1;
  if (history->processor && processor != history->processor)
    sonde_process.channel->migrations++;
  history->processor = processor;
}

void sonde_sample_take(void *data) {
  const SondeInterruption *interruption = data;
  SondeThread *thread = interruption->thread;
  SondeChannel *channel = sonde_process.channel;
  if (!channel)
    return;
  SondeSampleMessage message = {.tid = thread->tid, .time_ns = sonde_clock_ns(CLOCK_MONOTONIC)};
  // The weights of a skipped sample go to the next. A tick is rare, and is skipped only when dear.
  if (message.time_ns < thread->history.rest_until_ns &&
      (!interruption->by_timer ||
       thread->history.last_cost_ns * RUN_TO_SAMPLE_RATIO > sonde_process.tick_ns)) {
    channel->slowed_samples++;
    return;
  }
  message.cpu_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  SondeFrame *frames = thread->paths[!thread->history.sent];
  size_t count = 0;
  for (; message.event <= sonde_process.settings.n_counters; message.event++) {
    uint64_t weight =
        message.event == SONDE_EVENT_CPU
            ? sonde_cpu_time_weigh(&thread->cpu, interruption->by_timer, message.cpu_ns)
            : sonde_counter_drain(&thread->counters[message.event - SONDE_EVENT_FIRST_COUNTER])
                  .count;
    if (!weight || channel->paused)
      continue;
    if (!count)
      count = capture_path(interruption, frames);
    send_sample(thread, message, weight, frames, count);
    if (message.event == SONDE_EVENT_CPU)
      sonde_blame_sample(thread, message.time_ns, weight, frames, count);
  }
  note_processor(&thread->history);
  sonde_pace_read(channel, message.time_ns, &thread->history.paced_ns);
  rest_after(&thread->history, message.time_ns);
}
