// One frame of a sampled call path: a module and an address in its file, or a mark.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t SondeFrame;

// Frames of module 0. The measurement format stores these numbers.
enum {
  // The outermost frame of a path is one of these three.
  SONDE_MARK_MAIN_THREAD = 1,
  SONDE_MARK_OTHER_THREAD,
  SONDE_MARK_PARTIAL,

  SONDE_MARK_LEFT_OUT,     // The middle of a very deep stack.
  SONDE_MARK_NO_FILE,      // Code outside every module.
  SONDE_MARK_START_UP,     // The time before Sonde's library began to run.
  SONDE_MARK_LOST,         // Samples that found the channel full.
  SONDE_MARK_NO_CALL_PATH, // A thread whose stack could not be sampled.

  // What the thread does for its OpenMP team. The last on a path counts.
  SONDE_MARK_OPENMP_WORK,
  SONDE_MARK_OPENMP_BARRIER,
  SONDE_MARK_OPENMP_LOCK,
  SONDE_MARK_OPENMP_IDLE,
  SONDE_MARK_OPENMP_WORKER, // A worker's own stack begins here.
  SONDE_MARK_OPENMP_TASK,   // The next frame only names a task's body.

  SONDE_MARK_ENTERED,   // The next frame names the function that the last one has entered.
  SONDE_MARK_MEASURING, // Counting the program's calls, which is no cost of any function's.
  // The next frame only names the body of a parallel region, in whose last barrier the thread is.
  SONDE_MARK_OPENMP_CLOSING,
  SONDE_N_MARKS
};

static inline bool sonde_mark_is_openmp(uint64_t mark) {
  return mark >= SONDE_MARK_OPENMP_WORK && mark <= SONDE_MARK_OPENMP_TASK;
}

enum { SONDE_MAX_FRAMES = 16384, SONDE_MAX_MODULES = 1 << 15 };

// In a process, the ids from SONDE_MAX_MODULES on are those of data files. A frame of this last one
// is outermost, and stands for the path of the ledger's node at its offset.
enum { SONDE_LEDGER_MODULE = 0xffff };

static inline SondeFrame sonde_frame_new(uint16_t module, uint64_t module_offset) {
  return (uint64_t)module << 48 | module_offset;
}

static inline uint16_t sonde_frame_get_module(SondeFrame frame) {
  return frame >> 48;
}

static inline uint64_t sonde_frame_get_offset(SondeFrame frame) {
  return frame & ((1ull << 48) - 1);
}
