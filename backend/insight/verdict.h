// Says in one sentence what bounds a run.
#pragma once

#include "overview.h"

// All of the overview but the verdict is there.
char *sonde_dup_verdict(const SondeEvidence *evidence, const SondeOverview *overview);
