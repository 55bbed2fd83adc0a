// A message is a variant in a variant. A string stands for a failure, and () for the end.
#include "team.h"

#include "transport.h"

#include <glib/gi18n.h>

struct SondeTeam {
  int member, size;
  int n_heard; // Of the last request, counting the lead itself.
  gboolean has_other_purpose;
};

typedef void Move(void *bytes, int count, int rank);

static void move_all(Move *move, guint8 *bytes, guint64 count, int rank) {
  enum { PIECE = 1 << 30 };
  for (guint64 at = 0; at < count; at += PIECE)
    move(bytes + at, (int)MIN(count - at, PIECE), rank);
}

static void put(Move *move, GVariant *message) {
  g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(message));
  guint64 count = g_variant_get_size(boxed);
  move(&count, sizeof count, 0);
  move_all(move, (guint8 *)g_variant_get_data(boxed), count, 0);
}

static GVariant *get(Move *move, int rank) {
  guint64 count = 0;
  move(&count, sizeof count, rank);
  guint8 *bytes = g_malloc(count);
  move_all(move, bytes, count, rank);
  g_autoptr(GVariant) boxed = g_variant_ref_sink(
      g_variant_new_from_data(G_VARIANT_TYPE_VARIANT, bytes, count, TRUE, g_free, bytes));
  return g_variant_get_variant(boxed);
}

SondeTeam *sonde_team_join(gint64 size, const char *purpose, GError **error) {
  SondeTeam team = {0};
  if (!sonde_transport_join(&team.member, &team.size, error))
    return NULL;
  // An MPI that does not know the launcher makes each process a world of its own.
  if (size < 0 ? team.size == 1 : team.size != size) {
    sonde_transport_leave();
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                        _("The MPI library that Sonde has found is not the launcher’s"));
    return NULL;
  }
  team.n_heard = team.size;
  g_autoptr(GVariant) own = g_variant_ref_sink(g_variant_new_bytestring(purpose));
  if (team.member) {
    g_autoptr(GVariant) leads = get(sonde_transport_broadcast, 0);
    team.has_other_purpose = !g_variant_equal(own, leads);
  } else {
    put(sonde_transport_broadcast, own);
  }
  return g_memdup2(&team, sizeof team);
}

void sonde_team_free(SondeTeam *self) {
  if (!self->member)
    sonde_team_ask(self, g_variant_new("()"));
  sonde_transport_leave();
  g_free(self);
}

guint sonde_team_get_member(const SondeTeam *self) {
  return self ? self->member : 0;
}

guint sonde_team_get_size(const SondeTeam *self) {
  return self ? self->size : 1;
}

void sonde_team_ask(SondeTeam *self, GVariant *request) {
  while (self->n_heard < self->size)
    g_variant_unref(get(sonde_transport_receive, self->n_heard++));
  put(sonde_transport_broadcast, request);
  self->n_heard = 1;
}

GVariant *sonde_team_hear_next(SondeTeam *self, GError **error) {
  g_autoptr(GVariant) reply = get(sonde_transport_receive, self->n_heard++);
  if (!g_variant_is_of_type(reply, G_VARIANT_TYPE_STRING))
    return g_steal_pointer(&reply);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("Rank %d: %s"), self->n_heard - 1,
              g_variant_get_string(reply, NULL));
  return NULL;
}

void sonde_team_serve(SondeTeam *self, SondeTeamService *service) {
  for (;;) {
    g_autoptr(GVariant) request = get(sonde_transport_broadcast, 0);
    if (g_variant_is_of_type(request, G_VARIANT_TYPE_UNIT))
      return;
    g_autoptr(GError) error = NULL;
    GVariant *reply = self->has_other_purpose ? NULL : service(self, request, &error);
    const char *fault = error ? error->message : _("All ranks must have the same arguments");
    put(sonde_transport_send,
        reply ? reply : g_variant_new_take_string(g_utf8_make_valid(fault, -1)));
  }
}
