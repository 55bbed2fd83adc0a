// A widget's commands as named actions, with their shortcuts.
#pragma once

#include "shortcuts.h"

// The actions' callbacks get the widget, which owns the result.
GActionMap *sonde_add_actions(gpointer widget, const char *prefix, const GActionEntry *entries,
                              guint count);

// Gives a controller or a gesture to the widget, and returns it.
static inline gpointer sonde_attach(gpointer widget, gpointer controller) {
  gtk_widget_add_controller(widget, controller);
  return controller;
}

void sonde_enable_action(GActionMap *actions, const char *name, gboolean is_enabled);

// Changes what the action shows, and does not call it.
void sonde_show_action_state(GActionMap *actions, const char *name, GVariant *state);

// The index of a string among `names`, which end with NULL, or else -1.
int sonde_find_target(GVariant *target, const char *const *names);

// The label may hold any text.
void sonde_menu_add(GMenu *menu, const char *label, const char *action, GVariant *target);

// In the window of `widget`, which owns the toast. NULL if it has no window any more.
AdwToast *sonde_say(gpointer widget, const char *text);

// Focuses a descendant unless it is hidden. GTK would allow that, and then drop every key.
gboolean sonde_pass_focus(GtkWidget *widget, GtkWidget *descendant);
