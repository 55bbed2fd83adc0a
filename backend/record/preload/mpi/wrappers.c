// A wrapper for each function of the table, under its MPI_ and its PMPI_ name. Fortran's bindings
// call one of the two, with C's handles, and so need no wrappers of their own.
#include "mpi-call.h"

#include "../thread.h"

#include <errno.h>

typedef struct {
  SondeBinding binding;
  const SondeMpiRow *row;
  bool is_large;
  _Atomic(const void *) known, unknown; // The last real functions to be judged so.
} Wrapped;

bool sonde_mpi_pass_on(SondeMpiCall *call) {
  call->base.start_ns = sonde_now_ns();
  call->result = sonde_apply((void *)call->base.function, call->arguments + 1);
  call->base.end_ns = sonde_now_ns();
  return (int)call->result == 0;
}

bool sonde_mpi_pass_on_with_status(SondeMpiCall *call, uint64_t *room) {
  if (call->row->status && call->arguments[call->row->status] == sonde_mpi.status_ignore)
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
    sonde_stay_add(&thread->stay, call->base.start_ns, call->base.end_ns, &call->awaited);
  *nest = outer;
}

// Requests and communicators are followed even while counting is paused.
__attribute__((noinline)) static SondeWord wrap(Wrapped *wrapped, const SondeOrigin *origin,
                                                const SondeWord *arguments) {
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
    sonde_process.channel->unknown_mpi = !sonde_mpi.handle_bytes;
    return result;
  }
  SondeMpiCall call;
  call.base = (SondeCall){*origin, function};
  call.row = wrapped->row;
  call.is_large = wrapped->is_large;
  call.awaited.group = call.awaited.number = call.awaited.n_peers = call.arguments[0] = 0;
  memcpy(call.arguments + 1, arguments, SONDE_MAX_ARGUMENTS * sizeof *arguments);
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
