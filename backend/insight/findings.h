// What to fix first: problems that rules find in a run, by the elapsed time that each could save.
#pragma once

#include "hot-code.h"

enum {
  SONDE_FINDING_KIND,    // The same in every locale.
  SONDE_FINDING_SCOPE,   // The name of the guilty function or loop, or "".
  SONDE_FINDING_SECONDS, // At most.
  SONDE_FINDING_TEXT,    // The evidence and the advice together.
  SONDE_FINDING_PLACE,   // Like "solver.c:120", or "".
  SONDE_FINDING_TITLE,
  SONDE_FINDING_EVIDENCE,
  SONDE_FINDING_ADVICE,
  SONDE_FINDING_LEADS_TO, // "call" if its row's context is a call of the line at fault, or "code".
};

// The best first.
SondeListing *sonde_list_findings(const SondeEvidence *evidence, const SondeHotCode *code);
