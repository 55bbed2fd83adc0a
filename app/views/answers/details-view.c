#include "details-view.h"

#include "query/description.h"

// A short value stands at the row's end, and a long one under its label.
static GtkWidget *new_row(const SondeDetail *detail) {
  enum { SHORT_CHARACTERS = 40 };
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
  adw_preferences_row_set_title(ADW_PREFERENCES_ROW(row), detail->label);
  if (g_utf8_strlen(detail->value, -1) > SHORT_CHARACTERS || strchr(detail->value, '\n')) {
    adw_action_row_set_subtitle(ADW_ACTION_ROW(row), detail->value);
    return row;
  }
  GtkWidget *value = g_object_new(GTK_TYPE_LABEL, "label", detail->value, "selectable", TRUE, NULL);
  gtk_widget_add_css_class(value, "dim-label");
  gtk_widget_set_focusable(value, FALSE);
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), value);
  return row;
}

GtkWidget *sonde_details_view_new(const SondeDatabase *database) {
  GtkWidget *page = adw_preferences_page_new();
  g_autoptr(GArray) details = sonde_describe_run(database);
  AdwPreferencesGroup *group = NULL;
  for (guint i = 0; i < details->len; i++) {
    const SondeDetail *detail = &g_array_index(details, SondeDetail, i);
    if (i == 0 || detail->group != detail[-1].group) {
      group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", detail->group, NULL);
      adw_preferences_page_add(ADW_PREFERENCES_PAGE(page), group);
    }
    adw_preferences_group_add(group, new_row(detail));
  }
  return page;
}
