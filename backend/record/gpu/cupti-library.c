#include "cupti-library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_MAJOR = CUDA_VERSION / 1000 + 2, OLDEST_MAJOR = 11 };

static void *open_version(const char *top, const char *folder, int major, int flags) {
  char path[PATH_MAX];
  return snprintf(path, sizeof path, "%s%slibcupti.so.%d", top, folder, major) < (int)sizeof path
             ? dlopen(path, RTLD_NOW | flags)
             : NULL;
}

static void *open_in(const char *top, const char *folder, int flags) {
  void *library = NULL;
  for (int major = NEWEST_MAJOR; top && !library && major >= OLDEST_MAJOR; major--)
    library = open_version(top, folder, major, flags);
  return library;
}

static void *open_in_toolkit(const char *top) {
  void *library = open_in(top, "/lib64/", 0);
  return library ? library : open_in(top, "/extras/CUPTI/lib64/", 0);
}

// The loader's own cache may know a toolkit other than the one that the user has chosen.
static void *open_on_library_path(void) {
  void *library = NULL;
  for (const char *rest = getenv("LD_LIBRARY_PATH"); rest && *rest && !library;) {
    char folder[PATH_MAX];
    int length = (int)strcspn(rest, ":");
    snprintf(folder, sizeof folder, "%.*s", length, rest);
    library = length ? open_in(folder, "/", 0) : NULL;
    rest += length + (rest[length] == ':');
  }
  return library;
}

static void *open_beside_module(void) {
  Dl_info module;
  char folder[PATH_MAX];
  if (!dladdr(open_beside_module, &module) || !realpath(module.dli_fname, folder))
    return NULL;
  *strrchr(folder, '/') = 0;
  return open_in(folder, "/cuda/", 0);
}

bool sonde_cupti_load(SondeCupti *cupti) {
  void *library = open_in("", "", RTLD_NOLOAD);
  library = library ? library : open_on_library_path();
  library = library ? library : open_in_toolkit(getenv("CUDA_HOME"));
  library = library ? library : open_in("", "", 0);
  library = library ? library : open_in_toolkit("/usr/local/cuda");
  library = library ? library : open_beside_module();
  library = library ? library : open_version("", "", CUDA_VERSION / 1000, 0);
#define LOOK_UP(name) &&(cupti->name = dlsym(library, "cupti" #name))
  return library SONDE_CUPTI_FUNCTIONS(LOOK_UP);
}
