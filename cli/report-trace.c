// The views that come from the trace: the timeline, and where threads stand.
#include "report.h"

#include "command.h"
#include "query/export-timeline.h"
#include "query/export.h"
#include "query/wording.h"
#include "report-cells.h"

#include <math.h>

static void print_shares(const SondeScene *scene, double threshold) {
  enum { NAME_ROOM = 60 };
  SondeRegion region = {scene->rows, (guint64)scene->viewport.from_ns,
                        (guint64)scene->viewport.to_ns};
  g_autoptr(GArray) shares = sonde_measure_region(scene->lens, &region, NULL, NULL);
  g_autofree char *subject = sonde_lens_describe(scene->lens);
  g_autoptr(SondeTable) table = sonde_table_new("rrrl");
  sonde_table_add(table, _("Running"));
  sonde_table_add(table, _("Waiting"));
  sonde_table_add(table, _("Share"));
  sonde_table_add(table, subject);
  for (guint i = 0; shares && i < shares->len; i++) {
    const SondeShare *share = &g_array_index(shares, SondeShare, i);
    if (share->fraction < threshold)
      continue;
    sonde_table_take(table, sonde_format_value(share->running_ns / 1e9, "s"));
    sonde_table_take(table, sonde_format_value(share->waiting_ns / 1e9, "s"));
    sonde_table_take(table, sonde_format_percent(share->fraction));
    sonde_table_take(table, sonde_lens_dup_label(scene->lens, share->key, NAME_ROOM));
  }
  sonde_table_print(table, 0, stdout);
}

static gboolean set_scene(const SondeReport *report, SondeScene *scene) {
  const SondeReportRequest *request = report->request;
  g_autoptr(SondePalette) palette = sonde_report_new_palette(report);
  const SondeScope *lit =
      request->scope ? sonde_report_find_function(report) : report->whole->scopes;
  if (!palette || !lit)
    return FALSE;
  SondeCallTree *tree = report->sheet->costs->tree;
  scene->rows = sonde_list_timeline_rows(
      report->sheet, request->words.metrics ? report->column / 2 : SONDE_ORDER_BY_RANK);
  if (sonde_report_wants_picture(report) || request->output == SONDE_OUTPUT_TEXT) {
    g_autoptr(SondeCosts) whole = sonde_costs_new(report->whole, NULL, NULL, NULL);
    g_autofree double *activity = sonde_measure_activity(whole);
    guint count = sonde_drop_idle_rows(scene->rows, report->sheet->costs, activity);
    if (count)
      sonde_say(ngettext("%u idle thread is left out. Name it with --threads to see it",
                         "%u idle threads are left out. Name them with --threads to see them",
                         count),
                count);
  }
  SondeFocus focus = {request->is_by_state,
                      request->words.depth ? request->depth : sonde_choose_depth(tree, scene->rows),
                      lit - tree->scopes};
  scene->lens = sonde_lens_new(tree, palette, focus);
  scene->viewport = sonde_scene_get_selected(scene, report->sheet->costs);
  if (scene->viewport.from_ns >= scene->viewport.to_ns)
    sonde_say(_("The run ends before “%s” begins"), request->words.time);
  return scene->viewport.from_ns < scene->viewport.to_ns;
}

int sonde_report_timeline(const SondeReport *report) {
  const SondeReportRequest *request = report->request;
  g_autoptr(GError) error = NULL;
  if (!sonde_require_trace(report->whole->database, &error))
    return sonde_fail(error, SONDE_EXIT_FAILURE);
  g_auto(SondeScene) scene = {0};
  if (!set_scene(report, &scene))
    return SONDE_EXIT_FAILURE;
  g_autofree char *subject = sonde_lens_describe(scene.lens);
  if (sonde_report_wants_picture(report))
    return sonde_report_picture(report, (SondePicture){SONDE_PICTURE_TIMELINE, .scene = &scene},
                                subject);
  if (request->output == SONDE_OUTPUT_TEXT)
    print_shares(&scene, request->threshold);
  else if (request->output == SONDE_OUTPUT_TRACE_JSON)
    sonde_export_trace_events(&scene, request->depth, NULL, stdout);
  else
    sonde_export_timeline(&scene, sonde_report_get_record_format(report), NULL, stdout);
  return sonde_finish_output();
}

static void print_stacks(const GArray *groups) {
  for (guint i = 0; i < groups->len; i++) {
    const SondeStackGroup *group = &g_array_index(groups, SondeStackGroup, i);
    g_autofree char *threads = sonde_stack_group_describe_threads(group);
    g_autofree char *state = sonde_stack_group_describe_state(group);
    g_autoptr(SondeTable) table = sonde_table_new("ll");
    for (guint depth = group->frames->len; depth-- > 0;) {
      const SondeStackFrame *frame = &g_array_index(group->frames, SondeStackFrame, depth);
      sonde_add_row_label(table, &(SondeRow){.scope = frame->function, .kind = frame->kind}, 0);
      sonde_table_add(table, frame->line ? frame->line->name : "");
    }
    printf("%s%s: %s\n", i ? "\n" : "", threads, state);
    sonde_table_print(table, 2, stdout);
  }
  if (!groups->len)
    puts(_("Every thread has ended."));
}

int sonde_report_stacks(const SondeReport *report) {
  SondeCallTree *tree = report->sheet->costs->tree;
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) groups = sonde_group_stacks(tree, &report->request->selection, &error);
  if (!groups)
    return sonde_fail(error, SONDE_EXIT_FAILURE);
  if (report->request->output == SONDE_OUTPUT_CSV)
    sonde_export_stacks_csv(tree, groups, stdout);
  else if (report->request->output == SONDE_OUTPUT_JSON)
    sonde_export_stacks_json(tree, groups, stdout);
  else
    print_stacks(groups);
  return sonde_finish_output();
}
