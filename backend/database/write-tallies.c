// Writes sonde/tallies: each profile's records as it ends, and at last where they lie.
#include "builder-private.h"

guint32 sonde_builder_add_subject(SondeBuilder *self, const char *name) {
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  g_string_append_len(self->subjects, valid, (gssize)strlen(valid) + 1);
  return ++self->n_subjects;
}

void sonde_profile_builder_add_tally(SondeProfileBuilder *profile, const SondeTally *tally) {
  for (guint i = 0; i < G_N_ELEMENTS(tally->metrics); i++)
    if (tally->metrics[i])
      sonde_profile_builder_add_cost(profile, tally->place, tally->metrics[i] - 1,
                                     sonde_tally_get_weight(tally, i));
  g_array_append_vals(profile->tallies, tally, 1);
}

void sonde_builder_write_tallies(SondeBuilder *self, const SondeProfileBuilder *profile) {
  guint64 count = profile->tallies->len;
  if (count)
    sonde_output_file_write(&self->tallies, profile->tallies->data, count * sizeof(SondeTally));
  g_array_append_val(self->tally_counts, count);
}

gboolean sonde_builder_finish_tallies(SondeBuilder *self, GError **error) {
  guint64 n_records = self->tallies.size / sizeof(SondeTally);
  if (n_records) {
    sonde_output_file_write(&self->tallies, self->tally_counts->data,
                            self->tally_counts->len * sizeof(guint64));
    sonde_output_file_write(&self->tallies, self->subjects->str, self->subjects->len + 1);
    sonde_output_file_align(&self->tallies);
    sonde_output_file_write(&self->tallies, &n_records, sizeof n_records);
  }
  self->facts->tally_bytes = self->tallies.size;
  return sonde_output_file_close(&self->tallies, error);
}
