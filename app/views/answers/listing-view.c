#include "listing-view.h"

#include "views/list-rows.h"

#include <glib/gi18n.h>

enum { MOST_ROWS = 200, SPACING = 12 };

typedef struct {
  const SondeListing *listing;
  GtkSizeGroup *widths[SONDE_MOST_LISTING_COLUMNS]; // NULL for a column that is not shown.
  guint n_shown;
  gboolean leads_to_calls;
} State;

static void free_state(gpointer data) {
  State *self = data;
  for (guint column = 0; column < SONDE_MOST_LISTING_COLUMNS; column++)
    g_clear_object(&self->widths[column]);
  g_free(self);
}

void sonde_show_context(gpointer widget, guint32 context, gboolean is_call) {
  if (context)
    gtk_widget_activate_action(widget, "run.show-context", "(ubb)", context, FALSE, is_call);
}

// Row -1 is the head.
static GtkWidget *new_cells(const State *self, int row) {
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, SPACING));
  gboolean is_figure = FALSE;
  for (guint column = 0; column < self->listing->n_columns; column++) {
    if (!self->widths[column])
      continue;
    const SondeListingColumn *info = &self->listing->columns[column];
    g_autofree char *text =
        row < 0 ? g_strdup(_(info->label)) : sonde_listing_format(self->listing, row, column);
    // Names take the room that there is. A word among the figures is as narrow as they are.
    is_figure |= info->unit != NULL;
    GtkWidget *cell = is_figure ? sonde_row_add_note(box, text) : sonde_row_add_label(box, text);
    gtk_widget_set_hexpand(cell, !is_figure || self->listing->columns[0].unit != NULL);
    if (is_figure)
      gtk_label_set_width_chars(GTK_LABEL(cell), 8);
    gtk_widget_remove_css_class(cell, "dim-label");
    gtk_size_group_add_widget(self->widths[column], cell);
  }
  return GTK_WIDGET(box);
}

static void add_rows(GtkListBox *list, State *self, guint end) {
  guint count = self->listing->rows->len;
  for (; self->n_shown < MIN(end, count); self->n_shown++)
    gtk_list_box_append(list, new_cells(self, (int)self->n_shown));
  guint n_more = count - self->n_shown;
  if (!n_more)
    return;
  gboolean can_grow = end < MOST_ROWS;
  g_autofree char *text = g_strdup_printf(
      can_grow ? ngettext("Show %u More", "Show %u More", n_more)
               : ngettext("“sonde report” prints %u more", "“sonde report” prints %u more", n_more),
      can_grow ? MIN(count, MOST_ROWS) - self->n_shown : n_more);
  gtk_list_box_append(list, g_object_new(GTK_TYPE_LIST_BOX_ROW, "activatable", can_grow,
                                         "css-classes", (const char *[]){"more", NULL}, "child",
                                         gtk_label_new(text), NULL));
}

static void on_row_activated(GtkListBox *list, GtkListBoxRow *row, State *self) {
  int index = gtk_list_box_row_get_index(row);
  if ((guint)index < self->n_shown) {
    sonde_show_context(list, sonde_listing_get(self->listing, index)->context,
                       self->leads_to_calls);
    return;
  }
  gtk_widget_grab_focus(GTK_WIDGET(gtk_list_box_get_row_at_index(list, index - 1)));
  gtk_list_box_remove(list, GTK_WIDGET(row));
  add_rows(list, self, MOST_ROWS);
}

static void add_head(GtkListBoxRow *row, GtkListBoxRow *before, gpointer self) {
  if (before || gtk_list_box_row_get_header(row))
    return;
  GtkWidget *head = new_cells(self, -1);
  gtk_widget_add_css_class(head, "head");
  gtk_list_box_row_set_header(row, head);
}

GtkWidget *sonde_listing_view_new(const SondeListing *listing, guint n_first,
                                  gboolean leads_to_calls) {
  GtkListBox *list =
      g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                   (const char *[]){"boxed-list", "listing", NULL}, NULL);
  State *self = g_new0(State, 1);
  self->listing = listing;
  self->leads_to_calls = leads_to_calls;
  for (guint column = 0; column < listing->n_columns; column++)
    self->widths[column] =
        sonde_listing_shows(listing, column) ? gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL) : NULL;
  g_object_set_data_full(G_OBJECT(list), "state", self, free_state);
  gtk_list_box_set_header_func(list, add_head, self, NULL);
  add_rows(list, self, n_first);
  g_signal_connect(list, "row-activated", G_CALLBACK(on_row_activated), self);
  return GTK_WIDGET(list);
}

void sonde_append_listing(GString *text, const SondeListing *listing) {
  for (guint row = 0; listing->rows->len && row <= listing->rows->len; row++) {
    for (guint column = 0; column < listing->n_columns; column++) {
      if (!sonde_listing_shows(listing, column))
        continue;
      g_autofree char *cell = row ? sonde_listing_format(listing, row - 1, column)
                                  : g_strdup(_(listing->columns[column].label));
      g_string_append_printf(text, "%s\t", cell);
    }
    g_string_append(g_string_truncate(text, text->len - (text->len > 0)),
                    row < listing->rows->len ? "\n" : "\n\n");
  }
}
