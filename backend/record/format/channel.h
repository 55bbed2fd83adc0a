// What a measured process and its supervisor say to each other. Both come from one build, so
// none of this is a stable format.
//
// The supervisor passes its settings in one environment variable. A process makes a channel in
// shared memory, sends its descriptor to the supervisor's socket, and closes it. From then on the
// process's threads append messages to a ring, and the supervisor drains it.
#pragma once

#include "ledger.h"
#include "surroundings.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

// Holds a SondeSettings in hexadecimal, as far as its last counter.
#define SONDE_SETTINGS_VARIABLE "SONDE_RECORDING"

enum { SONDE_MAX_COUNTERS = 8, SONDE_TOKEN_BYTES = 16 };

// The fields of a perf_event_attr that choose and pace an event.
typedef struct {
  uint64_t config, config1, config2;
  uint64_t period; // Or a frequency.
  uint32_t type;
  uint8_t is_frequency;
  uint8_t is_for_one_core_type; // Of a hybrid processor. It rests while the thread is on another.
} SondeCounter;

// Which of the scheduler's ticks may raise a thread's signal.
typedef enum {
  SONDE_TICKS_ALL,  // The kernel holds the signal back until the thread has left it.
  SONDE_TICKS_USER, // It does not, and the signal would cut a system call short.
  SONDE_TICKS_NONE, // Nor is user time counted by ticks, so a perf event is the only clock.
} SondeTicks;

typedef enum { SONDE_MPI_WITHIN_BUDGET, SONDE_MPI_EXACT, SONDE_MPI_OFF } SondeMpiCounting;

typedef struct {
  char socket_name[32];          // In the abstract namespace.
  char token[SONDE_TOKEN_BYTES]; // Anyone can reach the socket. Only our processes know this.
  uint64_t cpu_period_ns;
  uint8_t starts_paused;
  uint8_t ticks; // SondeTicks
  uint8_t has_perf_clock;
  uint8_t mpi; // SondeMpiCounting
  uint8_t counts_io, counts_heap, counts_calls, measures_gpu;
  uint32_t n_counters;
  SondeCounter counters[SONDE_MAX_COUNTERS];
} SondeSettings;

static inline bool sonde_settings_count_much(const SondeSettings *settings) {
  return settings->counts_io || settings->counts_heap || settings->counts_calls ||
         settings->measures_gpu;
}

// Returns the length of the address.
static inline socklen_t sonde_settings_get_address(const SondeSettings *settings,
                                                   struct sockaddr_un *address) {
  *address = (struct sockaddr_un){.sun_family = AF_UNIX};
  memcpy(address->sun_path + 1, settings->socket_name, sizeof settings->socket_name);
  return offsetof(struct sockaddr_un, sun_path) + 1 + sizeof settings->socket_name;
}

#define SONDE_CHANNEL_NAME "sonde" // Of its file in memory.

#define SONDE_OWN_THREAD_NAME "sonde-helper"

enum { SONDE_USUAL_PERIOD_NS = 4000000 }; // Of the samples of CPU time.
enum { SONDE_RING_WORDS = 1 << 19 };

typedef struct {
  _Atomic uint64_t lost_gpu_records, failed_gpu_starts;
  _Atomic uint64_t open_gpu_buffers; // Whose records have not been read.
} SondeGpuCounts;

// A counted call that has not returned yet.
typedef struct {
  _Alignas(64) _Atomic uint64_t start_ns; // Set last, and 0 between calls.
  uint32_t thread, node;
} SondeOpenCall;

enum { SONDE_MOST_OPEN_CALLS = 64 };

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it parts the cache lines.
typedef struct {
  uint64_t ring[SONDE_RING_WORDS];
  _Atomic uint64_t head; // Words reserved so far.
  _Atomic uint64_t overhead_ns, lost_samples, slowed_samples;
  _Atomic uint64_t failed_timers, failed_fast_clocks, failed_counters, multiplexed_samples;
  _Atomic uint64_t migrations, pathless_calls, folded_paths, unknown_mpi, own_allocator;
  _Atomic uint64_t locked_threads, estimated_mpi_calls;
  _Atomic uint64_t pace_sum, pace_readings; // Rounds a microsecond, as pace.h reads them.
  SondeGpuCounts gpu;
  _Atomic uint64_t n_locked_out; // Threads that now wait for a POSIX lock.
  // The next cache line, which the program only reads while it samples.
  _Alignas(64) _Atomic uint64_t tail; // Words drained so far, and zeroed again.
  int64_t rank, n_ranks;              // Either may be -1.
  uint64_t first_sp;
  _Atomic uint64_t pauses;
  atomic_bool paused;
  _Atomic uint32_t n_open_calls;
  SondeOpenCall open_calls[SONDE_MOST_OPEN_CALLS]; // One for each thread that has made such a call.
  SondeLedger ledger;                              // Its accounts and nodes follow.
} SondeChannel;
_Static_assert(offsetof(SondeChannel, ledger) + sizeof(SondeLedger) == sizeof(SondeChannel), "");

static inline size_t sonde_channel_measure(uint32_t capacity) {
  return sizeof(SondeChannel) + (size_t)capacity * SONDE_LEDGER_BYTES_PER_ACCOUNT;
}

// A message begins with a word that is 0 until the message is reserved, then holds its length in
// words, and at last its type too.
enum { SONDE_MESSAGE_TYPE_SHIFT = 32 };

typedef enum {
  SONDE_MESSAGE_MODULE = 1,    // SondeModuleMessage, then a path or a region's name
  SONDE_MESSAGE_THREAD_BEGIN,  // SondeThreadMessage
  SONDE_MESSAGE_THREAD_END,    // SondeThreadMessage
  SONDE_MESSAGE_SAMPLE,        // SondeSampleMessage, then its new frames, innermost first
  SONDE_MESSAGE_UNMEASURED,    // A SondeLoadability in a word, then the program's path
  SONDE_MESSAGE_TALLIES,       // The thread's serial in a word, then SondeTally without paths
  SONDE_MESSAGE_GPU_LAUNCH,    // SondeGpuLaunch
  SONDE_MESSAGE_GPU_OPERATION, // SondeGpuOperation
  SONDE_MESSAGE_CONFINED,      // Nothing. The preload has stopped for good.
} SondeMessageType;

// The measurement format stores these numbers.
typedef enum {
  SONDE_MODULE_FILE,
  SONDE_MODULE_VDSO,
  SONDE_MODULE_PRELOAD,
  SONDE_MODULE_REGION,   // A name that the program gave to a phase. It has one frame, at 0.
  SONDE_MODULE_DATA,     // A file that the program read or wrote. It has no frames.
  SONDE_MODULE_GPU_WORK, // The symbol of a kernel, or a name for copies. It has one frame, at 0.
  SONDE_N_MODULE_KINDS
} SondeModuleKind;

typedef struct {
  uint16_t id, kind;
  uint32_t build_id_bytes;
  uint8_t build_id[32];
  uint64_t address; // Of its header.
} SondeModuleMessage;

enum { SONDE_SIGNAL_STACK_BYTES = 512 << 10 };

typedef struct {
  uint32_t tid;
  uint16_t root_mark;
  uint8_t is_paused;
  uint8_t follows_exec; // So the time on its clock went into loading the program.
  uint64_t time_ns;
  uint64_t cpu_ns; // At the beginning, the thread's clock. At the end, what no sample has taken.
  uint64_t surroundings_address, signal_stack_address;
  uint64_t serial; // From 1 in each channel, as a tid may come again.
} SondeThreadMessage;

enum { SONDE_EVENT_CPU, SONDE_EVENT_FIRST_COUNTER };

typedef struct {
  uint32_t tid;
  uint16_t event;
  uint16_t n_kept; // Outer frames that are as in the thread's last sample.
  uint64_t time_ns;
  uint64_t weight;
  uint64_t cpu_ns;    // The thread's clock.
  uint64_t kernel_ns; // CPU time besides the weight, where no tick in the kernel takes a sample.
} SondeSampleMessage;

static inline uint64_t sonde_clock_ns(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// The scheduler's tick.
static inline uint64_t sonde_tick_ns(void) {
  struct timespec resolution = {0};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return (uint64_t)resolution.tv_nsec;
}
