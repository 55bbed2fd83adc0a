#include "shortcut-list.h"

#include "shortcuts.h"

#include <glib/gi18n.h>

// Of several triggers, the first is shown.
static char *dup_keys(const SondeShortcut *shortcut) {
  static const char *const arrows[] = {"←", "↑", "→", "↓"};
  g_autofree char *first = g_strndup(shortcut->trigger, strcspn(shortcut->trigger, "|"));
  guint key;
  GdkModifierType modifiers;
  gtk_accelerator_parse(first, &key, &modifiers);
  if (key < GDK_KEY_Left || key > GDK_KEY_Down)
    return gtk_accelerator_get_label(key, modifiers);
  g_autofree char *before = gtk_accelerator_get_label(0, modifiers);
  return g_strconcat(before, modifiers && !g_str_has_suffix(before, "+") ? "+" : "",
                     arrows[key - GDK_KEY_Left], NULL);
}

static GtkWidget *new_group(const SondeKeyGroupInfo *info) {
  AdwPreferencesGroup *group =
      g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", _(info->title), NULL);
  GtkBox *keys = NULL;
  for (const SondeShortcut *shortcut = info->shortcuts; shortcut->trigger; shortcut++) {
    if (shortcut->label) {
      AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", _(shortcut->label), NULL);
      keys = g_object_new(GTK_TYPE_BOX, "spacing", 6, "valign", GTK_ALIGN_CENTER, NULL);
      adw_action_row_add_suffix(row, GTK_WIDGET(keys));
      adw_preferences_group_add(group, GTK_WIDGET(row));
    }
    g_autofree char *text = dup_keys(shortcut);
    gtk_box_append(keys, g_object_new(GTK_TYPE_LABEL, "label", text, "css-classes",
                                      (const char *[]){"keys", NULL}, NULL));
  }
  return GTK_WIDGET(group);
}

void sonde_show_shortcuts(GtkWindow *parent) {
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/sonde/Sonde/ui/shortcut-list.ui");
  GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "window"));
  for (SondeKeyGroup group = 0; group < SONDE_N_KEY_GROUPS; group++)
    adw_preferences_page_add(ADW_PREFERENCES_PAGE(gtk_builder_get_object(builder, "page")),
                             ADW_PREFERENCES_GROUP(new_group(&sonde_key_groups[group])));
  gtk_window_set_transient_for(window, parent);
  gtk_window_present(window);
}
