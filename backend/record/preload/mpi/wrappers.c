// A wrapper for each function of the table, under its MPI_ and its PMPI_ name. Fortran's bindings
// call one of the two, with C's handles, and so need no wrappers of their own.
#include "mpi-call.h"

#include "../loader-error.h"
#include "../thread.h"

#include <errno.h>

typedef struct {
  SondeBinding binding;
  const SondeMpiRow *row;
  bool is_large;
  _Atomic(const void *) known, unknown; // The last real functions to be judged so.
} Wrapped;

bool sonde_mpi_pass_on(SondeMpiCall *call) {
  if (call->polled)
    return (int)call->result == 0;
  call->base.start_ns = sonde_now_ns();
  call->result = sonde_apply((void *)call->base.function, call->arguments + 1);
  call->base.end_ns = sonde_now_ns();
  return (int)call->result == 0;
}

bool sonde_mpi_pass_on_with_status(SondeMpiCall *call, uint64_t *room) {
  if (call->row->status && call->arguments[call->row->status] == sonde_mpi.abi.status_ignore)
    call->arguments[call->row->status] = (SondeWord)room;
  return sonde_mpi_pass_on(call);
}

static bool is_known(Wrapped *wrapped, const void *function) {
  if (wrapped->known == function || wrapped->unknown == function)
    return wrapped->known == function;
  int program_errno = errno;
  void *error = sonde_loader_error_take();
  bool knows = sonde_mpi_knows(function);
  sonde_loader_error_restore(error);
  *(knows ? &wrapped->known : &wrapped->unknown) = function;
  errno = program_errno;
  return knows;
}

static void count(SondeMpiCall *call) {
  SondeThread *thread = sonde_thread;
  SondeNest *nest = thread ? &thread->mpi_nest : &(SondeNest){0};
  SondeNest outer = sonde_nest_enter(nest, call->base.origin.record);
  if (call->row->action)
    call->row->action(call);
  else
    sonde_mpi_pass_on(call);
  if (!call->base.is_counted)
    sonde_call_count(&call->base, SONDE_TALLY_MPI, 0, -1);
  if (thread && sonde_process_is_counting())
    (call->polled ? sonde_stay_add_ticks : sonde_stay_add)(&thread->stay, call->base.start_ns,
                                                           call->base.end_ns, &call->awaited);
  *nest = outer;
}

enum { MOST_POLLED = 16 };

// Whether a call is one of very many tests. Its requests are looked up only once it has freed them,
// so no other thread may be given their handles.
static bool is_polling(const SondeMpiRow *row, const SondeWord *arguments) {
  enum { EXACTLY_TIMED_POLLS = 1 << 18 };
  static _Atomic(const SondeThread *) first_caller;
  static atomic_bool has_several_callers;
  SondeThread *thread = sonde_thread;
  if (first_caller != thread && !has_several_callers)
    has_several_callers |= atomic_exchange(&first_caller, thread) != NULL;
  if (!row->flag || !thread || has_several_callers)
    return false;
  thread->n_polls += thread->n_polls < EXACTLY_TIMED_POLLS;
  return thread->n_polls == EXACTLY_TIMED_POLLS &&
         (!row->n_requests || (unsigned)arguments[row->n_requests - 1] <= MOST_POLLED);
}

static void describe(SondeMpiCall *call, const Wrapped *wrapped, SondeCall base,
                     const SondeWord *arguments) {
  call->base = base;
  call->row = wrapped->row;
  call->is_large = wrapped->is_large;
  call->polled = NULL;
  call->awaited.group = call->awaited.number = call->awaited.n_peers = call->arguments[0] = 0;
  memcpy(call->arguments + 1, arguments, SONDE_MAX_ARGUMENTS * sizeof *arguments);
}

// A test that finds nothing is quicker than the exact clock, and some programs make millions a
// second. So it gets the ticks that fall into it, which is right on average.
static SondeWord pass_poll_on(const Wrapped *wrapped, const SondeOrigin *origin, void *function,
                              SondeWord *arguments) {
  const SondeMpiRow *row = wrapped->row;
  SondeMpiHandle handles[MOST_POLLED];
  uint64_t statuses[MOST_POLLED * SONDE_MPI_STATUS_WORDS];
  SondeWord requests = row->request ? arguments[row->request - 1] : 0;
  for (unsigned i = 0;
       requests && i < (row->n_requests ? (unsigned)arguments[row->n_requests - 1] : 1); i++)
    handles[i] = sonde_mpi_read_handle(requests, i);
  if (arguments[row->status - 1] == sonde_mpi.abi.status_ignore)
    arguments[row->status - 1] = (SondeWord)statuses;
  SondeNest outer = sonde_nest_enter(&sonde_thread->mpi_nest, origin->record);
  uint64_t before_ns = sonde_clock_ns(CLOCK_MONOTONIC_COARSE);
  SondeWord result = sonde_apply(function, arguments);
  uint64_t ns = sonde_clock_ns(CLOCK_MONOTONIC_COARSE) - before_ns;
  sonde_thread->mpi_nest = outer;
  if (ns || (int)result || *(const int *)arguments[row->flag - 1]) {
    uint64_t now_ns = sonde_now_ns();
    SondeMpiCall call;
    describe(&call, wrapped, (SondeCall){*origin, function, now_ns - ns, now_ns}, arguments);
    call.polled = handles;
    call.result = result;
    count(&call);
  } else if (!sonde_call_recall(*origin, function)) {
    sonde_call_learn(*origin, function, SONDE_TALLY_MPI);
  }
  return result;
}

// Requests and communicators are followed even while counting is paused.
__attribute__((noinline)) static SondeWord wrap(Wrapped *wrapped, const SondeOrigin *origin,
                                                SondeWord *arguments) {
  enum { SOME_ERROR = 16 };
  sonde_process_start();
  void *function = sonde_bind(&wrapped->binding, sonde_origin_get_caller(*origin));
  if (!function)
    return SOME_ERROR;
  if (!sonde_process.channel || sonde_is_inside_mpi(origin->record))
    return sonde_apply(function, arguments);
  if (!is_known(wrapped, function)) {
    // It may be another tool's wrapper, which goes on to an MPI that is known.
    SondeWord result = sonde_apply(function, arguments);
    sonde_process.channel->unknown_mpi = !sonde_mpi.abi.handle_bytes;
    return result;
  }
  if (is_polling(wrapped->row, arguments))
    return pass_poll_on(wrapped, origin, function, arguments);
  SondeMpiCall call;
  describe(&call, wrapped, (SondeCall){*origin, function}, arguments);
  count(&call);
  return call.result;
}

// The loader binds a call to a symbol of this version, but dlsym does not find it. So a program
// that asks whether it has an MPI gets the true answer.
#define WRAPPER(symbol, name, is_large)                                                            \
  SONDE_EXPORT SondeFunction sonde_wrap_##symbol;                                                  \
  __asm__(".symver sonde_wrap_" #symbol ", " #symbol "@SONDE_UNSEEN, remove");                     \
  SondeWord sonde_wrap_##symbol(SONDE_PARAMETERS) {                                                \
    static Wrapped wrapped = {{#symbol}, &row_##name, is_large};                                   \
    return wrap(&wrapped, &SONDE_ORIGIN(), (SondeWord[]){SONDE_ARGUMENTS});                        \
  }
#define FUNCTION(name, ...)                                                                        \
  static const SondeMpiRow row_##name = {__VA_ARGS__};                                             \
  WRAPPER(MPI_##name, name, false) WRAPPER(PMPI_##name, name, false)
#define LARGE(name, ...)                                                                           \
  FUNCTION(name, __VA_ARGS__)                                                                      \
  WRAPPER(MPI_##name##_c, name, true) WRAPPER(PMPI_##name##_c, name, true)

#include "functions.h"
