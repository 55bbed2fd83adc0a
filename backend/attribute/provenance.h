// Tells the runs that this user has recorded from those that someone may have sent. What the latter
// name as a source file can be any of the user's files.
#pragma once

#include "survey.h"

// `folders` are the runs that the surveyed files lie in, or have just been copied from. `draft` is
// one that this process has made, since a file server may know the user by another number.
gboolean sonde_is_users_recording(const SondeSurvey *survey, const char *const *folders,
                                  const char *draft);
