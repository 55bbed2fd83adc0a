// Arrays of plain records inside a GVariant, for another process of the same program.
// A record's size is a multiple of 8, and its array has the type "at".
#pragma once

#include "interner.h"

static inline GVariant *sonde_pack(const void *records, gsize count, gsize record_bytes) {
  g_assert(record_bytes % sizeof(guint64) == 0);
  return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, records,
                                   count * record_bytes / sizeof(guint64), sizeof(guint64));
}

static inline GVariant *sonde_pack_array(GArray *array) {
  return sonde_pack(array->data, array->len, g_array_get_element_size(array));
}

static inline GVariant *sonde_pack_interner(const SondeInterner *interner, gsize key_bytes) {
  return sonde_pack(sonde_interner_get_keys(interner), sonde_interner_get_count(interner),
                    key_bytes);
}

// The records of one member of a tuple. They last as long as that does.
static inline const void *sonde_unpack_array(GVariant *tuple, gsize member, gsize record_bytes,
                                             gsize *count) {
  g_autoptr(GVariant) array = g_variant_get_child_value(tuple, member);
  const void *records = g_variant_get_fixed_array(array, count, sizeof(guint64));
  *count = *count * sizeof(guint64) / record_bytes;
  return records;
}
