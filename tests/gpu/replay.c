// Makes the calls of a CUDA program against the stand-in. Its phases are those of the program that
// was recorded on the H100, and each argument says how many calls one of them makes.
#include "stand-in.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void make_calls(long count) {
  for (const char *name; count-- > 0;) {
    uint64_t due_ns = stand_in_peek(&name);
    for (struct timespec now = {0}; now.tv_sec * UINT64_C(1000000000) + now.tv_nsec < due_ns;)
      clock_gettime(CLOCK_MONOTONIC, &now);
    if (!strcmp(name, "cudaLaunchKernel"))
      cudaLaunchKernel();
    else if (!strcmp(name, "cudaMemcpy"))
      cudaMemcpy();
    else if (!strcmp(name, "cudaStreamSynchronize"))
      cudaStreamSynchronize();
    else if (*name)
      cudaMalloc();
  }
}

#define PHASE(name)                                                                                \
  __attribute__((noinline)) static void name(const char *count) {                                  \
    make_calls(strtol(count, NULL, 10));                                                           \
    __asm__ volatile("# " #name);                                                                  \
  }
PHASE(prepare)
PHASE(upload)
PHASE(smooth)
PHASE(polish)
PHASE(download)

int main(int argc, char **argv) {
  void (*const phases[])(const char *) = {prepare, upload, smooth, polish, download};
  for (int i = 0; i < 5 && i + 1 < argc; i++)
    phases[i](argv[i + 1]);
  if (getenv("END_ABRUPTLY"))
    _exit(0);
}
