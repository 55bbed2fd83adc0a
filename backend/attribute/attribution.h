// The second pass over a run's measurements: feeds every sample to the builder.
#pragma once

#include "plan.h"

// Takes the ranks of the plan that fall to one member of a team.
gboolean sonde_attribute(GVariant *plan, guint member, guint team_size, SondeBuilder *builder,
                         const SondeJob *job, GError **error);
