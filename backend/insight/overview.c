#include "overview.h"

#include "assessment.h"
#include "query/gpu-summary.h"
#include "query/wording.h"
#include "ranking.h"
#include "study/comparison.h"
#include "study/scaling.h"
#include "study/study.h"
#include "verdict.h"

#include <glib/gi18n.h>
#include <math.h>

enum { NAME_ROOM = 50, MOST_ROWS = 30 };

static const char no_samples[] = N_("There are no samples here."),
                  no_gpu[] = N_(
                      "There is no such work of a GPU here. Record with “-e gpu” to measure it."),
                  no_comparison[] = N_("This is no comparison. “sonde compare” makes one."),
                  no_scaling[] = N_("This is no scaling study. “sonde scaling” makes one.");

const SondeOverviewHeading sonde_overview_headings[] = {
    {N_("Where the Time Went"), N_("Summed over the threads that do more than wait"), no_samples,
     SONDE_N_ACTIVITIES},
    {N_("Processor Use"), N_("How many threads did what, over time"), N_("This needs a trace.")},
    {N_("Findings"), N_("By the elapsed time that fixing each could save at most"),
     // xgettext:no-c-format
     N_("No rule has found a problem that costs 4% of the time or more."), 5},
    {N_("GPU Kernels"), N_("Blocks and threads a block are means over the launches"), no_gpu, 6},
    {N_("GPU Copies"), N_("The share is of all the GPU’s time"), no_gpu, 4},
    {N_("Hottest Functions"), N_("By their own cost, without what they call"), no_samples, 6},
    {N_("Hottest Loops"), N_("The time is that of the busiest thread"),
     N_("There are no hot loops here."), 6},
    {N_("Cycles per Instruction"),
     N_("At most how many each cause can explain. The causes overlap"),
     N_("Record with “-e cycles -e instructions” to see this."), 6},
    {N_("Totals"), N_("The mean of each side’s runs"), no_comparison, 8},
    {N_("Changes"), N_("In each function’s own cost, the largest first"), no_comparison, 12},
    {N_("Scaling"), N_("Against the smallest size"), no_scaling, SONDE_MOST_STUDY_RUNS},
    {N_("Scaling Loss"), N_("The time that the largest size takes more, as a share of its whole"),
     no_scaling, 10}};

static SondeListing *list_split(const SondeEvidence *evidence) {
  static const SondeListingColumn columns[] = {{"activity", N_("Activity")},
                                               {"seconds", N_("Time"), "s"},
                                               {"share", N_("Share"), SONDE_SHARE_UNIT},
                                               {"", NULL, SONDE_INDEX_UNIT},
                                               {0}};
  SondeListing *split = sonde_listing_new(columns);
  double total = 0;
  for (SondeActivity activity = SONDE_ACTIVITY_COMPUTING; activity < SONDE_N_ACTIVITIES; activity++)
    total += evidence->by_activity[activity];
  for (SondeActivity activity = SONDE_ACTIVITY_COMPUTING; activity < SONDE_N_ACTIVITIES;
       activity++) {
    double seconds = evidence->by_activity[activity];
    if (seconds > 0)
      *sonde_listing_reach(split, split->rows->len) = (SondeListingRow){
          {{.text = sonde_activity_get_label(activity)}, {seconds}, {seconds / total}, {activity}}};
  }
  return split;
}

// Of very many threads, some stand for the rest.
static SondeListing *list_use(const SondeEvidence *evidence) {
  enum { N_STEPS = 100, PROBES_PER_STEP = 16, MOST_THREADS = 256 };
  static const SondeListingColumn columns[] = {
      {"from", N_("From"), SONDE_MOMENT_UNIT}, {"to", NULL, SONDE_MOMENT_UNIT}, {0}};
  SondeListing *use = sonde_add_activity_columns(sonde_listing_new(columns), SONDE_RATIO_UNIT);
  if (!evidence->busiest || evidence->elapsed <= 0)
    return use;
  double from = (double)evidence->costs->region.from_ns / 1e9, step = evidence->elapsed / N_STEPS;
  for (guint i = 0; i < N_STEPS; i++)
    *sonde_listing_reach(use, i) = (SondeListingRow){{{from + i * step}, {from + (i + 1) * step}}};
  const SondeLens *states = evidence->states;
  g_autoptr(SondeProbes) probes =
      sonde_probes_new(from * 1e9, (from + evidence->elapsed) * 1e9, N_STEPS * PROBES_PER_STEP);
  guint n_picked = MIN(evidence->n_threads, MOST_THREADS);
  for (guint i = 0; i < n_picked; i++) {
    guint place = sonde_pick_nth(i, n_picked, 0, evidence->n_threads);
    SondeCell cells[N_STEPS * PROBES_PER_STEP];
    sonde_trace_index_probe(
        sonde_trace_get_index(evidence->tree->trace),
        g_array_index(evidence->balance.threads, SondeThreadTime, place).profile, probes, cells);
    for (guint k = 0; k < G_N_ELEMENTS(cells); k++)
      if (sonde_lens_get_key(states, cells[k]))
        sonde_listing_get(use, k / PROBES_PER_STEP)
            ->cells[SONDE_USE_COMPUTING + sonde_lens_get_key(states, cells[k]) -
                    SONDE_ACTIVITY_COMPUTING]
            .number += (double)evidence->n_threads / n_picked / PROBES_PER_STEP;
  }
  return use;
}

static SondeListing *list_functions(SondeSheet *sheet) {
  const SondeCosts *costs = sheet->costs;
  const char *unit = costs->n_metrics ? costs->metrics[costs->main_metric].unit : "";
  SondeListing *functions =
      sonde_listing_new((const SondeListingColumn[]){{"function", N_("Function")},
                                                     {"place", N_("Where")},
                                                     {"exclusive", N_("Itself"), unit},
                                                     {"share", N_("Share"), SONDE_SHARE_UNIT},
                                                     {0}});
  g_autoptr(SondeTree) tree = sonde_tree_new(sheet, SONDE_VIEW_FUNCTIONS);
  guint column = sonde_column(costs->main_metric, SONDE_EXCLUSIVE);
  for (guint i = 0; costs->n_metrics && i < MIN(sonde_tree_count_children(tree, 0), MOST_ROWS);
       i++) {
    guint32 id = sonde_tree_get_child(tree, 0, i);
    double cost = sonde_tree_get_value(tree, id, column);
    if (!(cost > 0))
      break;
    SondeListingRow *row = sonde_rank_row(functions, tree, id, costs->main_metric);
    row->cells[2].number = cost;
    row->cells[3].number = cost / sheet->totals[column];
  }
  return functions;
}

static char *describe_vectors(const SondeHotLoop *loop, guint offered_bits) {
  if (loop->vector_bits <= 64)
    return g_strdup(loop->vector_bits ? _("scalar") : "");
  return offered_bits ? g_strdup_printf(_("%u of %u bits"), loop->vector_bits, offered_bits)
                      : g_strdup_printf(_("%u bits"), loop->vector_bits);
}

static SondeListing *list_loops(const SondeEvidence *evidence, const SondeHotCode *code) {
  static const SondeListingColumn columns[] = {{"function", N_("Loop in")},
                                               {"place", N_("Where")},
                                               {"arithmetic", N_("Arithmetic")},
                                               {"divisions", N_("Dividing"), SONDE_SHARE_UNIT},
                                               {"library calls", N_("In calls"), SONDE_SHARE_UNIT},
                                               {"seconds", N_("Time"), "s"},
                                               {0}};
  SondeCallTree *tree = evidence->tree;
  SondeListing *loops = sonde_listing_new(columns);
  for (guint i = 0; i < MIN(code->loops->len, MOST_ROWS); i++) {
    const SondeHotLoop *loop = &g_array_index(code->loops, SondeHotLoop, i);
    const SondeNode *node = &tree->nodes[loop->node];
    if (loop->seconds < 0.005 * evidence->elapsed)
      break;
    *sonde_listing_reach(loops, i) = (SondeListingRow){
        {{.text = sonde_listing_take_text(
              loops,
              sonde_scope_dup_label(&tree->scopes[tree->nodes[node->frame].scope], NAME_ROOM))},
         {.text = sonde_listing_take_text(
              loops, g_strdup(tree->scopes[node->scope].name + strlen("loop at ")))},
         {.text = sonde_listing_take_text(loops, describe_vectors(loop, code->offered_bits))},
         {loop->dividing / loop->seconds},
         {loop->calling / loop->seconds},
         {loop->seconds}},
        node->context};
  }
  return loops;
}

static gboolean fill_run(SondeOverview *self, SondeSheet *sheet, const SondeJob *job) {
  g_autoptr(SondeEvidence) evidence = sonde_evidence_new(sheet->costs, job);
  if (!evidence)
    return FALSE;
  g_auto(SondeHotCode) code = sonde_examine_hot_code(evidence);
  *self = (SondeOverview){NULL,
                          evidence->elapsed,
                          evidence->n_threads,
                          {list_split(evidence), list_use(evidence),
                           sonde_list_findings(evidence, &code), sonde_list_kernels(sheet->costs),
                           sonde_list_copies(sheet->costs), list_functions(sheet),
                           list_loops(evidence, &code), sonde_assess_functions(evidence)}};
  self->verdict = sonde_dup_verdict(evidence, self);
  return TRUE;
}

SondeOverview *sonde_overview_new(SondeSheet *sheet, const SondeJob *job) {
  g_autoptr(SondeOverview) self = g_atomic_rc_box_new0(SondeOverview);
  SondeCallTree *tree = sheet->costs->tree;
  SondeStudyKind kind = sonde_study_get_kind(tree->database);
  if (kind == SONDE_COMPARISON)
    sonde_fill_comparison(self, tree);
  else if (kind)
    sonde_fill_scaling(self, tree, kind == SONDE_WEAK_SCALING);
  if (!self->verdict && !fill_run(self, sheet, job))
    return NULL;
  g_autofree char *verdict = self->verdict;
  self->verdict = sonde_dup_printable(verdict);
  return g_steal_pointer(&self);
}

SondeOverview *sonde_overview_ref(SondeOverview *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  SondeOverview *self = data;
  for (SondeOverviewPart part = 0; part < SONDE_N_OVERVIEW_PARTS; part++)
    g_clear_pointer(&self->parts[part], sonde_listing_free);
  g_free(self->verdict);
}

void sonde_overview_unref(SondeOverview *self) {
  g_atomic_rc_box_release_full(self, clear);
}

guint sonde_overview_count_first(const SondeOverview *self, SondeOverviewPart part, guint times) {
  const SondeListing *listing = self->parts[part];
  guint count = MIN(times * sonde_overview_headings[part].n_first, listing->rows->len);
  while (part == SONDE_OVERVIEW_CHANGES && count > 1 &&
         sonde_listing_get(listing, count - 1)->cells[SONDE_CHANGE_AMOUNT].number == 0)
    count--;
  return count;
}

char *sonde_overview_dup_saving(const SondeOverview *self, guint finding) {
  double seconds = sonde_listing_get(self->parts[SONDE_OVERVIEW_FINDINGS], finding)
                       ->cells[SONDE_FINDING_SECONDS]
                       .number;
  g_autofree char *time = sonde_format_value(seconds, "s"),
                  *share = sonde_format_percent(seconds / self->elapsed);
  return *time ? g_strdup_printf(_("up to %s, %s of the run"), time, share) : g_strdup("");
}
