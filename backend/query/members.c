#include "members.h"

#include <stdlib.h>

static int compare_members(const void *a, const void *b) {
  const SondeMember *x = a, *y = b;
  if (x->scope != y->scope)
    return x->scope < y->scope ? -1 : 1;
  if (x->site != y->site)
    return x->site < y->site ? -1 : 1;
  return (x->node > y->node) - (x->node < y->node);
}

#define FIELD(member) G_STRUCT_MEMBER(guint32, member, field)

// A stable radix sort, which does nothing where the field is in order.
static void sort_by(SondeMember *members, guint count, gsize field) {
  enum { DIGIT_BITS = 10, N_DIGITS = 1 << DIGIT_BITS };
  guint32 bits = FIELD(members);
  gboolean is_sorted = TRUE;
  for (guint i = 1; i < count; i++) {
    bits |= FIELD(&members[i]);
    is_sorted &= FIELD(&members[i - 1]) <= FIELD(&members[i]);
  }
  if (is_sorted)
    return;
  g_autofree SondeMember *spare = g_new(SondeMember, count);
  SondeMember *from = members, *to = spare;
  for (guint shift = 0; shift < 32 && bits >> shift; shift += DIGIT_BITS) {
    guint starts[N_DIGITS + 1] = {0};
    for (guint i = 0; i < count; i++)
      starts[(FIELD(&from[i]) >> shift) % N_DIGITS + 1]++;
    for (guint digit = 0; digit < N_DIGITS; digit++)
      starts[digit + 1] += starts[digit];
    for (guint i = 0; i < count; i++)
      to[starts[(FIELD(&from[i]) >> shift) % N_DIGITS]++] = from[i];
    SondeMember *sorted = to;
    to = from;
    from = sorted;
  }
  if (from != members)
    memcpy(members, from, count * sizeof *members);
}

void sonde_members_sort(SondeMember *members, guint count) {
  enum { FEW = 200 };
  if (count > FEW) {
    sort_by(members, count, offsetof(SondeMember, node));
    sort_by(members, count, offsetof(SondeMember, site));
    sort_by(members, count, offsetof(SondeMember, scope));
  } else if (count > 1) {
    qsort(members, count, sizeof *members, compare_members);
  }
}
