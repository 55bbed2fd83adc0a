// Signal-safe. A hash table from a word that is not 0 to a few words, in memory that no allocator
// knows of. For one thread at a time.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

// Empty when all but `n_values` is zero.
typedef struct {
  uint32_t n_values;
  uint32_t count;
  uint64_t n_slots;
  uint64_t *words; // A key and its values in each slot.
} SondeMap;

extern atomic_bool sonde_new_pages_are_locked; // The program has asked mlockall for that.

// Zeroed and not locked, or NULL. Keeps errno.
void *sonde_map_pages(size_t bytes);

// A key for two words. It is taken to differ wherever they do.
static inline uint64_t sonde_mix(uint64_t first, uint64_t second) {
  uint64_t mixed = (first ^ first >> 31) * 0xd6e8feb86659fd93;
  mixed = (mixed ^ mixed >> 32 ^ second) * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 29) | (mixed == 0);
}

static inline uint64_t sonde_hash_text(const char *text) {
  uint64_t hash = 0;
  for (; *text; text++)
    hash = sonde_mix(hash, (uint8_t)*text);
  return hash;
}

static inline uint64_t sonde_map_get_home(const SondeMap *map, uint64_t key) {
  return key * 0x9e3779b97f4a7c15 >> 32 & (map->n_slots - 1);
}

// The key's slot, or the free one where it belongs.
static inline uint64_t *sonde_map_probe(const SondeMap *map, uint64_t key) {
  for (uint64_t at = sonde_map_get_home(map, key);; at = (at + 1) & (map->n_slots - 1)) {
    uint64_t *slot = map->words + at * (map->n_values + 1);
    if (*slot == key || !*slot)
      return slot;
  }
}

// The values, which stay in place until the map next changes, or NULL.
static inline void *sonde_map_find(const SondeMap *map, uint64_t key) {
  uint64_t *slot = map->count ? sonde_map_probe(map, key) : NULL;
  return slot && *slot ? slot + 1 : NULL;
}

// As above. Those of a new key are zero, and NULL means that there is no memory.
void *sonde_map_add(SondeMap *map, uint64_t key);

void sonde_map_remove(SondeMap *map, void *values);
void sonde_map_clear(SondeMap *map);
