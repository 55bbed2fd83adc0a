// Signal-safe. It uses system calls directly, so as to be no cancellation point.
#include "loadability.h"

#include "unwind/arch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HEAD_BYTES = 256, MAX_INTERPRETERS = 5 };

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

static SondeLoadability check_elf(int fd, const Elf64_Ehdr *elf, const struct stat *status) {
  if (!is_native(elf))
    return SONDE_UNLOADABLE_FOREIGN;
  if ((status->st_mode & S_ISUID && status->st_uid != getuid()) ||
      (status->st_mode & S_ISGID && status->st_gid != getgid()) ||
      (getuid() && syscall(SYS_fgetxattr, fd, "security.capability", NULL, 0) > 0))
    return SONDE_UNLOADABLE_PRIVILEGED;
  Elf64_Phdr segment = {0};
  for (uint64_t i = 0;
       i < elf->e_phnum && read_at(fd, &segment, sizeof segment, elf->e_phoff + i * sizeof segment);
       i++) {
    char loader[HEAD_BYTES] = "";
    if (segment.p_type == PT_INTERP && read_at(fd, loader, sizeof loader - 1, segment.p_offset))
      return strstr(loader, "ld-musl") || strstr(loader, "ld64-uClibc") ? SONDE_UNLOADABLE_FOREIGN
                                                                        : SONDE_LOADABLE;
  }
  return SONDE_UNLOADABLE_STATIC;
}

SondeLoadability sonde_loadability_check(const char *path) {
  union {
    Elf64_Ehdr elf;
    char text[HEAD_BYTES];
  } head;
  for (int i = 0; i < MAX_INTERPRETERS; i++) {
    // The loader, run as a program, has no loader itself.
    const char *name = strrchr(path, '/');
    struct stat status;
    if ((name && !strncmp(name, "/ld-linux", strlen("/ld-linux"))) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
      break;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
      break;
    memset(&head, 0, sizeof head);
    bool is_elf = read_at(fd, &head, sizeof head - 1, 0) && !memcmp(head.text, ELFMAG, SELFMAG);
    SondeLoadability answer = is_elf ? check_elf(fd, &head.elf, &status) : SONDE_LOADABLE;
    syscall(SYS_close, fd);
    if (strncmp(head.text, "#!", 2) != 0)
      return answer;
    char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = 0;
    path = interpreter;
  }
  return SONDE_LOADABLE;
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
