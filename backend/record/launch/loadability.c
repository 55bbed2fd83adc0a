// Signal-safe. It uses system calls directly, so as to be no cancellation point.
#include "loadability.h"

#include "../unwind/arch.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HEAD_BYTES = 256, LOADER_BYTES = 1024, MAX_INTERPRETERS = 5 };

static bool read_at(int fd, void *into, size_t bytes, uint64_t offset) {
  return syscall(SYS_pread64, fd, into, bytes, offset) > 0;
}

static bool is_native(const Elf64_Ehdr *elf) {
  return elf->e_ident[EI_CLASS] == ELFCLASS64 && elf->e_machine == SONDE_ELF_MACHINE;
}

bool sonde_loadability_is_for_other_processor(const char *path) {
  Elf64_Ehdr elf = {0};
  int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return false;
  bool is_other = read_at(fd, &elf, sizeof elf, 0) && !is_native(&elf);
  syscall(SYS_close, fd);
  return is_other;
}

static struct stat trusted_loader;

void sonde_loadability_trust_own_loader(void) {
  for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
    if (map->l_addr == _r_debug.r_ldbase && *map->l_name)
      stat(map->l_name, &trusted_loader);
}

static bool is_glibcs_loader(const char *path) {
  const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  return !strncmp(name, "ld-linux", strlen("ld-linux")) ||
         !strncmp(name, "ld-2.", strlen("ld-2.")) || !strncmp(name, "ld-lsb", strlen("ld-lsb")) ||
         !strcmp(name, "ld.so");
}

static bool needs_trial(const char *loader) {
  struct stat status;
  return stat(loader, &status) == 0 &&
         (status.st_dev != trusted_loader.st_dev || status.st_ino != trusted_loader.st_ino);
}

static SondeLoadability check_elf(int fd, const Elf64_Ehdr *elf, const struct stat *status,
                                  char loader[LOADER_BYTES]) {
  if (!is_native(elf))
    return SONDE_UNLOADABLE_FOREIGN;
  if ((status->st_mode & S_ISUID && status->st_uid != getuid()) ||
      (status->st_mode & S_ISGID && status->st_gid != getgid()) ||
      (getuid() && syscall(SYS_fgetxattr, fd, "security.capability", NULL, 0) > 0))
    return SONDE_UNLOADABLE_PRIVILEGED;
  Elf64_Phdr segment = {0};
  for (uint64_t i = 0;
       i < elf->e_phnum && read_at(fd, &segment, sizeof segment, elf->e_phoff + i * sizeof segment);
       i++)
    if (segment.p_type == PT_INTERP && read_at(fd, loader, LOADER_BYTES - 1, segment.p_offset))
      return is_glibcs_loader(loader) ? SONDE_LOADABLE : SONDE_UNLOADABLE_FOREIGN;
  return SONDE_UNLOADABLE_STATIC;
}

// `loader` stays empty unless the program has one, or is one.
static SondeLoadability check_file(const char *path, char loader[LOADER_BYTES]) {
  union {
    Elf64_Ehdr elf;
    char text[HEAD_BYTES];
  } head;
  for (int i = 0; i < MAX_INTERPRETERS; i++) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
      break;
    // The loader, run as a program, has no loader itself.
    if (is_glibcs_loader(path)) {
      memcpy(loader, path, strnlen(path, LOADER_BYTES - 1));
      break;
    }
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
      break;
    memset(&head, 0, sizeof head);
    bool is_elf = read_at(fd, &head, sizeof head - 1, 0) && !memcmp(head.text, ELFMAG, SELFMAG);
    SondeLoadability answer = is_elf ? check_elf(fd, &head.elf, &status, loader) : SONDE_LOADABLE;
    syscall(SYS_close, fd);
    if (strncmp(head.text, "#!", 2) != 0)
      return answer;
    char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = 0;
    path = interpreter;
  }
  return SONDE_LOADABLE;
}

bool sonde_loadability_is_static(const char *path) {
  return check_file(path, (char[LOADER_BYTES]){0}) == SONDE_UNLOADABLE_STATIC;
}

SondeLoadability sonde_loadability_check(const SondeExecution *execution, const char *preload) {
  char loader[LOADER_BYTES] = "";
  SondeLoadability answer = check_file(execution->path, loader);
  if (answer == SONDE_LOADABLE && needs_trial(loader) &&
      !sonde_loader_trial_succeeds(execution, preload))
    return SONDE_UNLOADABLE_OLD_LIBC;
  return answer;
}

const char *sonde_search_path(const char *name, const char *folders, char found[PATH_MAX]) {
  if (strchr(name, '/'))
    return name;
  for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
    size_t length = strcspn(folder, ":");
    struct stat status;
    if (length + strlen(name) + 3 <= PATH_MAX) {
      char *end = length ? mempcpy(found, folder, length) : stpcpy(found, ".");
      stpcpy(stpcpy(end, "/"), name);
      if (access(found, X_OK) == 0 && stat(found, &status) == 0 && S_ISREG(status.st_mode))
        return found;
    }
    folder += length;
    if (!*folder)
      return NULL;
  }
}
