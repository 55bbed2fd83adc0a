#include "interner.h"

#include <string.h>

// The hash spares a search the keys that it passes, each of which would miss the cache.
typedef struct {
  guint32 hash;
  guint32 number; // An id plus one, or 0 when free.
} Slot;

struct SondeInterner {
  gsize key_bytes;
  guint8 *keys; // Room for half as many keys as there are slots.
  Slot *slots;  // Open addressing.
  gsize n_slots;
  guint32 count;
};

static guint32 hash_key(const SondeInterner *self, const guint8 *key) {
  guint64 hash = 0;
  for (gsize at = 0; at < self->key_bytes; at += sizeof(guint64)) {
    guint64 word;
    memcpy(&word, key + at, sizeof word);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return (guint32)hash;
}

// Without a key, finds a free one.
static Slot *find_slot(const SondeInterner *self, const guint8 *key, guint32 hash) {
  for (gsize at = hash;; at++) {
    Slot *slot = &self->slots[at & (self->n_slots - 1)];
    if (!slot->number ||
        (key && slot->hash == hash &&
         !memcmp(self->keys + (slot->number - 1) * self->key_bytes, key, self->key_bytes)))
      return slot;
  }
}

static void resize(SondeInterner *self, gsize n_slots) {
  g_autofree Slot *old = self->slots;
  gsize n_old = self->n_slots;
  self->slots = g_new0(Slot, n_slots);
  self->n_slots = n_slots;
  self->keys = g_realloc_n(self->keys, n_slots / 2, self->key_bytes);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].number)
      *find_slot(self, NULL, old[i].hash) = old[i];
}

SondeInterner *sonde_interner_new(gsize key_bytes) {
  g_assert(key_bytes % sizeof(guint64) == 0);
  SondeInterner *self = g_new0(SondeInterner, 1);
  self->key_bytes = key_bytes;
  resize(self, 16);
  return self;
}

void sonde_interner_free(SondeInterner *self) {
  g_free(self->keys);
  g_free(self->slots);
  g_free(self);
}

guint32 sonde_interner_add(SondeInterner *self, const void *key) {
  if (self->count == self->n_slots / 2)
    resize(self, self->n_slots * 2);
  guint32 hash = hash_key(self, key);
  Slot *slot = find_slot(self, key, hash);
  if (!slot->number) {
    memcpy(self->keys + self->count * self->key_bytes, key, self->key_bytes);
    *slot = (Slot){hash, ++self->count};
  }
  return slot->number - 1;
}

gboolean sonde_interner_find(const SondeInterner *self, const void *key, guint32 *id) {
  guint32 number = find_slot(self, key, hash_key(self, key))->number;
  *id = number - 1;
  return number != 0;
}

guint32 sonde_interner_get_count(const SondeInterner *self) {
  return self->count;
}

const void *sonde_interner_get_keys(const SondeInterner *self) {
  return self->keys;
}
