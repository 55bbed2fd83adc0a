// The processes of an MPI job that analyse one run together. The first one leads: it sends a
// request to all others, does its own share, and then hears each one's reply in turn. Wherever a
// team is asked for, NULL is a process that works alone.
#pragma once

#include <gio/gio.h>

typedef struct SondeTeam SondeTeam;

// All of the `size` processes that the launcher has started must call this, with the same
// `purpose`. The size is -1 where the launcher does not say. Fails where their MPI is not found.
SondeTeam *sonde_team_join(gint64 size, const char *purpose, GError **error);

// For the lead, this sends the others home.
void sonde_team_free(SondeTeam *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeTeam, sonde_team_free)

// The lead is member 0.
guint sonde_team_get_member(const SondeTeam *team);
guint sonde_team_get_size(const SondeTeam *team);

// For the lead. A floating request is used up.
void sonde_team_ask(SondeTeam *team, GVariant *request);
GVariant *sonde_team_hear_next(SondeTeam *team, GError **error);

// For the others. Answers requests until the lead is done.
typedef GVariant *SondeTeamService(const SondeTeam *team, GVariant *request, GError **error);
void sonde_team_serve(SondeTeam *team, SondeTeamService *service);

// Cuts a row of items into runs of about equal weight, one for each member.
static inline guint sonde_team_choose_member(guint size, guint64 weight_before, guint64 total) {
  return MIN((guint)((double)weight_before / (double)MAX(total, 1) * size), size - 1);
}
