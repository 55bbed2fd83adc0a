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

  // These, as far as AWAITED, have no call path.
  SONDE_TALLY_HEAP, // The most `bytes` that the process had allocated in the stretch.
  // The two ends of one message, which agree in `transfers`.
  SONDE_TALLY_DEPARTURE,
  SONDE_TALLY_ARRIVAL,
  // `ns` of the stretch were spent in MPI, waiting for the peers of the AWAITED that follow, or for
  // the group in `transfers` in its collective number `calls`. With no time, the rank enters that
  // collective then, or without a group it sends, after a pause.
  SONDE_TALLY_STAY,
  SONDE_TALLY_AWAITED,

  SONDE_TALLY_CALL, // Entries of the path's last function.

  // What a GPU did, on the path of the launch. Of kernels the subject is the shape of a block,
  // `transfers` counts the blocks, and `bytes` adds up each launch's shared memory in a block.
  SONDE_TALLY_GPU_KERNEL,
  SONDE_TALLY_GPU_UPLOAD,
  SONDE_TALLY_GPU_DOWNLOAD,
  SONDE_TALLY_GPU_COPY, // Any other.
  SONDE_TALLY_GPU_FILL,
  SONDE_TALLY_GPU_SYNC, // The thread waited for a GPU.
  SONDE_TALLY_GPU_IDLE, // `ns` for which the process's GPUs had no work while this code ran.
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

static inline bool sonde_tally_has_path(SondeTallyKind kind) {
  return kind < SONDE_TALLY_HEAP || kind > SONDE_TALLY_AWAITED;
}

static inline bool sonde_tally_is_gpu_work(SondeTallyKind kind) {
  return kind >= SONDE_TALLY_GPU_KERNEL && kind <= SONDE_TALLY_GPU_FILL;
}

typedef struct {
  uint32_t device, id;
} SondeGpuStream;

// Threads in the low half, and the registers of each in the high.
static inline uint32_t sonde_block_shape_new(uint16_t threads, uint16_t registers) {
  return (uint32_t)registers << 16 | threads;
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
