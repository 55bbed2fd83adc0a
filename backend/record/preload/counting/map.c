// Signal-safe.
#include "map.h"

#include "../signals.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

atomic_bool sonde_new_pages_are_locked;

// Allocators and network libraries wrap mmap.
void *sonde_map_pages(size_t bytes) {
  int program_errno = errno;
  // A mapping that has been unlocked stays so as it grows.
  size_t first_bytes = sonde_new_pages_are_locked ? (size_t)getpagesize() : bytes;
  long address = syscall(SYS_mmap, NULL, first_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (address != -1 && first_bytes != bytes) {
    syscall(SYS_munlock, address, first_bytes);
    address = syscall(SYS_mremap, address, first_bytes, bytes, MREMAP_MAYMOVE);
  }
  errno = program_errno;
  return address == -1 ? NULL : (void *)address;
}

static size_t measure_slots(const SondeMap *map, uint64_t count) {
  return count * (map->n_values + 1) * sizeof(uint64_t);
}

void sonde_map_clear(SondeMap *map) {
  SondeMap old = *map;
  *map = (SondeMap){old.n_values};
  if (old.words)
    syscall(SYS_munmap, old.words, measure_slots(&old, old.n_slots));
}

static bool grow(SondeMap *map) {
  enum { FIRST_SLOTS = 256 };
  SondeMap larger = {map->n_values, map->count, map->n_slots ? 2 * map->n_slots : FIRST_SLOTS};
  if (!(larger.words = sonde_map_pages(measure_slots(map, larger.n_slots))))
    return false;
  for (uint64_t at = 0; at < map->n_slots; at++) {
    const uint64_t *slot = map->words + at * (map->n_values + 1);
    if (*slot)
      memcpy(sonde_map_probe(&larger, *slot), slot, measure_slots(map, 1));
  }
  // A handler that left by longjmp must find the map whole.
  SondeSignalMask mask = sonde_signals_block();
  sonde_map_clear(map);
  *map = larger;
  sonde_signals_restore(mask);
  return true;
}

void *sonde_map_add(SondeMap *map, uint64_t key) {
  if (map->count >= map->n_slots / 2 && !grow(map))
    return sonde_map_find(map, key);
  uint64_t *slot = sonde_map_probe(map, key);
  map->count += !*slot;
  *slot = key;
  return slot + 1;
}

// Later keys move up into the hole, unless that would put them before their home.
void sonde_map_remove(SondeMap *map, void *values) {
  const uint64_t stride = map->n_values + 1, mask = map->n_slots - 1;
  uint64_t *hole = (uint64_t *)values - 1,
           hole_at = (uint32_t)(hole - map->words) / (uint32_t)stride;
  for (uint64_t at = (hole_at + 1) & mask, *slot; *(slot = map->words + at * stride);
       at = (at + 1) & mask)
    if (((at - sonde_map_get_home(map, *slot)) & mask) >= ((at - hole_at) & mask)) {
      for (uint64_t i = 0; i < stride; i++)
        hole[i] = slot[i];
      hole = slot;
      hole_at = at;
    }
  for (uint64_t i = 0; i < stride; i++)
    hole[i] = 0;
  map->count--;
}
