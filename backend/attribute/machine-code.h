// Keeps the code of the functions that samples fell in with the run.
#pragma once

#include "survey.h"

// `folder` is that of the database being built.
gboolean sonde_save_machine_code(const SondeSurvey *survey, const char *folder, GError **error);
