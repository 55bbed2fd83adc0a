// The profile page's find bar.
#include "profile-private.h"

#include "query/search.h"
#include "query/wording.h"

#include <glib/gi18n.h>

enum { FIRST_BATCH = 500 };

void sonde_profile_forget_found(SondeProfilePage *self) {
  g_clear_pointer(&self->found, g_array_unref);
  self->most_found = FIRST_BATCH;
}

static const GArray *get_found(SondeProfilePage *self) {
  if (!self->found)
    self->found =
        sonde_outline_search(sonde_profile_get_outline(self), self->matches, self->most_found);
  return self->found;
}

static void show_result(SondeProfilePage *self, char *given, gboolean is_fault) {
  g_autofree char *text = given;
  gtk_label_set_text(self->find_result, text);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->find_result), text);
  (is_fault ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(self->find_entry),
                                                                      "error");
}

static char *describe_place(SondeProfilePage *self, guint place) {
  guint count = self->found->len;
  g_autofree char *text = g_strdup_printf(
      count < self->most_found ? _("%u of %u") : _("%u of %u or more"), place + 1, count);
  const SondeSheet *sheet = sonde_tree_get_sheet(sonde_profile_get_tree(self));
  if (self->tab != SONDE_TAB_FLAME || !sheet->costs->n_metrics)
    return g_steal_pointer(&text);
  guint metric = sonde_sheet_choose_additive(sheet, sonde_profile_get_column(self));
  g_autofree char *share = sonde_format_percent(sonde_sheet_get_share(
      sheet, 2 * metric, sonde_measure_matches(sheet, self->matches, metric)));
  return *share ? g_strdup_printf(_("%s, together %s"), text, share) : g_steal_pointer(&text);
}

void sonde_profile_step_found(SondeProfilePage *self, int step) {
  if (!self->matches || !sonde_profile_get_outline(self))
    return;
  guint place = sonde_find_in_list(get_found(self), sonde_profile_get_selected(self));
  if (step > 0 && place + 1 == self->most_found) {
    g_clear_pointer(&self->found, g_array_unref);
    self->most_found *= 4;
  }
  guint count = get_found(self)->len;
  if (!count) {
    show_result(self, g_strdup(_("No matches")), TRUE);
    return;
  }
  place = place >= count ? (step < 0 ? count - 1 : 0) : (place + count + step) % count;
  show_result(self, describe_place(self, place), FALSE);
  sonde_profile_select(self, g_array_index(self->found, guint32, place));
}

static void on_search_changed(SondeProfilePage *self) {
  const char *text = gtk_editable_get_text(self->find_entry);
  g_autoptr(GError) error = NULL;
  g_autoptr(GRegex) pattern =
      text[strspn(text, " ")] ? sonde_pattern_compile(text, SONDE_MATCH_PART, &error) : NULL;
  g_autofree guint8 *before = self->matches;
  self->matches = pattern ? sonde_match_scopes(self->run->whole->tree, pattern) : NULL;
  sonde_profile_forget_found(self);
  show_result(self, g_strdup(error ? error->message : ""), error != NULL);
  if (self->tab == SONDE_TAB_FLAME && before != self->matches)
    sonde_profile_show_tab(self);
  sonde_profile_step_found(self, 0);
}

void sonde_profile_find_function(SondeProfilePage *self, guint32 scope) {
  if (!sonde_profile_get_outline(self))
    return;
  g_autofree guint8 *matches = g_new0(guint8, self->run->whole->tree->n_scopes);
  matches[scope] = TRUE;
  g_autoptr(GArray) rows = sonde_outline_search(sonde_profile_get_outline(self), matches, 1);
  if (rows->len)
    sonde_profile_select(self, g_array_index(rows, guint32, 0));
  else
    sonde_say(self, _("That function lies outside the row that is zoomed into"));
}

static void on_activated(SondeProfilePage *self) {
  if (self->matches)
    sonde_profile_step_found(self, 1);
  else
    on_search_changed(self);
}

static void on_mode_changed(SondeProfilePage *self) {
  if (!gtk_search_bar_get_search_mode(self->find_bar))
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

void sonde_profile_set_up_finding(SondeProfilePage *self) {
  // A bar that slides in gets no keys until its first frame, and drops what is typed ahead.
  // With no transition at all, it would keep its room while it is hidden.
  gtk_revealer_set_transition_duration(
      GTK_REVEALER(gtk_widget_get_ancestor(GTK_WIDGET(self->find_entry), GTK_TYPE_REVEALER)), 0);
  gtk_search_bar_connect_entry(self->find_bar, self->find_entry);
  sonde_profile_forget_found(self);
  sonde_follow(self->find_entry, "search-changed", on_search_changed, self);
  sonde_follow(self->find_entry, "activate", on_activated, self);
  sonde_follow(self->find_bar, "notify::search-mode-enabled", on_mode_changed, self);
}
