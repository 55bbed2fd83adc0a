// Signal-safe. What a thread's stack does not say about it: its named regions, its OpenMP team and
// its locks. The sampler reads this from inside, and the supervisor from outside.
#pragma once

#include "../../tally.h"
#include "frame.h"

#include <stdbool.h>
#include <stddef.h>

enum { SONDE_MAX_REGION_DEPTH = 32, SONDE_MAX_HELD_LOCKS = 4 };
enum { SONDE_MAX_SURROUNDING_FRAMES = SONDE_MAX_REGION_DEPTH + 5 };

// The regions that a thread is in, outermost first. Those past the limit are counted only.
typedef struct {
  uint32_t depth;
  uint16_t modules[SONDE_MAX_REGION_DEPTH];
} SondeRegionStack;

// A thread's part in its innermost OpenMP team. All zero is none.
typedef struct {
  uint64_t serial_address, serial; // The team lasts while the word there is `serial`.
  uint32_t opening;                // For a worker, the ledger's node of the code that it works for.
  uint32_t state;                  // One of OpenMP's marks.
  SondeFrame ended_body;           // Of the region, once the thread has returned from it.
} SondeTeamRole;

typedef struct {
  SondeRegionStack regions;
  SondeTeamRole role;
  uint64_t owner_address; // While it waits for a POSIX lock: where that has its holder's tid.
  uint64_t awaited_lock, held_locks[SONDE_MAX_HELD_LOCKS]; // OpenMP's.
} SondeSurroundings;

// `lock` is any number that is the same for all threads, or 0 for none.
static inline void sonde_surroundings_await_lock(SondeSurroundings *self, uint64_t lock) {
  self->awaited_lock = lock;
}

static inline void sonde_surroundings_replace_held(SondeSurroundings *self, uint64_t old,
                                                   uint64_t lock) {
  for (size_t i = 0; i < SONDE_MAX_HELD_LOCKS; i++)
    if (self->held_locks[i] == old) {
      self->held_locks[i] = lock;
      return;
    }
}

static inline void sonde_surroundings_take_lock(SondeSurroundings *self, uint64_t lock) {
  self->awaited_lock = 0;
  sonde_surroundings_replace_held(self, 0, lock);
}

static inline void sonde_surroundings_release_lock(SondeSurroundings *self, uint64_t lock) {
  if (__builtin_expect(self->held_locks[0] == lock, 1))
    self->held_locks[0] = 0;
  else
    sonde_surroundings_replace_held(self, lock, 0);
}

// One of OpenMP's marks, or 0 outside a team.
static inline uint32_t sonde_surroundings_get_state(const SondeSurroundings *self) {
  return self->role.state && self->awaited_lock ? SONDE_MARK_OPENMP_LOCK : self->role.state;
}

// Writes the frames that lie outside the stack's, innermost first, and returns their count.
static inline size_t sonde_surroundings_list(const SondeSurroundings *self, bool team_lasts,
                                             uint32_t root_mark, SondeFrame *frames) {
  size_t count = 0, depth = self->regions.depth;
  uint32_t opening = root_mark == SONDE_MARK_PARTIAL ? 0 : self->role.opening;
  if (opening)
    frames[count++] = SONDE_MARK_OPENMP_WORKER;
  if (self->role.ended_body && team_lasts) {
    frames[count++] = self->role.ended_body;
    frames[count++] = SONDE_MARK_OPENMP_CLOSING;
  }
  if (self->role.state)
    frames[count++] = team_lasts ? sonde_surroundings_get_state(self) : SONDE_MARK_OPENMP_IDLE;
  for (size_t i = depth < SONDE_MAX_REGION_DEPTH ? depth : SONDE_MAX_REGION_DEPTH; i-- > 0;)
    if (self->regions.modules[i])
      frames[count++] = sonde_frame_new(self->regions.modules[i], 0);
  frames[count] = opening && team_lasts ? sonde_frame_new(SONDE_LEDGER_MODULE, opening) : root_mark;
  return count + 1;
}

// The threads that wait for one thread, and those that work beside it.
typedef struct {
  uint32_t n_locked_out, n_at_barrier, n_working;
} SondeVictims;

// `is_owner` tells whether `culprit` holds the POSIX lock that `other` waits for.
static inline void sonde_victims_add(SondeVictims *victims, const SondeSurroundings *culprit,
                                     const SondeSurroundings *other, bool is_owner) {
  for (size_t i = 0; other->awaited_lock && i < SONDE_MAX_HELD_LOCKS; i++)
    is_owner |= culprit->held_locks[i] == other->awaited_lock;
  victims->n_locked_out += is_owner;
  if (sonde_surroundings_get_state(culprit) == SONDE_MARK_OPENMP_WORK &&
      other->role.serial_address == culprit->role.serial_address &&
      other->role.serial == culprit->role.serial) {
    victims->n_at_barrier += other->role.state == SONDE_MARK_OPENMP_BARRIER;
    victims->n_working += sonde_surroundings_get_state(other) == SONDE_MARK_OPENMP_WORK;
  }
}

// The waiting that the culprit causes in `ns`. Those who still work share the wait at a barrier.
static inline uint64_t sonde_victims_weigh(const SondeVictims *victims, SondeWaitPlace place,
                                           uint64_t ns) {
  return place == SONDE_AT_LOCK ? ns * victims->n_locked_out
                                : ns * victims->n_at_barrier / (victims->n_working + 1);
}
