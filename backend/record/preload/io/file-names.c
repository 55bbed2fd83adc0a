// Signal-safe.
#include "file-names.h"

#include "../counting/map.h"
#include "../thread.h"

#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { N_IDS = SONDE_LEDGER_MODULE - SONDE_MAX_MODULES, MAX_PROBES = 256, N_DESCRIPTORS = 1 << 16 };

// A file's id follows from its place here.
static _Atomic uint64_t hashes[N_IDS];
static _Atomic uint32_t announced[N_IDS];
static _Atomic uint32_t by_descriptor[N_DESCRIPTORS]; // The generation, and below it the id.
static _Atomic uint32_t n_descriptors;

typedef struct {
  const char *path;
  int fd;
  uint32_t id;
} Naming;

static void add_path(void *data) {
  Naming *naming = data;
  uint64_t hash = sonde_hash_text(naming->path);
  for (uint64_t i = 0; i < MAX_PROBES && !naming->id; i++) {
    uint64_t at = (hash % N_IDS + i) % N_IDS, known = 0;
    if (!atomic_compare_exchange_strong(&hashes[at], &known, hash) && known != hash)
      continue;
    SondeModuleMessage message = {.id = SONDE_MAX_MODULES + at, .kind = SONDE_MODULE_DATA};
    if (announced[at] != sonde_process.generation &&
        !sonde_send(SONDE_MESSAGE_MODULE, &message, sizeof message, naming->path,
                    strlen(naming->path) + 1))
      return;
    announced[at] = sonde_process.generation;
    naming->id = message.id;
  }
}

uint32_t sonde_file_name_add(const char *path) {
  Naming naming = {path};
  sonde_thread_run_aside(add_path, &naming);
  return naming.id;
}

static void add_descriptor(void *data) {
  Naming *naming = data;
  char link[40] = "/proc/thread-self/fd/", path[PATH_MAX], *end = link + strlen(link);
  for (int rest = naming->fd; rest >= 10; rest /= 10)
    end++;
  for (int rest = naming->fd; end[0] == 0; rest /= 10)
    *end-- = (char)('0' + rest % 10);
  long length = syscall(SYS_readlinkat, -1, link, path, sizeof path - 1);
  if (length <= 0)
    return;
  path[length] = 0;
  naming->path = !strncmp(path, "pipe:", 5)     ? "<pipes>"
                 : !strncmp(path, "socket:", 7) ? "<sockets>"
                                                : path;
  add_path(naming);
  naming->path = NULL;
}

uint32_t sonde_file_name_find(int fd) {
  uint32_t generation = (uint16_t)sonde_process.generation;
  uint32_t known = fd >= 0 && fd < N_DESCRIPTORS ? by_descriptor[fd] : 0;
  if (fd < 0 || (known && known >> 16 == generation))
    return (uint16_t)known;
  Naming naming = {.fd = fd};
  sonde_thread_run_aside(add_descriptor, &naming);
  if (fd >= N_DESCRIPTORS || getpid() != sonde_process.pid) // A child of vfork has its own.
    return naming.id;
  for (uint32_t count = n_descriptors; count <= (uint32_t)fd;)
    atomic_compare_exchange_weak(&n_descriptors, &count, fd + 1);
  by_descriptor[fd] = naming.id ? generation << 16 | naming.id : 0;
  return naming.id;
}

void sonde_file_names_forget(unsigned first, unsigned last) {
  for (unsigned fd = first; fd <= last && fd < n_descriptors; fd++)
    by_descriptor[fd] = 0;
}
