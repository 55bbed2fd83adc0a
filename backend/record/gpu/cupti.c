// All that Sonde says to CUPTI. CUDA's driver loads this module as it starts, from the path in
// CUDA_INJECTION64_PATH.
#include "cupti-library.h"
#include "hooks.h"
#include "probe.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#pragma weak sonde_hook_gpu

enum { BUFFER_BYTES = 256 << 10, MOST_CALLBACKS = 4096 };

typedef enum { IGNORED, LAUNCHES, WAITS, ENDS_CONTEXT } Role;

static SondeCupti cupti;
static SondeGpuHooks hooks;
static pid_t owner;
static uint8_t roles[MOST_CALLBACKS];
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static bool has_finished;

// The runtime's calls all come down to the driver's, under the same correlation id.
static Role find_role(const char *function) {
  static const struct {
    const char *pattern;
    Role role;
  } table[] = {{"cuLaunch*", LAUNCHES},
               {"cuGraphLaunch*", LAUNCHES},
               {"cuMemcpy*", LAUNCHES},
               {"cuMemset*", LAUNCHES},
               {"cu*Synchronize*", WAITS},
               {"cuCtxDestroy*", ENDS_CONTEXT},
               {"cuDevicePrimaryCtxReset*", ENDS_CONTEXT}};
  for (size_t i = 0; i < sizeof table / sizeof *table; i++)
    if (fnmatch(table[i].pattern, function, 0) == 0)
      return table[i].role;
  return IGNORED;
}

static void on_call(void *, CUpti_CallbackDomain, CUpti_CallbackId id, const void *data) {
  const CUpti_CallbackData *call = data;
  bool is_entry = call->callbackSite == CUPTI_API_ENTER;
  if (roles[id] == LAUNCHES && is_entry)
    hooks.launch(call->correlationId);
  else if (roles[id] == WAITS && is_entry)
    *call->correlationData = sonde_clock_ns(CLOCK_MONOTONIC);
  else if (roles[id] == WAITS)
    hooks.end_wait(*call->correlationData);
  else if (roles[id] == ENDS_CONTEXT && is_entry && getpid() == owner)
    cupti.ActivityFlushAll(0);
}

static SondeTallyKind classify_copy(CUpti_ActivityMemcpyKind kind) {
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA)
    return SONDE_TALLY_GPU_UPLOAD;
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH)
    return SONDE_TALLY_GPU_DOWNLOAD;
  return SONDE_TALLY_GPU_COPY;
}

#define DESCRIBE(record, tally_kind, ...)                                                          \
  (SondeGpuOperation) {                                                                            \
    .tally = {(record)->start, (record)->end, .kind = (tally_kind), __VA_ARGS__},                  \
    .correlation = (record)->correlationId, .stream = {                                            \
      (record)->deviceId,                                                                          \
      (record)->streamId                                                                           \
    }                                                                                              \
  }

// Later versions of these records only add members at their ends.
static void read_record(const CUpti_Activity *record, uint64_t shift_ns) {
  const CUpti_ActivityKernel4 *kernel = (const CUpti_ActivityKernel4 *)record;
  const CUpti_ActivityMemcpy *copy = (const CUpti_ActivityMemcpy *)record;
  const CUpti_ActivityMemcpyPtoP *peer_copy = (const CUpti_ActivityMemcpyPtoP *)record;
  const CUpti_ActivityMemset *fill = (const CUpti_ActivityMemset *)record;
  const char *name = NULL;
  SondeGpuOperation operation;
  switch (record->kind) {
  case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    name = kernel->name ? kernel->name : "<kernel without a name>";
    operation = DESCRIBE(
        kernel, SONDE_TALLY_GPU_KERNEL,
        .amounts = {.transfers = (uint64_t)kernel->gridX * kernel->gridY * kernel->gridZ,
                    .bytes = (uint64_t)kernel->staticSharedMemory + kernel->dynamicSharedMemory},
        .subject = sonde_block_shape_new(kernel->blockX * kernel->blockY * kernel->blockZ,
                                         kernel->registersPerThread));
    break;
  case CUPTI_ACTIVITY_KIND_MEMCPY:
    operation = DESCRIBE(copy, classify_copy(copy->copyKind), .amounts.bytes = copy->bytes);
    break;
  case CUPTI_ACTIVITY_KIND_MEMCPY2:
    operation = DESCRIBE(peer_copy, SONDE_TALLY_GPU_COPY, .amounts.bytes = peer_copy->bytes);
    break;
  case CUPTI_ACTIVITY_KIND_MEMSET:
    operation = DESCRIBE(fill, SONDE_TALLY_GPU_FILL, .amounts.bytes = fill->bytes);
    break;
  default:
    return;
  }
  // Work that had not ended, or for whose times the GPU had no memory.
  if (!operation.tally.from_ns || operation.tally.to_ns < operation.tally.from_ns) {
    hooks.get_counts()->lost_gpu_records++;
    return;
  }
  operation.tally.from_ns += shift_ns;
  operation.tally.to_ns += shift_ns;
  hooks.report(operation, name);
}

static void lend_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records) {
  *buffer = malloc(BUFFER_BYTES);
  *bytes = *buffer ? BUFFER_BYTES : 0;
  *most_records = 0;
  hooks.get_counts()->open_gpu_buffers += *buffer != NULL;
}

static void count_dropped(void) {
  size_t count;
  if (cupti.ActivityGetNumDroppedRecords(NULL, 0, &count) == CUPTI_SUCCESS)
    hooks.get_counts()->lost_gpu_records += count;
}

// From CUPTI's clock to ours. Of several readings, the least disturbed counts.
static uint64_t measure_shift_ns(void) {
  uint64_t shift_ns = 0, least_ns = UINT64_MAX;
  for (int i = 0; i < 3; i++) {
    uint64_t theirs_ns = 0, before_ns = sonde_clock_ns(CLOCK_MONOTONIC);
    cupti.GetTimestamp(&theirs_ns);
    uint64_t taken_ns = sonde_clock_ns(CLOCK_MONOTONIC) - before_ns;
    shift_ns = taken_ns < least_ns ? before_ns + taken_ns / 2 - theirs_ns : shift_ns;
    least_ns = taken_ns < least_ns ? taken_ns : least_ns;
  }
  return shift_ns;
}

static void read_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t valid_bytes) {
  uint64_t shift_ns = measure_shift_ns();
  for (CUpti_Activity *record = NULL;
       valid_bytes && cupti.ActivityGetNextRecord(buffer, valid_bytes, &record) == CUPTI_SUCCESS;)
    read_record(record, shift_ns);
  count_dropped();
  hooks.get_counts()->open_gpu_buffers -= buffer != NULL;
  free(buffer);
}

// Each thread has a buffer of its own, which CUPTI would keep until it is full.
static void flush(void) {
  pthread_mutex_lock(&flushing);
  if (!has_finished)
    cupti.ActivityFlushAll(0);
  pthread_mutex_unlock(&flushing);
}

// A child of fork has none of CUPTI's threads, and would wait for them.
static void finish(void) {
  if (getpid() != owner)
    return;
  pthread_mutex_lock(&flushing);
  has_finished = true;
  pthread_mutex_unlock(&flushing);
  cupti.ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  count_dropped();
}

static CUptiResult start_tracing(CUpti_SubscriberHandle *subscriber) {
  static const CUpti_ActivityKind kinds[] = {
      CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
      CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
  CUptiResult result = cupti.Subscribe(subscriber, on_call, NULL);
  if (result == CUPTI_SUCCESS)
    result = cupti.ActivityRegisterCallbacks(lend_buffer, read_buffer);
  for (size_t i = 0; result == CUPTI_SUCCESS && i < sizeof kinds / sizeof *kinds; i++)
    result = cupti.ActivityEnable(kinds[i]);
  return result;
}

static bool start(void) {
  CUpti_SubscriberHandle subscriber;
  if (!sonde_cupti_load(&cupti) || start_tracing(&subscriber) != CUPTI_SUCCESS ||
      atexit(finish) != 0)
    return false;
  for (CUpti_CallbackId id = 1; id < MOST_CALLBACKS; id++) {
    const char *name = NULL;
    if (cupti.GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS && name &&
        (roles[id] = find_role(name)))
      cupti.EnableCallback(true, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  hooks.repeat(flush);
  return true;
}

static SondeGpuCounts *get_unread_counts(void) {
  static SondeGpuCounts counts;
  return &counts;
}

__attribute__((visibility("default"))) int sonde_gpu_try_cupti(const char **word) {
  if (!sonde_cupti_load(&cupti)) {
    *word = dlerror();
    return SONDE_GPU_NO_CUPTI;
  }
  hooks.get_counts = get_unread_counts;
  CUptiResult result = start_tracing(&(CUpti_SubscriberHandle){0});
  cupti.GetResultString(result, word);
  return result == CUPTI_SUCCESS ? SONDE_GPU_USABLE : SONDE_GPU_CUPTI_REFUSES;
}

// Whatever fails, CUDA is to go on.
__attribute__((visibility("default"))) int InitializeInjection(void);
int InitializeInjection(void) {
  if (!owner && sonde_hook_gpu && sonde_hook_gpu(&hooks)) {
    owner = getpid();
    hooks.get_counts()->failed_gpu_starts += !start();
  }
  return 1;
}
