#include "blocked-culprits.h"

typedef struct {
  SondeMeasuredThread *thread;
  pid_t tid;
  pid_t owner; // Of the POSIX lock that it waits for, or 0.
  SondeSurroundings surroundings;
} Party;

static gboolean may_hold_up_team(gpointer, gpointer thread, gpointer) {
  return sonde_measured_thread_is_blocked_at_work(thread);
}

static GArray *list_parties(SondeMeasuredImage *image, GHashTable *threads) {
  GArray *parties = g_array_new(FALSE, FALSE, sizeof(Party));
  GHashTableIter all;
  g_hash_table_iter_init(&all, threads);
  for (gpointer tid, thread; g_hash_table_iter_next(&all, &tid, &thread);) {
    Party party = {thread, GPOINTER_TO_INT(tid)};
    if (!sonde_measured_thread_read_surroundings(thread, &party.surroundings))
      continue;
    if (party.surroundings.owner_address)
      sonde_remote_target_read(image->remote, party.surroundings.owner_address, &party.owner,
                               sizeof party.owner);
    g_array_append_val(parties, party);
  }
  return parties;
}

void sonde_charge_blocked_culprits(SondeMeasuredImage *image, GHashTable *threads, guint64 from_ns,
                                   guint64 to_ns) {
  if (!image->channel->n_locked_out && !g_hash_table_find(threads, may_hold_up_team, NULL))
    return;
  g_autoptr(GArray) list = list_parties(image, threads);
  const Party *parties = (const Party *)list->data;
  for (guint i = 0; i < list->len; i++) {
    const Party *culprit = &parties[i];
    SondeVictims victims = {0};
    for (guint k = 0; k < list->len; k++)
      if (k != i)
        sonde_victims_add(&victims, &culprit->surroundings, &parties[k].surroundings,
                          parties[k].owner == culprit->tid);
    sonde_measured_thread_blame_if_blocked(culprit->thread, from_ns, to_ns, &victims);
  }
}
