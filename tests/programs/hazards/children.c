// Every way to start a program, the last with no environment.
#include "hazard.h"

#include <fcntl.h>
#include <spawn.h>

int main(int argc, char **argv) {
  char *arguments[] = {argv[0], "child", NULL};
  work(0.08);
  if (argc > 1)
    return 0;
  pid_t child = fork();
  if (!child)
    work(0.08), _exit(0);
  reap(child);
  if (!(child = vfork())) // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    execl(argv[0], argv[0], "child", NULL), _exit(1);
  reap(child);
  if (!(child = fork()))
    fexecve(open(argv[0], O_RDONLY), arguments, environ), puts("fexecve has failed"),
        fflush(stdout), _exit(0);
  reap(child);
  REQUIRE(posix_spawnp(&child, argv[0], NULL, NULL, arguments, environ) == 0);
  reap(child);
  REQUIRE(execv("/nonexistent", arguments) == -1 && errno == ENOENT);
  clearenv();
  execv(argv[0], arguments);
  return 1;
}
