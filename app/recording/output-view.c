#include "output-view.h"

struct _SondeOutputView {
  GtkTextView parent_instance;
  GtkTextBuffer *buffer;
  gboolean has_returned; // The last character was a carriage return.
  gboolean follows;
  int top_line; // In sight at the last look.
  guint catching_up;
};

G_DEFINE_FINAL_TYPE(SondeOutputView, sonde_output_view, GTK_TYPE_TEXT_VIEW)

void sonde_output_view_clear(SondeOutputView *self) {
  gtk_text_buffer_set_text(self->buffer, "", 0);
  self->has_returned = FALSE;
  self->follows = TRUE;
  self->top_line = 0;
  // Or else the view finds its new extent only as it draws, too late for its scroll bars.
  gtk_widget_queue_resize(GTK_WIDGET(self));
}

static int get_top_line(SondeOutputView *self, GtkAdjustment *view) {
  GtkTextIter top;
  gtk_text_view_get_line_at_y(GTK_TEXT_VIEW(self), &top, (int)gtk_adjustment_get_value(view), NULL);
  return gtk_text_iter_get_line(&top);
}

// The end moves away as the view measures new lines, so only a move back tells of the user.
static gboolean catch_up(gpointer data) {
  SondeOutputView *self = data;
  GtkAdjustment *view = gtk_scrollable_get_vadjustment(data);
  self->catching_up = 0;
  self->follows &= get_top_line(self, view) >= self->top_line;
  if (self->follows)
    gtk_adjustment_set_value(view, gtk_adjustment_get_upper(view));
  self->top_line = get_top_line(self, view);
  return G_SOURCE_REMOVE;
}

// The extent may change in mid-frame, when nothing must scroll.
static void on_extent_changed(SondeOutputView *self) {
  if (!self->catching_up)
    self->catching_up =
        g_idle_add_full(G_PRIORITY_HIGH_IDLE, catch_up, g_object_ref(self), g_object_unref);
}

static void on_scrolled(SondeOutputView *self, GtkAdjustment *view) {
  if (gtk_adjustment_get_value(view) + gtk_adjustment_get_page_size(view) <
      gtk_adjustment_get_upper(view) - 1)
    return;
  self->follows = TRUE;
  self->top_line = get_top_line(self, view);
}

static void watch_adjustment(SondeOutputView *self) {
  GtkAdjustment *view = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self));
  g_signal_connect_object(view, "changed", G_CALLBACK(on_extent_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(view, "value-changed", G_CALLBACK(on_scrolled), self, G_CONNECT_SWAPPED);
}

static void insert(SondeOutputView *self, const char *text) {
  g_autoptr(GString) kept = g_string_new(NULL);
  gsize line_start = 0;
  GtkTextIter start, end;
  gtk_text_buffer_get_end_iter(self->buffer, &end);
  start = end;
  for (; *text; text++) {
    if (self->has_returned && !strchr("\r\n", *text)) {
      g_string_truncate(kept, line_start);
      if (!line_start)
        gtk_text_iter_set_line_offset(&start, 0);
    }
    self->has_returned = *text == '\r';
    if (!self->has_returned)
      g_string_append_c(kept, *text);
    if (*text == '\n')
      line_start = kept->len;
  }
  gtk_text_buffer_delete(self->buffer, &start, &end);
  gtk_text_buffer_insert(self->buffer, &end, kept->str, -1);
}

static void drop_oldest(SondeOutputView *self) {
  enum { MOST_CHARACTERS = 1 << 18 };
  GtkTextIter start, end;
  gtk_text_buffer_get_start_iter(self->buffer, &start);
  gtk_text_buffer_get_iter_at_offset(
      self->buffer, &end, MAX(gtk_text_buffer_get_char_count(self->buffer) - MOST_CHARACTERS, 0));
  self->top_line -= gtk_text_iter_get_line(&end);
  gtk_text_buffer_delete(self->buffer, &start, &end);
}

void sonde_output_view_append(SondeOutputView *self, const char *text) {
  insert(self, text);
  drop_oldest(self);
}

static void sonde_output_view_class_init(SondeOutputViewClass *) {}

static void sonde_output_view_init(SondeOutputView *self) {
  self->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self));
  gtk_text_buffer_set_enable_undo(self->buffer, FALSE);
  g_signal_connect(self, "notify::vadjustment", G_CALLBACK(watch_adjustment), NULL);
}
