// What is counted and not sampled: calls of one kind that a thread made on one call path, with one
// peer or file and of one size, in a stretch of time. No GLib: the preload uses this too.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The measurement format and sonde/tallies store these numbers.
typedef enum {
  // The subject is a peer's rank plus one, or 0.
  SONDE_TALLY_MPI, // A call that moves none of the program's data itself.
  SONDE_TALLY_SEND,
  SONDE_TALLY_RECEIVE,
  SONDE_TALLY_GET, // One-sided, so the peer has no tally of it.
  SONDE_TALLY_COLLECTIVE,

  // The subject is a file, or 0.
  SONDE_TALLY_FILE, // Opening, closing and flushing.
  SONDE_TALLY_READ,
  SONDE_TALLY_WRITE,

  SONDE_TALLY_ALLOCATION,
  SONDE_TALLY_LEAK,
  SONDE_TALLY_PEAK,
  SONDE_TALLY_BLAME, // `ns` that others waited for this code. The subject is a SondeWaitPlace.
  SONDE_TALLY_TASK,  // No cost. The path's last frame lies in the body of an OpenMP task.
  SONDE_N_TALLY_KINDS_WITH_PATH,

  // The most `bytes` that the process had allocated in the stretch.
  SONDE_TALLY_HEAP = SONDE_N_TALLY_KINDS_WITH_PATH,
  // The two ends of one message, which agree in `transfers`.
  SONDE_TALLY_DEPARTURE,
  SONDE_TALLY_ARRIVAL,
  // `ns` of the stretch were spent in MPI, waiting for the peers of the AWAITED that follow, or for
  // the group in `transfers` in its collective number `calls`. With no time, the rank enters that
  // collective then, or without a group it sends, after a pause.
  SONDE_TALLY_STAY,
  SONDE_TALLY_AWAITED,
  SONDE_N_TALLY_KINDS
} SondeTallyKind;

typedef enum {
  SONDE_AT_LOCK,
  SONDE_AT_BARRIER,
  SONDE_AT_COLLECTIVE,
  SONDE_AT_MESSAGE
} SondeWaitPlace;

typedef struct {
  uint64_t calls;
  uint64_t transfers; // Messages, reads or writes. A call may make several.
  uint64_t bytes, ns;
} SondeAmounts;

enum { SONDE_N_SIZE_CLASSES = 48 };
enum { SONDE_WORLD_GROUP = 1 }; // Every rank belongs to it.

typedef struct {
  uint64_t from_ns, to_ns;
  SondeAmounts amounts;
  uint32_t place; // A node of a call path, or in a database a context.
  uint32_t subject;
  uint8_t kind, size_class;
  // In a database: the metrics that its calls, bytes and time count towards, each plus one.
  uint16_t metrics[3];
} SondeTally;
_Static_assert(sizeof(SondeTally) == 64, "sonde/tallies stores it");

// Class 0 is empty, and class n begins at 2 to the power of n - 1 bytes.
static inline uint8_t sonde_size_class(uint64_t bytes) {
  int bits = bytes ? 64 - __builtin_clzll(bytes) : 0;
  return bits < SONDE_N_SIZE_CLASSES ? bits : SONDE_N_SIZE_CLASSES - 1;
}

static inline bool sonde_tally_is_io(SondeTallyKind kind) {
  return kind >= SONDE_TALLY_FILE && kind <= SONDE_TALLY_WRITE;
}

// What goes to `metrics[i]`.
static inline uint64_t sonde_tally_get_weight(const SondeTally *tally, unsigned i) {
  return i == 0 ? tally->amounts.calls : i == 1 ? tally->amounts.bytes : tally->amounts.ns;
}

// How much of a tally lies in a range of time. It is taken to be spread evenly over its own.
static inline double sonde_tally_get_share(const SondeTally *tally, uint64_t from_ns,
                                           uint64_t to_ns) {
  uint64_t end_ns = tally->to_ns + (tally->to_ns == tally->from_ns);
  uint64_t low_ns = tally->from_ns > from_ns ? tally->from_ns : from_ns,
           high_ns = end_ns < to_ns ? end_ns : to_ns;
  return low_ns < high_ns ? (double)(high_ns - low_ns) / (double)(end_ns - tally->from_ns) : 0;
}
