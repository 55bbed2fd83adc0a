// Makes 15 million calls that do next to nothing.
static volatile long sink;

__attribute__((noinline)) static void inner(long i) {
  sink += i;
}

__attribute__((noinline)) static void outer(long i) {
  inner(i);
  inner(i);
  sink++;
}

int main(void) {
  for (long i = 0; i < 5000000; i++)
    outer(i);
}
