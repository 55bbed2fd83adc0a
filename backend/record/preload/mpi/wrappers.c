// A wrapper for each function of the table, under its MPI_ and its PMPI_ name, to which its
// entry stub leads. Fortran's bindings
// call one of the two, with C's handles, and so need no wrappers of their own.
#include "../loader-error.h"
#include "mpi-thread.h"

#include <errno.h>

typedef struct {
  SondeBinding binding;
  const SondeMpiRow *row;
  bool is_large;
  const void *wrapper;
  _Atomic(const void *) known, unknown; // The last real functions to be judged so.
} Wrapped;

static void set_measuring(bool is_measuring) {
  atomic_signal_fence(memory_order_seq_cst);
  if (sonde_thread)
    sonde_thread->is_measuring = is_measuring;
  atomic_signal_fence(memory_order_seq_cst);
}

bool sonde_mpi_pass_on(SondeMpiCall *call) {
  call->base.start_ns = sonde_now_ns();
  call->open_call->node = call->base.node;
  atomic_store_explicit(&call->open_call->start_ns, call->base.node ? call->base.start_ns : 0,
                        memory_order_release);
  set_measuring(false);
  call->result = sonde_apply((void *)call->base.function, call->arguments + 1);
  set_measuring(true);
  atomic_store_explicit(&call->open_call->start_ns, 0, memory_order_release);
  call->base.end_ns = sonde_now_ns();
  return (int)call->result == 0;
}

void sonde_mpi_time(SondeMpiCall *call) {
  call->may_be_bypassed = sonde_mpi_pass_on(call);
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

// Other wrappers must be able to tell MPI's own work, so it needs to be seen to begin.
static bool has_budget(void) {
  const SondeSettings *settings = &sonde_process.settings;
  return settings->mpi == SONDE_MPI_WITHIN_BUDGET && !settings->counts_io;
}

static void count(SondeMpiCall *call, SondeMpiThread *thread, const void *wrapper) {
  SondeCallTransfers transfers;
  transfers.count = 0;
  call->base.transfers = thread && thread->bypass.is_over_budget ? &transfers : NULL;
  if (sonde_process_is_counting())
    sonde_call_locate(&call->base);
  call->row->action(call);
  if (!call->base.is_counted)
    sonde_call_count(&call->base, SONDE_TALLY_MPI, 0, -1);
  if (thread && sonde_process_is_counting())
    sonde_stay_add(&thread->stay, call->base.start_ns, call->base.end_ns, &call->awaited);
  if (thread && has_budget()) {
    bool is_plain = call->may_be_bypassed && call->base.node && !thread->has_nested_call;
    call->base.transfers = is_plain && thread->bypass.is_over_budget ? &transfers : NULL;
    sonde_mpi_bypass_visit(&thread->bypass, call, wrapper);
  }
  call->base.transfers = NULL;
}

static SondeWord pass_on_counted(const Wrapped *wrapped, SondeCall base,
                                 const SondeWord *arguments) {
  SondeMpiThread *thread = sonde_mpi_thread_make();
  SondeOpenCall unread;
  SondeMpiCall call;
  call.base = base;
  call.row = wrapped->row;
  call.is_large = wrapped->is_large;
  call.may_be_bypassed = call.touches_messages = false;
  call.open_call = thread ? thread->open_call : &unread;
  call.group = call.arguments[0] = 0;
  call.awaited.group = call.awaited.number = call.awaited.n_peers = 0;
  memcpy(call.arguments + 1, arguments, SONDE_MAX_ARGUMENTS * sizeof *arguments);
  SondeNest *nest = thread ? &thread->nest : &(SondeNest){0};
  SondeNest outer = sonde_nest_enter(nest, base.origin.record);
  if (thread)
    thread->has_nested_call = false;
  set_measuring(true);
  count(&call, thread, wrapped->wrapper);
  set_measuring(false);
  *nest = outer;
  return call.result;
}

// Requests and communicators are followed even while counting is paused.
__attribute__((noinline)) static SondeWord wrap(Wrapped *wrapped, const SondeOrigin *origin,
                                                SondeWord *arguments) {
  enum { SOME_ERROR = 16 };
  bool is_measured = sonde_process_has_ledger() || sonde_process_is_measured();
  void *function = sonde_bind(&wrapped->binding, sonde_origin_get_caller(*origin));
  SondeCall call = {*origin, function};
  if (!function)
    return SOME_ERROR;
  if (!is_measured)
    return sonde_apply(function, arguments);
  if (sonde_process.settings.mpi == SONDE_MPI_OFF) {
    if (sonde_mpi_thread_make())
      sonde_mpi_bypass_for_good(&sonde_mpi_thread_get()->bypass, &call, wrapped->wrapper);
    return sonde_apply(function, arguments);
  }
  if (sonde_is_inside_mpi(origin->record)) {
    // What a wrapper asks of MPI is no part of the call.
    sonde_mpi_thread_get()->has_nested_call |= !sonde_thread->is_measuring;
    return sonde_apply(function, arguments);
  }
  if (is_known(wrapped, function))
    return pass_on_counted(wrapped, call, arguments);
  // It may be another tool's wrapper, which goes on to an MPI that is known.
  SondeWord result = sonde_apply(function, arguments);
  sonde_process.channel->unknown_mpi = !sonde_mpi.abi.handle_bytes;
  return result;
}

#define WRAPPER(symbol, name, large)                                                               \
  SondeFunction sonde_wrap_##symbol;                                                               \
  SondeWord sonde_wrap_##symbol(SONDE_PARAMETERS) {                                                \
    static Wrapped wrapped = {.binding = {#symbol},                                                \
                              .row = &row_##name,                                                  \
                              .is_large = (large),                                                 \
                              .wrapper = sonde_wrap_##symbol};                                     \
    return wrap(&wrapped, &SONDE_ORIGIN(), (SondeWord[]){SONDE_ARGUMENTS});                        \
  }
#define FUNCTION(name, ...)                                                                        \
  static const SondeMpiRow row_##name = {__VA_ARGS__};                                             \
  WRAPPER(MPI_##name, name, false) WRAPPER(PMPI_##name, name, false)
#define LARGE(name, ...)                                                                           \
  FUNCTION(name, __VA_ARGS__)                                                                      \
  WRAPPER(MPI_##name##_c, name, true) WRAPPER(PMPI_##name##_c, name, true)

#include "functions.h"
