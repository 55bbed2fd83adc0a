#include "loader-error.h"

#include "own-memory.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

// From glibc 2.34 on, each thread has a pointer to its message at a fixed distance from errno.
// Before, libdl keeps a record under a key for thread-specific data.
static ptrdiff_t offset;
static int key = -1;

typedef struct {
  int code, is_returned;
  bool is_allocated;
  const char *module, *text;
} OldRecord;

static bool holds_name(pthread_key_t candidate, const char *name, size_t bytes) {
  void *value = pthread_getspecific(candidate);
  OldRecord record;
  char text[64];
  return value && sonde_own_memory_copy(&record, (uint64_t)value, sizeof record) &&
         sonde_own_memory_copy(text, (uint64_t)record.module, bytes) && !memcmp(text, name, bytes);
}

// The key is the one whose record names the library that could not be opened.
static void find_key(void) {
  static const char missing[] = "/dev/null/sonde";
  dlopen(missing, RTLD_LAZY | RTLD_NOLOAD);
  for (int candidate = 0; key < 0 && candidate < PTHREAD_KEYS_MAX; candidate++)
    if (holds_name(candidate, missing, sizeof missing))
      key = candidate;
  dlerror();
  dlerror();
}

void sonde_loader_error_set_up(void) {
  char *place = dlvsym(RTLD_DEFAULT, "__libc_dlerror_result", "GLIBC_PRIVATE");
  if (place)
    offset = place - (char *)&errno;
  else
    find_key();
}

static void *swap(void *error) {
  void *old = NULL;
  if (offset) {
    void **place = (void **)((char *)&errno + offset);
    old = *place;
    *place = error;
  } else if (key >= 0) {
    old = pthread_getspecific(key);
    pthread_setspecific(key, error);
  }
  return old;
}

void *sonde_loader_error_take(void) {
  return swap(NULL);
}

// The first call reads a message of ours, and the second frees it. Only an old record is left.
void sonde_loader_error_restore(void *error) {
  dlerror();
  dlerror();
  void *own = swap(error);
  if (own)
    free(own);
}
