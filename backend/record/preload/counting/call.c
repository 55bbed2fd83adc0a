// Signal-safe.
#include "call.h"

#include "bookkeeper.h"

#include <errno.h>

uint32_t sonde_call_count(SondeCall *call, SondeTallyKind kind, uint32_t subject, int64_t bytes) {
  if (!sonde_process_is_counting())
    return 0;
  int program_errno = errno;
  SondeBookkeeper *bookkeeper = sonde_bookkeeper_open(call->origin.sp);
  SondeTally tally = {call->start_ns, call->end_ns, .subject = subject, .kind = kind};
  if (!call->is_counted) {
    call->node = sonde_trail_follow(bookkeeper, call->origin);

    if (call->function)
      call->node = sonde_trail_add_callee(bookkeeper, call->node, call->function);
    call->is_counted = true;
    tally.amounts = (SondeAmounts){.calls = 1, .ns = call->end_ns - call->start_ns};
  }
  tally.place = call->node;
  if (bytes >= 0) {
    tally.amounts.transfers = kind != SONDE_TALLY_ALLOCATION;
    tally.amounts.bytes = bytes;
    tally.size_class = kind != SONDE_TALLY_ALLOCATION ? sonde_size_class(bytes) : 0;
  }
  uint32_t account = sonde_bookkeeper_enter(bookkeeper, &tally);
  sonde_bookkeeper_close(bookkeeper);
  errno = program_errno;
  return account;
}

bool sonde_nest_holds(const SondeNest *nest, const void *frame) {
  enum { MOST_DEPTH_BYTES = 1 << 20 };
  if ((const void *)nest->record <= frame)
    return false;
  // Any other stack may be gone.
  return sonde_thread_has_on_stack(sonde_thread, (uint64_t)nest->record)
             ? nest->record[1] == nest->return_address
             : (uintptr_t)nest->record - (uintptr_t)frame < MOST_DEPTH_BYTES;
}

bool sonde_is_inside_mpi(const void *frame) {
  const SondeThread *thread = sonde_thread;
  return thread && (thread->serves_mpi || sonde_nest_holds(&thread->mpi_nest, frame));
}
