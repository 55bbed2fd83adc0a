// How long threads stood in the queue for a processor. That holds up whoever waits for them, and is
// no fault of their code. Only Sonde's own runs tell, and not if they were paused: the rest give 0.
#pragma once

#include "evidence.h"

// Seconds, in the selection.
double sonde_measure_queueing(const SondeEvidence *evidence, const SondeThreadTime *thread);

// The part of that in which the busiest thread had work to do, and so kept each other one waiting.
double sonde_measure_hold_up(const SondeEvidence *evidence);
