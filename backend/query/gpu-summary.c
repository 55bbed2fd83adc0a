#include "gpu-summary.h"

#include "grouping.h"
#include "tally-scan.h"
#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

enum { LEAST = SONDE_GPU_MEAN + 1, MOST, FIRST_OWN };

#define SHARED_COLUMNS(name, count)                                                                \
  {"name", name}, {"share", N_("Share"), SONDE_SHARE_UNIT}, {"time", N_("Time"), "s"},             \
      {"count", count, ""}, {"mean", N_("Mean"), "s"}, {"min", N_("Shortest"), "s"}, {             \
    "max", N_("Longest"), "s"                                                                      \
  }

static guint32 get_scope(const SondeCallTree *tree, guint32 context) {
  return tree->nodes[sonde_call_tree_get_frame(tree, context)].scope;
}

static SondeListingRow *reach_row(SondeGrouping *rows, SondeCallTree *tree,
                                  const SondeTallyScan *scan) {
  enum { NAME_ROOM = 50 };
  guint32 scope = get_scope(tree, scan->tally.place);
  SondeListingRow *row = sonde_grouping_reach(rows, scope, scan->tally.place,
                                              sonde_tally_scan_take(scan, scan->tally.amounts.ns));
  if (!row->cells[SONDE_GPU_NAME].text)
    row->cells[SONDE_GPU_NAME].text = sonde_listing_take_text(
        rows->listing, sonde_scope_dup_label(&tree->scopes[scope], NAME_ROOM));
  return row;
}

// Returns the time of all operations. One counts where it begins.
static double add_stream(const SondeGrouping *rows, SondeCallTree *tree, const SondeRegion *region,
                         guint32 profile) {
  guint64 start_ns, end_ns;
  sonde_database_get_time_range(tree->database, &start_ns, &end_ns);
  SondeTraceLine line = sonde_database_get_trace_line(tree->database, profile);
  double total = 0;
  for (guint64 i = sonde_trace_line_find(&line, start_ns + region->from_ns),
               end = sonde_trace_line_find(&line, start_ns + region->to_ns);
       i < end; i++) {
    SondeTraceElement element = sonde_trace_line_get(&line, i);
    double seconds = (double)(guint64)element.weight / 1e9;
    SondeListingRow *row = sonde_grouping_find(rows, get_scope(tree, element.context));
    total += seconds;
    if (!row || !element.context)
      continue;
    row->cells[LEAST].number =
        row->cells[SONDE_GPU_COUNT].number++ ? fmin(row->cells[LEAST].number, seconds) : seconds;
    row->cells[MOST].number = fmax(row->cells[MOST].number, seconds);
    row->cells[SONDE_GPU_TIME].number += seconds;
  }
  return total;
}

// The tallies have made the rows. The trace has each operation's own time.
static SondeListing *add_times(SondeGrouping *rows, SondeCallTree *tree,
                               const SondeRegion *region) {
  const SondeProfile *who = sonde_database_get_profiles(tree->database, NULL);
  double total = 0;
  for (guint i = 0; rows->listing->rows->len && i < region->profiles->len; i++)
    if (who[g_array_index(region->profiles, guint32, i)].gpu_stream >= 0)
      total += add_stream(rows, tree, region, g_array_index(region->profiles, guint32, i));
  SondeListing *listing = sonde_grouping_end(rows);
  for (guint i = listing->rows->len; i-- > 0;) {
    SondeListingRow *row = sonde_listing_get(listing, i);
    row->cells[SONDE_GPU_SHARE].number = row->cells[SONDE_GPU_TIME].number / total;
    row->cells[SONDE_GPU_MEAN].number =
        row->cells[SONDE_GPU_TIME].number / row->cells[SONDE_GPU_COUNT].number;
    if (row->cells[SONDE_GPU_COUNT].number == 0)
      g_array_remove_index_fast(listing->rows, i);
  }
  sonde_listing_sort(listing, SONDE_GPU_TIME, TRUE);
  return listing;
}

SondeListing *sonde_list_kernels(const SondeCosts *costs) {
  enum { BLOCKS = FIRST_OWN, THREADS, REGISTERS, SHARED, LAUNCHES };
  static const SondeListingColumn columns[] = {SHARED_COLUMNS(N_("Kernel"), N_("Launches")),
                                               {"blocks", N_("Blocks"), ""},
                                               {"threads per block", N_("Threads"), ""},
                                               {"registers", NULL, ""},
                                               {"shared bytes", NULL, "B"},
                                               {"", NULL, ""},
                                               {0}};
  SondeCallTree *tree = sonde_call_tree_get_whole(costs->tree);
  SondeGrouping rows = sonde_grouping_begin(columns);
  for (SondeTallyScan scan = {tree->database, &costs->region, SONDE_KINDS(GPU_KERNEL, GPU_KERNEL)};
       sonde_tally_scan_next(&scan);) {
    SondeListingRow *row = reach_row(&rows, tree, &scan);
    double launches = sonde_tally_scan_take(&scan, scan.tally.amounts.calls);
    row->cells[LAUNCHES].number += launches;
    row->cells[BLOCKS].number += sonde_tally_scan_take(&scan, scan.tally.amounts.transfers);
    row->cells[THREADS].number += launches * (guint16)scan.tally.subject;
    row->cells[REGISTERS].number += launches * (guint16)(scan.tally.subject >> 16);
    row->cells[SHARED].number += sonde_tally_scan_take(&scan, scan.tally.amounts.bytes);
  }
  for (guint i = 0; i < rows.listing->rows->len; i++)
    for (guint column = BLOCKS; column < LAUNCHES; column++)
      sonde_listing_get(rows.listing, i)->cells[column].number /=
          sonde_listing_get(rows.listing, i)->cells[LAUNCHES].number;
  return add_times(&rows, tree, &costs->region);
}

SondeListing *sonde_list_copies(const SondeCosts *costs) {
  enum { BYTES = FIRST_OWN, RATE, SECONDS };
  static const SondeListingColumn columns[] = {SHARED_COLUMNS(N_("Copy"), N_("Count")),
                                               {"bytes", N_("Bytes"), "B"},
                                               {"bytes per second", N_("Rate"), "B/s"},
                                               {"", NULL, "s"},
                                               {0}};
  SondeCallTree *tree = sonde_call_tree_get_whole(costs->tree);
  SondeGrouping rows = sonde_grouping_begin(columns);
  for (SondeTallyScan scan = {tree->database, &costs->region, SONDE_KINDS(GPU_UPLOAD, GPU_FILL)};
       sonde_tally_scan_next(&scan);) {
    SondeListingRow *row = reach_row(&rows, tree, &scan);
    row->cells[BYTES].number += sonde_tally_scan_take(&scan, scan.tally.amounts.bytes);
    row->cells[SECONDS].number += sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
    row->cells[RATE].number = row->cells[BYTES].number / row->cells[SECONDS].number;
  }
  return add_times(&rows, tree, &costs->region);
}
