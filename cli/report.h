// The views of `sonde report`. Each writes to stdout and returns the exit status.
#pragma once

#include "insight/overview.h"
#include "picture/picture.h"
#include "report-request.h"

typedef struct {
  const SondeReportRequest *request;
  SondeCallTree *whole; // Without the filters.
  SondeSheet *sheet;
  GArray *shown;     // guint: the metrics that text shows.
  guint column;      // The first of those, on the side that was named or else the inclusive one.
  gboolean has_side; // One was named.
} SondeReport;

int sonde_report_summary(const SondeReport *report);
int sonde_report_overview(const SondeReport *report);
int sonde_report_tree(const SondeReport *report);
int sonde_report_flame(const SondeReport *report);
int sonde_report_source(const SondeReport *report);
int sonde_report_assembly(const SondeReport *report);
int sonde_report_plot(const SondeReport *report);
int sonde_report_timeline(const SondeReport *report);
int sonde_report_stacks(const SondeReport *report);
int sonde_report_parallel(const SondeReport *report);

// The verdict, and the first rows of the parts that a terminal can show.
void sonde_print_overview(const SondeOverview *overview);

// The command and the run's size, a line each.
void sonde_report_print_title(const SondeReport *report);

static inline SondeRecordFormat sonde_report_get_record_format(const SondeReport *report) {
  return report->request->output == SONDE_OUTPUT_JSON ? SONDE_RECORDS_JSON : SONDE_RECORDS_CSV;
}

static inline gboolean sonde_report_wants_picture(const SondeReport *report) {
  return report->request->output == SONDE_OUTPUT_PNG || report->request->output == SONDE_OUTPUT_SVG;
}

// These say why, if they give NULL or FALSE. The function is that of --scope, or else the dearest.
const SondeScope *sonde_report_find_function(const SondeReport *report);
gboolean sonde_report_has_metrics(const SondeReport *report);
gboolean sonde_report_has_units(const SondeReport *report);
gboolean sonde_report_choose_additive(const SondeReport *report, guint *metric);
SondePalette *sonde_report_new_palette(const SondeReport *report);

// Fills in the format, the size and the title, of which `subject` is the start.
int sonde_report_picture(const SondeReport *report, SondePicture picture, const char *subject);
