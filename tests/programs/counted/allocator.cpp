// A replacement allocator for C and C++ that never reuses memory. It ends the program if it is
// given a block that is not its own.
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

alignas(4096) static char arena[64 << 20];
static std::atomic<size_t> used;

static void *take(size_t alignment, size_t bytes) {
  if (bytes > sizeof arena)
    return nullptr;
  size_t start =
      (used.fetch_add(bytes + 2 * alignment) + 2 * alignment - 1) / alignment * alignment;
  memcpy(arena + start - sizeof bytes, &bytes, sizeof bytes);
  return arena + start;
}

static size_t measure(const void *block) {
  size_t bytes = 0;
  if (block && (block < arena || block >= arena + sizeof arena))
    abort();
  if (block)
    memcpy(&bytes, static_cast<const char *>(block) - sizeof bytes, sizeof bytes);
  return bytes;
}

extern "C" {
void *malloc(size_t bytes) {
  return take(16, bytes);
}

void *calloc(size_t count, size_t bytes) {
  return take(16, count * bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes) {
  return take(alignment, bytes);
}

int posix_memalign(void **block, size_t alignment, size_t bytes) {
  *block = take(alignment, bytes);
  return 0;
}

// As many allocators do, it goes through its public functions.
void *realloc(void *old, size_t bytes) {
  void *(*volatile allocate)(size_t) = malloc;
  void *block = allocate(bytes);
  return block && old ? memcpy(block, old, measure(old) < bytes ? measure(old) : bytes) : block;
}

void free(void *block) {
  measure(block);
}
}

void *operator new(size_t bytes) {
  if (void *block = take(16, bytes))
    return block;
  throw std::bad_alloc();
}

void operator delete(void *block) noexcept {
  measure(block);
}

void operator delete(void *block, size_t) noexcept {
  measure(block);
}
