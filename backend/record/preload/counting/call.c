// Signal-safe.
#include "call.h"

#include "bookkeeper.h"

#include <errno.h>

static void locate(SondeCall *call, SondeBookkeeper *bookkeeper) {
  if (call->node)
    return;
  call->node = sonde_trail_follow(bookkeeper, call->origin);
  if (call->function)
    call->node = sonde_trail_add_callee(bookkeeper, call->node, call->function);
}

void sonde_call_locate(SondeCall *call) {
  int program_errno = errno;
  SondeBookkeeper *bookkeeper = sonde_bookkeeper_open(call->origin.sp);
  locate(call, bookkeeper);
  sonde_bookkeeper_close(bookkeeper);
  errno = program_errno;
}

// Once there is no room, a transfer joins the first of its kind.
void sonde_call_note_transfer(SondeCall *call, SondeTallyKind kind, uint32_t subject,
                              int64_t bytes) {
  enum { SPARE_PLACES = 2 };
  SondeCallTransfers *noted = call->transfers;
  if (!noted)
    return;
  const size_t capacity = sizeof noted->all / sizeof *noted->all;
  for (uint32_t i = 0; noted->count >= capacity - SPARE_PLACES && i < noted->count; i++)
    if (noted->all[i].kind == kind && noted->all[i].bytes >= 0 && bytes >= 0) {
      noted->all[i].count++;
      noted->all[i].bytes += bytes;
      return;
    }
  if (noted->count < capacity)
    noted->all[noted->count++] = (SondeCallTransfer){kind, subject, 1, bytes};
}

uint32_t sonde_call_count(SondeCall *call, SondeTallyKind kind, uint32_t subject, int64_t bytes) {
  sonde_call_note_transfer(call, kind, subject, bytes);
  if (!sonde_process_is_counting())
    return 0;
  int program_errno = errno;
  SondeBookkeeper *bookkeeper = sonde_bookkeeper_open(call->origin.sp);
  SondeTally tally = {call->start_ns, call->end_ns, .subject = subject, .kind = kind};
  if (!call->is_counted) {
    locate(call, bookkeeper);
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
