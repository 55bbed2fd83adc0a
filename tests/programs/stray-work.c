// Work that no wrapper sees begin: the C library's own thread, and a raw fork with a raw exec.
#include "hazards/hazard.h"

#include "../../backend/record/unwind/arch.h"

#include <semaphore.h>
#include <sys/syscall.h>

static sem_t is_done;

NOINLINE static void on_timer(union sigval) {
  truth("on_timer", "CPU time", burn(1));
  sem_post(&is_done);
}

NOINLINE static void in_child(void) {
  truth("in_child", "CPU time", burn(1));
  NO_TAIL_CALL();
}

int main(int argc, char **argv) {
  if (argc > 1)
    return in_child(), 0;
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
  REQUIRE(sem_init(&is_done, 0, 0) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000}}, NULL) == 0);
  REQUIRE(sem_wait(&is_done) == 0);
  char *arguments[] = {argv[0], "child", NULL};
  long child = sonde_arch_call_kernel(SYS_clone, SIGCHLD, 0, 0, 0);
  if (!child)
    sonde_arch_call_kernel(SYS_execve, (long)argv[0], (long)arguments, (long)environ, 0);
  reap((pid_t)child);
  sonde_arch_call_kernel(SYS_execve, (long)argv[0], (long)arguments, (long)environ, 0);
}
