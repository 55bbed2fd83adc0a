// What `sonde compare` and `sonde scaling` share.
#pragma once

#include "insight/overview.h"
#include "insight/study/study.h"

typedef struct {
  SondeStudyPlan plan; // Without its runs.
  char *output, *format_name;
  int format; // Once it has been checked.
} SondeStudyRequest;

#define SONDE_STUDY_OPTIONS(request)                                                               \
  {"output",                                                                                       \
   'o',                                                                                            \
   0,                                                                                              \
   G_OPTION_ARG_FILENAME,                                                                          \
   &(request).output,                                                                              \
   N_("Keep the study in this new folder, for “sonde view” and “sonde report”"),                   \
   N_("DIR")},                                                                                     \
  {                                                                                                \
    "format", 'f', 0, G_OPTION_ARG_FILENAME, &(request).format_name,                               \
        N_("text (the default), csv, json or html"), N_("FORMAT")                                  \
  }

void sonde_study_request_clear(SondeStudyRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeStudyRequest, sonde_study_request_clear)

// Says what is wrong, if it returns FALSE.
gboolean sonde_study_request_check(SondeStudyRequest *request);

// Builds the study of the runs and prints it; as CSV or JSON, only `exported`. Says why, if it
// returns NULL.
SondeOverview *sonde_print_study(const SondeStudyRequest *request, char **folders,
                                 SondeOverviewPart exported);
