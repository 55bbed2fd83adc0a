#include "output-view.h"

struct _SondeOutputView {
  GtkTextView parent_instance;
  GtkTextBuffer *buffer;
  GtkTextMark *last_line;
  gboolean has_returned; // The last character was a carriage return.
  gboolean follows;
  int top_line; // In sight when the last text came.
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

// After a burst the view lags behind the end, so only a move back tells of the user.
static void note_scrolling(SondeOutputView *self) {
  GtkAdjustment *view = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self));
  double y = gtk_adjustment_get_value(view);
  gboolean is_at_end =
      y + 1.5 * gtk_adjustment_get_page_size(view) >= gtk_adjustment_get_upper(view);
  GtkTextIter top;
  gtk_text_view_get_line_at_y(GTK_TEXT_VIEW(self), &top, (int)y, NULL);
  self->follows = is_at_end || (self->follows && gtk_text_iter_get_line(&top) >= self->top_line);
  self->top_line = gtk_text_iter_get_line(&top);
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
  gtk_text_iter_set_line_offset(&end, 0);
  gtk_text_buffer_move_mark(self->buffer, self->last_line, &end);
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
  if (!*text)
    return;
  note_scrolling(self);
  insert(self, text);
  drop_oldest(self);
  if (self->follows)
    gtk_text_view_scroll_mark_onscreen(GTK_TEXT_VIEW(self), self->last_line);
}

static void sonde_output_view_class_init(SondeOutputViewClass *) {}

static void sonde_output_view_init(SondeOutputView *self) {
  GtkTextIter start;
  self->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self));
  gtk_text_buffer_set_enable_undo(self->buffer, FALSE);
  gtk_text_buffer_get_start_iter(self->buffer, &start);
  self->last_line = gtk_text_buffer_create_mark(self->buffer, NULL, &start, TRUE);
}
