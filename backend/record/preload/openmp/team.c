#include "team.h"

#include "../counting/bookkeeper.h"
#include "../sample.h"

#include <errno.h>

// A sample must never see half of a role.
static void set_role(SondeThread *thread, SondeTeamRole role) {
  SondeTeamRole *own = &thread->surroundings.role;
  sonde_sample_collect_copies(thread);
  own->serial = 0;
  atomic_signal_fence(memory_order_seq_cst);
  own->serial_address = role.serial_address;
  own->opening = role.opening;
  own->state = role.state;
  own->ended_body = role.ended_body;
  atomic_signal_fence(memory_order_seq_cst);
  own->serial = role.serial;
}

static void take_part(SondeThread *thread, const SondeOpenTeam *team, uint32_t opening) {
  set_role(thread,
           (SondeTeamRole){(uint64_t)&team->serial, team->serial, opening, SONDE_MARK_OPENMP_WORK});
}

SondeOpenTeam *sonde_team_open(SondeOrigin origin) {
  SondeThread *thread = sonde_thread;
  if (!thread || thread->teams.depth++ >= SONDE_MAX_TEAM_DEPTH ||
      !(sonde_process_has_ledger() || sonde_process_is_measured()))
    return NULL;
  int program_errno = errno;
  SondeOpenTeam *team = &thread->teams.all[thread->teams.depth - 1];
  team->serial++;
  team->opener = thread;
  team->outer_role = thread->surroundings.role;
  take_part(thread, team, team->outer_role.opening);
  SondeBookkeeper *bookkeeper = sonde_bookkeeper_open(origin.sp);
  team->opening = sonde_trail_follow(bookkeeper, origin);
  sonde_bookkeeper_close(bookkeeper);
  errno = program_errno;
  return team;
}

void sonde_team_close(void) {
  SondeThread *thread = sonde_thread;
  if (!thread || !thread->teams.depth || --thread->teams.depth >= SONDE_MAX_TEAM_DEPTH)
    return;
  SondeOpenTeam *team = &thread->teams.all[thread->teams.depth];
  set_role(thread, team->outer_role);
  team->serial++;
}

void sonde_team_join(const SondeOpenTeam *team) {
  if (team && sonde_thread && team->opener != sonde_thread)
    take_part(sonde_thread, team, team->opening);
}

uint32_t sonde_team_set_state(uint32_t state) {
  SondeThread *thread = sonde_thread;
  uint32_t last = thread ? thread->surroundings.role.state : 0;
  if (last && state) {
    sonde_sample_collect_copies(thread);
    thread->surroundings.role.state = state;
  }
  return last;
}

SondeFrame sonde_team_locate_body(const void *body) {
  if (!sonde_process_has_ledger())
    return 0;
  int program_errno = errno;
  SondeBookkeeper *bookkeeper = sonde_bookkeeper_open((uint64_t)__builtin_frame_address(0));
  SondeFrame frame = bookkeeper ? sonde_trail_locate(bookkeeper, body) : 0;
  sonde_bookkeeper_close(bookkeeper);
  errno = program_errno;
  return sonde_frame_get_module(frame) ? frame : 0;
}

void sonde_team_end_body(SondeFrame body) {
  if (sonde_team_set_state(SONDE_MARK_OPENMP_BARRIER))
    sonde_thread->surroundings.role.ended_body = body;
}

void sonde_team_name_task(const void *body) {
  if (!sonde_process_has_ledger())
    return;
  int program_errno = errno;
  SondeBookkeeper *bookkeeper = sonde_bookkeeper_open((uint64_t)__builtin_frame_address(0));
  uint32_t mark = sonde_bookkeeper_add_path(
      bookkeeper, (SondeFrame[]){SONDE_MARK_OPENMP_TASK, SONDE_MARK_PARTIAL}, 2);
  SondeTally tally = {.amounts.transfers = 1,
                      .place = sonde_trail_add_callee(bookkeeper, mark, body),
                      .kind = SONDE_TALLY_TASK};
  sonde_bookkeeper_enter(bookkeeper, &tally);
  sonde_bookkeeper_close(bookkeeper);
  errno = program_errno;
}
