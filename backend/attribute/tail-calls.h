// A wrapped function that ends in a tail call is missing from the stacks that are sampled inside
// it, but is known from the calls that were counted at the same place.
#pragma once

#include "survey.h"

// For each path, one whose last frame belongs just before its own last frame, or 0. Free it.
guint32 *sonde_find_tail_callers(const SondeSurvey *survey);
