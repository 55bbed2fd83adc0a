// Writes down how far a run's numbers can be trusted, and how to repeat it.
#pragma once

#include "plan.h"

// Fills in the audit of `facts`, and adds a note for each thing that needs attention.
void sonde_audit_run(SondeFacts *facts, const SondeSurvey *survey, const SondeSampleCounts *counts);
