#include "code-view.h"

#include "commands.h"
#include "run.h"

struct _SondeCodeView {
  AdwBin parent_instance;
  GtkStack *pages;
  AdwStatusPage *notice;
  GtkWidget *locate_button, *scroller;
  GtkTextView *view;
  GtkTextBuffer *buffer;
  SondeCostGutter *gutter;
  guint approach_timer, tries_left;
  gboolean is_moving; // The cursor, and not by the user's hand.
};

G_DEFINE_FINAL_TYPE(SondeCodeView, sonde_code_view, ADW_TYPE_BIN)

SondeCostGutter *sonde_code_view_get_gutter(SondeCodeView *self) {
  return self->gutter;
}

void sonde_code_view_show_notice(SondeCodeView *self, const char *title, const char *text,
                                 gboolean can_locate) {
  g_autofree char *markup = g_markup_escape_text(text, -1);
  adw_status_page_set_title(self->notice, title);
  adw_status_page_set_description(self->notice, markup);
  gtk_widget_set_visible(self->locate_button, can_locate);
  gtk_stack_set_visible_child(self->pages, GTK_WIDGET(self->notice));
}

void sonde_code_view_set_text(SondeCodeView *self, const char *text, const char *path) {
  // Headers are as often C++ as C, and the one's highlighting covers the other.
  const char *name =
      path && (g_str_has_suffix(path, ".h") || strstr(path, "/c++/")) ? "header.cpp" : path;
  gtk_source_buffer_set_language(GTK_SOURCE_BUFFER(self->buffer),
                                 name && *name
                                     ? gtk_source_language_manager_guess_language(
                                           gtk_source_language_manager_get_default(), name, NULL)
                                     : NULL);
  gtk_source_view_set_show_line_numbers(GTK_SOURCE_VIEW(self->view), path != NULL);
  sonde_cost_gutter_show(self->gutter, NULL, NULL, 0);
  self->is_moving = TRUE;
  gtk_text_buffer_set_text(self->buffer, text, -1);
  self->is_moving = FALSE;
}

// GtkTextView measures changed lines when it is idle. If a frame comes first it does that as it
// draws, which moves its scroll bars in mid-frame and loses the scroll. Allocating it makes it
// measure now.
static gboolean approach_cursor(SondeCodeView *self) {
  GtkWidget *view = GTK_WIDGET(self->view);
  if (!gtk_widget_get_mapped(view) || !gtk_widget_get_height(view))
    return FALSE;
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(view));
  gtk_text_view_scroll_to_mark(self->view, gtk_text_buffer_get_insert(self->buffer), 0, TRUE, 0,
                               0.3);
  GTK_WIDGET_GET_CLASS(view)->size_allocate(view, gtk_widget_get_width(view),
                                            gtk_widget_get_height(view), -1);
  GtkTextIter cursor;
  int y, height;
  gtk_text_buffer_get_iter_at_mark(self->buffer, &cursor, gtk_text_buffer_get_insert(self->buffer));
  gtk_text_view_get_line_yrange(self->view, &cursor, &y, &height);
  int wanted = MAX(y - (int)(0.3 * gtk_adjustment_get_page_size(scroll)), 0);
  gtk_adjustment_set_value(scroll, wanted);
  return height > 0 && (int)gtk_adjustment_get_value(scroll) == wanted;
}

// The view can scroll only as far as it has measured, and one that has just appeared has no size.
static gboolean keep_approaching(gpointer data) {
  SondeCodeView *self = data;
  if (!approach_cursor(self) && --self->tries_left)
    return G_SOURCE_CONTINUE;
  self->approach_timer = 0;
  return G_SOURCE_REMOVE;
}

static void scroll_to_cursor(SondeCodeView *self) {
  enum { PAUSE_MS = 20, MOST_TRIES = 15 };
  g_clear_handle_id(&self->approach_timer, g_source_remove);
  self->tries_left = MOST_TRIES;
  approach_cursor(self);
  self->approach_timer = g_timeout_add_full(G_PRIORITY_DEFAULT, PAUSE_MS, keep_approaching,
                                            g_object_ref(self), g_object_unref);
}

static void get_lines(SondeCodeView *self, gint64 first, gint64 end, GtkTextIter bounds[2]) {
  gtk_text_buffer_get_iter_at_line(self->buffer, &bounds[0], (int)CLAMP(first - 1, 0, G_MAXINT));
  gtk_text_buffer_get_iter_at_line(self->buffer, &bounds[1], (int)CLAMP(end - 1, 0, G_MAXINT));
}

// Left until it draws, the view's highlighting would resize its scroll bars in mid-frame.
static void highlight_around(SondeCodeView *self, gint64 line) {
  enum { LINES_IN_SIGHT = 120 };
  GtkTextIter bounds[2];
  get_lines(self, line - LINES_IN_SIGHT, line + LINES_IN_SIGHT, bounds);
  gtk_source_buffer_ensure_highlight(GTK_SOURCE_BUFFER(self->buffer), &bounds[0], &bounds[1]);
}

void sonde_code_view_go_to(SondeCodeView *self, guint line) {
  highlight_around(self, 0);
  highlight_around(self, line);
  GtkTextIter bounds[2];
  gtk_text_buffer_get_bounds(self->buffer, &bounds[0], &bounds[1]);
  gtk_text_buffer_remove_tag_by_name(self->buffer, "marked", &bounds[0], &bounds[1]);
  get_lines(self, line, line, bounds);
  self->is_moving = TRUE;
  gtk_text_buffer_place_cursor(self->buffer, &bounds[0]);
  self->is_moving = FALSE;
  gtk_stack_set_visible_child(self->pages, self->scroller);
  scroll_to_cursor(self);
}

static void tag_line(SondeCodeView *self, guint line, const char *tag) {
  GtkTextIter bounds[2];
  get_lines(self, line, (gint64)line + 1, bounds);
  gtk_text_buffer_apply_tag_by_name(self->buffer, tag, &bounds[0], &bounds[1]);
}

void sonde_code_view_mark(SondeCodeView *self, guint line) {
  tag_line(self, line, "marked");
}

void sonde_code_view_dim(SondeCodeView *self, guint line) {
  tag_line(self, line, "dim");
}

static void on_cursor_moved(SondeCodeView *self) {
  GtkTextIter at;
  gtk_text_buffer_get_iter_at_mark(self->buffer, &at, gtk_text_buffer_get_insert(self->buffer));
  if (self->is_moving)
    return;
  g_clear_handle_id(&self->approach_timer, g_source_remove);
  g_signal_emit_by_name(self, "line-chosen", gtk_text_iter_get_line(&at) + 1);
}

static void follow_style(SondeCodeView *self) {
  gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  gtk_source_buffer_set_style_scheme(
      GTK_SOURCE_BUFFER(self->buffer),
      gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                 is_dark ? "Adwaita-dark" : "Adwaita"));
}

static gboolean grab_focus(GtkWidget *widget) {
  SondeCodeView *self = SONDE_CODE_VIEW(widget);
  gboolean has_text = gtk_stack_get_visible_child(self->pages) == self->scroller;
  return sonde_pass_focus(widget, has_text ? GTK_WIDGET(self->view) : self->locate_button);
}

static void sonde_code_view_class_init(SondeCodeViewClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  widget->grab_focus = grab_focus;
  g_signal_new("line-chosen", SONDE_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_UINT);
  g_type_ensure(GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/code-view.ui");
  gtk_widget_class_bind_template_child(widget, SondeCodeView, pages);
  gtk_widget_class_bind_template_child(widget, SondeCodeView, notice);
  gtk_widget_class_bind_template_child(widget, SondeCodeView, locate_button);
  gtk_widget_class_bind_template_child(widget, SondeCodeView, scroller);
  gtk_widget_class_bind_template_child(widget, SondeCodeView, view);
}

static void sonde_code_view_init(SondeCodeView *self) {
  enum { BEFORE_LINE_NUMBERS = -100 };
  gtk_widget_init_template(GTK_WIDGET(self));
  self->buffer = gtk_text_view_get_buffer(self->view);
  self->gutter = g_object_new(SONDE_TYPE_COST_GUTTER, NULL);
  gtk_source_gutter_insert(
      gtk_source_view_get_gutter(GTK_SOURCE_VIEW(self->view), GTK_TEXT_WINDOW_LEFT),
      GTK_SOURCE_GUTTER_RENDERER(self->gutter), BEFORE_LINE_NUMBERS);
  gtk_text_buffer_set_enable_undo(self->buffer, FALSE);
  gtk_source_buffer_set_highlight_matching_brackets(GTK_SOURCE_BUFFER(self->buffer), FALSE);
  gtk_text_buffer_create_tag(self->buffer, "marked", "paragraph-background-rgba",
                             &(GdkRGBA){0.21f, 0.52f, 0.89f, 0.22f}, NULL);
  gtk_text_buffer_create_tag(self->buffer, "dim", "foreground-rgba",
                             &(GdkRGBA){0.52f, 0.52f, 0.55f, 1}, NULL);
  follow_style(self);
  sonde_follow(adw_style_manager_get_default(), "notify::dark", follow_style, self);
  sonde_follow(self->buffer, "notify::cursor-position", on_cursor_moved, self);
}
