// Finds the function that a call would have reached without this library. Its runtime may have come
// by dlopen, and a process may hold several copies of one, each for its own callers.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// All arguments of the wrapped functions are integers or pointers. So any of them can be passed on
// as this, whatever types the runtime gives them: a function ignores those that it does not have.
typedef intptr_t SondeWord;
enum { SONDE_MAX_ARGUMENTS = 13 };
#define SONDE_PARAMETERS                                                                           \
  SondeWord a1, SondeWord a2, SondeWord a3, SondeWord a4, SondeWord a5, SondeWord a6,              \
      SondeWord a7, SondeWord a8, SondeWord a9, SondeWord a10, SondeWord a11, SondeWord a12,       \
      SondeWord a13
#define SONDE_ARGUMENTS a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13
typedef SondeWord SondeFunction(SONDE_PARAMETERS);

static inline SondeWord sonde_apply(void *function, const SondeWord *a) {
  return ((SondeFunction *)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
                                     a[10], a[11], a[12]);
}

typedef struct {
  const char *name;
  _Atomic(void *) everywhere; // Once it is known to have come with the program.
} SondeBinding;

void sonde_bindings_set_up(void);

// `caller` lies in the code that calls. NULL where no loaded library has the function.
void *sonde_binding_search(SondeBinding *binding, const void *caller);

static inline void *sonde_bind(SondeBinding *binding, const void *caller) {
  void *function = atomic_load_explicit(&binding->everywhere, memory_order_relaxed);
  return function ? function : sonde_binding_search(binding, caller);
}

// Ends the process where there is none, as the loader would have.
void *sonde_bind_or_exit(SondeBinding *binding, const void *caller);

bool sonde_is_own_code(const void *address);

// Looks among the module that holds `address` and those that it needs. Never finds a wrapper.
void *sonde_find_symbol_near(const void *address, const char *name);

// Finds the function now, if it has come with the program.
void sonde_bind_early(SondeBinding *binding);
