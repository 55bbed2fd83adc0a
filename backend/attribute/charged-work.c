#include "charged-work.h"

enum { MOST_GAP_NS = 20000000 };

// The first that ends after `time_ns`.
static gsize find_work(const SondeWork *work, gsize count, guint64 time_ns) {
  gsize low = 0;
  while (low < count)
    if (work[(low + count) / 2].to_ns > time_ns)
      count = (low + count) / 2;
    else
      low = (low + count) / 2 + 1;
  return low;
}

static double measure_overlap(const SondeWork *work, const SondeCharge *charge) {
  return (double)(MIN(work->to_ns, charge->to_ns) - MAX(work->from_ns, charge->from_ns));
}

// The samples that a charge covers whole get it as a rate, so that it costs the same however many.
void sonde_spread_charges(const SondeCharge *charges, gsize n_charges, SondeWaitPlace place,
                          SondeWork *work, gsize count) {
  g_autofree double *ns_before = g_new0(double, count + 1),
                    *rate_changes = g_new0(double, count + 1);
  for (gsize i = 0; i < count; i++) {
    ns_before[i + 1] = ns_before[i] + (double)(work[i].to_ns - work[i].from_ns);
    work[i].ns = 0;
  }
  for (const SondeCharge *charge = charges; count && charge < charges + n_charges; charge++) {
    if (charge->place != place)
      continue;
    gsize first = find_work(work, count, charge->from_ns),
          end = find_work(work, count, charge->to_ns);
    end += end < count && work[end].from_ns < charge->to_ns;
    if (first + 1 >= end) {
      if (end && work[end - 1].to_ns + MOST_GAP_NS > charge->from_ns)
        work[end - 1].ns += (double)charge->ns;
      continue;
    }
    double head_ns = measure_overlap(&work[first], charge),
           tail_ns = measure_overlap(&work[end - 1], charge);
    double rate =
        (double)charge->ns / (head_ns + ns_before[end - 1] - ns_before[first + 1] + tail_ns);
    work[first].ns += rate * head_ns;
    work[end - 1].ns += rate * tail_ns;
    rate_changes[first + 1] += rate;
    rate_changes[end - 1] -= rate;
  }
  double rate = 0;
  for (gsize i = 0; i < count; i++) {
    rate += rate_changes[i];
    work[i].ns += rate * (double)(work[i].to_ns - work[i].from_ns);
  }
}
