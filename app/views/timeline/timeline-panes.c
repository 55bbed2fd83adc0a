// The timeline page's lists: the call stack at the cursor, and the totals of a region.
#include "timeline-private.h"

#include "query/stacks.h"
#include "query/wording.h"
#include "views/list-rows.h"

#include <glib/gi18n.h>
#include <math.h>

enum { NAME_ROOM = 36, MOST_FRAMES = 150, MOST_SHARES = 30 };

// The stack may be far deeper than a list can be long, so that is a window onto it.
static guint get_first_frame(SondeTimelinePage *self) {
  guint depth = MIN(self->timeline->scene.lens->focus.depth, self->frames->len);
  return MIN(depth - MIN(depth, MOST_FRAMES / 2),
             self->frames->len - MIN(self->frames->len, MOST_FRAMES));
}

static char *describe_cursor(SondeTimelinePage *self, SondeCell cell) {
  const SondeTimeline *timeline = self->timeline;
  if (!timeline->scene.rows->len)
    return g_strdup(_("No selected thread has samples"));
  const SondeViewport *viewport = &timeline->scene.viewport;
  g_autofree char *who = sonde_profile_dup_label(
      sonde_scene_get_profile(&timeline->scene, timeline->cursor_row), FALSE);
  g_autofree char *moment =
      sonde_format_moment(timeline->cursor_ns, (viewport->to_ns - viewport->from_ns) / 1000);
  return g_strjoin(" · ", who, moment,
                   !cell                         ? _("not running")
                   : sonde_cell_is_waiting(cell) ? _("waiting")
                                                 : NULL,
                   NULL);
}

static void show_stack(SondeTimelinePage *self) {
  const SondeLens *lens = self->timeline->scene.lens;
  SondeCell cell = sonde_timeline_get_cursor_cell(self->timeline);
  g_autofree char *place = describe_cursor(self, cell);
  gtk_label_set_text(self->stack_place, place);
  g_clear_pointer(&self->frames, g_array_unref);
  self->frames =
      sonde_list_frames(lens->tree, lens->tree->node_by_context[sonde_cell_get_context(cell)]);
  if (gtk_widget_get_focus_child(GTK_WIDGET(self->stack)))
    gtk_widget_grab_focus(GTK_WIDGET(self));
  sonde_list_clear(self->stack);
  guint first = get_first_frame(self);
  for (guint depth = first; depth < MIN(self->frames->len, first + MOST_FRAMES); depth++) {
    const SondeStackFrame *frame = &g_array_index(self->frames, SondeStackFrame, depth);
    g_autofree char *name = sonde_scope_dup_label(frame->function, NAME_ROOM),
                    *number = g_strdup_printf("%u", depth);
    GtkBox *row = sonde_list_add_row(self->stack);
    gtk_label_set_width_chars(GTK_LABEL(sonde_row_add_note(row, number)), 2);
    sonde_row_add_swatch(row,
                         sonde_palette_get(lens->palette, frame->function - lens->tree->scopes),
                         frame->kind == SONDE_KIND_INLINE);
    sonde_row_add_label(row, name);
    if (!lens->focus.is_by_state && depth == MIN(lens->focus.depth, self->frames->len - 1))
      gtk_list_box_select_row(self->stack,
                              GTK_LIST_BOX_ROW(gtk_widget_get_parent(GTK_WIDGET(row))));
  }
}

static void on_frame_activated(SondeTimelinePage *self, GtkListBoxRow *row) {
  sonde_timeline_set_depth(self->timeline, get_first_frame(self) + gtk_list_box_row_get_index(row));
}

typedef struct {
  SondeLens *lens;
  SondeRegion region;
  gboolean is_selected;
  GArray *shares;
} Measuring;

static void measure(gpointer data, const SondeJob *job) {
  Measuring *self = data;
  self->shares = sonde_measure_region(self->lens, &self->region, job, NULL);
}

static char *describe_share(const SondeShare *share) {
  g_autofree char *running = sonde_format_value(share->running_ns / 1e9, "s"),
                  *waiting = sonde_format_value(share->waiting_ns / 1e9, "s");
  return g_strdup_printf(_("Running: %s\nWaiting: %s"), *running ? running : "0",
                         *waiting ? waiting : "0");
}

static void on_measured(gpointer owner, gpointer data) {
  SondeTimelinePage *self = owner;
  Measuring *done = data;
  if (!done->shares)
    return;
  guint count = done->region.profiles->len;
  g_autofree char *range =
      sonde_format_time_range((double)done->region.from_ns, (double)done->region.to_ns);
  g_autofree char *place = g_strdup_printf(
      done->is_selected ? ngettext("Selected: %s, %u row", "Selected: %s, %u rows", count)
                        : ngettext("In sight: %s, %u row", "In sight: %s, %u rows", count),
      range, count);
  gtk_label_set_text(self->region_place, place);
  if (gtk_widget_get_focus_child(GTK_WIDGET(self->shares)))
    gtk_widget_grab_focus(GTK_WIDGET(self));
  sonde_list_clear(self->shares);
  g_clear_pointer(&self->measured, g_array_unref);
  self->measured = g_array_set_size(g_array_ref(done->shares), MIN(done->shares->len, MOST_SHARES));
  for (guint i = 0; i < self->measured->len; i++) {
    const SondeShare *share = &g_array_index(self->measured, SondeShare, i);
    g_autofree char *name = sonde_lens_dup_label(done->lens, share->key, NAME_ROOM),
                    *fraction = sonde_format_percent(share->fraction);
    g_autofree char *time = sonde_format_value((share->running_ns + share->waiting_ns) / 1e9, "s"),
                    *parts = describe_share(share);
    GtkBox *row = sonde_list_add_row(self->shares);
    sonde_row_add_swatch(row, sonde_lens_get_key_colour(done->lens, share->key), FALSE);
    sonde_row_add_label(row, name);
    GtkWidget *amount = sonde_row_add_note(row, time);
    gtk_widget_remove_css_class(amount, "dim-label");
    gtk_widget_set_tooltip_text(amount, parts);
    gtk_label_set_width_chars(GTK_LABEL(sonde_row_add_note(row, fraction)), 6);
    gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(gtk_widget_get_parent(GTK_WIDGET(row))),
                                     !done->lens->focus.is_by_state);
  }
}

static void free_measuring(gpointer data) {
  Measuring *self = data;
  sonde_lens_unref(self->lens);
  g_array_unref((GArray *)self->region.profiles);
  g_clear_pointer(&self->shares, g_array_unref);
  g_free(self);
}

// The region is the selection if that has a time, and otherwise what is in sight.
static gboolean start_measuring(gpointer data) {
  static const SondeWorkType type = {measure, on_measured, free_measuring};
  SondeTimelinePage *self = data;
  const SondeScene *scene = &self->timeline->scene;
  const SondeSelection *selection = &self->timeline->run->selection;
  Measuring measuring = {
      sonde_lens_ref(scene->lens),
      selection->has_time
          ? (SondeRegion){g_array_ref(scene->rows), selection->from_ns, selection->to_ns}
          : (SondeRegion){sonde_scene_list_profiles(scene), (guint64)scene->viewport.from_ns,
                          (guint64)ceil(scene->viewport.to_ns)},
      selection->has_time};
  self->measure_timer = 0;
  sonde_work_start(&self->measuring, self, &type, g_memdup2(&measuring, sizeof measuring));
  return G_SOURCE_REMOVE;
}

// It waits for the hand to rest, so as to leave the processors to the picture.
static void measure_soon(SondeTimelinePage *self) {
  enum { REST_MS = 150 };
  g_clear_handle_id(&self->measure_timer, g_source_remove);
  sonde_work_cancel(&self->measuring);
  self->measure_timer = g_timeout_add(REST_MS, start_measuring, self);
}

static void on_moved(SondeTimelinePage *self) {
  if (!self->timeline->run->selection.has_time)
    measure_soon(self);
}

static void on_share_activated(SondeTimelinePage *self, GtkListBoxRow *row) {
  guint32 scope = g_array_index(self->measured, SondeShare, gtk_list_box_row_get_index(row)).key;
  sonde_run_set_highlight(self->timeline->run, scope == self->timeline->run->highlight ? 0 : scope);
}

static void append_list(GString *text, GtkLabel *heading, GtkListBox *list) {
  g_string_append_printf(text, "%s\n", gtk_label_get_text(heading));
  for (int i = 0; gtk_list_box_get_row_at_index(list, i); i++)
    for (GtkWidget *part = gtk_widget_get_first_child(
             gtk_list_box_row_get_child(gtk_list_box_get_row_at_index(list, i)));
         part; part = gtk_widget_get_next_sibling(part))
      if (GTK_IS_LABEL(part))
        g_string_append_printf(text, "%s%c", gtk_label_get_text(GTK_LABEL(part)),
                               gtk_widget_get_next_sibling(part) ? '\t' : '\n');
}

char *sonde_timeline_page_describe(SondeTimelinePage *self) {
  GString *text = g_string_new(NULL);
  append_list(text, self->region_place, self->shares);
  append_list(g_string_append_c(text, '\n'), self->stack_place, self->stack);
  return g_string_free(text, FALSE);
}

void sonde_timeline_page_set_up_panes(SondeTimelinePage *self) {
  sonde_follow(self->timeline, "changed", show_stack, self);
  sonde_follow(self->timeline, "cursor-moved", show_stack, self);
  sonde_follow(self->timeline, "changed", measure_soon, self);
  sonde_follow(self->timeline, "moved", on_moved, self);
  sonde_follow(self->stack, "row-activated", on_frame_activated, self);
  sonde_follow(self->shares, "row-activated", on_share_activated, self);
}
