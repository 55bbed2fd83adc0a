// Wraps C's allocator, which Fortran uses too, and C++'s, which a replacement may define itself.
#include "blocks.h"

#include "../counting/binding.h"
#include "../thread.h"

#include <elf.h>

typedef SondeWord Allocator(SondeWord, SondeWord, SondeWord);

#define C_FUNCTIONS(F)                                                                             \
  F(free)                                                                                          \
  F(malloc)                                                                                        \
  F(calloc)                                                                                        \
  F(realloc) F(reallocarray) F(valloc) F(pvalloc) F(memalign) F(aligned_alloc) F(posix_memalign)
#define DECLARE(name) static Allocator *real_##name;
#define LOOK_UP(name) real_##name = dlsym(RTLD_NEXT, #name);
C_FUNCTIONS(DECLARE)

// A lookup that succeeds allocates nothing, but frees the message of an earlier one that failed.
// So all are made at the first call, before there can be one, or a second thread.
__attribute__((noinline)) static void look_up_all(void) {
  C_FUNCTIONS(LOOK_UP)
}

#define C_FUNCTION(name) (real_##name ? real_##name : (look_up_all(), real_##name))
#define CXX_FUNCTION(name)                                                                         \
  ({                                                                                               \
    static SondeBinding binding = {#name};                                                         \
    (Allocator *)sonde_bind_or_exit(&binding, sonde_origin_get_caller(SONDE_ORIGIN()));            \
  })
#define WRAPPER(name)                                                                              \
  SONDE_EXPORT Allocator wrap_##name __asm__(#name);                                               \
  SondeWord wrap_##name(SondeWord a1, SondeWord a2, SondeWord a3)

typedef struct {
  SondeCall call;
  SondeNest outer;
  bool counts;
} Allocation;

// A thread without state cannot tell whether `new` has called malloc, and so counts only malloc.
static inline SondeWord allocate(Allocation *self, bool is_cxx, SondeWord a1, SondeWord a2,
                                 SondeWord a3) {
  SondeThread *thread = sonde_thread;
  self->counts =
      sonde_process_is_counting() &&
      (thread ? !sonde_nest_holds(&thread->heap_nest, self->call.origin.record) : !is_cxx);
  if (!self->counts || !thread)
    return ((Allocator *)self->call.function)(a1, a2, a3);
  self->outer = sonde_nest_enter(&thread->heap_nest, self->call.origin.record);
  SondeWord result = ((Allocator *)self->call.function)(a1, a2, a3);
  thread->heap_nest = self->outer;
  return result;
}

static void count(Allocation *self, SondeWord address, uint64_t bytes) {
  uint32_t account = self->counts && address
                         ? sonde_call_count(&self->call, SONDE_TALLY_ALLOCATION, 0, (int64_t)bytes)
                         : 0;
  if (account)
    sonde_blocks_add((void *)address, (SondeBlock){bytes, account});
}

// `address` may use the result.
#define ALLOCATE(name, find, address, bytes)                                                       \
  WRAPPER(name) {                                                                                  \
    Allocation allocation = {{SONDE_ORIGIN(), find(name)}};                                        \
    SondeWord result = allocate(&allocation, #name[0] == '_', a1, a2, a3);                         \
    count(&allocation, address, bytes);                                                            \
    return result;                                                                                 \
  }

// A block that cannot grow stays as it was.
#define RESIZE(name, bytes, is_empty)                                                              \
  WRAPPER(name) {                                                                                  \
    Allocation allocation = {{SONDE_ORIGIN(), C_FUNCTION(name)}};                                  \
    SondeBlock old = sonde_blocks_remove((void *)a1);                                              \
    SondeWord result = allocate(&allocation, false, a1, a2, a3);                                   \
    if (!result && !(is_empty) && old.account)                                                     \
      sonde_blocks_add((void *)a1, old);                                                           \
    count(&allocation, result, bytes);                                                             \
    return result;                                                                                 \
  }

#define RELEASE(name, find)                                                                        \
  WRAPPER(name) {                                                                                  \
    Allocator *function = find(name);                                                              \
    sonde_blocks_remove((void *)a1);                                                               \
    return function(a1, a2, a3);                                                                   \
  }

#define NEW(form)                                                                                  \
  ALLOCATE(_Znw##form, CXX_FUNCTION, result, a1) ALLOCATE(_Zna##form, CXX_FUNCTION, result, a1)
#define DELETE(form) RELEASE(_ZdlPv##form, CXX_FUNCTION) RELEASE(_ZdaPv##form, CXX_FUNCTION)

bool sonde_heap_is_wrapped(void) {
  static int answer = -1; // A child of fork keeps it, and must not look anything up.
  if (answer >= 0)
    return answer;
  // An executable that takes malloc's address has only a stub there.
  void *first = dlsym(RTLD_DEFAULT, "malloc");
  const Elf64_Sym *symbol = NULL;
  answer = sonde_is_own_code(first) ||
           !dladdr1(first, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT) || !symbol ||
           symbol->st_shndx == SHN_UNDEF;
  return answer;
}

// clang-format off
ALLOCATE(malloc, C_FUNCTION, result, a1)
ALLOCATE(calloc, C_FUNCTION, result, (uint64_t)a1 * a2)
ALLOCATE(valloc, C_FUNCTION, result, a1)
ALLOCATE(pvalloc, C_FUNCTION, result, a1)
ALLOCATE(memalign, C_FUNCTION, result, a2)
ALLOCATE(aligned_alloc, C_FUNCTION, result, a2)
ALLOCATE(posix_memalign, C_FUNCTION, (int)result == 0 ? *(SondeWord *)a1 : 0, a3)
RESIZE(realloc, a2, !a2)
RESIZE(reallocarray, (uint64_t)a2 * a3, !a2 || !a3)
RELEASE(free, C_FUNCTION)

NEW(m) NEW(mRKSt9nothrow_t) NEW(mSt11align_val_t) NEW(mSt11align_val_tRKSt9nothrow_t)
DELETE() DELETE(m) DELETE(RKSt9nothrow_t) DELETE(St11align_val_t) DELETE(mSt11align_val_t)
DELETE(St11align_val_tRKSt9nothrow_t)
    // clang-format on
