#include "selection-bar.h"

#include "activity-strip.h"
#include "commands.h"
#include "query/description.h"
#include "selection-picker.h"

#include <glib/gi18n.h>

enum { FILTERS_CHIP = SONDE_N_SELECTION_PARTS, FOLDING_CHIP, N_CHIPS };

struct _SondeSelectionBar {
  GtkBox parent_instance;
  GtkMenuButton *picker_button;
  SondeActivityStrip *strip;
  GtkLabel *summary, *caveat;
  GtkBox *chip_box;
  GtkSpinner *spinner;
  GtkWidget *chips[N_CHIPS];
  SondeRun *run;
};

G_DEFINE_FINAL_TYPE(SondeSelectionBar, sonde_selection_bar, GTK_TYPE_BOX)

static char *describe_chip(SondeRun *run, int chip) {
  if (chip < FILTERS_CHIP)
    return sonde_describe_selection(run->database, &run->selection, chip);
  if (chip == FOLDING_CHIP)
    return run->folds_system ? g_strdup(_("system folded")) : NULL;
  guint count = 0;
  for (guint i = 0; i < run->filters->len; i++)
    count += !g_array_index(run->filters, SondeFilter, i).is_off;
  return count ? g_strdup_printf(ngettext("%u filter", "%u filters", count), count) : NULL;
}

static void update(SondeSelectionBar *self) {
  gboolean has_chips = FALSE;
  for (int chip = 0; chip < N_CHIPS; chip++) {
    g_autofree char *text = describe_chip(self->run, chip);
    gtk_label_set_text(
        GTK_LABEL(gtk_widget_get_first_child(gtk_button_get_child(GTK_BUTTON(self->chips[chip])))),
        text);
    g_autofree char *tooltip = g_strdup_printf(_("Remove “%s”"), text ? text : "");
    gtk_widget_set_tooltip_text(self->chips[chip], tooltip);
    gtk_widget_set_visible(self->chips[chip], text != NULL);
    has_chips |= text != NULL;
  }
  g_autofree char *caveat = sonde_costs_dup_caveat(self->run->sheet->costs);
  gtk_widget_set_visible(GTK_WIDGET(self->caveat), caveat != NULL);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->caveat), caveat);
  gtk_widget_set_visible(GTK_WIDGET(self->summary), !has_chips);
  gtk_spinner_set_spinning(self->spinner, sonde_run_is_computing(self->run));
}

static void switch_filters_off(SondeRun *run) {
  GArray *filters = sonde_filters_copy(run->filters);
  for (guint i = 0; i < filters->len; i++)
    g_array_index(filters, SondeFilter, i).is_off = TRUE;
  sonde_run_set_filters(run, filters);
}

static void remove_chip(GSimpleAction *, GVariant *target, gpointer data) {
  SondeRun *run = SONDE_SELECTION_BAR(data)->run;
  int chip = g_variant_get_int32(target);
  SondeSelection selection = run->selection;
  selection.has_time &= chip != SONDE_SELECTED_TIME;
  selection.ranks = chip == SONDE_SELECTED_RANKS ? NULL : selection.ranks;
  selection.threads = chip == SONDE_SELECTED_THREADS ? NULL : selection.threads;
  selection.hidden = chip == SONDE_SELECTED_PICKED ? NULL : selection.hidden;
  sonde_run_select(run, &selection);
  if (chip == FILTERS_CHIP)
    switch_filters_off(run);
  if (chip == FOLDING_CHIP)
    sonde_run_set_folds_system(run, FALSE);
}

static void select_all(GSimpleAction *, GVariant *, gpointer self) {
  sonde_run_select(SONDE_SELECTION_BAR(self)->run, &(SondeSelection){0});
}

static void pick(GSimpleAction *, GVariant *, gpointer data) {
  SondeSelectionBar *self = data;
  if (gtk_widget_get_sensitive(GTK_WIDGET(self->picker_button)))
    gtk_menu_button_popup(self->picker_button);
}

static GtkWidget *new_chip(int index) {
  GtkBox *content = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4));
  gtk_box_append(content, g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append(content, gtk_image_new_from_icon_name("window-close-symbolic"));
  GtkWidget *chip =
      g_object_new(GTK_TYPE_BUTTON, "child", content, "valign", GTK_ALIGN_CENTER, "focus-on-click",
                   FALSE, "css-classes", (const char *[]){"chip", NULL}, NULL);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(chip), "i", index);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(chip), "selection.remove");
  return chip;
}

static void on_picked(SondeSelectionBar *self) {
  g_signal_emit_by_name(self, "picked");
}

void sonde_selection_bar_show(SondeSelectionBar *self, SondeRun *run) {
  static const GActionEntry actions[] = {
      {"remove", remove_chip, "i"}, {"all", select_all}, {"pick", pick}};
  self->run = g_object_ref(run);
  sonde_add_actions(self, "selection", actions, G_N_ELEMENTS(actions));
  sonde_add_shortcuts(self, SONDE_KEYS_SELECTION);
  for (int chip = 0; chip < N_CHIPS; chip++)
    gtk_box_append(self->chip_box, self->chips[chip] = new_chip(chip));
  g_autofree char *size = sonde_describe_size(run->database);
  g_autofree char *summary =
      g_strconcat(sonde_database_get_title(run->database), *size ? " · " : "", size, NULL);
  gtk_label_set_text(self->summary, summary);
  gboolean has_trace = sonde_database_has_trace(run->database);
  if (has_trace)
    sonde_activity_strip_show(self->strip, run);
  gtk_widget_set_opacity(GTK_WIDGET(self->strip), has_trace);
  GtkWidget *picker = sonde_selection_picker_new(run);
  gtk_menu_button_set_popover(self->picker_button, picker);
  gtk_widget_set_sensitive(GTK_WIDGET(self->picker_button),
                           has_trace || sonde_sheet_has_units(run->sheet));
  sonde_follow(picker, "closed", on_picked, self);
  sonde_follow(run, "request-changed", update, self);
  sonde_follow(run, "sheet-changed", update, self);
  update(self);
}

static void finalize(GObject *object) {
  g_clear_object(&SONDE_SELECTION_BAR(object)->run);
  G_OBJECT_CLASS(sonde_selection_bar_parent_class)->finalize(object);
}

static void sonde_selection_bar_class_init(SondeSelectionBarClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("picked", SONDE_TYPE_SELECTION_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  g_type_ensure(SONDE_TYPE_ACTIVITY_STRIP);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/selection-bar.ui");
  gtk_widget_class_bind_template_child(widget, SondeSelectionBar, picker_button);
  gtk_widget_class_bind_template_child(widget, SondeSelectionBar, strip);
  gtk_widget_class_bind_template_child(widget, SondeSelectionBar, summary);
  gtk_widget_class_bind_template_child(widget, SondeSelectionBar, caveat);
  gtk_widget_class_bind_template_child(widget, SondeSelectionBar, chip_box);
  gtk_widget_class_bind_template_child(widget, SondeSelectionBar, spinner);
}

static void sonde_selection_bar_init(SondeSelectionBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
