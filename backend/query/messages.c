#include "messages.h"

#include "interner.h"
#include "selection.h"
#include "tally-scan.h"
#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

static int compare_messages(gconstpointer a, gconstpointer b) {
  const SondeMessage *x = a, *y = b;
  return (x->sent_ns > y->sent_ns) - (x->sent_ns < y->sent_ns);
}

// Joined runs number their messages alike. There the nth departure goes with the nth arrival.
static guint32 find_pair(SondeInterner *pairs, GArray *messages, const SondeTallyScan *scan) {
  enum { MOST_ROUNDS = 256 };
  gboolean is_departure = scan->tally.kind == SONDE_TALLY_DEPARTURE;
  guint64 own = sonde_tally_scan_get_rank(scan), peer = scan->tally.subject - 1;
  for (guint64 round = 0;; round++) {
    guint32 id =
        sonde_interner_add(pairs, (guint64[]){is_departure ? own << 32 | peer : peer << 32 | own,
                                              scan->tally.amounts.transfers, round});
    if (id == messages->len)
      g_array_append_vals(messages, &(SondeMessage){.sender = G_MAXUINT32, .receiver = G_MAXUINT32},
                          1);
    const SondeMessage *message = &g_array_index(messages, SondeMessage, id);
    if ((is_departure ? message->sender : message->receiver) == G_MAXUINT32 || round == MOST_ROUNDS)
      return id;
  }
}

GArray *sonde_match_messages(const SondeDatabase *database) {
  g_autoptr(GArray) profiles = sonde_selection_list_profiles(&(SondeSelection){0}, database);
  g_autoptr(SondeInterner) pairs = sonde_interner_new(3 * sizeof(guint64));
  GArray *messages = g_array_new(FALSE, FALSE, sizeof(SondeMessage));
  SondeRegion whole = {profiles, 0, G_MAXINT64};
  for (SondeTallyScan scan = {database, &whole, SONDE_KINDS(DEPARTURE, ARRIVAL)};
       sonde_tally_scan_next(&scan);) {
    guint32 id = find_pair(pairs, messages, &scan);
    SondeMessage *message = &g_array_index(messages, SondeMessage, id);
    gboolean is_departure = scan.tally.kind == SONDE_TALLY_DEPARTURE;
    *(is_departure ? &message->sent_ns : &message->received_ns) = scan.tally.from_ns;
    *(is_departure ? &message->sender : &message->receiver) = scan.profile;
    message->bytes = scan.tally.amounts.bytes;
  }
  guint kept = 0;
  SondeMessage *all = (SondeMessage *)messages->data;
  for (guint i = 0; i < messages->len; i++)
    if (all[i].sender != G_MAXUINT32 && all[i].receiver != G_MAXUINT32)
      all[kept++] = all[i];
  g_array_sort(g_array_set_size(messages, kept), compare_messages);
  return messages;
}

// Counts are spread over the time between two readings, so they say little of a short range. Where
// the region's threads have kept all their messages, none can be missing.
static double count_left_out(const SondeDatabase *database, const SondeRegion *region) {
  double in_all[2] = {0}, in_region[2] = {0};
  SondeRegion whole = {region->profiles, 0, G_MAXINT64};
  for (SondeTallyScan scan = {database, &whole,
                              SONDE_KINDS(RECEIVE, RECEIVE) | SONDE_KINDS(ARRIVAL, ARRIVAL)};
       sonde_tally_scan_next(&scan);) {
    gboolean is_kept = scan.tally.kind == SONDE_TALLY_ARRIVAL;
    double count = is_kept ? 1 : (double)scan.tally.amounts.transfers;
    in_all[is_kept] += count;
    in_region[is_kept] +=
        count * sonde_tally_get_share(&scan.tally, region->from_ns, region->to_ns);
  }
  return in_all[FALSE] > in_all[TRUE] ? fmax(round(in_region[FALSE] - in_region[TRUE]), 0) : 0;
}

GArray *sonde_find_messages(const SondeDatabase *database, SondeTrace *trace,
                            const SondeRegion *region, double *n_left_out) {
  guint n_profiles;
  sonde_database_get_profiles(database, &n_profiles);
  g_autofree guint8 *is_inside = g_new0(guint8, n_profiles + 1);
  for (guint i = 0; i < region->profiles->len; i++)
    is_inside[g_array_index(region->profiles, guint32, i)] = TRUE;
  const GArray *all = sonde_trace_get_messages(trace);
  GArray *found = g_array_new(FALSE, FALSE, sizeof(SondeMessage));
  for (guint i = 0; i < all->len; i++) {
    const SondeMessage *message = &g_array_index(all, SondeMessage, i);
    if (MIN(message->sent_ns, message->received_ns) < region->to_ns &&
        MAX(message->sent_ns, message->received_ns) >= region->from_ns &&
        is_inside[message->sender] && is_inside[message->receiver])
      g_array_append_vals(found, message, 1);
  }
  *n_left_out = count_left_out(database, region);
  return found;
}

SondeListing *sonde_list_messages(const SondeDatabase *database, const GArray *messages) {
  static const SondeListingColumn columns[] = {{"sent", N_("Sent"), SONDE_MOMENT_UNIT},
                                               {"received", N_("Received"), SONDE_MOMENT_UNIT},
                                               {"from", N_("From rank"), SONDE_INDEX_UNIT},
                                               {"to", N_("To rank"), SONDE_INDEX_UNIT},
                                               {"bytes", N_("Bytes"), "B"},
                                               {0}};
  const SondeProfile *profiles = sonde_database_get_profiles(database, NULL);
  SondeListing *listing = sonde_listing_new(columns);
  for (guint i = 0; i < messages->len; i++) {
    const SondeMessage *message = &g_array_index(messages, SondeMessage, i);
    *sonde_listing_reach(listing, i) =
        (SondeListingRow){{{(double)message->sent_ns / 1e9},
                           {(double)message->received_ns / 1e9},
                           {(double)MAX(profiles[message->sender].rank, 0)},
                           {(double)MAX(profiles[message->receiver].rank, 0)},
                           {(double)message->bytes}}};
  }
  return listing;
}

char *sonde_describe_kept_messages(guint count, double n_left_out) {
  g_autofree char *all = sonde_format_value(count + n_left_out, "");
  return n_left_out > 0 ? g_strdup_printf(_("Only %u of %s messages were kept; “-e mpi” keeps all"),
                                          count, all)
                        : NULL;
}
