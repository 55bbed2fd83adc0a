#include "list-rows.h"

#include "toolkit.h"

void sonde_list_clear(GtkListBox *list) {
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
    gtk_list_box_remove(list, GTK_WIDGET(row));
}

GtkBox *sonde_list_add_row(GtkListBox *list) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
  gtk_list_box_append(list, box);
  return GTK_BOX(box);
}

guint sonde_list_find_row(gpointer widget) {
  return gtk_list_box_row_get_index(
      GTK_LIST_BOX_ROW(gtk_widget_get_ancestor(widget, GTK_TYPE_LIST_BOX_ROW)));
}

static GtkWidget *add(GtkBox *row, gpointer widget) {
  gtk_widget_set_valign(widget, GTK_ALIGN_CENTER);
  gtk_box_append(row, widget);
  return widget;
}

GtkWidget *sonde_row_add_label(GtkBox *row, const char *text) {
  return add(row, g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE,
                               "max-width-chars", 1, "single-line-mode", TRUE, "ellipsize",
                               strstr(text, "::") ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_MIDDLE,
                               "tooltip-text", text, NULL));
}

GtkWidget *sonde_row_add_note(GtkBox *row, const char *text) {
  return add(row, g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 1.0, "css-classes",
                               (const char *[]){"dim-label", "numeric", NULL}, NULL));
}

enum { SWATCH_POINTS = 10, IS_HOLLOW = 1 << 24 };

static void draw_swatch(GtkDrawingArea *, cairo_t *cairo, int width, int height, gpointer look) {
  double inset = GPOINTER_TO_UINT(look) & IS_HOLLOW ? 1 : width / 4.0;
  sonde_ink_use(&(SondeInk){cairo}, GPOINTER_TO_UINT(look), 1);
  cairo_set_line_width(cairo, 2 * inset);
  cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
  cairo_rectangle(cairo, inset, inset, width - 2 * inset, height - 2 * inset);
  cairo_stroke(cairo);
}

GtkWidget *sonde_row_add_swatch(GtkBox *row, SondeColour colour, gboolean is_hollow) {
  GtkDrawingArea *area = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_POINTS,
                                      "content-height", SWATCH_POINTS, NULL);
  gtk_drawing_area_set_draw_func(area, draw_swatch,
                                 GUINT_TO_POINTER(colour | (is_hollow ? IS_HOLLOW : 0)), NULL);
  return add(row, area);
}

GtkWidget *sonde_row_add_button(GtkBox *row, const char *icon, const char *tooltip) {
  return add(row, g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", tooltip,
                               "has-frame", FALSE, NULL));
}

void sonde_show_fault(GtkWidget *entry, GtkLabel *label, const char *message) {
  gtk_label_set_text(label, message ? message : "");
  gtk_widget_set_visible(GTK_WIDGET(label), message != NULL);
  (message ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(entry, "error");
}
