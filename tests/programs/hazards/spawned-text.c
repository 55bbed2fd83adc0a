// The C library has two versions of posix_spawn, and the older hands such a file to the shell.
#include "hazard.h"

#include <fcntl.h>
#include <spawn.h>

int main(void) {
  static const char text[] = "echo disturbed >&2\n";
  int fd = open("text", O_WRONLY | O_CREAT | O_TRUNC, 0777);
  REQUIRE(write(fd, text, strlen(text)) > 0 && close(fd) == 0);
  REQUIRE(posix_spawn(&(pid_t){0}, "./text", NULL, NULL, (char *[]){"text", NULL}, environ) ==
          ENOEXEC);
  work(0.05);
}
