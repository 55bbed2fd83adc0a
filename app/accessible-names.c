#include "accessible-names.h"

#include <adwaita.h>
#include <glib/gi18n.h>

static gboolean has_text(GtkButton *button) {
  return gtk_button_get_label(button) || ADW_IS_BUTTON_CONTENT(gtk_button_get_child(button));
}

// A menu button and a drop-down list each hold a button, which is what takes the focus.
static char *dup_name(GtkWidget *widget) {
  GtkWidget *parent = gtk_widget_get_parent(widget);
  char *name = NULL;
  if (GTK_IS_SEARCH_ENTRY(widget) || GTK_IS_ENTRY(widget))
    g_object_get(widget, "placeholder-text", &name, NULL);
  else if (GTK_IS_PANED(widget))
    name = g_strdup(_("Divider"));
  else if (GTK_IS_BUTTON(widget) && gtk_widget_has_css_class(widget, "close"))
    name = g_strdup(_("Close"));
  else if (GTK_IS_BUTTON(widget) && GTK_IS_DROP_DOWN(parent))
    name = g_strdup(_("Show the Choices"));
  else if (GTK_IS_BUTTON(widget) && GTK_IS_MENU_BUTTON(parent))
    name = g_strdup(gtk_widget_get_tooltip_text(parent));
  else if (GTK_IS_MENU_BUTTON(widget) || (GTK_IS_BUTTON(widget) && !has_text(GTK_BUTTON(widget))))
    name = g_strdup(gtk_widget_get_tooltip_text(widget));
  return name;
}

static void name_widget(GtkWidget *widget) {
  g_autofree char *name = dup_name(widget);
  if (name)
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

static void name_all(GtkWidget *widget) {
  name_widget(widget);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    name_all(child);
}

// A screen reader also finds the parts of a window or a page that have not shown yet.
static gboolean on_map(GSignalInvocationHint *, guint, const GValue *arguments, gpointer) {
  GtkWidget *widget = g_value_get_object(arguments);
  (GTK_IS_WINDOW(widget) || ADW_IS_BIN(widget) ? name_all : name_widget)(widget);
  return TRUE;
}

void sonde_name_controls(void) {
  g_type_class_ref(GTK_TYPE_WIDGET);
  g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, on_map, NULL, NULL);
}
