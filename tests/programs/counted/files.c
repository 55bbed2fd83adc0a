// Known amounts of I/O of every form, each in a function of its own. It ends by SIGKILL.
#include "../burn.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static char block[10000];
static volatile size_t thousand = 1000;

#define PHASE(name, written, read, ...)                                                            \
  NOINLINE static void name(void) {                                                                \
    __VA_ARGS__ NO_TAIL_CALL();                                                                    \
  }                                                                                                \
  static void run_##name(void) {                                                                   \
    name();                                                                                        \
    truth(#name, "Bytes written", written);                                                        \
    truth(#name, "Bytes read", read);                                                              \
  }

static void require(long condition) {
  if (!condition)
    abort();
}

PHASE(descriptors, 1630, 1060, {
  int fd = open("raw", O_CREAT | O_RDWR, 0600);
  struct iovec parts[] = {{block, 10}, {block, 20}};
  require(write(fd, block, 1000) + pwrite(fd, block, 600, 1000) + writev(fd, parts, 2) == 1630);
  require(pread(fd, block, thousand, 600) + preadv(fd, parts, 2, 0) + readv(fd, parts, 2) == 1060);
  require(write(-1, block, 5) < 0);
  close(fd);
})

// The descriptor comes to mean another file.
PHASE(copies, 307, 300, {
  int from = open("raw", O_RDONLY), to = creat("copy", 0600), other = creat("other", 0600);
  require(sendfile(to, from, NULL, 300) == 300 && dup2(other, to) == to &&
          write(to, block, 7) == 7);
  close(from);
  close(to);
  close(other);
})

PHASE(formatted, 100 * 6 + 5 + 1 + 3000 + 4, 0, {
  FILE *file = fopen("text", "w");
  for (int i = 0; i < 100; i++)
    fprintf(file, "%5d\n", i);
  fputs(thousand ? "line\n" : "", file);
  fputc('x', file);
  fwrite(block, 3, 1000, file);
  fflush(file);
  dprintf(fileno(file), "%d", 1234);
  fclose(file);
})

PHASE(scanned, 0, 3610, {
  FILE *file = fopen("text", "r");
  char line[20];
  for (int i = 0; i < 100; i++)
    require(fscanf(file, "%19s ", line) == 1);
  require(ungetc(fgetc(file), file) == 'l' && fgets(line, (int)thousand / 50, file));
  require(fread(block, 7, thousand, file) == 3005 / 7);
  fclose(file);
})

PHASE(macros, 20000, 20000, {
  FILE *file = fopen("bytes", "w+");
  for (int i = 0; i < 20000; i++)
    putc_unlocked('a', file);
  rewind(file);
  while (getc_unlocked(file) != EOF)
    ;
  fclose(file);
})

PHASE(in_memory, 0, 0, {
  FILE *file = fmemopen(block, sizeof block, "w");
  fprintf(file, "%zu", thousand);
  fclose(file);
})

PHASE(in_child, 50, 0, {
  int fd = creat("child", 0600);
  require(write(fd, block, 20) == 20);
  if (!fork())
    _exit(write(fd, block, 30) != 30);
  wait(NULL);
})

int main(void) {
  run_descriptors();
  run_copies();
  run_formatted();
  run_scanned();
  run_macros();
  run_in_memory();
  run_in_child();
  return raise(SIGKILL);
}
