#include "record-end.h"

#include "command.h"
#include "query/description.h"

#include <signal.h>

static gboolean is_said(const GPtrArray *said, const char *note) {
  for (guint i = 0; said && i < said->len; i++)
    if (g_str_has_prefix(note, said->pdata[i]))
      return TRUE;
  return FALSE;
}

static void analyze(const SondeRecordResult *result, const char *quoted, const GPtrArray *said) {
  signal(SIGXFSZ, SIG_IGN);
  g_autoptr(SondeDatabase) database = sonde_open_with_progress(
      result->folder,
      &(SondeAnalysisOptions){.is_just_recorded = TRUE, .known_files = result->job.files});
  if (!database) {
    sonde_say(_("The measurements are safe in %s"), quoted);
    return;
  }
  const GPtrArray *notes = sonde_database_get_facts(database)->notes;
  for (guint i = 0; i < notes->len; i++)
    if (!is_said(said, notes->pdata[i]))
      sonde_say("%s", (const char *)notes->pdata[i]);
  g_autofree char *size = sonde_describe_size(database);
  sonde_say(_("Recorded %s. See “sonde %s” or “sonde report %s”"), size, quoted, quoted);
}

static gboolean is_too_large(const SondeJobFiles *job) {
  return job->n_ranks > SONDE_MOST_ANALYSED_RANKS ||
         (job->n_ranks > 1 && job->bytes > SONDE_MOST_ANALYSED_BYTES);
}

void sonde_conclude_recording(const SondeRecordResult *result, gboolean should_analyze,
                              const GPtrArray *said) {
  signal(SIGPIPE, SIG_IGN);
  if (result->trouble)
    sonde_say(result->has_measured ? _("Measuring stopped early. %s") : "%s",
              result->trouble->message);
  if (!result->concludes)
    return;
  g_autofree char *quoted = sonde_quote_word(result->folder);
  if (!should_analyze)
    sonde_say(_("Recorded into “%s”"), result->folder);
  else if (is_too_large(&result->job))
    sonde_say(
        _("Recorded into “%s”. The run is too large to analyse while the job holds its nodes. "
          "Afterwards, run “sonde analyze %s”, or “mpirun -np 32 sonde analyze %s” for speed"),
        result->folder, quoted, quoted);
  else
    analyze(result, quoted, said);
}
