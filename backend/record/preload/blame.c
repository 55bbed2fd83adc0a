// Signal-safe. Charges a running thread with the time for which others wait for it.
#include "counting/bookkeeper.h"
#include "own-memory.h"

static bool may_have_victims(const SondeSurroundings *self) {
  bool holds_lock = false;
  for (size_t i = 0; i < SONDE_MAX_HELD_LOCKS; i++)
    holds_lock |= self->held_locks[i] != 0;
  return holds_lock || self->role.state == SONDE_MARK_OPENMP_WORK ||
         sonde_process.channel->n_locked_out;
}

static SondeVictims find_victims(const SondeThread *thread) {
  SondeVictims victims = {0};
  SondeMemory memory = sonde_own_memory_open();
  for (const SondeThread *other = sonde_threads_get_first(); other; other = other->next) {
    if (other == thread || !other->in_use)
      continue;
    uint64_t address = __atomic_load_n(&other->surroundings.owner_address, __ATOMIC_RELAXED);
    pid_t owner = 0;
    if (address)
      sonde_memory_read(&memory, address, &owner, sizeof owner);
    sonde_victims_add(&victims, &thread->surroundings, &other->surroundings, owner == thread->tid);
  }
  return victims;
}

static void note_sample(SondeThread *thread, const SondeTimeSample *sample) {
  if (!may_have_victims(&thread->surroundings))
    return;
  SondeVictims victims = find_victims(thread);
  for (SondeWaitPlace place = SONDE_AT_LOCK; place <= SONDE_AT_BARRIER; place++) {
    SondeTally tally = {sample->time_ns - sample->weight_ns,
                        sample->time_ns,
                        {.ns = sonde_victims_weigh(&victims, place, sample->weight_ns)},
                        .subject = place,
                        .kind = SONDE_TALLY_BLAME};
    if (!tally.amounts.ns)
      continue;
    SondeBookkeeper *bookkeeper = sonde_bookkeeper_open(0);
    tally.place = sonde_bookkeeper_add_path(bookkeeper, sample->frames, sample->n_frames);
    sonde_bookkeeper_enter(bookkeeper, &tally);
    sonde_bookkeeper_close(bookkeeper);
  }
}

const SondeInstrument sonde_blame_instrument = {.note_sample = note_sample};
