// `planted PROBLEM` has that problem, and `planted PROBLEM healthy` does the like without it.
#include "burn.h"

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 1024 };
static int is_healthy;
static double values[COUNT], factors[COUNT];
static void *volatile kept;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

NOINLINE static void multiply(void) {
  for (int i = 0; i < COUNT; i++)
    values[i] = values[i] * factors[i] + 1;
}

NOINLINE static void divide(void) {
  for (int i = 0; i < COUNT; i++)
    values[i] = values[i] / factors[i] + 1e300;
}

NOINLINE static void call_library(void) {
  for (int i = 0; i < COUNT; i++)
    values[i] = cos(factors[i] + i);
}

NOINLINE static void churn(void) {
  for (int i = 0; i < COUNT; i++) {
    kept = malloc(2000 + i);
    free(kept);
  }
}

NOINLINE static void leak(void) {
  kept = malloc(1 << 20);
  if (is_healthy)
    free(kept);
  burn(0.004);
}

NOINLINE static void write_pieces(void) {
  static int file;
  file = file ? file : open("written", O_WRONLY | O_CREAT, 0600);
  for (int i = 0; i < (is_healthy ? 1 : COUNT); i++)
    if (pwrite(file, values, is_healthy ? sizeof values : sizeof *values, 0) < 0)
      exit(1);
}

NOINLINE static void read_again(void) {
  static int file;
  if (!file || !is_healthy) {
    if (file)
      close(file);
    file = open("planted", O_RDONLY);
  }
  if (pread(file, values, sizeof values, 0) < 0)
    exit(1);
}

NOINLINE static void *hold(void *unused) {
  for (int i = 0; i < 20; i++) {
    pthread_mutex_lock(&lock);
    burn(is_healthy ? 0 : 0.01);
    pthread_mutex_unlock(&lock);
    burn(is_healthy ? 0.011 : 0.001);
  }
  return unused;
}

NOINLINE static void *solve(void *is_first) {
  burn(is_healthy ? 0.3 : is_first ? 0.5 : 0.1);
  return NULL;
}

static void run_two(void *(*work)(void *)) {
  pthread_t other;
  pthread_create(&other, NULL, work, NULL);
  work(&other);
  pthread_join(other, NULL);
}

int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*planted)(void), (*healthy)(void);
  } steps[] = {{"multiply", multiply, multiply},
               {"divide", divide, multiply},
               {"call", call_library, multiply},
               {"churn", churn, multiply},
               {"leak", leak, leak},
               {"pieces", write_pieces, write_pieces},
               {"again", read_again, read_again}};
  const char *problem = argc > 1 ? argv[1] : "";
  is_healthy = argc > 2;
  for (int i = 0; i < COUNT; i++)
    factors[i] = is_healthy || strcmp(problem, "divide") != 0 ? 0.5 : 3;
  if (!strcmp(problem, "lock") || !strcmp(problem, "solve"))
    run_two(*problem == 'l' ? hold : solve);
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
    while (!strcmp(problem, steps[i].name) && cpu_seconds() < 0.4)
      for (int k = 0; k < 20; k++)
        (is_healthy ? steps[i].healthy : steps[i].planted)();
  return 0;
}
