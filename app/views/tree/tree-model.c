#include "tree-model.h"

struct _SondeTreeModel {
  GObject parent_instance;
  SondeOutline *outline;
  GArray *visible; // Row ids.
  guint flush_level;
};

static guint shape_signal;

static GType get_item_type(GListModel *) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model) {
  return SONDE_TREE_MODEL(model)->visible->len;
}

// Cells go by their position, so an item needs no content.
static gpointer get_item(GListModel *model, guint position) {
  return position < get_n_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void init_list_model(GListModelInterface *interface) {
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(SondeTreeModel, sonde_tree_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list_model))

void sonde_tree_model_set_outline(SondeTreeModel *self, SondeOutline *outline) {
  self->outline = outline;
  for (guint position = 0; position < self->visible->len; position++)
    g_array_index(self->visible, guint32, position) = 0;
}

SondeOutline *sonde_tree_model_get_outline(SondeTreeModel *self) {
  return self->outline;
}

guint32 sonde_tree_model_get_row(SondeTreeModel *self, guint position) {
  return position < self->visible->len ? g_array_index(self->visible, guint32, position) : 0;
}

guint sonde_tree_model_find(SondeTreeModel *self, guint32 row) {
  for (guint position = 0; row && position < self->visible->len; position++)
    if (g_array_index(self->visible, guint32, position) == row)
      return position;
  return G_MAXUINT;
}

static gboolean list_row(guint32 row, gpointer rows) {
  g_array_append_val(rows, row);
  return TRUE;
}

// Lists anew what is visible below `row`, which is visible itself or the root.
static void refill(SondeTreeModel *self, guint32 row) {
  guint first = row ? sonde_tree_model_find(self, row) + 1 : 0,
        end = row ? first : self->visible->len;
  while (end < self->visible->len &&
         sonde_outline_get_level(self->outline, sonde_tree_model_get_row(self, end)) >
             sonde_outline_get_level(self->outline, row))
    end++;
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint32));
  if (self->outline)
    sonde_outline_walk(self->outline, row, list_row, rows);
  g_array_remove_range(self->visible, first, end - first);
  g_array_insert_vals(self->visible, first, rows->data, rows->len);
  guint kept = MIN(end - first, rows->len);
  if (end - first != rows->len)
    g_list_model_items_changed(G_LIST_MODEL(self), first + kept, end - first - kept,
                               rows->len - kept);
  g_signal_emit(self, shape_signal, 0);
}

void sonde_tree_model_list_anew(SondeTreeModel *self) {
  refill(self, 0);
}

void sonde_tree_model_set_expanded(SondeTreeModel *self, guint32 row, gboolean expanded) {
  if (row && sonde_outline_set_expanded(self->outline, row, expanded))
    refill(self, row);
}

guint sonde_tree_model_get_flush_level(SondeTreeModel *self) {
  return self->flush_level;
}

void sonde_tree_model_set_flush_level(SondeTreeModel *self, guint level) {
  if (level == self->flush_level)
    return;
  self->flush_level = level;
  g_signal_emit(self, shape_signal, 0);
}

static void finalize(GObject *object) {
  g_array_unref(SONDE_TREE_MODEL(object)->visible);
  G_OBJECT_CLASS(sonde_tree_model_parent_class)->finalize(object);
}

static void sonde_tree_model_class_init(SondeTreeModelClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  shape_signal = g_signal_new("shape-changed", SONDE_TYPE_TREE_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                              NULL, NULL, G_TYPE_NONE, 0);
}

static void sonde_tree_model_init(SondeTreeModel *self) {
  self->visible = g_array_new(FALSE, FALSE, sizeof(guint32));
}
