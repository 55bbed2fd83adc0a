#include "commands.h"

GActionMap *sonde_add_actions(gpointer widget, const char *prefix, const GActionEntry *entries,
                              guint count) {
  g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(group), entries, (gint)count, widget);
  gtk_widget_insert_action_group(widget, prefix, G_ACTION_GROUP(group));
  return G_ACTION_MAP(group);
}

void sonde_add_shortcuts(gpointer widget, const SondeShortcut *shortcuts, guint count) {
  for (gboolean is_local = FALSE; is_local <= TRUE; is_local++) {
    GtkEventController *controller = gtk_shortcut_controller_new();
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(controller),
                                      is_local ? GTK_SHORTCUT_SCOPE_LOCAL
                                               : GTK_SHORTCUT_SCOPE_GLOBAL);
    // Lists and panes have uses of their own for the arrow keys.
    gtk_event_controller_set_propagation_phase(controller,
                                               is_local ? GTK_PHASE_CAPTURE : GTK_PHASE_BUBBLE);
    for (const SondeShortcut *given = shortcuts; given < shortcuts + count; given++) {
      g_autofree char *name = NULL;
      g_autoptr(GVariant) target = NULL;
      if (given->is_local != is_local ||
          !g_action_parse_detailed_name(given->action, &name, &target, NULL))
        continue;
      GtkShortcut *shortcut = gtk_shortcut_new(gtk_shortcut_trigger_parse_string(given->trigger),
                                               gtk_named_action_new(name));
      gtk_shortcut_set_arguments(shortcut, target);
      gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(controller), shortcut);
    }
    gtk_widget_add_controller(widget, controller);
  }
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
