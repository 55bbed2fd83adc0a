#include "timeline-view-private.h"

#include "picture/timeline-axes.h"
#include "query/stacks.h"
#include "query/wording.h"
#include "toolkit.h"

#include <glib/gi18n.h>
#include <math.h>

G_DEFINE_FINAL_TYPE(SondeTimelineView, sonde_timeline_view, GTK_TYPE_DRAWING_AREA)

enum { MARGIN = 6, LINE = 16 };

SondeBox sonde_timeline_view_get_area(SondeTimelineView *self) {
  double height = gtk_widget_get_height(GTK_WIDGET(self));
  SondeBox area =
      sonde_place_rows((SondeBox){0, 0, gtk_widget_get_width(GTK_WIDGET(self)), height - MARGIN},
                       &self->timeline->scene.viewport);
  return self->kind == SONDE_TIMELINE_ROWS
             ? area
             : (SondeBox){area.x, MARGIN, area.width, fmax(height - 2 * MARGIN, 1)};
}

double sonde_timeline_view_get_row_at(SondeTimelineView *self, double y) {
  const SondeViewport *viewport = &self->timeline->scene.viewport;
  SondeBox area = sonde_timeline_view_get_area(self);
  return self->kind != SONDE_TIMELINE_ROWS
             ? self->timeline->cursor_row
             : viewport->first_row + CLAMP((y - area.y) / area.height, 0, 1) *
                                         (viewport->end_row - viewport->first_row);
}

guint sonde_timeline_view_pick_row(SondeTimelineView *self, double y) {
  const SondeScene *scene = &self->timeline->scene;
  const SondeTimelineImage *image = self->canvas.image;
  gboolean is_sharp = image && image->bands && image->order.scene.rows == scene->rows &&
                      sonde_viewport_equal(&image->order.scene.viewport, &scene->viewport);
  const SondeBand *band =
      is_sharp
          ? sonde_find_band(image->bands,
                            (int)((y - sonde_timeline_view_get_area(self).y) * image->order.scale))
          : NULL;
  return band ? band->row
              : MIN((guint)sonde_timeline_view_get_row_at(self, y), scene->rows->len - 1);
}

guint sonde_timeline_view_get_depth_at(SondeTimelineView *self, double y) {
  double level = self->canvas.image ? self->canvas.image->level_points : 0;
  return level > 0 ? (guint)fmax((y - MARGIN) / level, 0) : 0;
}

static void draw_cursor(SondeTimelineView *self, const SondeInk *ink, SondeBox area) {
  const SondeTimeline *timeline = self->timeline;
  const SondeViewport *viewport = &timeline->scene.viewport;
  double x = floor(sonde_x_at(viewport, area, timeline->cursor_ns));
  double y = area.y + (timeline->cursor_row + 0.5 - viewport->first_row) /
                          (viewport->end_row - viewport->first_row) * area.height;
  if (x < area.x || x > area.x + area.width)
    return;
  sonde_ink_fill(ink, (SondeBox){x, area.y, 1, area.height}, ink->foreground, 0.75);
  if (self->kind != SONDE_TIMELINE_ROWS || !sonde_box_holds(area, area.x, y))
    return;
  cairo_arc(ink->cairo, x + 0.5, y, 4, 0, 2 * G_PI);
  sonde_ink_use(ink, ink->background, 1);
  cairo_fill_preserve(ink->cairo);
  sonde_ink_use(ink, ink->foreground, 1);
  cairo_stroke(ink->cairo);
}

static void draw_band(SondeTimelineView *self, const SondeInk *ink, SondeBox area) {
  double left = fmax(fmin(self->start.x, self->end.x), area.x),
         right = fmin(fmax(self->start.x, self->end.x), area.x + area.width);
  double top = self->takes_rows ? fmax(fmin(self->start.y, self->end.y), area.y) : area.y;
  double bottom =
      fmin(self->takes_rows ? fmax(self->start.y, self->end.y) : INFINITY, area.y + area.height);
  cairo_rectangle(ink->cairo, round(left), round(top), round(right - left), round(bottom - top));
  sonde_ink_use(ink, ink->background, 0.35);
  cairo_fill_preserve(ink->cairo);
  sonde_ink_use(ink, self->drag_tool == SONDE_TOOL_ZOOM ? ink->foreground : SONDE_ACCENT_COLOUR, 1);
  cairo_stroke(ink->cairo);
}

static void draw_side_axis(SondeTimelineView *self, const SondeInk *ink, SondeBox area) {
  SondeBox label = {0, area.y, area.x - 8, LINE};
  if (self->kind == SONDE_TIMELINE_SUMMARY) {
    for (int i = 0; i <= 2; i++) {
      g_autofree char *share = g_strdup_printf(_("%d%%"), 100 - 50 * i);
      label.y = area.y + i * (area.height - LINE) / 2;
      sonde_ink_write(ink, share, label, 1, sonde_ink_get_dim(ink));
    }
    return;
  }
  double level = self->canvas.image ? self->canvas.image->level_points : 0;
  guint depth = self->timeline->focus.depth;
  label.y = area.y + (depth + 0.5) * level - LINE / 2.0;
  g_autofree char *text = g_strdup_printf(_("depth %u"), depth);
  if (level > 0 && !self->timeline->focus.is_by_state &&
      label.y + LINE / 2.0 < area.y + area.height)
    sonde_ink_write(ink, text, label, 1, ink->foreground);
}

static void draw(GtkDrawingArea *widget, cairo_t *cairo, int, int, gpointer) {
  SondeTimelineView *self = SONDE_TIMELINE_VIEW(widget);
  if (!sonde_timeline_view_is_ready(self))
    return;
  const SondeScene *scene = &self->timeline->scene;
  const SondeSelection *selection = &self->timeline->run->selection;
  g_auto(SondeInk) ink = sonde_ink_for_widget(self, cairo);
  SondeBox area = sonde_timeline_view_get_area(self);
  sonde_trace_canvas_draw(
      &self->canvas, GTK_WIDGET(self), &ink, area,
      (SondeTimelineOrder){self->kind, *scene,
                           self->kind == SONDE_TIMELINE_DEPTHS ? self->timeline->cursor_row : 0,
                           .has_names = TRUE});
  if (selection->has_time)
    sonde_draw_time_selection(&ink, &scene->viewport, area, (double)selection->from_ns,
                              (double)selection->to_ns);
  if (self->kind == SONDE_TIMELINE_ROWS) {
    sonde_draw_time_axis(&ink, area, scene->viewport.from_ns, scene->viewport.to_ns, FALSE);
    sonde_draw_row_axis(&ink, area, scene, self->canvas.image);
  } else {
    draw_side_axis(self, &ink, area);
  }
  draw_cursor(self, &ink, area);
  if (self->is_dragging && self->drag_tool != SONDE_TOOL_PAN)
    draw_band(self, &ink, area);
}

static void describe_cell(SondeTimelineView *self, SondeCell cell, double y, GString *text) {
  enum { NAME_ROOM = 100 };
  const SondeLens *lens = self->timeline->scene.lens;
  g_autoptr(GArray) frames =
      sonde_list_frames(lens->tree, lens->tree->node_by_context[sonde_cell_get_context(cell)]);
  if (!frames->len) {
    g_string_append(text, _("Not running"));
    return;
  }
  const SondeStackFrame *innermost = &g_array_index(frames, SondeStackFrame, frames->len - 1);
  guint depth = MIN(sonde_timeline_view_get_depth_at(self, y), frames->len - 1);
  g_autofree char *shown =
      self->kind == SONDE_TIMELINE_DEPTHS
          ? sonde_scope_dup_label(g_array_index(frames, SondeStackFrame, depth).function, NAME_ROOM)
          : sonde_lens_dup_label(lens, sonde_lens_get_key(lens, cell), NAME_ROOM);
  g_autofree char *name = sonde_scope_dup_label(innermost->function, NAME_ROOM);
  g_string_append_printf(text, "%s\n", shown);
  g_string_append_printf(
      text, sonde_cell_is_waiting(cell) ? _("Waiting in %s") : _("Running in %s"), name);
  if (innermost->line && innermost->line->line)
    g_string_append_printf(text, " (%s)", innermost->line->name);
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean, GtkTooltip *tooltip) {
  SondeTimelineView *self = SONDE_TIMELINE_VIEW(widget);
  if (!sonde_timeline_view_is_ready(self) || self->is_dragging ||
      !sonde_box_holds(sonde_timeline_view_get_area(self), x, y))
    return FALSE;
  const SondeScene *scene = &self->timeline->scene;
  SondeBox area = sonde_timeline_view_get_area(self);
  double ns = sonde_timeline_view_pick_time(self, x);
  guint row = sonde_timeline_view_pick_row(self, y);
  g_autofree char *moment =
      sonde_format_moment(ns, (scene->viewport.to_ns - scene->viewport.from_ns) / area.width);
  g_autofree char *who = sonde_profile_dup_label(sonde_scene_get_profile(scene, row), FALSE);
  g_autoptr(GString) text = g_string_new(NULL);
  if (self->kind == SONDE_TIMELINE_SUMMARY) {
    g_string_printf(text, _("The share of the rows in each colour at %s"), moment);
  } else {
    describe_cell(self, sonde_scene_probe_at(scene, row, ns), y, text);
    g_string_append_printf(text, "\n%s · %s", who, moment);
  }
  gtk_tooltip_set_text(tooltip, text->str);
  return TRUE;
}

double sonde_timeline_view_pick_time(SondeTimelineView *self, double x) {
  const SondeViewport *viewport = &self->timeline->scene.viewport;
  SondeBox area = sonde_timeline_view_get_area(self);
  int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
  g_autoptr(SondeProbes) probes =
      sonde_probes_new(viewport->from_ns, viewport->to_ns, (guint)area.width * scale);
  return (double)(probes->ticks[(guint)CLAMP((x - area.x) * scale, 0, probes->count - 1)]
                  << probes->shift);
}

void sonde_timeline_view_show(SondeTimelineView *self, SondeTimeline *timeline,
                              SondeTimelineKind kind) {
  if (g_set_object(&self->timeline, timeline)) {
    sonde_follow(timeline, "changed", gtk_widget_queue_draw, self);
    sonde_follow(timeline, "moved", gtk_widget_queue_draw, self);
    sonde_follow(timeline, "cursor-moved", gtk_widget_queue_draw, self);
    sonde_follow(timeline->run, "request-changed", gtk_widget_queue_draw, self);
  }
  self->kind = kind;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void sonde_timeline_view_set_tool(SondeTimelineView *self, SondeTool tool) {
  static const char *const cursors[] = {"crosshair", "grab", "zoom-in"};
  self->tool = tool;
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), cursors[tool]);
}

static void finalize(GObject *object) {
  sonde_trace_canvas_clear(&SONDE_TIMELINE_VIEW(object)->canvas);
  g_clear_object(&SONDE_TIMELINE_VIEW(object)->timeline);
  G_OBJECT_CLASS(sonde_timeline_view_parent_class)->finalize(object);
}

static void sonde_timeline_view_class_init(SondeTimelineViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->query_tooltip = query_tooltip;
}

static void sonde_timeline_view_init(SondeTimelineView *self) {
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
  sonde_timeline_view_set_tool(self, SONDE_TOOL_SELECT);
  sonde_timeline_view_add_gestures(self);
}
