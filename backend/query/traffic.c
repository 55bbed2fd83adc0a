#include "traffic.h"

#include "grouping.h"
#include "libraries.h"
#include "tally-scan.h"
#include "wording.h"

#include <glib/gi18n.h>

enum { NAME_ROOM = 50 };

static SondeTallyScan begin_scan(const SondeCosts *costs, guint32 kinds) {
  return (SondeTallyScan){costs->tree->database, &costs->region, kinds};
}

static SondeListing *mark_if_estimated(SondeListing *listing, const SondeCosts *costs) {
  listing->is_estimated = sonde_facts_get_number(sonde_database_get_facts(costs->tree->database),
                                                 "estimated_mpi_calls") > 0;
  return listing;
}

static guint64 get_site_key(SondeCallTree *tree, guint32 function, guint32 call) {
  return (guint64)tree->nodes[function].scope << 32 | sonde_call_tree_get_site(tree, call);
}

static void name_site(SondeListing *listing, SondeListingRow *row, SondeCallTree *tree,
                      guint32 function, guint32 call) {
  if (row->cells[SONDE_SITE_FUNCTION].text)
    return;
  const SondeScope *caller =
      &tree->scopes[tree->nodes[sonde_call_tree_get_caller(tree, call)].scope];
  const char *name = sonde_listing_take_text(
      listing, sonde_scope_dup_label(&tree->scopes[tree->nodes[function].scope], NAME_ROOM));
  row->cells[SONDE_SITE_FUNCTION].text = name + g_str_has_prefix(name, "PMPI_");
  row->cells[SONDE_SITE_CALLER].text =
      sonde_listing_take_text(listing, sonde_scope_dup_label(caller, NAME_ROOM));
  row->cells[SONDE_SITE_PLACE].text = sonde_listing_take_text(
      listing, sonde_scope_dup_place(tree, &tree->scopes[sonde_call_tree_get_site(tree, call)]));
}

// The outermost of the frames of libraries that lead down to `frame`.
static guint32 find_call(SondeCallTree *tree, const SondeLibrary *libraries, guint32 frame,
                         SondeLibrary only) {
  for (guint32 caller; (caller = sonde_call_tree_get_caller(tree, frame)); frame = caller) {
    SondeLibrary library = libraries[tree->nodes[caller].scope];
    if (only ? library != only : !library)
      break;
  }
  return frame;
}

// What leads to the line of the program's own that made a call.
static guint32 find_call_context(SondeCallTree *tree, const SondeLibrary *libraries,
                                 guint32 context) {
  guint32 frame = sonde_call_tree_get_frame(tree, context);
  return tree->nodes[find_call(tree, libraries, frame, SONDE_LIBRARY_NONE)].context;
}

SondeListing *sonde_list_mpi_sites(const SondeCosts *costs) {
  static const SondeListingColumn columns[] = {{"function", N_("Call")},
                                               {"caller", N_("From")},
                                               {"place", N_("Where")},
                                               {"time", N_("Time"), "s"},
                                               {"calls", N_("Calls"), ""},
                                               {"bytes sent", N_("Sent"), "B"},
                                               {"bytes received", N_("Received"), "B"},
                                               {0}};
  SondeCallTree *tree = sonde_call_tree_get_whole(costs->tree);
  g_autofree SondeLibrary *libraries = sonde_classify_scopes(tree);
  SondeGrouping sites = sonde_grouping_begin(columns);
  for (SondeTallyScan scan = begin_scan(costs, SONDE_KINDS(MPI, COLLECTIVE));
       sonde_tally_scan_next(&scan);) {
    guint32 function = sonde_call_tree_find_host(tree, tree->node_by_context[scan.tally.place]);
    guint32 call = find_call(tree, libraries, function, SONDE_LIBRARY_MPI);
    double seconds = sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
    gboolean is_incoming =
        scan.tally.kind == SONDE_TALLY_RECEIVE || scan.tally.kind == SONDE_TALLY_GET;
    SondeListingRow *row = sonde_grouping_reach(&sites, get_site_key(tree, function, call),
                                                tree->nodes[call].context, seconds);
    name_site(sites.listing, row, tree, function, call);
    row->cells[SONDE_SITE_TIME].number += seconds;
    row->cells[SONDE_SITE_CALLS].number += sonde_tally_scan_take(&scan, scan.tally.amounts.calls);
    row->cells[is_incoming ? SONDE_SITE_RECEIVED : SONDE_SITE_SENT].number +=
        sonde_tally_scan_take(&scan, scan.tally.amounts.bytes);
  }
  sonde_listing_sort(sites.listing, SONDE_SITE_TIME, TRUE);
  return mark_if_estimated(sonde_grouping_end(&sites), costs);
}

// Its rows lead to a profile, and not to a context.
static void name_culprits(SondeListing *causes, guint column, const SondeListing *culprits,
                          const SondeDatabase *database) {
  for (guint i = 0; i < causes->rows->len; i++)
    sonde_listing_get(causes, i)->cells[column].text = sonde_listing_take_text(
        causes, sonde_profile_dup_label(sonde_database_get_profiles(database, NULL) +
                                            sonde_listing_get(culprits, i)->context,
                                        FALSE));
}

SondeListing *sonde_list_wait_causes(const SondeCosts *costs) {
  enum { WHO = SONDE_SITE_PLACE + 1, TIME };
  static const SondeListingColumn columns[] = {
      {"function", N_("Function")},   {"caller", N_("From")},           {"place", N_("Where")},
      {"mostly on", N_("Mostly on")}, {"time", N_("Wait caused"), "s"}, {0}};
  SondeCallTree *tree = sonde_call_tree_get_whole(costs->tree);
  g_autofree SondeLibrary *libraries = sonde_classify_scopes(tree);
  SondeGrouping causes = sonde_grouping_begin(columns), culprits = sonde_grouping_begin(columns);
  for (SondeTallyScan scan = begin_scan(costs, SONDE_KINDS(BLAME, BLAME));
       sonde_tally_scan_next(&scan);) {
    guint32 function = sonde_call_tree_get_frame(tree, scan.tally.place);
    while (libraries[tree->nodes[function].scope] && sonde_call_tree_get_caller(tree, function))
      function = sonde_call_tree_get_caller(tree, function);
    double seconds = sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
    guint64 key = get_site_key(tree, function, function);
    SondeListingRow *row =
        sonde_grouping_reach(&causes, key, tree->nodes[function].context, seconds);
    sonde_grouping_reach(&culprits, key, scan.profile, seconds);
    name_site(causes.listing, row, tree, function, function);
    row->cells[TIME].number += seconds;
  }
  g_autoptr(SondeListing) by_profile = sonde_grouping_end(&culprits);
  name_culprits(causes.listing, WHO, by_profile, tree->database);
  sonde_listing_sort(causes.listing, TIME, TRUE);
  return sonde_grouping_end(&causes);
}

static SondeListing *list_sizes(const SondeCosts *costs, guint32 kinds) {
  static const SondeListingColumn columns[] = {{"from", N_("From"), SONDE_BOUND_UNIT},
                                               {"to", N_("Below"), SONDE_BOUND_UNIT},
                                               {"messages", N_("Messages"), ""},
                                               {"collectives", N_("Collectives"), ""},
                                               {"reads", N_("Reads"), ""},
                                               {"writes", N_("Writes"), ""},
                                               {"bytes", N_("Bytes"), "B"},
                                               {0}};
  static const guint8 by_kind[SONDE_N_TALLY_KINDS] = {[SONDE_TALLY_SEND] = SONDE_SIZE_MESSAGES,
                                                      [SONDE_TALLY_GET] = SONDE_SIZE_MESSAGES,
                                                      [SONDE_TALLY_COLLECTIVE] =
                                                          SONDE_SIZE_COLLECTIVES,
                                                      [SONDE_TALLY_READ] = SONDE_SIZE_READS,
                                                      [SONDE_TALLY_WRITE] = SONDE_SIZE_WRITES};
  SondeCallTree *tree = sonde_call_tree_get_whole(costs->tree);
  g_autofree SondeLibrary *libraries = sonde_classify_scopes(tree);
  SondeGrouping sizes = sonde_grouping_begin(columns);
  for (guint64 class = 0; class < SONDE_N_SIZE_CLASSES; class ++)
    *sonde_grouping_reach(&sizes, class, 0, 0) =
        (SondeListingRow){{{(double)((1ull << class) >> 1)}, {(double)(1ull << class)}}};
  guint first = SONDE_N_SIZE_CLASSES, end = 0;
  for (SondeTallyScan scan = begin_scan(costs, kinds); sonde_tally_scan_next(&scan);) {
    double count = sonde_tally_scan_take(&scan, scan.tally.amounts.transfers);
    if (count == 0)
      continue;
    SondeListingRow *row = sonde_grouping_reach(
        &sizes, scan.tally.size_class, find_call_context(tree, libraries, scan.tally.place), count);
    row->cells[by_kind[scan.tally.kind]].number += count;
    row->cells[SONDE_SIZE_BYTES].number += sonde_tally_scan_take(&scan, scan.tally.amounts.bytes);
    first = MIN(first, scan.tally.size_class);
    end = MAX(end, scan.tally.size_class + 1u);
  }
  g_array_remove_range(g_array_set_size(sizes.listing->rows, end), 0, MIN(first, end));
  return sonde_grouping_end(&sizes);
}

SondeListing *sonde_list_message_sizes(const SondeCosts *costs) {
  return mark_if_estimated(
      list_sizes(costs, SONDE_KINDS(SEND, SEND) | SONDE_KINDS(GET, COLLECTIVE)), costs);
}

SondeListing *sonde_list_io_sizes(const SondeCosts *costs) {
  return list_sizes(costs, SONDE_KINDS(READ, WRITE));
}

SondeListing *sonde_list_pairs(const SondeCosts *costs) {
  static const SondeListingColumn columns[] = {{"from", N_("From rank"), SONDE_INDEX_UNIT},
                                               {"to", N_("To rank"), SONDE_INDEX_UNIT},
                                               {"bytes", N_("Bytes"), "B"},
                                               {"messages", N_("Messages"), ""},
                                               {"time", N_("Time"), "s"},
                                               {0}};
  SondeCallTree *tree = sonde_call_tree_get_whole(costs->tree);
  g_autofree SondeLibrary *libraries = sonde_classify_scopes(tree);
  SondeGrouping pairs = sonde_grouping_begin(columns);
  for (SondeTallyScan scan = begin_scan(costs, SONDE_KINDS(SEND, GET));
       sonde_tally_scan_next(&scan);) {
    if (!scan.tally.subject)
      continue;
    guint32 own = sonde_tally_scan_get_rank(&scan), peer = scan.tally.subject - 1;
    guint32 from = scan.tally.kind == SONDE_TALLY_SEND ? own : peer,
            to = scan.tally.kind == SONDE_TALLY_SEND ? peer : own;
    // The sender has counted the message already. The receiver adds only its time.
    double counts = scan.tally.kind != SONDE_TALLY_RECEIVE;
    double bytes = counts * sonde_tally_scan_take(&scan, scan.tally.amounts.bytes);
    SondeListingRow *row =
        sonde_grouping_reach(&pairs, (guint64)from << 32 | to,
                             find_call_context(tree, libraries, scan.tally.place), bytes);
    row->cells[SONDE_PAIR_FROM].number = from;
    row->cells[SONDE_PAIR_TO].number = to;
    row->cells[SONDE_PAIR_BYTES].number += bytes;
    row->cells[SONDE_PAIR_MESSAGES].number +=
        counts * sonde_tally_scan_take(&scan, scan.tally.amounts.transfers);
    row->cells[SONDE_PAIR_TIME].number += sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
  }
  sonde_listing_sort(pairs.listing, SONDE_PAIR_TO, FALSE);
  sonde_listing_sort(pairs.listing, SONDE_PAIR_FROM, FALSE);
  return mark_if_estimated(sonde_grouping_end(&pairs), costs);
}

SondeListing *sonde_list_files(const SondeCosts *costs) {
  enum { NAME, WRITTEN, WRITES, READ, READS, CALLS, TIME, BYTES };
  static const SondeListingColumn columns[] = {{"file", N_("File")},
                                               {"bytes written", N_("Written"), "B"},
                                               {"writes", N_("Writes"), ""},
                                               {"bytes read", N_("Read"), "B"},
                                               {"reads", N_("Reads"), ""},
                                               {"calls", N_("Calls"), ""},
                                               {"time", N_("Time"), "s"},
                                               {"bytes", NULL, "B"},
                                               {0}};
  SondeCallTree *tree = sonde_call_tree_get_whole(costs->tree);
  g_autofree SondeLibrary *libraries = sonde_classify_scopes(tree);
  SondeGrouping files = sonde_grouping_begin(columns);
  for (SondeTallyScan scan = begin_scan(costs, SONDE_KINDS(FILE, WRITE));
       sonde_tally_scan_next(&scan);) {
    const char *name = sonde_database_get_subject(tree->database, scan.tally.subject);
    double bytes = sonde_tally_scan_take(&scan, scan.tally.amounts.bytes);
    SondeListingRow *row = sonde_grouping_reach(
        &files, scan.tally.subject, find_call_context(tree, libraries, scan.tally.place), bytes);
    gboolean is_read = scan.tally.kind == SONDE_TALLY_READ;
    if (!row->cells[NAME].text)
      row->cells[NAME].text =
          sonde_listing_take_text(files.listing, g_strdup(name ? name : "<other files>"));
    row->cells[is_read ? READ : WRITTEN].number += bytes;
    row->cells[is_read ? READS : WRITES].number +=
        sonde_tally_scan_take(&scan, scan.tally.amounts.transfers);
    row->cells[CALLS].number += sonde_tally_scan_take(&scan, scan.tally.amounts.calls);
    row->cells[TIME].number += sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
    row->cells[BYTES].number += bytes;
  }
  sonde_listing_sort(files.listing, TIME, TRUE);
  sonde_listing_sort(files.listing, BYTES, TRUE);
  return sonde_grouping_end(&files);
}
