#define cudaMalloc realMalloc
#define cudaMemcpy realMemcpy
#define cudaLaunchKernel realLaunchKernel
#define cudaStreamSynchronize realStreamSynchronize
#include <cupti.h>
#undef cudaMalloc
#undef cudaMemcpy
#undef cudaLaunchKernel
#undef cudaStreamSynchronize

#include "stand-in.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

enum { DOMAIN, ID, FUNCTION, CORRELATION, SITE, TIME };
enum { KIND, OF_CORRELATION, DEVICE, STREAM, START, END, NAME, BYTES, GRID, BLOCK, REGISTERS };
enum { N_IDS = 1024, N_DROPPED = 7, RECORDS_IN_BUFFER = 100 };

// The newest records that the headers have.
typedef union {
#if CUDA_VERSION >= 13000
  CUpti_ActivityKernel10 kernel;
  CUpti_ActivityMemcpy6 copy;
#else
  CUpti_ActivityKernel4 kernel;
  CUpti_ActivityMemcpy copy;
#endif
  CUpti_ActivityMemset fill;
} Record;

static struct {
  GPtrArray *callbacks, *activities; // Rows of strings.
  guint next_callback, next_activity;
  uint64_t shift_ns; // From our clock to the recording's.
  const char *names[N_IDS];
  CUpti_CallbackFunc callback;
  bool is_enabled[N_IDS], has_kind[CUPTI_ACTIVITY_KIND_COUNT];
  CUpti_BuffersCallbackRequestFunc request;
  CUpti_BuffersCallbackCompleteFunc complete;
  GMutex buffer_lock;
  uint8_t *buffer;
  size_t room, n_records, n_dropped;
} state;

static bool has_fault(const char *name) {
  return !g_strcmp0(getenv("STAND_IN_FAULT"), name);
}

static uint64_t get_number(char **row, int column) {
  return g_ascii_strtoull(row[column], NULL, 10);
}

static uint64_t get_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static GPtrArray *read_rows(const char *path) {
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
  GPtrArray *rows = g_ptr_array_new();
  for (char **line = lines + 1; *line; line++)
    g_ptr_array_add(rows, g_strsplit(g_strchomp(*line), ",", -1));
  return rows;
}

static void start(void) {
  state.callbacks = read_rows("callbacks.csv");
  state.activities = read_rows("activities.csv");
  for (guint i = 0; i < state.callbacks->len; i++) {
    char **row = state.callbacks->pdata[i];
    if (g_str_equal(row[DOMAIN], "driver"))
      state.names[get_number(row, ID)] = row[FUNCTION];
  }
  const char *tool = getenv("CUDA_INJECTION64_PATH");
  if (tool)
    ((int (*)(void))dlsym(dlopen(tool, RTLD_NOW), "InitializeInjection"))();
  state.shift_ns = get_number(state.callbacks->pdata[0], TIME) - get_now_ns();
}

#define SHARED_MEMBERS(row)                                                                        \
  .start = get_number(row, START), .end = get_number(row, END),                                    \
  .deviceId = get_number(row, DEVICE), .streamId = get_number(row, STREAM),                        \
  .correlationId = get_number(row, OF_CORRELATION)

static Record make_record(char **row) {
  if (g_str_equal(row[KIND], "memset"))
    return (Record){
        .fill = {CUPTI_ACTIVITY_KIND_MEMSET, .bytes = get_number(row, BYTES), SHARED_MEMBERS(row)}};
  if (g_str_equal(row[KIND], "memcpy"))
    return (Record){.copy = {CUPTI_ACTIVITY_KIND_MEMCPY,
                             g_str_equal(row[NAME], "HtoD")   ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                             : g_str_equal(row[NAME], "DtoH") ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                                              : CUPTI_ACTIVITY_MEMCPY_KIND_DTOD,
                             .bytes = get_number(row, BYTES), SHARED_MEMBERS(row)}};
  return (Record){.kernel = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = row[NAME],
                             .gridX = (int)get_number(row, GRID), .gridY = 1, .gridZ = 1,
                             .blockX = (int)get_number(row, BLOCK), .blockY = 1, .blockZ = 1,
                             .registersPerThread = get_number(row, REGISTERS),
                             SHARED_MEMBERS(row)}};
}

static void deliver(void) {
  if (state.buffer)
    state.complete(NULL, 0, g_steal_pointer(&state.buffer), state.room,
                   state.n_records * sizeof(Record));
  state.n_records = 0;
}

static void add_activities(uint64_t launched) {
  for (char **row; state.next_activity < state.activities->len &&
                   get_number(row = state.activities->pdata[state.next_activity], OF_CORRELATION) <=
                       launched;) {
    Record record = make_record(row);
    if (++state.next_activity > state.activities->len - N_DROPPED && has_fault("drops")) {
      state.n_dropped++;
    } else if (state.has_kind[record.kernel.kind]) {
      if (!state.buffer)
        state.request(&state.buffer, &state.room, &(size_t){0});
      g_assert_cmpuint(state.room, >=, RECORDS_IN_BUFFER * sizeof record);
      ((Record *)state.buffer)[state.n_records++] = record;
    }
    if (state.n_records == RECORDS_IN_BUFFER)
      deliver();
  }
}

uint64_t stand_in_peek(const char **name) {
  if (!state.callbacks)
    start();
  *name = "";
  for (guint i = state.next_callback; i < state.callbacks->len && !**name; i++) {
    char **row = state.callbacks->pdata[i];
    *name = g_str_equal(row[DOMAIN], "runtime") ? row[FUNCTION] : "";
  }
  return **name ? get_number(state.callbacks->pdata[state.next_callback], TIME) - state.shift_ns
                : 0;
}

__attribute__((noinline)) static void replay_call(void) {
  uint64_t data = 0;
  for (bool is_over = false; !is_over;) {
    char **row = state.callbacks->pdata[state.next_callback++];
    bool is_exit = g_str_equal(row[SITE], "exit"), is_driver = g_str_equal(row[DOMAIN], "driver");
    for (uint64_t due_ns = get_number(row, TIME) - state.shift_ns; get_now_ns() < due_ns;)
      ;
    if (is_driver && state.is_enabled[get_number(row, ID)])
      state.callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, get_number(row, ID),
                     &(CUpti_CallbackData){is_exit ? CUPTI_API_EXIT : CUPTI_API_ENTER,
                                           row[FUNCTION], .correlationData = &data,
                                           .correlationId = get_number(row, CORRELATION)});
    if ((is_over = is_exit && !is_driver)) {
      g_mutex_lock(&state.buffer_lock);
      add_activities(get_number(row, CORRELATION));
      g_mutex_unlock(&state.buffer_lock);
    }
  }
}

#define RUNTIME_CALL(name)                                                                         \
  void name(void) {                                                                                \
    replay_call();                                                                                 \
    __asm__ volatile("# " #name);                                                                  \
  }
RUNTIME_CALL(cudaMalloc)
RUNTIME_CALL(cudaMemcpy)
RUNTIME_CALL(cudaLaunchKernel)
RUNTIME_CALL(cudaStreamSynchronize)

CUresult cuInit(unsigned) {
  return has_fault("no-device") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult, const char **text) {
  *text = "the stand-in has no device";
  return CUDA_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *, CUpti_CallbackFunc callback, void *) {
  state.callback = callback;
  if (has_fault("old-driver"))
    return CUPTI_ERROR_NOT_INITIALIZED;
  // The probe replays nothing, and so has no other profiler.
  return has_fault("no-subscription") && state.callbacks
             ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
             : CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, uint32_t id, const char **name) {
  *name = id < N_IDS ? state.names[id] : NULL;
  return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  state.is_enabled[id] = enable && domain == CUPTI_CB_DOMAIN_DRIVER_API;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  state.request = request;
  state.complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  state.has_kind[kind] = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
  *text = result == CUPTI_ERROR_NOT_INITIALIZED ? "CUPTI_ERROR_NOT_INITIALIZED" : "another";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t) {
  g_mutex_lock(&state.buffer_lock);
  deliver();
  g_mutex_unlock(&state.buffer_lock);
  return CUPTI_SUCCESS;
}

// The last one first, as CUPTI promises no order.
CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t bytes, CUpti_Activity **record) {
  if ((uint8_t *)*record == buffer)
    return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = (CUpti_Activity *)((Record *)(*record ? (uint8_t *)*record : buffer + bytes) - 1);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t *count) {
  *count = state.n_dropped;
  state.n_dropped = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *time_ns) {
  *time_ns = get_now_ns() + state.shift_ns;
  return CUPTI_SUCCESS;
}
