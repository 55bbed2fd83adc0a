// What a thread does for OpenMP, whichever runtime reports it. Each function does nothing in a
// thread that is not measured.
#pragma once

#include "../counting/call.h"

// A parallel region that a thread has opened. The memory stays when it closes.
typedef struct {
  _Atomic uint64_t serial; // It changes when the region closes.
  const void *opener;
  uint32_t opening; // The ledger's node of the code that opened it.
  SondeTeamRole outer_role;
} SondeOpenTeam;

enum { SONDE_MAX_TEAM_DEPTH = 8 };

typedef struct {
  const void *body; // The outlined code that the thread runs, where that is known.
  uint32_t depth;
  _Alignas(64) SondeOpenTeam all[SONDE_MAX_TEAM_DEPTH];
} SondeOpenedTeams;

// NULL past the limit, where workers keep their own call paths. Close it all the same.
SondeOpenTeam *sonde_team_open(SondeOrigin origin);
void sonde_team_close(void);

// Every member calls it, the opener too. `team` may be NULL.
void sonde_team_join(const SondeOpenTeam *team);

// Takes one of OpenMP's marks, and returns the last. Outside a team it stays 0.
uint32_t sonde_team_set_state(uint32_t state);

// The thread has returned from a region's body, and waits or runs tasks. The frame may be 0.
SondeFrame sonde_team_locate_body(const void *body);
void sonde_team_end_body(SondeFrame body);

// Makes this function read as a task and not as a parallel region.
void sonde_team_name_task(const void *body);

// Through OMPT, so that the wrappers of its lock functions need not.
__attribute__((visibility("hidden"))) extern bool sonde_runtime_reports_locks;
