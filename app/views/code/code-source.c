// The code pane's Source tab.
#include "code-pane-private.h"

#include "toolkit.h"

#include <glib/gi18n.h>

static const SondeDatabase *get_database(SondeCodePane *self) {
  return self->subject.sheet->costs->tree->database;
}

static const char *get_path(SondeCodePane *self) {
  return sonde_database_get_file(get_database(self), self->file)->path;
}

typedef struct {
  SondeSheet *sheet;
  guint32 file;
  guint metric;
  GArray *costs;
} Costing;

static void add_up(gpointer data, const SondeJob *) {
  Costing *costing = data;
  costing->costs = sonde_list_line_costs(costing->sheet, costing->file, costing->metric);
}

static void on_added_up(gpointer owner, gpointer data) {
  SondeCodePane *self = owner;
  const Costing *costing = data;
  if (costing->file == self->loaded_file)
    sonde_cost_gutter_show(sonde_code_view_get_gutter(self->source), costing->costs, costing->sheet,
                           costing->metric);
}

static void free_costing(gpointer data) {
  Costing *costing = data;
  sonde_sheet_unref(costing->sheet);
  g_clear_pointer(&costing->costs, g_array_unref);
  g_free(costing);
}

static void show_line(SondeCodePane *self) {
  static const SondeWorkType type = {add_up, on_added_up, free_costing};
  sonde_code_view_go_to(self->source, self->line);
  if (self->line)
    sonde_code_view_mark(self->source, self->line);
  if (self->costed_sheet == self->subject.sheet && self->costed_metric == self->metric)
    return;
  g_clear_pointer(&self->costed_sheet, sonde_sheet_unref);
  self->costed_sheet = sonde_sheet_ref(self->subject.sheet);
  self->costed_metric = self->metric;
  Costing costing = {sonde_sheet_ref(self->subject.sheet), self->file, self->metric};
  sonde_work_start(&self->costing, self, &type, g_memdup2(&costing, sizeof costing));
}

typedef struct {
  GStrv candidates;
  char *text;
} Reading;

static void read_text(gpointer data, const SondeJob *) {
  Reading *reading = data;
  reading->text = sonde_source_read((const char *const *)reading->candidates);
}

static void on_read(gpointer owner, gpointer data) {
  SondeCodePane *self = owner;
  const Reading *reading = data;
  if (!reading->text) {
    g_autofree char *why =
        g_strdup_printf(_("“%s” is neither in the run nor on this machine."), get_path(self));
    sonde_code_view_show_notice(self->source, _("Source File Not Found"), why, TRUE);
    return;
  }
  sonde_code_view_set_text(self->source, reading->text, get_path(self));
  self->loaded_file = self->file;
  g_clear_pointer(&self->costed_sheet, sonde_sheet_unref);
  show_line(self);
}

static void free_reading(gpointer data) {
  Reading *reading = data;
  g_strfreev(reading->candidates);
  g_free(reading->text);
  g_free(reading);
}

static void explain_no_source(SondeCodePane *self) {
  if (!self->place || !self->place->module || self->place->kind == SONDE_KIND_MODULE) {
    sonde_code_view_show_notice(self->source, _("No Source for This Row"),
                                _("Select a function, a loop or a line, or press Hot Path."),
                                FALSE);
    return;
  }
  g_autofree char *module =
      g_path_get_basename(sonde_database_get_module(get_database(self), self->place->module));
  g_autofree char *why = g_strdup_printf(
      _("“%s” has no debug information here. Build it with -g, or install its debug package."),
      module);
  sonde_code_view_show_notice(self->source, _("No Source Lines"), why, FALSE);
}

void sonde_code_pane_update_source(SondeCodePane *self) {
  static const SondeWorkType type = {read_text, on_read, free_reading};
  sonde_work_cancel(&self->reading);
  sonde_work_cancel(&self->disassembling);
  g_autofree char *name = self->file ? g_path_get_basename(get_path(self)) : g_strdup("");
  g_autofree char *folder = self->file ? g_path_get_dirname(get_path(self)) : g_strdup("");
  sonde_code_pane_set_title(self, name, g_str_equal(folder, ".") ? "" : folder);
  if (!self->file)
    explain_no_source(self);
  else if (self->file == self->loaded_file)
    show_line(self);
  else
    sonde_work_start(
        &self->reading, self, &type,
        g_memdup2(&(Reading){sonde_source_finder_dup_candidates(self->finder, self->file)},
                  sizeof(Reading)));
}

static void on_located(gpointer pane, const char *path, gpointer file) {
  SondeCodePane *self = pane;
  if (!path)
    return;
  sonde_source_finder_locate(self->finder, GPOINTER_TO_UINT(file), path);
  sonde_code_pane_update_source(self);
}

void sonde_code_pane_locate(SondeCodePane *self) {
  g_autofree char *title = g_strdup_printf(_("Locate “%s”"), gtk_label_get_text(self->title));
  if (self->file)
    sonde_choose_path(self, title, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_located,
                      GUINT_TO_POINTER(self->file));
}
