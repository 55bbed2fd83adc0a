#include "commands.h"

GActionMap *sonde_add_actions(gpointer widget, const char *prefix, const GActionEntry *entries,
                              guint count) {
  g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(group), entries, (gint)count, widget);
  gtk_widget_insert_action_group(widget, prefix, G_ACTION_GROUP(group));
  return G_ACTION_MAP(group);
}

void sonde_enable_action(GActionMap *actions, const char *name, gboolean is_enabled) {
  g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(actions, name)),
                              is_enabled);
}

void sonde_show_action_state(GActionMap *actions, const char *name, GVariant *state) {
  g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(actions, name)), state);
}

int sonde_find_target(GVariant *target, const char *const *names) {
  for (int i = 0; names[i]; i++)
    if (g_str_equal(g_variant_get_string(target, NULL), names[i]))
      return i;
  return -1;
}

void sonde_menu_add(GMenu *menu, const char *label, const char *action, GVariant *target) {
  g_autoptr(GString) escaped = g_string_new(label);
  g_string_replace(escaped, "_", "__", 0); // One alone would mark a mnemonic.
  g_autoptr(GMenuItem) item = g_menu_item_new(escaped->str, NULL);
  g_menu_item_set_action_and_target_value(item, action, target);
  g_menu_append_item(menu, item);
}

AdwToast *sonde_say(gpointer widget, const char *text) {
  GtkWidget *overlay = gtk_widget_get_ancestor(widget, ADW_TYPE_TOAST_OVERLAY);
  if (!overlay)
    return NULL;
  g_autofree char *valid = g_utf8_make_valid(text, -1), *markup = g_markup_escape_text(valid, -1);
  AdwToast *toast = adw_toast_new(markup);
  adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(overlay), toast);
  return toast;
}

gboolean sonde_pass_focus(GtkWidget *widget, GtkWidget *descendant) {
  for (GtkWidget *at = descendant; at != widget; at = gtk_widget_get_parent(at))
    if (!gtk_widget_get_visible(at) || !gtk_widget_get_child_visible(at))
      return FALSE;
  return gtk_widget_grab_focus(descendant);
}
