#include "formula-entry.h"

#include "commands.h"
#include "query/completion.h"
#include "run.h"

#include <glib/gi18n.h>

struct _SondeFormulaEntry {
  GtkBox parent_instance;
  GtkEditable *field;
  GtkLabel *message;
  GtkFlowBox *choices;
  SondeMetrics *metrics;
  char *own_name;
  GArray *completions;
  gsize start, end; // What one of them would replace.
};

G_DEFINE_FINAL_TYPE(SondeFormulaEntry, sonde_formula_entry, GTK_TYPE_BOX)

GtkEditable *sonde_formula_entry_get_editable(SondeFormulaEntry *self) {
  return self->field;
}

void sonde_formula_entry_show_fault(SondeFormulaEntry *self, const SondeFault *fault) {
  g_autoptr(PangoAttrList) marks = pango_attr_list_new();
  const char *text = gtk_editable_get_text(self->field);
  if (fault && fault->end) {
    // A fault at the very end marks the last character.
    guint start = fault->start < fault->end
                      ? fault->start
                      : (guint)(g_utf8_find_prev_char(text, text + fault->end) - text);
    PangoAttribute *attributes[] = {pango_attr_underline_new(PANGO_UNDERLINE_ERROR),
                                    pango_attr_underline_color_new(0xed00, 0x3300, 0x3b00),
                                    pango_attr_background_new(0xed00, 0x3300, 0x3b00),
                                    pango_attr_background_alpha_new(0x3800)};
    for (gsize i = 0; i < G_N_ELEMENTS(attributes); i++) {
      attributes[i]->start_index = start;
      attributes[i]->end_index = fault->end;
      pango_attr_list_insert(marks, attributes[i]);
    }
  }
  gtk_entry_set_attributes(GTK_ENTRY(self->field), marks);
  gtk_label_set_text(
      self->message,
      fault ? fault->message
            : _("Tab completes a name. \"NAME (E)\" fixes the side, and @\"NAME\" is the total."));
  gtk_widget_set_css_classes(GTK_WIDGET(self->message),
                             (const char *[]){"caption", fault ? "error" : "dim-label", NULL});
}

static void insert_completion(SondeFormulaEntry *self, guint index) {
  g_autofree char *inserted =
      g_strdup(g_array_index(self->completions, SondeCompletion, index).text);
  const char *text = gtk_editable_get_text(self->field);
  int start = (int)g_utf8_strlen(text, (gssize)self->start),
      end = (int)g_utf8_strlen(text, (gssize)self->end);
  gtk_editable_delete_text(self->field, start, end);
  gtk_editable_insert_text(self->field, inserted, -1, &start);
  gtk_entry_grab_focus_without_selecting(GTK_ENTRY(self->field));
  gtk_editable_set_position(self->field, start);
}

static void on_choice(SondeFormulaEntry *self, GtkFlowBoxChild *child) {
  insert_completion(self, gtk_flow_box_child_get_index(child));
}

static gboolean on_key(SondeFormulaEntry *self, guint key) {
  gboolean completes = key == GDK_KEY_Tab && self->start < self->end && self->completions->len;
  if (completes)
    insert_completion(self, 0);
  return completes;
}

// The labels stay and take new texts, since one of them may be handling a click.
static void complete(SondeFormulaEntry *self) {
  enum { MOST_SHOWN = 150 };
  if (!self->metrics)
    return;
  const char *text = gtk_editable_get_text(self->field);
  glong position = MIN(gtk_editable_get_position(self->field), g_utf8_strlen(text, -1));
  g_clear_pointer(&self->completions, g_array_unref);
  self->completions = sonde_complete_formula(self->metrics, self->own_name, text,
                                             g_utf8_offset_to_pointer(text, position) - text,
                                             &self->start, &self->end);
  for (int i = 0; i < MOST_SHOWN; i++) {
    gboolean is_used = i < (int)self->completions->len;
    if (is_used && !gtk_flow_box_get_child_at_index(self->choices, i))
      gtk_flow_box_insert(self->choices,
                          g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "max-width-chars", 22,
                                       "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL),
                          -1);
    GtkFlowBoxChild *child = gtk_flow_box_get_child_at_index(self->choices, i);
    if (!child)
      return;
    gtk_widget_set_visible(GTK_WIDGET(child), is_used);
    const SondeCompletion *completion =
        is_used ? &g_array_index(self->completions, SondeCompletion, i) : NULL;
    if (completion)
      g_object_set(gtk_flow_box_child_get_child(child), "label", completion->text, "tooltip-text",
                   completion->hint, NULL);
  }
}

void sonde_formula_entry_set_metrics(SondeFormulaEntry *self, SondeMetrics *metrics,
                                     const char *own_name) {
  self->metrics = sonde_metrics_ref(metrics);
  self->own_name = g_strdup(own_name);
  complete(self);
}

static void dispose(GObject *object) {
  SondeFormulaEntry *self = SONDE_FORMULA_ENTRY(object);
  g_clear_pointer(&self->metrics, sonde_metrics_unref);
  g_clear_pointer(&self->own_name, g_free);
  g_clear_pointer(&self->completions, g_array_unref);
  G_OBJECT_CLASS(sonde_formula_entry_parent_class)->dispose(object);
}

static void sonde_formula_entry_class_init(SondeFormulaEntryClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/formula-entry.ui");
  gtk_widget_class_bind_template_child(widget, SondeFormulaEntry, field);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEntry, message);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEntry, choices);
}

static void sonde_formula_entry_init(SondeFormulaEntry *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  GtkEventController *keys = sonde_attach(self->field, gtk_event_controller_key_new());
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  sonde_follow(keys, "key-pressed", on_key, self);
  sonde_follow(self->field, "changed", complete, self);
  sonde_follow(self->field, "notify::cursor-position", complete, self);
  sonde_follow(self->choices, "child-activated", on_choice, self);
}
