#include "code-pane-private.h"

#include "exporting.h"
#include "run.h"

G_DEFINE_FINAL_TYPE(SondeCodePane, sonde_code_pane, ADW_TYPE_BIN)

static gboolean shows_assembly(SondeCodePane *self) {
  return gtk_stack_get_visible_child(self->tabs) == GTK_WIDGET(self->assembly);
}

void sonde_code_pane_set_title(SondeCodePane *self, const char *title, const char *subtitle) {
  gtk_label_set_text(self->title, title);
  gtk_label_set_text(self->subtitle, subtitle);
  gtk_widget_set_visible(GTK_WIDGET(self->subtitle), *subtitle != '\0');
}

static void update(SondeCodePane *self) {
  if (!self->subject.sheet)
    return;
  if (shows_assembly(self))
    sonde_code_pane_update_assembly(self);
  else
    sonde_code_pane_update_source(self);
}

void sonde_code_pane_show(SondeCodePane *self, const SondeSubject *subject,
                          const SondeScope *place) {
  SondeDatabase *database = subject->sheet->costs->tree->database;
  self->finder = self->finder ? self->finder : sonde_source_finder_new(database);
  sonde_subject_set(&self->subject, subject);
  self->metric = sonde_sheet_choose_additive(subject->sheet, subject->column);
  self->place = place;
  // HPCToolkit names a module in brackets where it knows no file.
  self->file =
      place && place->file && !strchr("[<", *sonde_database_get_file(database, place->file)->path)
          ? place->file
          : 0;
  self->line = place ? place->line : 0;
  update(self);
}

void sonde_code_pane_show_tab(SondeCodePane *self, gboolean is_assembly) {
  if (is_assembly == shows_assembly(self))
    return;
  gtk_stack_set_visible_child(self->tabs, GTK_WIDGET(is_assembly ? self->assembly : self->source));
  update(self);
}

static void on_source_line_chosen(SondeCodePane *self, guint line) {
  self->line = line;
}

typedef struct {
  SondeSubject subject;
  guint32 file; // 0 for the instructions.
  guint metric;
} Listing;

static void write_listing(gpointer data, const SondeJob *, FILE *stream, GError **) {
  const Listing *self = data;
  const SondeSubject *subject = &self->subject;
  if (self->file) {
    sonde_export_line_costs(subject->sheet, self->file, self->metric, SONDE_RECORDS_CSV, stream);
    return;
  }
  g_autoptr(SondeAssembly) assembly = sonde_assembly_new(
      subject->sheet, sonde_subject_get_members(subject), subject->members->len, self->metric);
  g_autofree char *column = sonde_metrics_dup_column_name(
      subject->sheet->metrics, sonde_column(self->metric, SONDE_EXCLUSIVE));
  sonde_export_assembly(assembly, column, SONDE_RECORDS_CSV, stream);
}

void sonde_code_pane_export(SondeCodePane *self) {
  if (!self->subject.sheet || !self->subject.sheet->costs->n_metrics)
    return;
  Listing listing = {.file = shows_assembly(self) ? 0 : self->file, .metric = self->metric};
  sonde_subject_set(&listing.subject, &self->subject);
  sonde_export(self, self->subject.sheet->costs->tree->database,
               listing.file ? "source.csv" : "assembly.csv", write_listing,
               g_memdup2(&listing, sizeof listing), sonde_subject_free);
}

static gboolean grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(gtk_stack_get_visible_child(SONDE_CODE_PANE(widget)->tabs));
}

static void finalize(GObject *object) {
  SondeCodePane *self = SONDE_CODE_PANE(object);
  sonde_subject_clear(&self->subject);
  g_clear_pointer(&self->finder, sonde_source_finder_free);
  g_clear_pointer(&self->costed_sheet, sonde_sheet_unref);
  g_clear_pointer(&self->listed, g_array_unref);
  G_OBJECT_CLASS(sonde_code_pane_parent_class)->finalize(object);
}

static void sonde_code_pane_class_init(SondeCodePaneClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->grab_focus = grab_focus;
  g_type_ensure(SONDE_TYPE_CODE_VIEW);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/code-pane.ui");
  gtk_widget_class_bind_template_child(widget, SondeCodePane, title);
  gtk_widget_class_bind_template_child(widget, SondeCodePane, subtitle);
  gtk_widget_class_bind_template_child(widget, SondeCodePane, tabs);
  gtk_widget_class_bind_template_child(widget, SondeCodePane, source);
  gtk_widget_class_bind_template_child(widget, SondeCodePane, assembly);
}

static void sonde_code_pane_init(SondeCodePane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sonde_follow(self->source, "line-chosen", on_source_line_chosen, self);
  sonde_follow(self->assembly, "line-chosen", sonde_code_pane_choose_instruction, self);
}
