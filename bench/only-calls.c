// A loop of nothing but calls that Sonde wraps. Prints its CPU seconds on rank 0, its children's
// included. Messages go to the next rank.
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MANY = 1000 };
static MPI_Request requests[MANY];
static double numbers[MANY], one = 1;
static int rank, next, previous, flag, which;

static void post(int count) {
  for (int i = 0; i < count; i++)
    MPI_Irecv(&numbers[i], 1, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD, &requests[i]);
}

static void send(int count) {
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < count; i++)
    MPI_Send(&one, 1, MPI_DOUBLE, next, 0, MPI_COMM_WORLD);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow an array of requests.
static void test(void) {
  post(1);
  for (int i = 0; i < 20000000 && !flag; i++)
    MPI_Test(requests, &flag, MPI_STATUS_IGNORE);
  send(1);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void probe(void) {
  for (int i = 0; i < 10000000; i++)
    MPI_Iprobe(MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
}

static void test_any(void) {
  post(130);
  for (int i = 0; i < 3000000; i++)
    MPI_Testany(130, requests, &which, &flag, MPI_STATUS_IGNORE);
  send(130);
  MPI_Waitall(130, requests, MPI_STATUSES_IGNORE);
}

static void wait_any(void) {
  for (int round = 0; round < 400; round++) {
    post(MANY);
    send(MANY);
    for (int i = 0; i < MANY; i++)
      MPI_Waitany(MANY, requests, &which, MPI_STATUS_IGNORE);
  }
}

static void exchange(void) {
  for (int i = 0; i < 3000000; i++) {
    post(1);
    MPI_Isend(&one, 1, MPI_DOUBLE, next, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static void reduce(void) {
  for (int i = 0; i < (next == rank ? 20000000 : 2000000); i++)
    MPI_Allreduce(&one, numbers, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void put(void) {
  double *base;
  MPI_Win window;
  MPI_Win_allocate(sizeof one, sizeof one, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
  MPI_Win_lock_all(0, window);
  for (int i = 0; i < 20000000; i++) {
    MPI_Put(&one, 1, MPI_DOUBLE, next, 0, 1, MPI_DOUBLE, window);
    MPI_Win_flush(next, window);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void lock(void) {
  omp_lock_t own;
  omp_init_lock(&own);
  for (int i = 0; i < 50000000; i++) {
    omp_set_lock(&own);
    omp_unset_lock(&own);
  }
}

static void critical(void) {
#pragma omp parallel num_threads(1)
  for (int i = 0; i < 50000000; i++)
#pragma omp critical
    which++;
}

static void fork_children(void) {
  for (int i = 0; i < 3000; i++) {
    if (!fork())
      _exit(0);
    wait(NULL);
  }
}

static double read_cpu_seconds(int who) {
  struct rusage use;
  getrusage(who, &use);
  return (double)(use.ru_utime.tv_sec + use.ru_stime.tv_sec) +
         (double)(use.ru_utime.tv_usec + use.ru_stime.tv_usec) / 1e6;
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } loops[] = {{"test", test},         {"probe", probe},       {"testany", test_any},
               {"waitany", wait_any},  {"exchange", exchange}, {"reduce", reduce},
               {"put", put},           {"lock", lock},         {"critical", critical},
               {"fork", fork_children}};
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  double start = read_cpu_seconds(RUSAGE_SELF);
  for (size_t i = 0; argc > 1 && i < sizeof loops / sizeof *loops; i++)
    if (!strcmp(argv[1], loops[i].name))
      loops[i].run();
  if (rank == 0)
    printf("%f\n", read_cpu_seconds(RUSAGE_SELF) + read_cpu_seconds(RUSAGE_CHILDREN) - start);
  return MPI_Finalize();
}
