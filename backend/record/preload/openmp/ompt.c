// LLVM's and Intel's runtimes report to a tool through OMPT, whose numbers and signatures are those
// of OpenMP 5.0. A tool that the program brings keeps its place.
#include "../counting/binding.h"
#include "../environment.h"
#include "../loader-error.h"
#include "../thread.h"

typedef union {
  uint64_t value;
  void *pointer;
} Data;

bool sonde_runtime_reports_locks;

enum { SCOPE_BEGIN = 1 };
enum { MUTEX_TEST_LOCK = 2, MUTEX_TEST_NEST_LOCK = 4 };

static void on_parallel_begin(Data *, const void *, Data *region) {
  region->pointer = sonde_team_open(SONDE_ORIGIN());
  atomic_signal_fence(memory_order_seq_cst); // This frame must outlast the call.
}

static void on_parallel_end(void) {
  sonde_team_close();
}

// The first task of each team of a league is an initial one, like the program's own.
static void on_implicit_task(int scope, const Data *region, Data *task) {
  if (scope != SCOPE_BEGIN || !region || !region->pointer)
    return;
  task->value = 0;
  sonde_team_join(region->pointer);
}

// A task that is set aside keeps the thread's state.
static void on_task_schedule(Data *prior, int, const Data *next) {
  if (prior && next)
    prior->value = sonde_team_set_state(next->value ? next->value : SONDE_MARK_OPENMP_WORK);
}

// The end of a region's last barrier is followed by no work.
static void on_sync_wait(int, int scope, const Data *region) {
  if (scope == SCOPE_BEGIN || region)
    sonde_team_set_state(scope == SCOPE_BEGIN ? SONDE_MARK_OPENMP_BARRIER : SONDE_MARK_OPENMP_WORK);
}

static void on_mutex_acquire(int kind, unsigned, unsigned, uint64_t lock) {
  if (kind != MUTEX_TEST_LOCK && kind != MUTEX_TEST_NEST_LOCK && sonde_thread)
    sonde_surroundings_await_lock(&sonde_thread->surroundings, lock);
}

static void on_mutex_acquired(int, uint64_t lock) {
  if (sonde_thread)
    sonde_surroundings_take_lock(&sonde_thread->surroundings, lock);
}

static void on_mutex_released(int, uint64_t lock) {
  if (sonde_thread)
    sonde_surroundings_release_lock(&sonde_thread->surroundings, lock);
}

// A thread has set a nested lock that it held already.
static void on_nest_lock(void) {
  if (sonde_thread)
    sonde_surroundings_await_lock(&sonde_thread->surroundings, 0);
}

static int initialize(void *(*look_up)(const char *name), int, Data *) {
  static void *const callbacks[] = {
      [3] = on_parallel_begin, [4] = on_parallel_end,    [6] = on_task_schedule,
      [7] = on_implicit_task,  [16] = on_sync_wait,      [17] = on_mutex_released,
      [26] = on_mutex_acquire, [27] = on_mutex_acquired, [28] = on_nest_lock};
  int (*set_callback)(int event, void *callback) = look_up("ompt_set_callback");
  for (size_t event = 0; set_callback && event < sizeof callbacks / sizeof *callbacks; event++)
    if (callbacks[event])
      set_callback((int)event, callbacks[event]);
  sonde_runtime_reports_locks = set_callback != NULL;
  return set_callback != NULL;
}

static void finalize(Data *) {}

typedef struct {
  __typeof__(&initialize) initialize;
  __typeof__(&finalize) finalize;
  Data data;
} Tool;

SONDE_EXPORT Tool *ompt_start_tool(unsigned version, const char *runtime);
Tool *ompt_start_tool(unsigned version, const char *runtime) {
  static Tool ours = {initialize, finalize};
  void *error = sonde_loader_error_take();
  Tool *other = SONDE_NEXT(ompt_start_tool) ? SONDE_NEXT(ompt_start_tool)(version, runtime) : NULL;
  // The runtime loads those tools, and the one for ThreadSanitizer, only if there is none here.
  bool gives_way = other || sonde_environment_get("OMP_TOOL_LIBRARIES") ||
                   dlsym(RTLD_DEFAULT, "__tsan_init") || !sonde_process_is_measured();
  sonde_loader_error_restore(error);
  return gives_way ? other : &ours;
}
