#include "colour-editor.h"

#include "query/pattern.h"
#include "toolkit.h"
#include "views/list-rows.h"

#include <glib/gi18n.h>

struct _SondeColourEditor {
  GtkPopover parent_instance;
  GtkListBox *list;
  GtkWidget *list_scroller, *pattern;
  GtkBox *swatches;
  GtkEditable *code;
  GtkLabel *fault;
  SondeRun *run;
};

G_DEFINE_FINAL_TYPE(SondeColourEditor, sonde_colour_editor, GTK_TYPE_POPOVER)

// Without the rule for `pattern`.
static GArray *copy_rules(SondeColourEditor *self, const char *pattern) {
  GArray *rules = sonde_colour_rules_new();
  for (guint i = 0; i < self->run->colour_rules->len; i++) {
    const SondeColourRule *rule = &g_array_index(self->run->colour_rules, SondeColourRule, i);
    if (!g_str_equal(rule->pattern, pattern))
      g_array_append_vals(rules, &(SondeColourRule){g_strdup(rule->pattern), rule->colour}, 1);
  }
  return rules;
}

static void fill(SondeColourEditor *self);

static void on_remove(SondeColourEditor *self, GtkWidget *button) {
  sonde_run_set_colour_rules(
      self->run, copy_rules(self, g_array_index(self->run->colour_rules, SondeColourRule,
                                                sonde_list_find_row(button))
                                      .pattern));
  gtk_widget_grab_focus(self->pattern);
  fill(self);
}

static void fill(SondeColourEditor *self) {
  sonde_list_clear(self->list);
  gtk_widget_set_visible(self->list_scroller, self->run->colour_rules->len > 0);
  for (guint i = 0; i < self->run->colour_rules->len; i++) {
    const SondeColourRule *rule = &g_array_index(self->run->colour_rules, SondeColourRule, i);
    GtkBox *row = sonde_list_add_row(self->list);
    gtk_widget_set_focusable(gtk_widget_get_parent(GTK_WIDGET(row)), FALSE);
    sonde_row_add_swatch(row, rule->colour, FALSE);
    sonde_row_add_label(row, rule->pattern);
    sonde_follow(sonde_row_add_button(row, "user-trash-symbolic", _("Remove")), "clicked",
                 on_remove, self);
  }
}

// The latest rule goes first, and so wins.
static void on_add(SondeColourEditor *self) {
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->pattern))));
  g_autofree char *code = g_strstrip(g_strdup(gtk_editable_get_text(self->code)));
  g_autoptr(GError) error = NULL;
  g_autoptr(GRegex) pattern = sonde_pattern_compile(text, SONDE_MATCH_NAME, &error);
  GdkRGBA colour = {0};
  const char *fault = !pattern                         ? error->message
                      : !gdk_rgba_parse(&colour, code) ? _("A colour reads like #e01b24 or teal")
                      : self->run->colour_rules->len >= SONDE_MOST_COLOUR_RULES
                          ? _("There is no room for more colours. Remove one first")
                          : NULL;
  sonde_show_fault(error ? self->pattern : GTK_WIDGET(self->code), self->fault, fault);
  if (fault)
    return;
  gtk_widget_remove_css_class(self->pattern, "error");
  SondeColourRule rule = {g_strdup(text), sonde_colour_from_rgba(&colour)};
  sonde_run_set_colour_rules(self->run, g_array_prepend_val(copy_rules(self, text), rule));
  gtk_editable_set_text(GTK_EDITABLE(self->pattern), "");
  fill(self);
}

static void on_swatch(SondeColourEditor *self, GtkWidget *button) {
  gtk_editable_set_text(self->code, g_object_get_data(G_OBJECT(button), "code"));
}

static void add_swatches(SondeColourEditor *self) {
  enum { SWATCH_POINTS = 18 };
  static const SondeColour colours[] = {0xe01b24, 0xff7800, 0xf6d32d, 0x33d17a, 0x2190a4,
                                        0x3584e4, 0x9141ac, 0x986a44, 0x9a9996, 0x3d3846};
  static const char *const names[] = {N_("Red"),  N_("Orange"), N_("Yellow"), N_("Green"),
                                      N_("Teal"), N_("Blue"),   N_("Purple"), N_("Brown"),
                                      N_("Grey"), N_("Black")};
  for (gsize i = 0; i < G_N_ELEMENTS(colours); i++) {
    GtkBox *holder = g_object_new(GTK_TYPE_BOX, "halign", GTK_ALIGN_CENTER, NULL);
    gtk_widget_set_size_request(sonde_row_add_swatch(holder, colours[i], FALSE), SWATCH_POINTS,
                                SWATCH_POINTS);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "child", holder, "tooltip-text", _(names[i]), "css-classes",
                     (const char *[]){"flat", "circular", NULL}, NULL);
    g_object_set_data_full(G_OBJECT(button), "code", g_strdup_printf("#%06x", colours[i]), g_free);
    sonde_follow(button, "clicked", on_swatch, self);
    gtk_box_append(self->swatches, button);
  }
}

GtkWidget *sonde_colour_editor_new(SondeRun *run) {
  SondeColourEditor *self = g_object_new(SONDE_TYPE_COLOUR_EDITOR, NULL);
  self->run = g_object_ref(run);
  return GTK_WIDGET(self);
}

static void finalize(GObject *object) {
  g_object_unref(SONDE_COLOUR_EDITOR(object)->run);
  G_OBJECT_CLASS(sonde_colour_editor_parent_class)->finalize(object);
}

static void sonde_colour_editor_class_init(SondeColourEditorClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/colour-editor.ui");
  gtk_widget_class_bind_template_child(widget, SondeColourEditor, list);
  gtk_widget_class_bind_template_child(widget, SondeColourEditor, list_scroller);
  gtk_widget_class_bind_template_child(widget, SondeColourEditor, pattern);
  gtk_widget_class_bind_template_child(widget, SondeColourEditor, swatches);
  gtk_widget_class_bind_template_child(widget, SondeColourEditor, code);
  gtk_widget_class_bind_template_child(widget, SondeColourEditor, fault);
  gtk_widget_class_bind_template_callback(widget, on_add);
}

static void sonde_colour_editor_init(SondeColourEditor *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  add_swatches(self);
  g_signal_connect(self, "show", G_CALLBACK(fill), NULL);
}
