#include "neighbours-view.h"

#include "exporting.h"
#include "query/wording.h"
#include "views/tree/tree-table.h"

#include <glib/gi18n.h>

struct _SondeNeighboursView {
  AdwBin parent_instance;
  GtkStack *pages;
  GtkLabel *notice;
  SondeTreeTable *table; // Made when it is first needed.
  SondeOutline *outline;
  SondeWork finding;
};

G_DEFINE_FINAL_TYPE(SondeNeighboursView, sonde_neighbours_view, ADW_TYPE_BIN)

typedef struct {
  SondeSubject subject;
  SondeView direction;
  SondeTree *tree;
} Finding;

static void find(gpointer data, const SondeJob *) {
  Finding *self = data;
  self->tree = sonde_tree_new_around(self->subject.sheet, self->direction,
                                     sonde_subject_get_function(&self->subject));
  if (self->subject.sheet->costs->n_metrics)
    sonde_tree_sort(self->tree, self->subject.column & ~1u, TRUE);
  if (sonde_tree_count_children(self->tree, 0))
    sonde_tree_get_child(self->tree, 0, 0);
}

static void show_notice(SondeNeighboursView *self, const char *text) {
  gtk_label_set_text(self->notice, text);
  gtk_stack_set_visible_child(self->pages, GTK_WIDGET(self->notice));
}

static void on_found(gpointer owner, gpointer data) {
  enum { NAME_ROOM = 30 };
  SondeNeighboursView *self = owner;
  Finding *done = data;
  gboolean goes_up = done->direction == SONDE_VIEW_CALLERS;
  g_autofree char *name =
      sonde_scope_dup_label(sonde_subject_get_function(&done->subject), NAME_ROOM);
  g_autofree char *title = g_strdup_printf(goes_up ? _("Callers of %s") : _("Callees of %s"), name);
  g_autofree char *none = g_strdup_printf(
      goes_up ? _("No sample has a caller of %s.") : _("No sample has a callee of %s."), name);
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(guint));
  if (done->subject.sheet->costs->n_metrics)
    g_array_append_vals(columns, &(guint){sonde_tree_get_sort_column(done->tree)}, 1);
  G_GNUC_UNUSED g_autoptr(SondeOutline) old = self->outline;
  self->outline = sonde_outline_new(g_steal_pointer(&done->tree));
  sonde_tree_table_set_title(self->table, title);
  sonde_tree_table_show(self->table, self->outline, columns, 0);
  if (sonde_tree_count_children(sonde_outline_get_tree(self->outline), 0))
    gtk_stack_set_visible_child(self->pages, GTK_WIDGET(self->table));
  else
    show_notice(self, none);
}

static void free_finding(gpointer data) {
  Finding *self = data;
  sonde_subject_clear(&self->subject);
  g_clear_pointer(&self->tree, sonde_tree_free);
  g_free(self);
}

static gboolean on_row_activated(SondeNeighboursView *self) {
  SondeTree *tree = sonde_outline_get_tree(self->outline);
  const SondeScope *scope =
      sonde_tree_get_row(tree, sonde_tree_table_get_selected(self->table)).scope;
  g_signal_emit_by_name(self, "function-chosen",
                        (guint)(scope - sonde_tree_get_costs(tree)->tree->scopes));
  return TRUE;
}

void sonde_neighbours_view_show(SondeNeighboursView *self, SondeRun *run,
                                const SondeSubject *subject, SondeView direction) {
  enum { SCOPE_WIDTH = 220 };
  static const SondeWorkType type = {find, on_found, free_finding};
  if (!self->table) {
    self->table = sonde_tree_table_new(run, NULL, SCOPE_WIDTH);
    sonde_follow(self->table, "row-activated", on_row_activated, self);
    gtk_stack_add_child(self->pages, GTK_WIDGET(self->table));
  }
  if (!sonde_subject_get_function(subject)) {
    sonde_work_cancel(&self->finding);
    show_notice(self, _("Select a function, a loop or a line."));
    return;
  }
  Finding finding = {.direction = direction};
  sonde_subject_set(&finding.subject, subject);
  sonde_work_start(&self->finding, self, &type, g_memdup2(&finding, sizeof finding));
}

void sonde_neighbours_view_export(SondeNeighboursView *self) {
  if (!self->outline)
    return;
  g_autoptr(GArray) columns = sonde_tree_table_list_columns(self->table);
  gboolean goes_up =
      sonde_tree_get_view(sonde_outline_get_tree(self->outline)) == SONDE_VIEW_CALLERS;
  sonde_export_table(self, self->outline, columns, TRUE, goes_up ? "callers" : "callees");
}

static gboolean grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(gtk_stack_get_visible_child(SONDE_NEIGHBOURS_VIEW(widget)->pages));
}

static void finalize(GObject *object) {
  g_clear_pointer(&SONDE_NEIGHBOURS_VIEW(object)->outline, sonde_outline_free);
  G_OBJECT_CLASS(sonde_neighbours_view_parent_class)->finalize(object);
}

static void sonde_neighbours_view_class_init(SondeNeighboursViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->grab_focus = grab_focus;
  g_signal_new("function-chosen", SONDE_TYPE_NEIGHBOURS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
               NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void sonde_neighbours_view_init(SondeNeighboursView *self) {
  self->pages = GTK_STACK(gtk_stack_new());
  self->notice = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "css-classes",
                              (const char *[]){"dim-label", NULL}, NULL);
  gtk_stack_add_child(self->pages, GTK_WIDGET(self->notice));
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->pages));
}
