#include "late-ranks.h"

#include <math.h>

#define NOBODY G_MAXUINT32
enum { UNDECIDED = NOBODY - 1, LONGEST_CHAIN = 8 };

// A stay of a rank's main caller of MPI.
typedef struct {
  const SondeRunStay *stay;
  double from_ns, to_ns; // From the start of the run.
  double ns_before;      // Of all earlier ones.
  guint32 late;
  double arrival_ns; // Of the late one, where that is known.
} Stay;

typedef struct {
  double time_ns;
  guint32 process;
} Arrival;

typedef struct {
  guint32 thread; // The one that spends most time in MPI. It stands for the rank.
  GArray *stays;  // In order of time.
  GArray *sends;  // Stay, without time, in order.
} Party;

typedef struct {
  const SondeSurvey *survey;
  Party *parties;        // By process.
  SondeInterner *teams;  // A run with a group's id, or with a rank.
  GPtrArray *members;    // By team, its guint32 processes.
  SondeInterner *rounds; // A team and a moment, at which its members leave one collective.
  GArray *late_by_round;
  SondeInterner *collectives; // A team and a number.
  GArray *last_arrivals;      // Arrival, by collective.
  GArray *charges;
} Finder;

static const SondeRunProcess *get_process(const Finder *self, guint32 process) {
  return self->survey->processes->pdata[process];
}

typedef struct {
  guint64 id;
  guint32 run, is_group;
} TeamKey;

static guint32 add_member(Finder *self, TeamKey key, guint32 process) {
  guint32 team = sonde_interner_add(self->teams, &key);
  if (team == self->members->len)
    g_ptr_array_add(self->members, g_array_new(FALSE, FALSE, sizeof(guint32)));
  GArray *members = self->members->pdata[team];
  if (!members->len || g_array_index(members, guint32, members->len - 1) != process)
    g_array_append_val(members, process);
  return team;
}

static void add_arrival(Finder *self, guint32 team, guint64 number, Arrival arrival) {
  guint32 id = sonde_interner_add(self->collectives, (guint64[]){team, number});
  if (id == self->last_arrivals->len)
    g_array_append_val(self->last_arrivals, arrival);
  else if (arrival.time_ns > g_array_index(self->last_arrivals, Arrival, id).time_ns)
    g_array_index(self->last_arrivals, Arrival, id) = arrival;
}

static Stay place_stay(const Finder *self, guint32 process, const SondeRunStay *stay) {
  gint64 shift_ns = get_process(self, process)->shift_ns - (gint64)self->survey->start_ns;
  double from_ns = (double)((gint64)stay->from_ns + shift_ns);
  return (Stay){stay, from_ns,   from_ns + (double)MAX(stay->to_ns - stay->from_ns, 1),
                0,    UNDECIDED, INFINITY};
}

static guint32 find_main_caller(const GArray *stays) {
  g_autoptr(GArray) totals = g_array_new(FALSE, TRUE, sizeof(guint64));
  guint32 best = 0;
  for (guint i = 0; i < stays->len; i++) {
    const SondeRunStay *stay = &g_array_index(stays, SondeRunStay, i);
    g_array_set_size(totals, MAX(totals->len, stay->thread + 1));
    g_array_index(totals, guint64, stay->thread) += stay->ns;
    best = g_array_index(totals, guint64, stay->thread) > g_array_index(totals, guint64, best)
               ? stay->thread
               : best;
  }
  return best;
}

static void add_party(Finder *self, guint32 process) {
  const SondeRunProcess *measured = get_process(self, process);
  Party *party = &self->parties[process];
  *party = (Party){find_main_caller(measured->stays), g_array_new(FALSE, FALSE, sizeof(Stay)),
                   g_array_new(FALSE, FALSE, sizeof(Stay))};
  if (!measured->stays->len)
    return;
  add_member(self, (TeamKey){MAX(measured->rank, 0) + 1, measured->file->run}, process);
  add_member(self, (TeamKey){SONDE_WORLD_GROUP, measured->file->run, TRUE}, process);
  double ns_before = 0, last_ns = -INFINITY;
  for (guint i = 0; i < measured->stays->len; i++) {
    const SondeRunStay *stay = &g_array_index(measured->stays, SondeRunStay, i);
    Stay placed = place_stay(self, process, stay);
    guint32 team =
        stay->group ? add_member(self, (TeamKey){stay->group, measured->file->run, TRUE}, process)
                    : 0;
    if (stay->group && stay->number && !stay->ns)
      add_arrival(self, team, stay->number, (Arrival){placed.from_ns, process});
    if (!stay->group && !stay->ns && !stay->peer && stay->thread == party->thread)
      g_array_append_val(party->sends, placed);
    if (!stay->ns || stay->thread != party->thread || placed.from_ns < last_ns)
      continue;
    placed.ns_before = ns_before;
    ns_before += (double)stay->ns;
    last_ns = placed.to_ns;
    g_array_append_val(party->stays, placed);
  }
}

// The first that ends after `time_ns`.
static guint find_stay(const GArray *stays, double time_ns) {
  guint low = 0, high = stays->len;
  while (low < high)
    if (g_array_index(stays, Stay, (low + high) / 2).to_ns > time_ns)
      high = (low + high) / 2;
    else
      low = (low + high) / 2 + 1;
  return low;
}

static double measure_overlap(const Stay *stay, double from_ns, double to_ns) {
  return (double)stay->stay->ns * fmax(fmin(to_ns, stay->to_ns) - fmax(from_ns, stay->from_ns), 0) /
         (stay->to_ns - stay->from_ns);
}

static double measure_until(const Party *party, double time_ns) {
  if (!party->stays->len)
    return 0;
  const Stay *stay = &g_array_index(party->stays, Stay,
                                    MIN(find_stay(party->stays, time_ns), party->stays->len - 1));
  return stay->ns_before + measure_overlap(stay, -INFINITY, time_ns);
}

static double measure_waiting(const Party *party, double from_ns, double to_ns) {
  return measure_until(party, to_ns) - measure_until(party, from_ns);
}

// The least wins. A send during a long stay counts before all else, and the last most.
static double rate_candidate(const Party *party, const Stay *stay, gboolean looks_at_sends) {
  guint end = looks_at_sends ? find_stay(party->sends, stay->to_ns) : 0;
  double sent_ns = end ? g_array_index(party->sends, Stay, end - 1).from_ns : -INFINITY;
  return sent_ns > stay->from_ns ? stay->from_ns - sent_ns
                                 : measure_waiting(party, stay->from_ns, stay->to_ns);
}

static void choose_among(const Finder *self, guint32 team, Stay *stay, gboolean looks_at_sends,
                         double *least) {
  const GArray *members = self->members->pdata[team];
  for (guint i = 0; i < members->len; i++) {
    guint32 member = g_array_index(members, guint32, i);
    double rating = rate_candidate(&self->parties[member], stay, looks_at_sends);
    stay->late = rating < *least ? member : stay->late;
    *least = fmin(rating, *least);
  }
}

// All members leave a collective at about one time, and need not each look at all the others.
static void choose_in_group(Finder *self, guint32 team, Stay *stay) {
  enum { ROUND_NS = 2000000 };
  guint32 id;
  if (stay->stay->number) {
    if (sonde_interner_find(self->collectives, (guint64[]){team, stay->stay->number}, &id)) {
      stay->late = g_array_index(self->last_arrivals, Arrival, id).process;
      stay->arrival_ns = g_array_index(self->last_arrivals, Arrival, id).time_ns;
    }
    return;
  }
  id = sonde_interner_add(self->rounds, (gint64[]){team, (gint64)(stay->to_ns / ROUND_NS)});
  if (id == self->late_by_round->len) {
    choose_among(self, team, stay, FALSE, &(double){INFINITY});
    g_array_append_val(self->late_by_round, stay->late);
  }
  stay->late = g_array_index(self->late_by_round, guint32, id);
}

static guint32 find_late(Finder *self, guint32 process, Stay *stay) {
  if (stay->late != UNDECIDED)
    return stay->late;
  const SondeRunProcess *measured = get_process(self, process);
  const SondeRunStay *record = stay->stay,
                     *end = (const SondeRunStay *)measured->stays->data + measured->stays->len;
  double least = INFINITY;
  guint32 team;
  stay->late = NOBODY;
  const SondeRunStay *peer = record + 1;
  for (; peer < end && peer->peer; peer++)
    if (sonde_interner_find(self->teams, &(TeamKey){peer->peer, measured->file->run}, &team))
      choose_among(self, team, stay, record->ns == record->to_ns - record->from_ns, &least);
  if (peer == record + 1 &&
      sonde_interner_find(self->teams, &(TeamKey){record->group, measured->file->run, TRUE}, &team))
    choose_in_group(self, team, stay);
  return stay->late;
}

typedef struct Link Link;
struct Link {
  const Link *waiter;
  guint32 process;
  SondeWaitPlace place; // Of the first waiter.
  guint32 length;
};

static gboolean is_on_chain(const Link *link, guint32 process) {
  while (link && link->process != process)
    link = link->waiter;
  return link != NULL;
}

// Charges `ns` for a part of a stay.
static void charge(Finder *self, const Link *link, Stay *stay, double from_ns, double to_ns,
                   double ns) {
  enum { LEAST_NS = 10000 };
  guint32 late =
      ns < LEAST_NS || link->length > LONGEST_CHAIN ? NOBODY : find_late(self, link->process, stay);
  if (late == NOBODY || is_on_chain(link, late) || stay->arrival_ns <= from_ns)
    return;
  if (stay->arrival_ns < to_ns) {
    ns *= (stay->arrival_ns - from_ns) / (to_ns - from_ns);
    to_ns = stay->arrival_ns;
  }
  const Party *party = &self->parties[late];
  double own_ns = measure_overlap(stay, from_ns, to_ns),
         late_ns = measure_waiting(party, from_ns, to_ns);
  double direct_ns = own_ns > late_ns ? ns * (own_ns - late_ns) / own_ns : 0;
  guint64 start_ns = self->survey->start_ns;
  if (direct_ns >= 1)
    g_array_append_vals(self->charges,
                        &(SondeCharge){start_ns + (gint64)from_ns, start_ns + (gint64)to_ns,
                                       (guint64)direct_ns, late, party->thread, link->place},
                        1);
  for (guint i = find_stay(party->stays, from_ns); late_ns > 0 && i < party->stays->len; i++) {
    Stay *next = &g_array_index(party->stays, Stay, i);
    if (next->from_ns >= to_ns)
      break;
    if (!next->stay->group || next->stay->group != stay->stay->group ||
        next->stay->number != stay->stay->number)
      charge(self, &(Link){link, late, link->place, link->length + 1}, next,
             fmax(from_ns, next->from_ns), fmin(to_ns, next->to_ns),
             (ns - direct_ns) * measure_overlap(next, from_ns, to_ns) / late_ns);
  }
}

static int compare_charges(gconstpointer a, gconstpointer b) {
  const SondeCharge *x = a, *y = b;
  return (x->process > y->process) - (x->process < y->process);
}

GArray *sonde_find_late_ranks(const SondeSurvey *survey) {
  guint count = survey->processes->len;
  g_autofree Party *parties = g_new0(Party, count);
  g_autoptr(SondeInterner) teams = sonde_interner_new(sizeof(TeamKey));
  g_autoptr(SondeInterner) rounds = sonde_interner_new(2 * sizeof(gint64));
  g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_autoptr(GArray) late_by_round = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(SondeInterner) collectives = sonde_interner_new(2 * sizeof(guint64));
  g_autoptr(GArray) last_arrivals = g_array_new(FALSE, FALSE, sizeof(Arrival));
  Finder self = {survey,      parties,       teams,
                 members,     rounds,        late_by_round,
                 collectives, last_arrivals, g_array_new(FALSE, FALSE, sizeof(SondeCharge))};
  for (guint32 process = 0; process < count; process++)
    add_party(&self, process);
  for (guint32 process = 0; process < count; process++) {
    const GArray *stays = get_process(&self, process)->stays;
    for (guint i = 0; i < stays->len; i++) {
      Stay stay = place_stay(&self, process, &g_array_index(stays, SondeRunStay, i));
      charge(&self,
             &(Link){NULL, process, stay.stay->group ? SONDE_AT_COLLECTIVE : SONDE_AT_MESSAGE},
             &stay, stay.from_ns, stay.to_ns, (double)stay.stay->ns);
    }
  }
  for (guint32 process = 0; process < count; process++) {
    g_array_unref(parties[process].stays);
    g_array_unref(parties[process].sends);
  }
  g_array_sort(self.charges, compare_charges);
  return self.charges;
}
