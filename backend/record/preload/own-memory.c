// Signal-safe.
#include "own-memory.h"

#include "system-call.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/uio.h>

enum { SMALLEST_PAGE = 4096 };

// The kernel reads the new mask before it rejects the request, and so tells whether it could.
static bool is_readable(uint64_t page) {
  enum { NO_SUCH_REQUEST = -1 };
  return page &&
         sonde_system_call(SYS_rt_sigprocmask, NO_SUCH_REQUEST, (long)page, 0, sizeof(uint64_t)) !=
             0 &&
         errno == EINVAL;
}

void sonde_own_memory_trust(SondeMemory *memory, uint64_t start, uint64_t end) {
  memory->start = start;
  memory->size = end - start;
  memory->bytes = (const uint8_t *)start;
}

static bool move_by_asking(SondeMemory *memory, uint64_t address, size_t size) {
  uint64_t first = address / SMALLEST_PAGE * SMALLEST_PAGE;
  uint64_t last = (address + size - 1) / SMALLEST_PAGE * SMALLEST_PAGE;
  if (!is_readable(first) || (last != first && !is_readable(last)))
    return false;
  sonde_own_memory_trust(memory, first, last + SMALLEST_PAGE);
  return true;
}

SondeMemory sonde_own_memory_open(void) {
  return (SondeMemory){.move = move_by_asking};
}

bool sonde_own_memory_copy(void *into, uint64_t address, size_t bytes) {
  int program_errno = errno;
  struct iovec local = {into, bytes}, remote = {(void *)address, bytes};
  long copied = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1, &remote, 1, 0);
  // Some containers refuse the call. Asking first leaves only a moment for the page to go.
  if (copied < 0 && errno != EFAULT && move_by_asking(&(SondeMemory){0}, address, bytes))
    copied = (char *)mempcpy(into, remote.iov_base, bytes) - (char *)into;
  errno = program_errno;
  return copied == (long)bytes;
}

static bool move_by_copying(SondeMemory *memory, uint64_t address, size_t size) {
  SondeCopiedMemory *self = (SondeCopiedMemory *)memory;
  size_t in_page = SMALLEST_PAGE - address % SMALLEST_PAGE;
  size_t bytes = size <= in_page && in_page < sizeof self->copy ? in_page : sizeof self->copy;
  bool is_copied = sonde_own_memory_copy(self->copy, address, bytes);
  *memory = (SondeMemory){address, is_copied ? bytes : 0, self->copy, move_by_copying};
  return is_copied;
}

SondeCopiedMemory sonde_own_memory_open_copied(void) {
  return (SondeCopiedMemory){{.move = move_by_copying}};
}

static bool move_on_stack(SondeMemory *memory, uint64_t address, size_t size) {
  const SondeThread *thread = ((SondeOwnStack *)memory)->thread;
  if (address < thread->stack_low || address >= thread->stack_high ||
      thread->stack_high - address < size)
    return move_by_asking(memory, address, size);
  sonde_own_memory_trust(memory, thread->stack_low, thread->stack_high);
  return true;
}

SondeOwnStack sonde_own_stack_open(SondeThread *thread, uint64_t sp) {
  // The main stack grows, and a gap always lies below it. So it reaches down to `sp` if all
  // between is mapped, which msync tells.
  if (thread->root_mark == SONDE_MARK_MAIN_THREAD && sp < thread->stack_low) {
    uint64_t low = sp & -(uint64_t)getpagesize();
    if (syscall(SYS_msync, low, thread->stack_low - low, MS_ASYNC) == 0)
      thread->stack_low = low;
  }
  SondeOwnStack stack = {{.move = move_on_stack}, thread};
  sonde_own_memory_trust(&stack.memory, thread->stack_low, thread->stack_high);
  return stack;
}
