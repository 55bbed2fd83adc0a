#include "column-picker.h"

#include "views/list-rows.h"

#include <glib/gi18n.h>

struct _SondeColumnPicker {
  GtkPopover parent_instance;
  GtkListBox *list;
  GtkEditable *search;
  SondeRun *run;
  SondeColumnChoice *choice;
  GArray *listed; // guint, for each row. Those that show come first.
  guint n_shown;
};

G_DEFINE_FINAL_TYPE(SondeColumnPicker, sonde_column_picker, GTK_TYPE_POPOVER)

static void fill(SondeColumnPicker *self);

// The list is made anew, so the focus must find its control again.
static void refill(SondeColumnPicker *self, guint column, GtkWidget *control) {
  guint n_before = 0;
  while ((control = gtk_widget_get_prev_sibling(control)))
    n_before++;
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
  fill(self);
  GtkListBoxRow *row =
      gtk_list_box_get_row_at_index(self->list, (int)sonde_find_in_list(self->listed, column));
  control = row ? gtk_widget_get_first_child(gtk_list_box_row_get_child(row)) : NULL;
  while (control && n_before--)
    control = gtk_widget_get_next_sibling(control);
  if (control)
    gtk_widget_grab_focus(control);
}

static void on_toggled(SondeColumnPicker *self, GtkWidget *check) {
  guint row = sonde_list_find_row(check), column = g_array_index(self->listed, guint, row);
  if (row < self->n_shown)
    sonde_column_choice_hide(self->choice, self->run->sheet->metrics, column);
  else
    sonde_column_choice_place(self->choice, self->run->sheet->metrics, column, G_MAXUINT);
  refill(self, column, check);
}

static void on_move(SondeColumnPicker *self, GtkWidget *button) {
  guint column = g_array_index(self->listed, guint, sonde_list_find_row(button));
  g_autoptr(GArray) shown = sonde_column_choice_list(self->choice, self->run->sheet->metrics);
  guint place = sonde_find_in_list(shown, column);
  sonde_column_choice_place(self->choice, self->run->sheet->metrics, column,
                            gtk_widget_get_next_sibling(button) ? MAX(place, 1) - 1 : place + 1);
  refill(self, column, button);
}

static void add_row(SondeColumnPicker *self, guint column, gboolean is_shown, const char *wanted) {
  enum { MOST_ROWS = 120 };
  g_autofree char *title = sonde_metrics_dup_column_title(self->run->sheet->metrics, column);
  if (self->listed->len >= MOST_ROWS || !g_str_match_string(wanted, title, TRUE))
    return;
  g_array_append_val(self->listed, column);
  self->n_shown += is_shown;
  GtkBox *row = sonde_list_add_row(self->list);
  gtk_widget_set_focusable(gtk_widget_get_parent(GTK_WIDGET(row)), FALSE);
  GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", title, "active", is_shown,
                                  "hexpand", TRUE, NULL);
  gtk_box_append(row, check);
  sonde_follow(check, "toggled", on_toggled, self);
  if (!is_shown)
    return;
  sonde_follow(sonde_row_add_button(row, "go-up-symbolic", _("Move Left")), "clicked", on_move,
               self);
  sonde_follow(sonde_row_add_button(row, "go-down-symbolic", _("Move Right")), "clicked", on_move,
               self);
}

// Statistics come last, as there are many.
static void fill(SondeColumnPicker *self) {
  const SondeSheet *sheet = self->run->sheet;
  const char *wanted = gtk_editable_get_text(self->search);
  g_autoptr(GArray) shown = sonde_column_choice_list(self->choice, sheet->metrics);
  g_autoptr(GArray) all = sonde_metrics_list_columns(
      sheet->metrics, sonde_column_choice_has_spread(self->choice, sheet) ? ~0u : 0);
  sonde_list_clear(self->list);
  g_array_set_size(self->listed, self->n_shown = 0);
  for (guint i = 0; i < shown->len; i++)
    add_row(self, g_array_index(shown, guint, i), TRUE, wanted);
  for (guint i = 0; i < 2 * all->len; i++) {
    guint column = g_array_index(all, guint, i < all->len ? i : i - all->len);
    if ((sonde_column_get_statistic(column) != 0) == (i >= all->len) &&
        sonde_find_in_list(shown, column) == shown->len &&
        sonde_metrics_is_worth_showing(sheet->metrics, column))
      add_row(self, column, FALSE, wanted);
  }
}

static void on_search_activated(SondeColumnPicker *self) {
  fill(self);
  GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->list, 0);
  if (row)
    gtk_widget_activate(gtk_widget_get_first_child(gtk_list_box_row_get_child(row)));
}

GtkWidget *sonde_column_picker_new(SondeRun *run, SondeColumnChoice *choice) {
  SondeColumnPicker *self = g_object_new(SONDE_TYPE_COLUMN_PICKER, NULL);
  self->run = g_object_ref(run);
  self->choice = g_object_ref(choice);
  return GTK_WIDGET(self);
}

static void finalize(GObject *object) {
  SondeColumnPicker *self = SONDE_COLUMN_PICKER(object);
  g_object_unref(self->run);
  g_object_unref(self->choice);
  g_array_unref(self->listed);
  G_OBJECT_CLASS(sonde_column_picker_parent_class)->finalize(object);
}

static void sonde_column_picker_class_init(SondeColumnPickerClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/column-picker.ui");
  gtk_widget_class_bind_template_child(widget, SondeColumnPicker, list);
  gtk_widget_class_bind_template_child(widget, SondeColumnPicker, search);
}

static void sonde_column_picker_init(SondeColumnPicker *self) {
  self->listed = g_array_new(FALSE, FALSE, sizeof(guint));
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect(self, "show", G_CALLBACK(fill), NULL);
  sonde_follow(self->search, "changed", fill, self);
  sonde_follow(self->search, "activate", on_search_activated, self);
  sonde_follow(self->search, "stop-search", gtk_popover_popdown, self);
}
