// GPU work of each kind, which prints what its profile must hold. Kernels wait on the GPU's own
// clock, so their time is known. With a number, it only launches that many empty kernels,
// and with a further word it is then killed.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define PHASE extern "C" __attribute__((noinline)) void
#define CHECK(call) ((call) == cudaSuccess || (fprintf(stderr, "%s failed\n", #call), exit(1), 0))

constexpr size_t BYTES = 32 << 20;
constexpr long MILLISECOND_NS = 1000000;

__device__ long read_clock_ns() {
  long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void spin(long ns) {
  for (long start = read_clock_ns(); read_clock_ns() - start < ns;) {
  }
}

static void truth(const char *function, const char *metric, double value) {
  printf("truth\t%s\t%s\t%.9g\n", function, metric, value);
}

static void tell_kernels(const char *function, int milliseconds) {
  truth(function, "GPU operations", milliseconds);
  truth(function, "GPU time", milliseconds / 1e3);
}

PHASE move_bytes() {
  std::vector<char> host(BYTES);
  char *first, *second;
  CHECK(cudaMalloc(&first, BYTES));
  CHECK(cudaMalloc(&second, BYTES));
  CHECK(cudaMemcpy(first, host.data(), BYTES, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(first, 7, BYTES / 2));
  CHECK(cudaMemcpy(second, first, BYTES, cudaMemcpyDeviceToDevice));
  CHECK(cudaMemcpy(host.data(), second, BYTES / 4, cudaMemcpyDeviceToHost));
  printf("copied %d\n", host[0]);
  truth(__func__, "GPU operations", 4);
  truth(__func__, "Bytes to GPU", BYTES);
  truth(__func__, "Bytes within GPUs", BYTES * 1.5);
  truth(__func__, "Bytes from GPU", BYTES / 4);
}

PHASE launch_on_stream() {
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  for (int i = 0; i < 100; i++)
    spin<<<1, 1, 0, stream>>>(MILLISECOND_NS);
  CHECK(cudaStreamSynchronize(stream));
  tell_kernels(__func__, 100);
  truth(__func__, "GPU syncs", 1);
}

// Capturing calls the same functions as launching, and runs nothing.
PHASE capture_graph(cudaStream_t stream, cudaGraphExec_t *runnable) {
  cudaGraph_t graph;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < 10; i++)
    spin<<<1, 1, 0, stream>>>(MILLISECOND_NS);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(runnable, graph, 0));
  tell_kernels(__func__, 0);
}

PHASE launch_graph(cudaStream_t stream, cudaGraphExec_t runnable) {
  for (int i = 0; i < 15; i++)
    CHECK(cudaGraphLaunch(runnable, stream));
  CHECK(cudaStreamSynchronize(stream));
  tell_kernels(__func__, 150);
}

PHASE launch_many(int count) {
  for (int i = 0; i < count; i++)
    spin<<<1, 1>>>(0);
  CHECK(cudaDeviceSynchronize());
  truth(__func__, "GPU operations", count);
}

PHASE launch_before_reset() {
  spin<<<1, 1>>>(MILLISECOND_NS);
  CHECK(cudaDeviceReset());
  truth(__func__, "GPU operations", 1);
}

static void time_launches(int count) {
  launch_many(1);
  auto start = std::chrono::steady_clock::now();
  launch_many(count);
  std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  printf("%.2f us a launch\n", taken.count() / count);
}

int main(int argc, char **argv) {
  if (argc > 1) {
    time_launches(atoi(argv[1]));
    fflush(stdout);
    if (argc > 2 && sleep(2) == 0)
      raise(SIGKILL);
    return 0;
  }
  move_bytes();
  std::thread other(launch_on_stream);
  launch_on_stream();
  other.join();
  cudaStream_t stream;
  cudaGraphExec_t runnable;
  CHECK(cudaStreamCreate(&stream));
  capture_graph(stream, &runnable);
  launch_graph(stream, runnable);
  fflush(stdout);
  if (fork() == 0)
    _exit(0);
  wait(nullptr);
  launch_many(50000);
  launch_before_reset();
  launch_on_stream();
}
