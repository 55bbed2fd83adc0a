// Reads sonde/tallies.
#include "database-private.h"

static gboolean read_index(SondeDatabase *self) {
  const char *start = g_mapped_file_get_contents(self->tallies);
  guint64 bytes = g_mapped_file_get_length(self->tallies), n_records;
  guint n_stored = self->profile_by_stored_index->len;
  if (bytes != self->facts->tally_bytes || bytes % sizeof n_records ||
      bytes < (n_stored + 1) * sizeof n_records)
    return FALSE;
  const char *end = start + bytes - sizeof n_records;
  memcpy(&n_records, end, sizeof n_records);
  if (end[-1] || n_records > (bytes - (n_stored + 1) * sizeof n_records) / sizeof(SondeTally))
    return FALSE;
  const SondeTally *records = (const SondeTally *)start;
  const guint64 *count = (const guint64 *)(records + n_records);
  // The first profile is the summary.
  for (guint i = 1; i < n_stored; records += *count, n_records -= *count++, i++) {
    guint32 profile = g_array_index(self->profile_by_stored_index, guint32, i);
    if (*count > n_records || profile == SONDE_NO_INDEX)
      return FALSE;
    g_array_index(self->profile_data, SondeProfileData, profile).tallies = records;
    g_array_index(self->profile_data, SondeProfileData, profile).n_tallies = *count;
  }
  for (const char *name = (const char *)count; name < end; name += strlen(name) + 1) {
    if (!g_utf8_validate(name, -1, NULL))
      return FALSE;
    g_ptr_array_add(self->subjects, (gpointer)name);
  }
  return TRUE;
}

gboolean sonde_database_read_tallies(SondeDatabase *self, GError **error) {
  if (!self->facts || !self->facts->tally_bytes)
    return TRUE;
  g_autofree char *path = g_build_filename(self->folder, SONDE_TALLIES_FILE, NULL);
  if (!(self->tallies = g_mapped_file_new(path, FALSE, error)))
    return FALSE;
  return read_index(self) || sonde_set_damaged(path, error);
}

guint64 sonde_database_count_tallies(const SondeDatabase *self, guint profile) {
  return g_array_index(self->profile_data, SondeProfileData, profile).n_tallies;
}

SondeTally sonde_database_get_tally(const SondeDatabase *self, guint profile, guint64 index) {
  SondeTally tally = g_array_index(self->profile_data, SondeProfileData, profile).tallies[index];
  guint64 start_ns = self->facts->start_ns;
  tally.place = self->context_by_traced_id && tally.place < self->n_stored_ids
                    ? self->context_by_traced_id[tally.place]
                    : 0;
  tally.from_ns = MAX(tally.from_ns, start_ns) - start_ns;
  tally.to_ns = MAX(MAX(tally.to_ns, start_ns) - start_ns, tally.from_ns);
  tally.size_class = MIN(tally.size_class, SONDE_N_SIZE_CLASSES - 1);
  for (guint i = 0; i < G_N_ELEMENTS(tally.metrics); i++)
    tally.metrics[i] = tally.metrics[i] <= self->metrics->len ? tally.metrics[i] : 0;
  return tally;
}

const char *sonde_database_get_subject(const SondeDatabase *self, guint32 id) {
  return id && id <= self->subjects->len ? self->subjects->pdata[id - 1] : NULL;
}
