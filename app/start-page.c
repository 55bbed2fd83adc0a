#include "start-page.h"

#include "views/list-rows.h"

struct _SondeStartPage {
  AdwBin parent_instance;
  GtkWidget *recent_group;
  GtkListBox *recent_list;
};

G_DEFINE_FINAL_TYPE(SondeStartPage, sonde_start_page, ADW_TYPE_BIN)

static GtkWidget *new_row(const char *folder) {
  g_autofree char *name = g_filename_display_basename(folder);
  g_autofree char *parent = g_path_get_dirname(folder), *place = g_filename_display_name(parent);
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                "title-lines", 1, "subtitle-lines", 1, NULL);
  g_object_set(row, "title", name, "subtitle", place, NULL);
  gtk_actionable_set_action_target_value(GTK_ACTIONABLE(row), g_variant_new_bytestring(folder));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-folder");
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), gtk_image_new_from_icon_name("go-next-symbolic"));
  return row;
}

void sonde_start_page_show_recent(SondeStartPage *self, const char *const *folders) {
  sonde_list_clear(self->recent_list);
  gtk_widget_set_visible(self->recent_group, *folders != NULL);
  for (; *folders; folders++)
    gtk_list_box_append(self->recent_list, new_row(*folders));
}

static void sonde_start_page_class_init(SondeStartPageClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/start-page.ui");
  gtk_widget_class_bind_template_child(widget, SondeStartPage, recent_group);
  gtk_widget_class_bind_template_child(widget, SondeStartPage, recent_list);
}

static void sonde_start_page_init(SondeStartPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
