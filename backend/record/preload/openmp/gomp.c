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
  F(GOMP_doacross_wait, wait_for_team)                                                             \
  F(GOMP_doacross_ull_wait, wait_for_team)
#define LOCK_FUNCTIONS(F)                                                                          \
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
enum { FUNCTIONS(INDEX) LOCK_FUNCTIONS(INDEX) N_FUNCTIONS };
#define BINDING(name, handler) {#name},
static SondeBinding bindings[N_FUNCTIONS] = {FUNCTIONS(BINDING) LOCK_FUNCTIONS(BINDING)};

typedef struct {
  SondeBinding *binding;
  SondeOrigin origin;
  SondeWord arguments[SONDE_MAX_ARGUMENTS];
} Call;

static SondeWord pass_on_for(const Call *call, const void *caller) {
  return sonde_apply(sonde_bind_or_exit(call->binding, caller), call->arguments);
}

// A body that ends in a tail call leaves our own address as the caller's.
__attribute__((noinline)) static void *search(SondeBinding *binding, const void *caller) {
  return sonde_bind_or_exit(
      binding, sonde_thread && sonde_is_own_code(caller) ? sonde_thread->teams.body : caller);
}

static inline void *find_real(SondeBinding *binding, const void *caller) {
  void *function = atomic_load_explicit(&binding->everywhere, memory_order_relaxed);
  return function ? function : search(binding, caller);
}

typedef struct {
  void *reductions; // The runtime looks for them in the first word of a body's data.
  SondeBody *body;
  void *data;
  const SondeOpenTeam *team;
  SondeFrame body_frame;
} Region;

static void run_region(void *data) {
  const Region *region = data;
  sonde_team_join(region->team);
  sonde_run_body(region->body, region->data);
  sonde_team_end_body(region->body_frame);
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
  region.body_frame = region.team ? sonde_team_locate_body(region.body) : 0;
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
  SondeWord result =
      sonde_apply(find_real(call->binding, sonde_origin_get_caller(call->origin)), call->arguments);
  sonde_team_set_state(last);
  return result;
}

#define WRAPPER(name, handler)                                                                     \
  SONDE_EXPORT SondeFunction name;                                                                 \
  SondeWord name(SONDE_PARAMETERS) {                                                               \
    return handler(&(Call){&bindings[INDEX_##name], SONDE_ORIGIN(), {SONDE_ARGUMENTS}});           \
  }
FUNCTIONS(WRAPPER)

// A free lock takes a few nanoseconds, so for one these only note it and go straight on. The first
// word of such a lock is 0.
typedef void LockFunction(void *lock);

// It stands for the runtime's own, and is right but for a moment.
static _Atomic int unnamed_critical;

__attribute__((noinline)) static void await_lock(LockFunction *real, void *lock) {
  SondeThread *thread = sonde_thread;
  if (thread)
    sonde_surroundings_await_lock(&thread->surroundings, (uint64_t)lock);
  real(lock);
  if (thread)
    sonde_surroundings_take_lock(&thread->surroundings, (uint64_t)lock);
}

static inline bool note_if_free(void *lock) {
  SondeThread *thread = sonde_thread;
  if (__builtin_expect(!thread || __atomic_load_n((int *)lock, __ATOMIC_RELAXED) ||
                           thread->surroundings.held_locks[0],
                       0))
    return false;
  thread->surroundings.held_locks[0] = (uint64_t)lock;
  return true;
}

static inline void set_lock(LockFunction *real, void *lock) {
  if (note_if_free(lock) || sonde_runtime_reports_locks)
    real(lock);
  else
    await_lock(real, lock);
}

static inline void unset_lock(LockFunction *real, void *lock) {
  if (__builtin_expect(sonde_thread != NULL, 1))
    sonde_surroundings_release_lock(&sonde_thread->surroundings, (uint64_t)lock);
  real(lock);
}

static inline void enter_critical(LockFunction *real, void *) {
  if (note_if_free(&unnamed_critical)) {
    atomic_store_explicit(&unnamed_critical, 1, memory_order_relaxed);
    real(NULL);
  } else {
    await_lock(real, &unnamed_critical);
    atomic_store_explicit(&unnamed_critical, 1, memory_order_relaxed);
  }
}

static inline void leave_critical(LockFunction *real, void *) {
  atomic_store_explicit(&unnamed_critical, 0, memory_order_relaxed);
  unset_lock(real, &unnamed_critical);
}

#define LOCK_WRAPPER(name, handler)                                                                \
  __attribute__((noinline)) static void search_##name(void *lock, const char *caller) {            \
    handler(search(&bindings[INDEX_##name], caller - 1), lock);                                    \
  }                                                                                                \
  SONDE_EXPORT LockFunction name;                                                                  \
  void name(void *lock) {                                                                          \
    void *real = atomic_load_explicit(&bindings[INDEX_##name].everywhere, memory_order_relaxed);   \
    if (__builtin_expect(real != NULL, 1))                                                         \
      handler(real, lock);                                                                         \
    else                                                                                           \
      search_##name(lock, __builtin_extract_return_addr(__builtin_return_address(0)));             \
  }
LOCK_FUNCTIONS(LOCK_WRAPPER)
