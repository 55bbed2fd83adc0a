// The code pane's Assembly tab: instructions, each group under the source line that it came from.
#include "code-pane-private.h"

#include "query/wording.h"

#include <glib/gi18n.h>

typedef struct {
  SondeSubject subject;
  guint metric;
  SondeAssembly *assembly;
  GString *text;
  GArray *listed; // By line of the text. One of source has no address.
  GArray *costs;
} Listing;

static const char *get_source_line(GHashTable *files, const SondeSourceFinder *finder,
                                   const SondeAssemblyLine *line) {
  GPtrArray *lines = g_hash_table_lookup(files, GUINT_TO_POINTER(line->file));
  if (line->file && !lines) {
    g_auto(GStrv) candidates = sonde_source_finder_dup_candidates(finder, line->file);
    g_autofree char *text = sonde_source_read((const char *const *)candidates);
    g_autofree char **parts = g_strsplit(text ? text : "", "\n", -1);
    g_hash_table_insert(files, GUINT_TO_POINTER(line->file),
                        lines = g_ptr_array_new_with_free_func(g_free));
    for (char **part = parts; *part; part++)
      g_ptr_array_add(lines, g_strstrip(*part));
  }
  return lines && line->line - 1 < lines->len ? lines->pdata[line->line - 1] : "";
}

static void list(gpointer data, const SondeJob *) {
  Listing *self = data;
  const SondeSubject *subject = &self->subject;
  self->assembly = sonde_assembly_new(subject->sheet, sonde_subject_get_members(subject),
                                      subject->members->len, self->metric);
  g_autoptr(SondeSourceFinder) finder =
      sonde_source_finder_new(subject->sheet->costs->tree->database);
  g_autoptr(GHashTable) files =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < self->assembly->lines->len; i++) {
    const SondeAssemblyLine *line = &g_array_index(self->assembly->lines, SondeAssemblyLine, i);
    g_autofree char *place = sonde_assembly_dup_place(self->assembly, i);
    if (*place) {
      g_autofree char *heading =
          g_strconcat(place, "  ", get_source_line(files, finder, line), NULL);
      g_autofree char *printable = sonde_dup_printable(heading);
      g_string_append_printf(self->text, "%s\n", printable);
      g_array_append_vals(self->listed,
                          &(SondeAssemblyLine){.file = line->file, .line = line->line}, 1);
    }
    g_string_append_printf(self->text, "%7" G_GINT64_MODIFIER "x  %s\n", line->address,
                           line->text ? line->text : "");
    g_array_append_vals(
        self->listed,
        &(SondeAssemblyLine){line->address, "", NULL, line->file, line->line, line->cost}, 1);
    if (line->cost > 0)
      g_array_append_vals(self->costs, &(SondeLineCost){self->listed->len, line->cost, line->cost},
                          1);
  }
}

// The view opens on the dearest instruction of the current source line, or else of all.
static void mark_current_line(SondeCodePane *self) {
  const SondeAssemblyLine *lines = (const SondeAssemblyLine *)self->listed->data;
  gboolean has_line = FALSE;
  for (guint i = 0; i < self->listed->len; i++)
    has_line |= self->file && lines[i].file == self->file && lines[i].line == self->line &&
                lines[i].cost > 0;
  guint best = 0;
  double most = -1;
  for (guint i = 0; i < self->listed->len; i++)
    if ((!has_line || (lines[i].file == self->file && lines[i].line == self->line)) &&
        lines[i].cost > most)
      most = lines[best = i].cost;
  sonde_code_view_go_to(self->assembly, best + 1);
  for (guint i = 0; self->file && i < self->listed->len; i++)
    if (lines[i].file == self->file && lines[i].line == self->line)
      sonde_code_view_mark(self->assembly, i + 1);
}

static void on_listed(gpointer owner, gpointer data) {
  SondeCodePane *self = owner;
  const Listing *done = data;
  g_autofree char *name =
      sonde_shorten_name(done->assembly->function ? done->assembly->function : "");
  sonde_code_pane_set_title(
      self, name,
      done->listed->len && !done->assembly->has_text ? _("Sampled addresses only") : "");
  if (!done->listed->len) {
    sonde_code_view_show_notice(self->assembly, _("No Instructions"),
                                sonde_database_get_facts(done->subject.sheet->costs->tree->database)
                                    ? _("A run keeps the code of each function that a sample fell "
                                        "in. Select one with an exclusive cost, or press Hot Path.")
                                    : _("This database does not hold the program’s code. Record "
                                        "the program with Sonde to see it."),
                                FALSE);
    return;
  }
  g_clear_pointer(&self->listed, g_array_unref);
  self->listed = g_array_ref(done->listed);
  sonde_code_view_set_text(self->assembly, done->text->str, NULL);
  for (guint i = 0; i < self->listed->len; i++)
    if (!g_array_index(self->listed, SondeAssemblyLine, i).text)
      sonde_code_view_dim(self->assembly, i + 1);
  sonde_cost_gutter_show(sonde_code_view_get_gutter(self->assembly), done->costs,
                         done->subject.sheet, done->metric);
  mark_current_line(self);
}

static void free_listing(gpointer data) {
  Listing *self = data;
  sonde_subject_clear(&self->subject);
  g_clear_pointer(&self->assembly, sonde_assembly_free);
  g_string_free(self->text, TRUE);
  g_array_unref(self->listed);
  g_array_unref(self->costs);
  g_free(self);
}

void sonde_code_pane_update_assembly(SondeCodePane *self) {
  static const SondeWorkType type = {list, on_listed, free_listing};
  Listing listing = {.metric = self->metric,
                     .text = g_string_new(NULL),
                     .listed = g_array_new(FALSE, FALSE, sizeof(SondeAssemblyLine)),
                     .costs = g_array_new(FALSE, FALSE, sizeof(SondeLineCost))};
  sonde_subject_set(&listing.subject, &self->subject);
  sonde_work_cancel(&self->reading);
  sonde_work_start(&self->disassembling, self, &type, g_memdup2(&listing, sizeof listing));
}

void sonde_code_pane_choose_instruction(SondeCodePane *self, guint text_line) {
  const SondeAssemblyLine *line =
      self->listed && text_line <= self->listed->len
          ? &g_array_index(self->listed, SondeAssemblyLine, text_line - 1)
          : NULL;
  if (line && line->file) {
    self->file = line->file;
    self->line = line->line;
  }
}
