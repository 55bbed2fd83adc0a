// Makes known numbers of calls, also through recursion, exceptions, longjmp and threads. With an
// argument it recurses on more paths than can be kept. It fails if an argument does not arrive.
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <thread>

#define APART extern "C" __attribute__((noinline))

static volatile long sink;
static jmp_buf landing;

APART void leaf() {
  sink = 1;
}

extern "C" inline __attribute__((always_inline)) void inlined() {
  sink = 2;
}

APART void often() {
  for (int i = 0; i < 1000; i++)
    leaf();
  sink = 3;
}

APART void seldom() {
  for (int i = 0; i < 7; i++) {
    leaf();
    inlined();
  }
}

APART void branch(int depth) {
  if (depth > 0) {
    branch(depth - 1);
    branch(depth - 1);
  }
  sink = 4;
}

APART void descend(int depth) {
  if (depth > 0)
    descend(depth - 1);
  sink = 5;
}

APART void thrower(int depth) {
  if (depth == 0)
    throw depth;
  if (depth > 0)
    thrower(depth - 1);
  sink = 6;
}

APART void jumper(int depth) {
  if (depth == 0)
    longjmp(landing, 1);
  if (depth > 0)
    jumper(depth - 1);
  sink = 7;
}

APART void survivor() {
  try {
    thrower(3);
  } catch (int) {
    leaf();
  }
  if (!setjmp(landing))
    jumper(4);
  leaf();
  sink = 8;
}

APART double weigh(long a, long b, long c, long d, long e, long f, double u, double v, double w,
                   double x, double y, double z) {
  return (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f) + u + 2 * v + 3 * w + 4 * x + 5 * y +
         6 * z;
}

APART void slow() {
  for (long i = 0; i < 20000000; i++)
    sink = sink + 1;
}

int main(int argc, char **) {
  if (argc > 1)
    branch(18);
  std::thread other(often);
  other.join();
  often();
  seldom();
  branch(4);
  descend(5000);
  for (int i = 0; i < 10; i++)
    survivor();
  for (int i = 0; i < 4; i++)
    slow();
  long n = argc;
  auto x = (double)argc;
  return weigh(n, n + 1, n + 2, n + 3, n + 4, n + 5, x, x + 1, x + 2, x + 3, x + 4, x + 5) !=
         42 * x + 140;
}
