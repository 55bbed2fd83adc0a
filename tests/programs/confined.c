// Programs at the edge of what a process may do, by the name in the argument.
#include "hazards/hazard.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define ALLOW(call)                                                                                \
  BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)

NOINLINE static void *filtered(void *unused) {
  SPIN(400000000);
  return unused;
}

// The filter covers a thread that runs already.
static void filter_calls(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      ALLOW(write),
      ALLOW(exit),
      ALLOW(exit_group),
      ALLOW(rt_sigreturn),
      ALLOW(rt_sigprocmask),
      ALLOW(madvise),
      ALLOW(futex),
      BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
  pthread_t thread;
  work(0.1);
  REQUIRE(pthread_create(&thread, NULL, filtered, NULL) == 0 && usleep(50000) == 0);
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                  &(struct sock_fprog){sizeof rules / sizeof *rules, rules}) == 0);
  filtered(NULL);
  pthread_join(thread, NULL);
}

static void allow_only_four_calls(void) {
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
  filtered(NULL);
  syscall(SYS_exit, 0);
}

static long read_locked_kilobytes(void) {
  char text[4096] = "";
  FILE *status = fopen("/proc/self/status", "r");
  REQUIRE(status && fread(text, 1, sizeof text - 1, status) > 0 && fclose(status) == 0);
  return strtol(strstr(text, "VmLck:") + strlen("VmLck:"), NULL, 10);
}

static void *work_briefly(void *unused) {
  work(0.05);
  return unused;
}

static void *sleep_long(void *unused) {
  pause();
  return unused;
}

static pthread_attr_t *get_small_stack(void) {
  static pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  return &attributes;
}

static void lock_memory(void) {
  REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
  long before = read_locked_kilobytes();
  pthread_t threads[8];
  for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
    REQUIRE(pthread_create(&threads[i], get_small_stack(), work_briefly, NULL) == 0);
  for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
    pthread_join(threads[i], NULL);
  REQUIRE(before > 1000 && read_locked_kilobytes() > before);
}

static void start_all_threads(void) {
  int count = 0;
  while (pthread_create(&(pthread_t){0}, get_small_stack(), sleep_long, NULL) == 0)
    count++;
  printf("%d\n", count);
}

NOINLINE static void *sleeper(void *unused) {
  TIMED("sleeper", "Wait time", blocked_seconds, sleep(2));
  return unused;
}

static void sleep_in_many(void) {
  enum { N_THREADS = 40, N_CHILDREN = 60 };
  pthread_t threads[N_THREADS];
  for (int i = 0; i < N_CHILDREN; i++)
    if (!fork())
      burn(0.01), sleeper(NULL), _exit(0);
  for (int i = 0; i < N_THREADS; i++)
    REQUIRE(pthread_create(&threads[i], get_small_stack(), sleeper, NULL) == 0);
  for (int i = 0; i < N_THREADS; i++)
    pthread_join(threads[i], NULL);
  while (wait(NULL) > 0)
    ;
}

static void change_root(void) {
  REQUIRE(chroot("empty") == 0);
  work(0.3);
}

// Nobody waits for the grandchild.
static void leave_orphan(void) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  pid_t child = fork();
  if (!child) {
    if (!fork())
      work(0.5);
    _exit(0);
  }
  reap(child);
  close(ends[1]);
  REQUIRE(read(ends[0], &(char){0}, 1) == 0);
}

NOINLINE static double descend(int depth) {
  double spent = depth ? descend(depth - 1) : burn(0.004);
  NO_TAIL_CALL();
  return spent;
}

NOINLINE static void divide(int levels) {
  if (levels) {
    divide(levels - 1);
    NO_TAIL_CALL();
    divide(levels - 1);
  } else {
    truth("burn", "CPU time", descend(10000));
  }
  NO_TAIL_CALL();
}

static void recurse_in_many_places(void) {
  divide(7);
}

static void stop_itself(void) {
  raise(SIGTSTP);
  puts("resumed");
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } ways[] = {{"filter", filter_calls},    {"strict", allow_only_four_calls},
              {"mlockall", lock_memory},   {"threads", start_all_threads},
              {"sleepers", sleep_in_many}, {"chroot", change_root},
              {"orphan", leave_orphan},    {"recursion", recurse_in_many_places},
              {"stop", stop_itself}};
  for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++)
    if (!strcmp(argv[1], ways[i].name))
      ways[i].run();
}
