// Signal-safe. What the wrappers of descriptors and of streams share.
#pragma once

#include "../counting/binding.h"
#include "../mpi/mpi-thread.h"
#include "file-names.h"

// The C library's `name`, as `real_name`. It is looked up as the library loads: later, a signal
// handler or a thread that the loader waits for may be the first to call it.
#define SONDE_PREPARE(name)                                                                        \
  static SondeBinding real_##name = {#name};                                                       \
  __attribute__((constructor)) static void prepare_##name(void) {                                  \
    sonde_bind_early(&real_##name);                                                                \
  }

// Exports `wrap_name` as `name`, which spares it the C library's own declaration.
#define SONDE_WRAPPER(result, name, ...)                                                           \
  SONDE_EXPORT result wrap_##name(__VA_ARGS__) __asm__(#name);                                     \
  result wrap_##name(__VA_ARGS__)

// A wrapper that takes any function's arguments as words, and the call that passes them on.
#define SONDE_IO_PARAMETERS                                                                        \
  SondeWord a1, SondeWord a2, SondeWord a3, SondeWord a4, SondeWord a5, SondeWord a6
#define SONDE_IO_WRAP(name) SONDE_PREPARE(name) SONDE_WRAPPER(SondeWord, name, SONDE_IO_PARAMETERS)
#define SONDE_IO_PASS_ON(function)                                                                 \
  ((SondeWord(*)(SONDE_IO_PARAMETERS))(function))(a1, a2, a3, a4, a5, a6)

// Its start is 0 where it is not to be counted.
static inline SondeCall sonde_io_begin(SondeOrigin origin, SondeBinding *binding) {
  SondeCall call = {origin, sonde_bind_or_exit(binding, NULL)};
  if (sonde_process_is_counting() && !sonde_is_inside_mpi(origin.record))
    call.start_ns = sonde_now_ns();
  return call;
}

// `bytes` is negative where nothing has moved.
static inline void sonde_io_end(SondeCall *call, SondeTallyKind kind, uint32_t file,
                                int64_t bytes) {
  if (!call->start_ns)
    return;
  call->end_ns = call->end_ns ? call->end_ns : sonde_now_ns();
  sonde_call_count(call, kind, file, bytes);
}

// The name is found first, as another thread may close the descriptor as soon as the call is done.
static inline uint32_t sonde_io_name(SondeCall *call, int fd) {
  return call->start_ns ? sonde_file_name_find(fd) : 0;
}
