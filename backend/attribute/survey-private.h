// How things enter a survey, from a file or from another survey. Equal things enter once.
#pragma once

#include "survey.h"

void sonde_survey_add_metric(SondeSurvey *survey, const SondeRunMetric *metric);
guint32 sonde_survey_add_module(SondeSurvey *survey, const SondeMeasuredModule *measured,
                                const char *binary);
guint32 sonde_survey_add_path(SondeSurvey *survey, const SondeRunPath *path);
SondeRunProcess *sonde_survey_add_process(SondeSurvey *survey, guint file);
void sonde_survey_add_fact(SondeSurvey *survey, SondeRunProcess *process, const char *key,
                           const char *value);

gboolean sonde_survey_read_file(SondeSurvey *survey, guint file, GError **error);
