#include "batch.h"

#include <glib/gi18n.h>

struct SondeBatch {
  GPtrArray *requests;
  SondeStudyKind series;
  guint n_started, n_succeeded;
};

SondeBatch *sonde_batch_new(const char *const fields[SONDE_N_FIELDS], gboolean is_weak,
                            GError **error) {
  gboolean has_sizes = FALSE;
  SondeBatch batch = {sonde_record_requests_new(fields, &has_sizes, error)};
  if (has_sizes)
    batch.series = is_weak ? SONDE_WEAK_SCALING : SONDE_STRONG_SCALING;
  return batch.requests ? g_memdup2(&batch, sizeof batch) : NULL;
}

void sonde_batch_free(SondeBatch *self) {
  g_ptr_array_unref(self->requests);
  g_free(self);
}

SondeRecording *sonde_batch_advance(SondeBatch *self, SondeRecording *ended, GError **error) {
  g_autofree char *failure = ended ? sonde_recording_dup_failure(ended) : NULL;
  self->n_succeeded += ended && !failure && !sonde_recording_is_stopping(ended);
  if (self->n_succeeded < self->n_started || sonde_batch_has_succeeded(self))
    return NULL;
  SondeRecording *next = sonde_recording_new(self->requests->pdata[self->n_started], error);
  self->n_started += next != NULL;
  return next;
}

gboolean sonde_batch_has_succeeded(const SondeBatch *self) {
  return self->n_succeeded == self->requests->len;
}

char *sonde_batch_dup_progress(const SondeBatch *self) {
  return self->requests->len > 1
             ? g_strdup_printf(_("Recording run %u of %u…"), self->n_started, self->requests->len)
             : g_strdup(_("Recording…"));
}

static GPtrArray *add_folders(GPtrArray *folders, const SondeBatch *self) {
  for (guint i = 0; i < self->n_started; i++)
    g_ptr_array_add(folders, ((SondeRecordRequest *)self->requests->pdata[i])->run_folder);
  return folders;
}

SondeOpening *sonde_batch_open(const SondeBatch *self) {
  g_autoptr(GPtrArray) folders = add_folders(g_ptr_array_new(), self);
  return self->series && sonde_batch_has_succeeded(self)
             ? sonde_opening_start_study(self->series, folders, 0)
             : sonde_opening_start(folders->pdata[folders->len - 1]);
}

gboolean sonde_batch_can_compare(const SondeBatch *base, const SondeBatch *new) {
  return !base->series && !new->series &&sonde_batch_has_succeeded(base) &&
         sonde_batch_has_succeeded(new);
}

SondeOpening *sonde_batch_open_comparison(const SondeBatch *base, const SondeBatch *new) {
  g_autoptr(GPtrArray) folders = add_folders(add_folders(g_ptr_array_new(), base), new);
  return sonde_opening_start_study(SONDE_COMPARISON, folders, base->n_started);
}
