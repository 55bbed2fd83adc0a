// Tries CUDA's driver, and the module that its argument names. A started driver keeps its threads
// and memory, so this is a process of its own.
#include "probe.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

#define FIND(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static int fail(int status, const char *word) {
  fputs(word, stdout);
  return status;
}

int main(int, char **argv) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (!driver)
    return fail(SONDE_GPU_NO_DRIVER, dlerror());
  CUresult result = FIND(driver, cuInit)(0);
  if (result != CUDA_SUCCESS) {
    const char *word = NULL;
    FIND(driver, cuGetErrorString)(result, &word);
    return fail(SONDE_GPU_NO_DEVICE, word ? word : "cuInit");
  }
  void *module = dlopen(argv[1], RTLD_NOW);
  if (!module)
    return fail(SONDE_GPU_NO_CUPTI, dlerror());
  const char *word = NULL;
  int status = FIND(module, sonde_gpu_try_cupti)(&word);
  return status == SONDE_GPU_USABLE ? status : fail(status, word ? word : "CUPTI");
}
