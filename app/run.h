// An open run, and all that its views share: the selection, the filters, the metrics and the
// colours. Changes take effect on another thread, and arrive as a new sheet.
#pragma once

#include "query/filter.h"
#include "query/palette.h"
#include "query/sheet.h"
#include "work.h"

#define SONDE_TYPE_RUN (sonde_run_get_type())
G_DECLARE_FINAL_TYPE(SondeRun, sonde_run, SONDE, RUN, GObject)

// Signals:
//   "request-changed"  the selection or the filters, whose sheet is still to come
//   "sheet-changed"
//   "colours-changed"  the palette or the highlight
//   "failed"           with a message; the request has gone back to what the sheet shows

// Only this module writes the members.
struct _SondeRun {
  GObject parent_instance;
  SondeDatabase *database;
  SondeCosts *whole; // Of the whole run, without filters.
  SondeSheet *sheet;
  SondePalette *palette;
  GArray *colour_rules;
  guint32 highlight;  // A function's scope, or 0.
  char *load_failure; // Why what the user has saved could not be read, or NULL.

  SondeSelection selection;
  GArray *filters;
  gboolean folds_system;
  SondeAcross across;

  gboolean filters_changed; // Since the sheet was made.
  SondeWork computing, indexing;
};

// Reads what the user has saved. It may be called on any thread.
SondeRun *sonde_run_new(SondeDatabase *database, const SondeJob *job, GError **error);

// Builds the trace's index in the background, if it wants one.
void sonde_run_start_indexing(SondeRun *run);

// Gives up all work.
void sonde_run_close(SondeRun *run);

gboolean sonde_run_is_computing(SondeRun *run);

void sonde_run_select(SondeRun *run, const SondeSelection *selection);
void sonde_run_select_time(SondeRun *run, double from_ns, double to_ns);

// Hides all but these guint32 profiles.
void sonde_run_select_profiles(SondeRun *run, const GArray *profiles);

// Takes the filters, and keeps them for other runs.
void sonde_run_set_filters(SondeRun *run, GArray *filters);
void sonde_run_set_folds_system(SondeRun *run, gboolean folds);
void sonde_run_set_across(SondeRun *run, SondeAcross across);

// Saves `definition` in place of the derived metric `old_name`. Either may be NULL.
gboolean sonde_run_change_metric(SondeRun *run, const char *old_name,
                                 const SondeDefinition *definition, SondeFault *fault);

// Takes the rules, and keeps them for all runs.
void sonde_run_set_colour_rules(SondeRun *run, GArray *rules);
void sonde_run_set_highlight(SondeRun *run, guint32 scope);

// Calls `callback` with `object` first, for as long as that exists.
#define sonde_follow(emitter, signal, callback, object)                                            \
  g_signal_connect_object(emitter, signal, G_CALLBACK(callback), object, G_CONNECT_SWAPPED)
