#include "timeline.h"

#include <math.h>

G_DEFINE_FINAL_TYPE(SondeTimeline, sonde_timeline, G_TYPE_OBJECT)

typedef struct {
  SondeSheet *sheet;
  SondeCosts *whole;
  SondePalette *palette;
  SondeFocus focus;
  guint order, n_idle;
  gboolean shows_idle;
  double *activity; // The timeline's, or else a new one.
  gboolean owns_activity;
  SondeScene scene; // At first the last one, of which what still holds is kept.
} Making;

static gboolean is_lens_for(const SondeLens *lens, const Making *self) {
  return lens && lens->tree == self->sheet->costs->tree && lens->palette == self->palette &&
         !memcmp(&lens->focus, &self->focus, sizeof self->focus);
}

static void make_scene(gpointer data, const SondeJob *) {
  Making *self = data;
  if ((self->owns_activity = !self->activity))
    self->activity = sonde_measure_activity(self->whole);
  g_autoptr(GArray) rows = sonde_list_timeline_rows(self->sheet, self->order);
  self->n_idle =
      self->shows_idle ? 0 : sonde_drop_idle_rows(rows, self->sheet->costs, self->activity);
  GArray *old = self->scene.rows;
  if (!old || old->len != rows->len ||
      (rows->len && memcmp(old->data, rows->data, rows->len * sizeof(guint32)) != 0)) {
    g_clear_pointer(&self->scene.rows, g_array_unref);
    self->scene.rows = g_steal_pointer(&rows);
  }
  if (self->focus.depth == G_MAXUINT)
    self->focus.depth = sonde_choose_depth(self->sheet->costs->tree, self->scene.rows);
  if (is_lens_for(self->scene.lens, self))
    return;
  g_clear_pointer(&self->scene.lens, sonde_lens_unref);
  self->scene.lens = sonde_lens_new(self->sheet->costs->tree, self->palette, self->focus);
}

// The first that is about as busy as any: a main thread may do nothing but wait.
static guint choose_first_row(const SondeScene *scene, const double *activity) {
  for (guint row = 0; row < scene->rows->len; row++)
    if (activity[g_array_index(scene->rows, guint32, row)] >= 0.5)
      return row;
  return 0;
}

// One at which the row works, from the middle of the run on.
static double choose_first_moment(const SondeScene *scene, guint row) {
  enum { N_PROBES = 64 };
  SondeCell cells[N_PROBES] = {0};
  g_autoptr(SondeProbes) probes = sonde_probes_new(0, scene->viewport.to_ns, N_PROBES);
  if (scene->rows->len)
    sonde_scene_probe(scene, row, probes, cells);
  guint at = N_PROBES / 2;
  for (guint i = 0; i < N_PROBES && (!cells[at] || sonde_cell_is_waiting(cells[at])); i++)
    at = (at + 1) % N_PROBES;
  return (double)(probes->ticks[at] << probes->shift);
}

// The cursor stays on its thread. Another number of rows brings them all into sight.
static void on_made(gpointer owner, gpointer data) {
  SondeTimeline *self = owner;
  Making *done = data;
  g_auto(SondeScene) old = self->scene;
  self->scene = sonde_scene_copy(&done->scene);
  self->activity = done->activity;
  done->owns_activity = FALSE;
  self->focus.depth = done->focus.depth;
  self->n_idle = done->n_idle;
  SondeViewport home = sonde_scene_get_home(&self->scene);
  self->scene.viewport = old.lens ? old.viewport : home;
  if (old.lens && old.rows->len != self->scene.rows->len) {
    self->scene.viewport.first_row = 0;
    self->scene.viewport.end_row = home.end_row;
  }
  guint32 profile = old.lens && self->cursor_row < old.rows->len
                        ? g_array_index(old.rows, guint32, self->cursor_row)
                        : G_MAXUINT32;
  self->cursor_row = choose_first_row(&self->scene, self->activity);
  if (!old.lens)
    self->cursor_ns = choose_first_moment(&self->scene, self->cursor_row);
  for (guint row = 0; row < self->scene.rows->len; row++)
    self->cursor_row =
        g_array_index(self->scene.rows, guint32, row) == profile ? row : self->cursor_row;
  g_signal_emit_by_name(self, "changed");
}

static void free_making(gpointer data) {
  Making *self = data;
  sonde_sheet_unref(self->sheet);
  sonde_costs_unref(self->whole);
  sonde_palette_unref(self->palette);
  sonde_scene_clear(&self->scene);
  if (self->owns_activity)
    g_free(self->activity);
  g_free(self);
}

guint sonde_timeline_get_order(const SondeTimeline *self) {
  int metric = self->order ? sonde_metrics_find(self->run->sheet->metrics, self->order) : -1;
  return metric < 0 ? SONDE_ORDER_BY_RANK : (guint)metric;
}

static void remake(SondeTimeline *self) {
  static const SondeWorkType type = {make_scene, on_made, free_making};
  SondeRun *run = self->run;
  if (!self->is_awake)
    return;
  self->focus.highlight = self->is_plain ? 0 : run->highlight;
  Making making = {.sheet = sonde_sheet_ref(run->sheet),
                   .whole = sonde_costs_ref(run->whole),
                   .palette = sonde_palette_ref(run->palette),
                   .focus = self->focus,
                   .order = sonde_timeline_get_order(self),
                   .shows_idle = self->shows_idle,
                   .activity = self->activity,
                   .scene = self->scene.lens ? sonde_scene_copy(&self->scene) : self->scene};
  sonde_work_start(&self->making, self, &type, g_memdup2(&making, sizeof making));
}

void sonde_timeline_make_plain(SondeTimeline *self) {
  self->is_plain = TRUE;
  self->focus = (SondeFocus){.is_by_state = TRUE};
  g_signal_handlers_disconnect_matched(self->run, G_SIGNAL_MATCH_ID | G_SIGNAL_MATCH_DATA,
                                       g_signal_lookup("colours-changed", SONDE_TYPE_RUN), 0, NULL,
                                       NULL, self);
}

void sonde_timeline_set_awake(SondeTimeline *self, gboolean is_awake) {
  self->is_awake = is_awake;
  remake(self);
}

void sonde_timeline_set_depth(SondeTimeline *self, guint depth) {
  self->focus.depth = MIN(depth, self->scene.lens ? self->scene.lens->deepest : G_MAXINT);
  self->focus.is_by_state = FALSE;
  remake(self);
}

void sonde_timeline_set_by_state(SondeTimeline *self, gboolean is_by_state) {
  self->focus.is_by_state = is_by_state;
  remake(self);
}

void sonde_timeline_set_order(SondeTimeline *self, const char *metric) {
  g_free(self->order);
  self->order = g_strdup(metric);
  remake(self);
}

void sonde_timeline_set_shows_idle(SondeTimeline *self, gboolean shows_idle) {
  self->shows_idle = shows_idle;
  remake(self);
}

void sonde_timeline_remember(SondeTimeline *self) {
  if (!self->past->len ||
      !sonde_viewport_equal(&g_array_index(self->past, SondeViewport, self->past->len - 1),
                            &self->scene.viewport))
    g_array_append_val(self->past, self->scene.viewport);
  g_array_set_size(self->future, 0);
}

void sonde_timeline_move(SondeTimeline *self, SondeViewport viewport) {
  SondeViewport home = sonde_scene_get_home(&self->scene);
  self->scene.viewport = sonde_viewport_confine(viewport, &home);
  g_signal_emit_by_name(self, "moved");
}

// A move that changed nothing is not worth a step.
void sonde_timeline_undo(SondeTimeline *self, gboolean is_redo) {
  GArray *from = is_redo ? self->future : self->past;
  SondeViewport viewport = self->scene.viewport;
  while (from->len && sonde_viewport_equal(&viewport, &self->scene.viewport)) {
    viewport = g_array_index(from, SondeViewport, from->len - 1);
    g_array_set_size(from, from->len - 1);
  }
  if (!sonde_viewport_equal(&viewport, &self->scene.viewport))
    g_array_append_val(is_redo ? self->past : self->future, self->scene.viewport);
  sonde_timeline_move(self, viewport);
}

// At the limit, zooming must not turn into panning.
void sonde_timeline_zoom(SondeTimeline *self, double time_factor, double row_factor, double ns,
                         double row) {
  SondeViewport old = self->scene.viewport;
  time_factor = fmax(time_factor, SONDE_LEAST_VIEWPORT_NS / (old.to_ns - old.from_ns));
  row_factor = fmax(row_factor, 1 / (old.end_row - old.first_row));
  sonde_timeline_move(self, (SondeViewport){ns + (old.from_ns - ns) * time_factor,
                                            ns + (old.to_ns - ns) * time_factor,
                                            row + (old.first_row - row) * row_factor,
                                            row + (old.end_row - row) * row_factor});
}

void sonde_timeline_pan(SondeTimeline *self, double time_share, double row_share) {
  SondeViewport old = self->scene.viewport;
  double ns = time_share * (old.to_ns - old.from_ns),
         rows = row_share * (old.end_row - old.first_row);
  sonde_timeline_move(self, (SondeViewport){old.from_ns + ns, old.to_ns + ns, old.first_row + rows,
                                            old.end_row + rows});
}

void sonde_timeline_set_cursor(SondeTimeline *self, double row, double ns) {
  SondeViewport home = sonde_scene_get_home(&self->scene);
  self->cursor_row = (guint)CLAMP(row, 0, home.end_row - 1);
  self->cursor_ns = CLAMP(ns, 0, home.to_ns);
  g_signal_emit_by_name(self, "cursor-moved");
}

SondeCell sonde_timeline_get_cursor_cell(SondeTimeline *self) {
  return self->cursor_row < self->scene.rows->len
             ? sonde_scene_probe_at(&self->scene, self->cursor_row, self->cursor_ns)
             : 0;
}

SondeTimeline *sonde_timeline_new(SondeRun *run) {
  SondeTimeline *self = g_object_new(SONDE_TYPE_TIMELINE, NULL);
  self->run = g_object_ref(run);
  sonde_follow(run, "sheet-changed", remake, self);
  sonde_follow(run, "colours-changed", remake, self);
  return self;
}

static void finalize(GObject *object) {
  SondeTimeline *self = SONDE_TIMELINE(object);
  g_object_unref(self->run);
  sonde_scene_clear(&self->scene);
  g_free(self->order);
  g_free(self->activity);
  g_array_unref(self->past);
  g_array_unref(self->future);
  G_OBJECT_CLASS(sonde_timeline_parent_class)->finalize(object);
}

static void sonde_timeline_class_init(SondeTimelineClass *class) {
  static const char *const signals[] = {"moved", "cursor-moved", "changed"};
  G_OBJECT_CLASS(class)->finalize = finalize;
  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
    g_signal_new(signals[i], SONDE_TYPE_TIMELINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void sonde_timeline_init(SondeTimeline *self) {
  self->focus.depth = G_MAXUINT;
  self->past = g_array_new(FALSE, FALSE, sizeof(SondeViewport));
  self->future = g_array_new(FALSE, FALSE, sizeof(SondeViewport));
}
