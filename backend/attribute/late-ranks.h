// Finds the ranks that kept others waiting in MPI.
//
// The late one of a long stay is the last to have entered the collective, or to have sent. Of many
// short calls it is the one that spent least of that time in MPI itself. It is charged with as much
// as the waiter spent more than it. For the rest it was waiting too, so that passes on to whoever
// it awaited, or else was the time that moving the data took.
#pragma once

#include "survey.h"

// That others waited `ns` for a thread between two moments on the run's clock.
typedef struct {
  guint64 from_ns, to_ns, ns;
  guint32 process; // Its place in the survey.
  guint32 thread;
  guint64 place; // A SondeWaitPlace.
} SondeCharge;

// The SondeCharge of a concluded survey, by process.
GArray *sonde_find_late_ranks(const SondeSurvey *survey);
