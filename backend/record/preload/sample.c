// Signal-safe.
#include "sample.h"

#include "../unwind/arch.h"
#include "copied-path.h"
#include "counting/binding.h"
#include "counting/bookkeeper.h"
#include "modules.h"
#include "own-memory.h"
#include "pace.h"
#include "signals.h"

#include <sched.h>

// Sampling slows down rather than take more than one part in this many of a thread's time.
enum { RUN_TO_SAMPLE_RATIO = 10 };

SondeRegisters sonde_interruption_get_registers(const SondeInterruption *interruption) {
  SondeRegisters registers = {.known = (1ull << SONDE_N_REGISTERS) - 1};
  registers.pc = sonde_arch_read_context(sonde_signals_find_interrupted(interruption->context),
                                         registers.values);
  return registers;
}

static size_t unwind_live(SondeThread *thread, SondeRegisters *registers, SondeFrame *frames,
                          bool *complete) {
  SondeOwnStack stack = sonde_own_stack_open(thread, registers->values[SONDE_REGISTER_SP]);
  SondeOwnTarget target;
  sonde_modules_open_target(&target, &stack.memory);
  return sonde_unwind(&thread->rules, &target.base, registers, frames, SONDE_MAX_FRAMES, complete);
}

static size_t mark_as(const SondeThread *thread, SondeFrame mark, SondeFrame *frames) {
  frames[0] = mark;
  frames[1] = thread->root_mark;
  return 2;
}

static bool is_in_wrapper(const SondeThread *thread) {
  return thread->is_measuring || (thread->bookkeeper && thread->bookkeeper->busy_sp);
}

// The innermost frames that a wrapper has called for its own needs, as to read the clock.
static size_t count_frames_in_wrapper(const SondeFrame *frames, size_t count, bool is_in_wrapper) {
  enum { MOST_FRAMES_OF_CLOCK = 3 };
  size_t most = is_in_wrapper ? count : 0;
  if (!most && sonde_modules_get_kind(frames[0]) == SONDE_MODULE_VDSO)
    most = count <= MOST_FRAMES_OF_CLOCK ? count : MOST_FRAMES_OF_CLOCK + 1;
  for (size_t i = 0; i < most; i++)
    if (sonde_modules_get_kind(frames[i]) == SONDE_MODULE_PRELOAD)
      return i;
  return 0;
}

// `copy` is NULL for where the thread stands now.
static size_t capture_path(const SondeInterruption *interruption, SondeStackCopy *copy,
                           SondeFrame *frames) {
  SondeThread *thread = interruption->thread;
  SondeRegisters registers =
      copy ? copy->registers : sonde_interruption_get_registers(interruption);
  if (!registers.known)
    return mark_as(thread, SONDE_MARK_NO_CALL_PATH, frames);
  // Copies are also made while the handler runs, on its own stack.
  if (copy && registers.values[SONDE_REGISTER_SP] - (uint64_t)thread->stack < sizeof thread->stack)
    return mark_as(thread, SONDE_MARK_MEASURING, frames);
  if (sonde_process.settings.counts_calls &&
      ((!copy && is_in_wrapper(thread)) || sonde_is_own_code((void *)registers.pc)))
    return mark_as(thread, SONDE_MARK_MEASURING, frames);
  bool complete;
  size_t count = copy ? sonde_copied_path_unwind(interruption, copy, frames, &complete)
                      : unwind_live(thread, &registers, frames, &complete);
  size_t n_inside = count_frames_in_wrapper(frames, count, !copy && is_in_wrapper(thread));
  count -= n_inside;
  if (n_inside)
    memmove(frames, frames + n_inside, count * sizeof *frames);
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
  SondeSampleMessage of_lost = message;
  of_lost.weight = *lost;
  of_lost.kernel_ns = 0;
  if (*lost && send_path(thread, &of_lost, lost_path, 2))
    *lost = 0;
  message.weight = weight;
  if (!send_path(thread, &message, frames, count)) {
    *lost += weight + message.kernel_ns;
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

// One signal's work.
typedef struct {
  const SondeInterruption *interruption;
  SondeSampleMessage message;
  SondeFrame *frames; // Where the thread stands now,
  size_t n_frames;    // or 0 until that is needed.
  bool has_unwound;
} Sample;

static void send_here(Sample *self, uint64_t weight) {
  SondeThread *thread = self->interruption->thread;
  if (!self->n_frames) {
    self->has_unwound = true;
    self->frames = thread->paths[!thread->history.sent];
    self->n_frames = capture_path(self->interruption, NULL, self->frames);
  }
  send_sample(thread, self->message, weight, self->frames, self->n_frames);
}

static void send_copy(void *data, SondeStackCopy *copy, uint64_t weight) {
  Sample *self = data;
  SondeThread *thread = self->interruption->thread;
  if (!weight || sonde_process.channel->paused)
    return;
  SondeFrame *frames = thread->paths[!thread->history.sent];
  self->n_frames = 0;
  self->has_unwound = true;
  send_sample(thread, self->message, weight, frames,
              capture_path(self->interruption, copy, frames));
}

static void take_cpu_time(Sample *self, SondeCpuWeight weight) {
  SondeThread *thread = self->interruption->thread;
  if ((!weight.here_ns && !weight.kernel_ns) || sonde_process.channel->paused)
    return;
  self->message.kernel_ns = weight.kernel_ns;
  send_here(self, weight.here_ns);
  self->message.kernel_ns = 0;
  if (self->frames[0] == SONDE_MARK_MEASURING ||
      sonde_modules_get_kind(self->frames[0]) == SONDE_MODULE_PRELOAD)
    sonde_process.channel->overhead_ns += weight.here_ns;
  SondeTimeSample sample = {self->message.time_ns, weight.here_ns, self->frames, self->n_frames};
  SONDE_TELL_INSTRUMENTS(note_sample, thread, &sample);
}

static void take_counter(Sample *self, SondeRunningCounter *counter) {
  if (!sonde_counter_copies_stacks(&counter->counter)) {
    uint64_t count = sonde_counter_drain(counter, NULL, NULL).count;
    if (count && !sonde_process.channel->paused)
      send_here(self, count);
  } else if (sonde_counter_has_copies(counter) && sonde_copied_paths_begin()) {
    sonde_process.channel->slowed_samples += sonde_counter_drain(counter, send_copy, self).n_lost;
    sonde_copied_paths_end();
  }
}

// The weights of a skipped sample go to the next. A tick is rare, and is skipped only when dear.
static bool is_resting(const SondeInterruption *interruption, uint64_t now_ns) {
  const SondeSampleHistory *history = &interruption->thread->history;
  return now_ns < history->rest_until_ns && interruption->code != SI_QUEUE &&
         interruption->code != POLL_HUP &&
         (interruption->code != SI_TIMER ||
          history->last_cost_ns * RUN_TO_SAMPLE_RATIO > sonde_process.tick_ns);
}

void sonde_sample_take(void *data) {
  const SondeInterruption *interruption = data;
  SondeThread *thread = interruption->thread;
  bool is_first_tick = sonde_process.is_dormant && sonde_process_is_measured();
  SondeChannel *channel = sonde_process.channel;
  if (!channel || sonde_process.is_confined)
    return;
  uint64_t now_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  if (is_resting(interruption, now_ns)) {
    channel->slowed_samples++;
    return;
  }
  Sample sample = {.interruption = interruption,
                   .message = {.tid = thread->tid,
                               .event = SONDE_EVENT_CPU,
                               .time_ns = now_ns,
                               .cpu_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID)}};
  SondeCpuWeight weight = {0};
  if (is_first_tick)
    weight.here_ns = sonde_cpu_time_weigh_first_tick(&thread->cpu);
  else
    weight = sonde_cpu_time_weigh(&thread->cpu, interruption->code, (int64_t)sample.message.cpu_ns);
  take_cpu_time(&sample, weight);
  for (uint32_t i = 0; i < sonde_process.settings.n_counters; i++) {
    sample.message.event = SONDE_EVENT_FIRST_COUNTER + i;
    take_counter(&sample, &thread->counters[i]);
  }
  if (!sample.has_unwound) {
    channel->overhead_ns += sonde_clock_ns(CLOCK_MONOTONIC) - now_ns;
    return;
  }
  note_processor(&thread->history);
  sonde_pace_read(channel, now_ns, &thread->history.paced_ns);
  rest_after(&thread->history, now_ns);
}

void sonde_sample_end_rest(void) {
  SondeThread *thread = sonde_thread;
  uint64_t now_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  if (!thread || now_ns >= thread->history.rest_until_ns || !sonde_process.channel ||
      sonde_process.channel->paused || !sonde_process_is_measured())
    return;
  SondeSignalMask mask = sonde_signals_block();
  const SondeSampleHistory *history = &thread->history;
  SondeSampleMessage message = {.tid = thread->tid,
                                .event = SONDE_EVENT_CPU,
                                .time_ns = now_ns,
                                .cpu_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID)};
  if (history->n_sent)
    send_sample(thread, message, sonde_cpu_time_take_rest(&thread->cpu),
                thread->paths[history->sent], history->n_sent);
  sonde_signals_restore(mask);
}

// A child of vfork or clone has this thread's memory, but none of its counters.
void sonde_sample_collect(void) {
  const SondeThread *thread = sonde_thread;
  if (thread && sonde_process.channel &&
      (sonde_process.settings.n_counters || sonde_process.settings.ticks != SONDE_TICKS_ALL) &&
      sonde_process_is_measured())
    sonde_signals_raise(thread->tid);
}
