// The two passes over a run's measurements, alone or spread over a team. The result is the same.
#pragma once

#include "database/builder.h"
#include "survey.h"
#include "team.h"

// A concluded survey of all `files`.
SondeSurvey *sonde_survey_together(SondeTeam *team, const GArray *files, const SondeJob *job,
                                   GError **error);

// Gives the builder, which writes to `folder`, every profile of the plan.
gboolean sonde_attribute_together(SondeTeam *team, GVariant *plan, SondeBuilder *builder,
                                  const char *folder, const SondeJob *job, GError **error);

// What the other members do meanwhile.
void sonde_assist_analysis(SondeTeam *team);
