#include "thread-list.h"

#include "query/wording.h"

struct _SondeThreadList {
  GtkBox parent_instance;
  GtkEditable *search;
  GtkListView *view;
  GtkStringList *labels;
  SondeRun *run;
  GArray *listed;    // guint32 profiles, by position.
  GHashTable *items; // The GtkListItem that are bound.
  gboolean is_filling;
};

G_DEFINE_FINAL_TYPE(SondeThreadList, sonde_thread_list, GTK_TYPE_BOX)

static gboolean is_hidden(SondeThreadList *self, guint32 profile) {
  GBytes *hidden = self->run->selection.hidden;
  return hidden && ((const guint8 *)g_bytes_get_data(hidden, NULL))[profile];
}

static void fill_item(SondeThreadList *self, GtkListItem *item) {
  guint position = gtk_list_item_get_position(item);
  if (position >= self->listed->len)
    return;
  self->is_filling = TRUE;
  g_object_set(gtk_list_item_get_child(item), "label",
               gtk_string_object_get_string(gtk_list_item_get_item(item)), "active",
               !is_hidden(self, g_array_index(self->listed, guint32, position)), NULL);
  self->is_filling = FALSE;
}

// Shows or hides some profiles. The others are hidden if `hides_rest`, and otherwise stay as they
// are.
static void change(SondeThreadList *self, const guint32 *profiles, guint count, gboolean shows,
                   gboolean hides_rest) {
  guint total = self->run->whole->region.profiles->len;
  g_autofree gboolean *is_shown = g_new(gboolean, total + 1);
  for (guint32 profile = 0; profile < total; profile++)
    is_shown[profile] = !hides_rest && !is_hidden(self, profile);
  for (guint i = 0; i < count; i++)
    is_shown[profiles[i]] = shows;
  g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 profile = 0; profile < total; profile++)
    if (is_shown[profile])
      g_array_append_val(shown, profile);
  sonde_run_select_profiles(self->run, shown);
}

static void on_toggled(SondeThreadList *self, GtkCheckButton *check) {
  guint position = gtk_list_item_get_position(g_object_get_data(G_OBJECT(check), "sonde-item"));
  if (!self->is_filling && position < self->listed->len)
    change(self, &g_array_index(self->listed, guint32, position), 1,
           gtk_check_button_get_active(check), FALSE);
}

static void on_row_activated(SondeThreadList *self, guint position) {
  const guint32 *profile = &g_array_index(self->listed, guint32, position);
  change(self, profile, 1, is_hidden(self, *profile), FALSE);
}

static void on_only(SondeThreadList *self) {
  change(self, (const guint32 *)self->listed->data, self->listed->len, TRUE, TRUE);
}

static void on_add(SondeThreadList *self) {
  change(self, (const guint32 *)self->listed->data, self->listed->len, TRUE, FALSE);
}

static void on_hide(SondeThreadList *self) {
  change(self, (const guint32 *)self->listed->data, self->listed->len, FALSE, FALSE);
}

static void on_setup(SondeThreadList *self, GtkListItem *item) {
  GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "focusable", FALSE, NULL);
  g_object_set_data(G_OBJECT(check), "sonde-item", item);
  sonde_follow(check, "toggled", on_toggled, self);
  gtk_list_item_set_child(item, check);
}

static void on_bind(SondeThreadList *self, GtkListItem *item) {
  g_hash_table_add(self->items, item);
  fill_item(self, item);
}

static void on_unbind(SondeThreadList *self, GtkListItem *item) {
  g_hash_table_remove(self->items, item);
}

// A number matches only whole, so that “rank 1” leaves out rank 12.
static gboolean matches(const char *label, const char *wanted) {
  gsize length = strlen(wanted);
  for (const char *at = label; length && (at = strstr(at, wanted)); at++)
    if (!(g_ascii_isdigit(wanted[length - 1]) && g_ascii_isdigit(at[length])) &&
        !(g_ascii_isdigit(*wanted) && at > label && g_ascii_isdigit(at[-1])))
      return TRUE;
  return !length;
}

// It lists the threads that the typed sets let through.
static void list_threads(SondeThreadList *self) {
  SondeSelection typed = {self->run->selection.ranks, self->run->selection.threads};
  g_autoptr(GArray) profiles = sonde_selection_list_profiles(&typed, self->run->database);
  g_autofree char *wanted = g_strstrip(g_utf8_casefold(gtk_editable_get_text(self->search), -1));
  g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  g_autoptr(GArray) before = self->listed;
  self->listed = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = 0; i < profiles->len; i++) {
    g_autofree char *label =
        sonde_profile_dup_label(sonde_database_get_profiles(self->run->database, NULL) +
                                    g_array_index(profiles, guint32, i),
                                FALSE);
    g_autofree char *folded = g_utf8_casefold(label, -1);
    if (!matches(folded, wanted))
      continue;
    g_array_append_val(self->listed, g_array_index(profiles, guint32, i));
    g_ptr_array_add(labels, g_steal_pointer(&label));
  }
  if (before->len != self->listed->len ||
      (before->len && memcmp(before->data, self->listed->data, before->len * sizeof(guint32)) != 0))
    gtk_string_list_splice(self->labels, 0, before->len, (const char *const *)labels->pdata);
  GHashTableIter items;
  g_hash_table_iter_init(&items, self->items);
  for (gpointer item; g_hash_table_iter_next(&items, &item, NULL);)
    fill_item(self, item);
}

static void on_request_changed(SondeThreadList *self) {
  if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    list_threads(self);
}

static void on_search_stopped(SondeThreadList *self) {
  gtk_popover_popdown(GTK_POPOVER(gtk_widget_get_native(GTK_WIDGET(self))));
}

void sonde_thread_list_show(SondeThreadList *self, SondeRun *run) {
  if (g_set_object(&self->run, run))
    sonde_follow(run, "request-changed", on_request_changed, self);
  list_threads(self);
}

static void finalize(GObject *object) {
  SondeThreadList *self = SONDE_THREAD_LIST(object);
  g_clear_object(&self->run);
  g_array_unref(self->listed);
  g_hash_table_unref(self->items);
  G_OBJECT_CLASS(sonde_thread_list_parent_class)->finalize(object);
}

static void sonde_thread_list_class_init(SondeThreadListClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/thread-list.ui");
  gtk_widget_class_bind_template_child(widget, SondeThreadList, search);
  gtk_widget_class_bind_template_child(widget, SondeThreadList, view);
  gtk_widget_class_bind_template_callback(widget, on_only);
  gtk_widget_class_bind_template_callback(widget, on_add);
  gtk_widget_class_bind_template_callback(widget, on_hide);
}

static void sonde_thread_list_init(SondeThreadList *self) {
  self->listed = g_array_new(FALSE, FALSE, sizeof(guint32));
  self->items = g_hash_table_new(NULL, NULL);
  self->labels = gtk_string_list_new(NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();
  g_autoptr(GtkNoSelection) model = gtk_no_selection_new(G_LIST_MODEL(self->labels));
  sonde_follow(factory, "setup", on_setup, self);
  sonde_follow(factory, "bind", on_bind, self);
  sonde_follow(factory, "unbind", on_unbind, self);
  g_object_set(self->view, "factory", factory, "model", model, NULL);
  sonde_follow(self->view, "activate", on_row_activated, self);
  sonde_follow(self->search, "changed", list_threads, self);
  sonde_follow(self->search, "activate", on_only, self);
  sonde_follow(self->search, "stop-search", on_search_stopped, self);
}
