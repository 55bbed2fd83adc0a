#include "toolkit.h"

#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
  GtkWidget *widget;
  SondeChosen *chosen;
  gpointer data;
} Choice;

static void on_response(GtkNativeDialog *dialog, int response, Choice *choice) {
  gboolean is_wanted = response == GTK_RESPONSE_ACCEPT && gtk_widget_get_realized(choice->widget);
  g_autoptr(GFile) file = is_wanted ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog)) : NULL;
  choice->chosen(choice->widget, file ? g_file_peek_path(file) : NULL, choice->data);
  g_object_unref(choice->widget);
  g_free(choice);
  g_object_unref(dialog);
}

void sonde_choose_path(gpointer widget, const char *title, GtkFileChooserAction action,
                       const char *name, SondeChosen *chosen, gpointer data) {
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
      title, GTK_WINDOW(gtk_widget_get_root(widget)), action, NULL, NULL);
  if (name)
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
  Choice choice = {g_object_ref(widget), chosen, data};
  g_signal_connect(dialog, "response", G_CALLBACK(on_response), g_memdup2(&choice, sizeof choice));
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

void sonde_show_about(GtkWindow *parent) {
  adw_show_about_window(parent, "application-name", _("Sonde"), "application-icon", APP_ID,
                        "version", PACKAGE_VERSION, "license-type", GTK_LICENSE_BSD_3, "comments",
                        _("A profiler for optimised, parallel programs"), NULL);
}

GdkRGBA sonde_colour_to_rgba(SondeColour colour) {
  return (GdkRGBA){(float)(colour >> 16 & 255) / 255, (float)(colour >> 8 & 255) / 255,
                   (float)(colour & 255) / 255, 1};
}

SondeColour sonde_colour_from_rgba(const GdkRGBA *rgba) {
  return lroundf(rgba->red * 255) << 16 | lroundf(rgba->green * 255) << 8 |
         lroundf(rgba->blue * 255);
}

GdkRGBA sonde_get_foreground(GtkWidget *widget) {
  GdkRGBA colour;
  gtk_style_context_get_color(gtk_widget_get_style_context(widget), &colour);
  return colour;
}

void sonde_get_line_extent(GtkSourceGutterLines *lines, guint line, double *y, double *height) {
  const GtkSourceGutterRendererAlignmentMode mode = GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL;
#if GTK_SOURCE_CHECK_VERSION(5, 16, 0)
  gtk_source_gutter_lines_get_line_extent(lines, line, mode, y, height);
#else
  int whole_y, whole_height;
  gtk_source_gutter_lines_get_line_yrange(lines, line, mode, &whole_y, &whole_height);
  *y = whole_y;
  *height = whole_height;
#endif
}

SondeInk sonde_ink_for_widget(gpointer widget, cairo_t *cairo) {
  GdkRGBA foreground = sonde_get_foreground(widget), background = {1, 1, 1, 1};
  gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), "view_bg_color",
                                 &background);
  SondeInk ink = {cairo, gtk_widget_create_pango_layout(widget, NULL), 0,
                  sonde_colour_from_rgba(&background)};
  ink.foreground =
      sonde_mix_colours(sonde_colour_from_rgba(&foreground), ink.background, foreground.alpha);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  pango_attr_list_insert(attributes, pango_attr_scale_new(PANGO_SCALE_SMALL));
  pango_layout_set_attributes(ink.layout, attributes);
  return ink;
}
