// What `sonde report` has been asked for, and the run as that sees it.
#pragma once

#include "query/filter.h"
#include "query/sheet.h"

typedef enum {
  SONDE_REPORT_SUMMARY,
  SONDE_REPORT_FUNCTIONS,
  SONDE_REPORT_TOP_DOWN,
  SONDE_REPORT_BOTTOM_UP,
  SONDE_REPORT_FLAT,
  SONDE_REPORT_CALLERS,
  SONDE_REPORT_CALLEES,
  SONDE_REPORT_FLAME,
  SONDE_REPORT_SOURCE,
  SONDE_REPORT_ASSEMBLY,
  SONDE_REPORT_BY_RANK,
  SONDE_REPORT_SORTED,
  SONDE_REPORT_HISTOGRAM,
  SONDE_REPORT_TIMELINE,
  SONDE_REPORT_STACKS,
  SONDE_REPORT_PARALLEL,
  SONDE_REPORT_BALANCE,
  SONDE_REPORT_CAUSES,
  SONDE_REPORT_MPI,
  SONDE_REPORT_SIZES,
  SONDE_REPORT_MATRIX,
  SONDE_REPORT_MESSAGES,
  SONDE_REPORT_FILES,
  SONDE_REPORT_IO_SIZES,
  SONDE_REPORT_TRACKS,
  SONDE_REPORT_OVERVIEW_PART, // And after it the others, by SondeOverviewPart.
} SondeReportView;

typedef enum {
  SONDE_OUTPUT_TEXT,
  SONDE_OUTPUT_CSV,
  SONDE_OUTPUT_JSON,
  SONDE_OUTPUT_FOLDED,
  SONDE_OUTPUT_PNG,
  SONDE_OUTPUT_SVG,
  SONDE_OUTPUT_TRACE_JSON,
  SONDE_OUTPUT_HTML,
} SondeOutput;

// As the user typed them.
typedef struct {
  char *view, *format, *ranks, *threads, *time, *depth, *threshold, *scope, *find, *flatten;
  char *statistics, *across, *colour, *size;
  GStrv metrics, formulas, hidden[SONDE_HIDE_BOTH + 1];
} SondeReportWords;

typedef struct {
  SondeReportWords words;
  SondeReportView view;
  SondeOutput output;
  SondeSelection selection;
  GArray *filters;
  gboolean folds_system, follows_hot_path, is_by_state;
  GRegex *scope, *find;
  guint64 depth, flattening, width, height; // The depth is G_MAXUINT if none was given.
  double threshold;
  guint statistics; // A bit for each SondeStatistic.
  SondeAcross across;
} SondeReportRequest;

// Says what is wrong, and returns FALSE then. Leaves the run in argv[1].
gboolean sonde_report_request_parse(SondeReportRequest *request, int *argc, char ***argv);
void sonde_report_request_clear(SondeReportRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeReportRequest, sonde_report_request_clear)
