// GCC's runtime reports nothing, so the calls that GCC compiles OpenMP into are wrapped.
#include "../counting/binding.h"
#include "../thread.h"
#include "task-thunks.h"

// clang-format off
#define FUNCTIONS(F)                                                                               \
  F(GOMP_parallel, open_region)                                                                    \
  F(GOMP_parallel_sections, open_region)                                                           \
  F(GOMP_parallel_reductions, open_reducing_region)                                                \
  F(GOMP_parallel_loop_static, open_region)                                                        \
  F(GOMP_parallel_loop_dynamic, open_region)                                                       \
  F(GOMP_parallel_loop_guided, open_region)                                                        \
  F(GOMP_parallel_loop_runtime, open_region)                                                       \
  F(GOMP_parallel_loop_nonmonotonic_dynamic, open_region)                                          \
  F(GOMP_parallel_loop_nonmonotonic_guided, open_region)                                           \
  F(GOMP_parallel_loop_nonmonotonic_runtime, open_region)                                          \
  F(GOMP_parallel_loop_maybe_nonmonotonic_runtime, open_region)                                    \
  F(GOMP_task, make_task)                                                                          \
  F(GOMP_taskloop, make_task)                                                                      \
  F(GOMP_taskloop_ull, make_task)                                                                  \
  F(GOMP_barrier, wait_for_team)                                                                   \
  F(GOMP_barrier_cancel, wait_for_team)                                                            \
  F(GOMP_loop_end, wait_for_team)                                                                  \
  F(GOMP_loop_end_cancel, wait_for_team)                                                           \
  F(GOMP_sections_end, wait_for_team)                                                              \
  F(GOMP_sections_end_cancel, wait_for_team)                                                       \
  F(GOMP_single_copy_start, wait_for_team)                                                         \
  F(GOMP_ordered_start, wait_for_team)                                                             \
  F(GOMP_taskwait, wait_for_team)                                                                  \
  F(GOMP_taskwait_depend, wait_for_team)                                                           \
  F(GOMP_taskgroup_end, wait_for_team)                                                             \
  F(GOMP_critical_start, enter_critical)                                                           \
  F(GOMP_critical_end, leave_critical)                                                             \
  F(GOMP_critical_name_start, set_lock)                                                            \
  F(GOMP_critical_name_end, unset_lock)                                                            \
  F(omp_set_lock, set_lock)                                                                        \
  F(omp_set_lock_, set_lock)                                                                       \
  F(omp_unset_lock, unset_lock)                                                                    \
  F(omp_unset_lock_, unset_lock)                                                                   \
  F(omp_set_nest_lock, set_lock)                                                                   \
  F(omp_set_nest_lock_, set_lock)                                                                  \
  F(omp_unset_nest_lock, unset_lock)                                                               \
  F(omp_unset_nest_lock_, unset_lock)
// clang-format on

#define INDEX(name, handler) INDEX_##name,
enum { FUNCTIONS(INDEX) N_FUNCTIONS };
#define BINDING(name, handler) {#name},
static SondeBinding bindings[N_FUNCTIONS] = {FUNCTIONS(BINDING)};

typedef struct {
  SondeBinding *binding;
  SondeOrigin origin;
  SondeWord arguments[SONDE_MAX_ARGUMENTS];
} Call;

static SondeWord pass_on_for(const Call *call, const void *caller) {
  return sonde_apply(sonde_bind_or_exit(call->binding, caller), call->arguments);
}

// A body that ends in a tail call leaves our own address as the caller's.
static SondeWord pass_on(const Call *call) {
  const void *caller = sonde_origin_get_caller(call->origin);
  if (!call->binding->everywhere && sonde_thread && sonde_is_own_code(caller))
    caller = sonde_thread->teams.body;
  return pass_on_for(call, caller);
}

typedef struct {
  void *reductions; // The runtime looks for them in the first word of a body's data.
  SondeBody *body;
  void *data;
  const SondeOpenTeam *team;
} Region;

static void run_region(void *data) {
  const Region *region = data;
  sonde_team_join(region->team);
  sonde_run_body(region->body, region->data);
  sonde_team_set_state(SONDE_MARK_OPENMP_BARRIER);
}

// A lookup takes the loader's lock, which the opener holds if it runs in a library's constructor.
// So it finds all that its workers may call.
static void bind_all(const void *body) {
  static atomic_uintptr_t last_body;
  static atomic_bool is_settled;
  if (is_settled || last_body == (uintptr_t)body)
    return;
  for (size_t i = 0; i < N_FUNCTIONS; i++)
    sonde_bind(&bindings[i], body);
  last_body = (uintptr_t)body;
  void *everywhere = bindings[INDEX_GOMP_parallel].everywhere;
  is_settled = everywhere != NULL;
}

static SondeWord open_region_with(Call *call, void *reductions) {
  sonde_process_start();
  Region region = {reductions, (SondeBody *)call->arguments[0], (void *)call->arguments[1]};
  bind_all(region.body);
  region.team = sonde_team_open(call->origin);
  call->arguments[0] = (SondeWord)run_region;
  call->arguments[1] = (SondeWord)&region;
  SondeWord result = pass_on_for(call, region.body);
  call->arguments[1] = (SondeWord)region.data; // The call outlives the region.
  sonde_team_close();
  return result;
}

static SondeWord open_region(Call *call) {
  return open_region_with(call, NULL);
}

static SondeWord open_reducing_region(Call *call) {
  return open_region_with(call, *(void **)call->arguments[1]);
}

static SondeWord make_task(Call *call) {
  SondeBody *body = (SondeBody *)call->arguments[0];
  call->arguments[0] = (SondeWord)sonde_task_thunk_get(body);
  // A task loop ends by waiting for its tasks.
  uint32_t last = sonde_team_set_state(
      call->binding == &bindings[INDEX_GOMP_task] ? 0 : SONDE_MARK_OPENMP_BARRIER);
  SondeWord result = pass_on_for(call, body);
  sonde_team_set_state(last);
  return result;
}

static SondeWord wait_for_team(const Call *call) {
  uint32_t last = sonde_team_set_state(SONDE_MARK_OPENMP_BARRIER);
  SondeWord result = pass_on(call);
  sonde_team_set_state(last);
  return result;
}

static SondeWord acquire(const Call *call, uint64_t lock) {
  sonde_team_await_lock(lock);
  SondeWord result = pass_on(call);
  sonde_team_take_lock(lock);
  return result;
}

static SondeWord set_lock(const Call *call) {
  return acquire(call, call->arguments[0]);
}

static SondeWord unset_lock(const Call *call) {
  sonde_team_release_lock(call->arguments[0]);
  return pass_on(call);
}

enum { UNNAMED_CRITICAL_LOCK = 1 };

static SondeWord enter_critical(const Call *call) {
  return acquire(call, UNNAMED_CRITICAL_LOCK);
}

static SondeWord leave_critical(const Call *call) {
  sonde_team_release_lock(UNNAMED_CRITICAL_LOCK);
  return pass_on(call);
}

#define WRAPPER(name, handler)                                                                     \
  SONDE_EXPORT SondeFunction name;                                                                 \
  SondeWord name(SONDE_PARAMETERS) {                                                               \
    return handler(&(Call){&bindings[INDEX_##name], SONDE_ORIGIN(), {SONDE_ARGUMENTS}});           \
  }
FUNCTIONS(WRAPPER)
