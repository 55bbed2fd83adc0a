#include "timeline-private.h"

#include "exporting.h"
#include "query/export-timeline.h"
#include "query/stacks.h"
#include "query/wording.h"

#include <glib/gi18n.h>
#include <math.h>

static SondeTimeline *get_timeline(gpointer self) {
  return SONDE_TIMELINE_PAGE(self)->timeline;
}

static SondeTimeline *begin_move(gpointer self) {
  sonde_timeline_remember(get_timeline(self));
  return get_timeline(self);
}

static double keep_within(double wanted, double from, double to) {
  return wanted >= from && wanted <= to ? wanted : (from + to) / 2;
}

// About the cursor, if that is in sight.
static void zoom_by(gpointer self, double time_factor, double row_factor) {
  SondeTimeline *timeline = begin_move(self);
  const SondeViewport *seen = &timeline->scene.viewport;
  sonde_timeline_zoom(timeline, time_factor, row_factor,
                      keep_within(timeline->cursor_ns, seen->from_ns, seen->to_ns),
                      keep_within(timeline->cursor_row + 0.5, seen->first_row, seen->end_row));
}

static void zoom(GSimpleAction *, GVariant *step, gpointer self) {
  zoom_by(self, exp2(-g_variant_get_int32(step)), 1);
}

static void zoom_rows(GSimpleAction *, GVariant *step, gpointer self) {
  zoom_by(self, 1, exp2(-g_variant_get_int32(step)));
}

static void get_way(GVariant *name, int *across, int *down) {
  int way = sonde_find_target(name, (const char *[]){"left", "right", "up", "down", NULL});
  *across = (way == 1) - (way == 0);
  *down = (way == 3) - (way == 2);
}

static void pan(GSimpleAction *, GVariant *way, gpointer self) {
  int across, down;
  get_way(way, &across, &down);
  sonde_timeline_pan(begin_move(self), 0.2 * across, 0.2 * down);
}

static void move_cursor(GSimpleAction *, GVariant *way, gpointer self) {
  SondeTimeline *timeline = get_timeline(self);
  SondeViewport seen = timeline->scene.viewport;
  int across, down;
  get_way(way, &across, &down);
  double ns = keep_within(timeline->cursor_ns, seen.from_ns, seen.to_ns) +
              across * (seen.to_ns - seen.from_ns) / 100;
  double row = keep_within(timeline->cursor_row + 0.5, seen.first_row, seen.end_row) + down;
  sonde_timeline_set_cursor(timeline, row, ns);
  sonde_timeline_pan(timeline, 0.5 * ((ns > seen.to_ns) - (ns < seen.from_ns)),
                     0.5 * ((row > seen.end_row) - (row < seen.first_row)));
}

static void home(GSimpleAction *, GVariant *, gpointer self) {
  sonde_timeline_move(begin_move(self), sonde_scene_get_home(&get_timeline(self)->scene));
}

static void undo(GSimpleAction *, GVariant *, gpointer self) {
  sonde_timeline_undo(get_timeline(self), FALSE);
}

static void redo(GSimpleAction *, GVariant *, gpointer self) {
  sonde_timeline_undo(get_timeline(self), TRUE);
}

static void zoom_to_selection(GSimpleAction *, GVariant *, gpointer self) {
  SondeTimeline *timeline = begin_move(self);
  SondeViewport viewport = timeline->scene.viewport;
  viewport.from_ns = (double)timeline->run->selection.from_ns;
  viewport.to_ns = (double)timeline->run->selection.to_ns;
  sonde_timeline_move(timeline, viewport);
}

static void select_seen(GSimpleAction *, GVariant *, gpointer self) {
  const SondeViewport *seen = &get_timeline(self)->scene.viewport;
  sonde_run_select_time(get_timeline(self)->run, seen->from_ns, seen->to_ns);
}

static void step_depth(GSimpleAction *, GVariant *step, gpointer self) {
  sonde_timeline_set_depth(
      get_timeline(self), MAX((int)get_timeline(self)->focus.depth + g_variant_get_int32(step), 0));
}

static void choose_tool(GSimpleAction *action, GVariant *name, gpointer data) {
  SondeTimelinePage *self = data;
  SondeTool tool = MAX(sonde_find_target(name, (const char *[]){"select", "pan", "zoom", NULL}), 0);
  g_simple_action_set_state(action, name);
  sonde_timeline_view_set_tool(self->rows, tool);
  sonde_timeline_view_set_tool(self->lower, tool);
}

static void choose_colouring(GSimpleAction *, GVariant *name, gpointer self) {
  sonde_timeline_set_by_state(get_timeline(self),
                              g_str_equal(g_variant_get_string(name, NULL), "state"));
}

static void choose_lower(GSimpleAction *action, GVariant *name, gpointer data) {
  SondeTimelinePage *self = data;
  g_simple_action_set_state(action, name);
  self->lower_kind = g_str_equal(g_variant_get_string(name, NULL), "summary")
                         ? SONDE_TIMELINE_SUMMARY
                         : SONDE_TIMELINE_DEPTHS;
  sonde_timeline_view_show(self->lower, self->timeline, self->lower_kind);
}

static void choose_order(GSimpleAction *action, GVariant *name, gpointer self) {
  g_simple_action_set_state(action, name);
  sonde_timeline_set_order(get_timeline(self), *g_variant_get_string(name, NULL)
                                                   ? g_variant_get_string(name, NULL)
                                                   : NULL);
}

static void show_idle(GSimpleAction *action, GVariant *shows, gpointer self) {
  g_simple_action_set_state(action, shows);
  sonde_timeline_set_shows_idle(get_timeline(self), g_variant_get_boolean(shows));
}

static void clear_highlight(GSimpleAction *, GVariant *, gpointer self) {
  sonde_run_set_highlight(get_timeline(self)->run, 0);
}

static void pop_up(GSimpleAction *, GVariant *name, gpointer data) {
  SondeTimelinePage *self = data;
  GtkMenuButton *buttons[] = {self->positions_button, self->colours_button, self->options_button};
  gtk_menu_button_popup(buttons[MAX(
      sonde_find_target(name, (const char *[]){"positions", "colours", "options", NULL}), 0)]);
}

// The row is that of the function at the chosen depth, and the source that of the line it stands
// at.
static void show_frame(GSimpleAction *, GVariant *where, gpointer data) {
  SondeTimelinePage *self = data;
  const SondeLens *lens = self->timeline->scene.lens;
  const SondeStackFrame *frames = (const SondeStackFrame *)self->frames->data;
  guint last = self->frames->len - 1,
        depth = lens->focus.is_by_state ? last : MIN(lens->focus.depth, last);
  gboolean to_source = g_str_equal(g_variant_get_string(where, NULL), "source");
  guint32 context = to_source && depth == last
                        ? sonde_cell_get_context(sonde_timeline_get_cursor_cell(self->timeline))
                        : lens->tree->nodes[frames[depth + to_source].node].context;
  gtk_widget_activate_action(data, "run.show-context", "(ubb)", context, to_source,
                             to_source && depth < last);
}

static void copy(GSimpleAction *, GVariant *, gpointer self) {
  g_autofree char *text = sonde_timeline_page_describe(self);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(self), text);
}

static void write_spans(gpointer scene, const SondeJob *job, FILE *stream, GError **) {
  sonde_export_timeline(scene, SONDE_RECORDS_CSV, job, stream);
}

static void write_events(gpointer scene, const SondeJob *job, FILE *stream, GError **) {
  sonde_export_trace_events(scene, G_MAXUINT, job, stream);
}

static void free_scene(gpointer scene) {
  sonde_scene_clear(scene);
  g_free(scene);
}

// Data is of the selection, as on the command line.
static void export_data(GSimpleAction *, GVariant *format, gpointer self) {
  const SondeTimeline *timeline = get_timeline(self);
  SondeSheet *sheet = timeline->run->sheet;
  SondeScene scene = {sonde_lens_ref(timeline->scene.lens),
                      sonde_list_timeline_rows(sheet, sonde_timeline_get_order(timeline))};
  scene.viewport = sonde_scene_get_selected(&scene, sheet->costs);
  gboolean is_csv = g_str_equal(g_variant_get_string(format, NULL), "csv");
  sonde_export(self, timeline->run->database, is_csv ? "timeline.csv" : "trace.json",
               is_csv ? write_spans : write_events, g_memdup2(&scene, sizeof scene), free_scene);
}

// A picture is of what is in sight.
static void export_picture(gpointer self, SondePictureKind kind, const char *what,
                           GVariant *format) {
  const SondeTimeline *timeline = get_timeline(self);
  g_autofree char *subject =
      kind == SONDE_PICTURE_DEPTHS
          ? sonde_profile_dup_label(sonde_scene_get_profile(&timeline->scene, timeline->cursor_row),
                                    FALSE)
          : sonde_lens_describe(timeline->scene.lens);
  sonde_export_picture(
      self, timeline->run->whole,
      &(SondePicture){kind, .scene = &timeline->scene, .row = timeline->cursor_row}, subject, what,
      g_variant_get_string(format, NULL));
}

static void export_rows(GSimpleAction *, GVariant *format, gpointer self) {
  export_picture(self, SONDE_PICTURE_TIMELINE, "timeline", format);
}

static void export_lower(GSimpleAction *, GVariant *format, gpointer self) {
  gboolean is_summary = SONDE_TIMELINE_PAGE(self)->lower_kind == SONDE_TIMELINE_SUMMARY;
  export_picture(self, is_summary ? SONDE_PICTURE_SUMMARY : SONDE_PICTURE_DEPTHS,
                 is_summary ? "summary" : "depths", format);
}

static const GActionEntry actions[] = {
    {"zoom", zoom, "i"},
    {"zoom-rows", zoom_rows, "i"},
    {"pan", pan, "s"},
    {"cursor", move_cursor, "s"},
    {"home", home},
    {"undo", undo},
    {"redo", redo},
    {"zoom-to-selection", zoom_to_selection},
    {"select-seen", select_seen},
    {"depth", step_depth, "i"},
    {"tool", choose_tool, "s", "'select'"},
    {"colour", choose_colouring, "s", "'function'"},
    {"lower", choose_lower, "s", "'depths'"},
    {"order", choose_order, "s", "''"},
    {"show-idle", NULL, NULL, "false", show_idle},
    {"clear-highlight", clear_highlight},
    {"pop-up", pop_up, "s"},
    {"show-frame", show_frame, "s"},
    {"copy", copy},
    {"export-data", export_data, "s"},
    {"export-rows", export_rows, "s"},
    {"export-lower", export_lower, "s"},
};

void sonde_timeline_page_add_actions(SondeTimelinePage *self) {
  self->actions = sonde_add_actions(self, "timeline", actions, G_N_ELEMENTS(actions));
  sonde_add_shortcuts(self, SONDE_KEYS_TIMELINE);
  sonde_add_shortcuts(self->rows, SONDE_KEYS_ROWS);
  sonde_timeline_page_update_actions(self);
}

void sonde_timeline_page_update_actions(SondeTimelinePage *self) {
  const SondeTimeline *timeline = self->timeline;
  gboolean is_ready = timeline->scene.lens && timeline->scene.rows->len;
  const struct {
    const char *name;
    gboolean is_enabled;
  } conditions[] = {{"undo", timeline->past->len > 0},
                    {"redo", timeline->future->len > 0},
                    {"zoom-to-selection", timeline->run->selection.has_time},
                    {"show-frame", self->frames && self->frames->len}};
  for (gsize i = 0; i < G_N_ELEMENTS(actions); i++) {
    gboolean is_enabled = is_ready;
    for (gsize k = 0; k < G_N_ELEMENTS(conditions); k++)
      is_enabled &= conditions[k].is_enabled || !g_str_equal(conditions[k].name, actions[i].name);
    sonde_enable_action(self->actions, actions[i].name, is_enabled);
  }
  sonde_show_action_state(self->actions, "colour",
                          g_variant_new_string(timeline->focus.is_by_state ? "state" : "function"));
}
