#include "outline.h"

typedef struct {
  guint32 row;
  guint flattening;
} Zoom;

struct SondeOutline {
  SondeTree *tree;
  GHashTable *expanded, *kept;
  GArray *zooms; // The first is of the root.
  guint n_levels;
};

SondeOutline *sonde_outline_new(SondeTree *tree) {
  SondeOutline *self = g_new(SondeOutline, 1);
  *self = (SondeOutline){tree, g_hash_table_new(NULL, NULL), NULL,
                         g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Zoom)), 1), 0};
  return self;
}

void sonde_outline_free(SondeOutline *self) {
  sonde_tree_free(self->tree);
  g_hash_table_unref(self->expanded);
  g_clear_pointer(&self->kept, g_hash_table_unref);
  g_array_unref(self->zooms);
  g_free(self);
}

SondeTree *sonde_outline_get_tree(const SondeOutline *self) {
  return self->tree;
}

static Zoom *get_zoom(const SondeOutline *self) {
  return &g_array_index(self->zooms, Zoom, self->zooms->len - 1);
}

static guint get_depth(const SondeOutline *self, guint32 row) {
  return sonde_tree_get_row(self->tree, row).depth;
}

static guint32 get_parent(const SondeOutline *self, guint32 row) {
  return sonde_tree_get_row(self->tree, row).parent;
}

static guint get_top_depth(const SondeOutline *self) {
  return MAX(get_depth(self, get_zoom(self)->row), 1) + get_zoom(self)->flattening;
}

guint sonde_outline_get_level(const SondeOutline *self, guint32 row) {
  return MAX(get_depth(self, row), get_top_depth(self)) - get_top_depth(self);
}

void sonde_outline_show_levels(SondeOutline *self, guint count) {
  self->n_levels = count;
}

void sonde_outline_keep(SondeOutline *self, guint32 row) {
  self->kept = self->kept ? self->kept : g_hash_table_new(NULL, NULL);
  while (row && g_hash_table_add(self->kept, GUINT_TO_POINTER(row)))
    row = get_parent(self, row);
}

gboolean sonde_outline_is_expanded(const SondeOutline *self, guint32 row) {
  return self->n_levels ? sonde_outline_get_level(self, row) + 1 < self->n_levels
                        : g_hash_table_contains(self->expanded, GUINT_TO_POINTER(row));
}

gboolean sonde_outline_set_expanded(SondeOutline *self, guint32 row, gboolean expanded) {
  return expanded ? g_hash_table_add(self->expanded, GUINT_TO_POINTER(row))
                  : g_hash_table_remove(self->expanded, GUINT_TO_POINTER(row));
}

gboolean sonde_outline_reveal(SondeOutline *self, guint32 row) {
  gboolean has_changed = FALSE;
  while ((row = get_parent(self, row)))
    has_changed |= sonde_outline_set_expanded(self, row, TRUE);
  return has_changed;
}

void sonde_outline_zoom_in(SondeOutline *self, guint32 row) {
  if (row != get_zoom(self)->row)
    g_array_append_vals(self->zooms, &(Zoom){row, 0}, 1);
  sonde_outline_set_expanded(self, row, TRUE);
}

void sonde_outline_zoom_out(SondeOutline *self) {
  g_array_set_size(self->zooms, MAX(self->zooms->len, 2) - 1);
}

guint32 sonde_outline_get_zoom(const SondeOutline *self) {
  return get_zoom(self)->row;
}

typedef struct {
  SondeOutline *outline;
  GArray *tops;
} Lister;

static gboolean list_top(guint32 row, gpointer data) {
  const Lister *lister = data;
  const SondeOutline *self = lister->outline;
  gboolean is_top =
      get_depth(self, row) == get_top_depth(self) || !sonde_tree_has_children(self->tree, row);
  if (is_top)
    g_array_append_val(lister->tops, row);
  return !is_top;
}

GArray *sonde_outline_list_tops(SondeOutline *self) {
  Lister lister = {self, g_array_new(FALSE, FALSE, sizeof(guint32))};
  const Zoom *zoom = get_zoom(self);
  if (!zoom->row || list_top(zoom->row, &lister))
    sonde_tree_walk(self->tree, zoom->row, list_top, &lister);
  if (zoom->flattening)
    sonde_tree_sort_rows(self->tree, (guint32 *)lister.tops->data, lister.tops->len);
  return lister.tops;
}

gboolean sonde_outline_can_flatten(SondeOutline *self) {
  // Callers of different functions overlap, so side by side they would mislead.
  if (sonde_tree_get_view(self->tree) == SONDE_VIEW_BOTTOM_UP && !get_zoom(self)->row)
    return FALSE;
  g_autoptr(GArray) tops = sonde_outline_list_tops(self);
  for (guint i = 0; i < tops->len; i++)
    if (sonde_tree_has_children(self->tree, g_array_index(tops, guint32, i)))
      return TRUE;
  return FALSE;
}

void sonde_outline_set_flattening(SondeOutline *self, guint levels) {
  get_zoom(self)->flattening = levels;
}

guint sonde_outline_get_flattening(const SondeOutline *self) {
  return get_zoom(self)->flattening;
}

guint32 sonde_outline_find_shown(SondeOutline *self, guint32 row) {
  if (!row ||
      (get_depth(self, row) < get_top_depth(self) && sonde_tree_has_children(self->tree, row)))
    return 0;
  guint32 shown = row;
  for (; row && row != get_zoom(self)->row; row = get_parent(self, row))
    if (sonde_outline_get_level(self, row) &&
        !sonde_outline_is_expanded(self, get_parent(self, row)))
      shown = get_parent(self, row);
  return row == get_zoom(self)->row ? shown : 0;
}

typedef struct {
  const SondeOutline *outline;
  SondeVisit *visit;
  gpointer data;
} Walker;

static gboolean visit_shown(guint32 row, gpointer data) {
  const Walker *walker = data;
  GHashTable *kept = walker->outline->kept;
  return (!kept || g_hash_table_contains(kept, GUINT_TO_POINTER(row))) &&
         walker->visit(row, walker->data) && sonde_outline_is_expanded(walker->outline, row);
}

static void walk_below(Walker *walker, guint32 row) {
  const SondeOutline *self = walker->outline;
  (self->n_levels ? sonde_tree_sweep : sonde_tree_walk)(self->tree, row, visit_shown, walker);
}

void sonde_outline_walk(SondeOutline *self, guint32 row, SondeVisit *visit, gpointer data) {
  Walker walker = {self, visit, data};
  if (row && sonde_outline_is_expanded(self, row))
    walk_below(&walker, row);
  g_autoptr(GArray) tops = row ? NULL : sonde_outline_list_tops(self);
  for (guint i = 0; tops && i < tops->len; i++)
    if (visit_shown(g_array_index(tops, guint32, i), &walker))
      walk_below(&walker, g_array_index(tops, guint32, i));
}

guint32 sonde_outline_follow(SondeOutline *self, const SondeOutline *other, guint32 row) {
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  sonde_tree_sort_as(self->tree, other->tree);
  for (guint i = 0; i < other->zooms->len; i++) {
    Zoom zoom = g_array_index(other->zooms, Zoom, i);
    guint32 found = sonde_tree_find_counterpart(self->tree, other->tree, zoom.row, known);
    if (get_depth(self, found) != get_depth(other, zoom.row))
      break;
    sonde_outline_zoom_in(self, found);
    sonde_outline_set_flattening(self, zoom.flattening);
  }
  GHashTableIter rows;
  g_hash_table_iter_init(&rows, other->expanded);
  for (gpointer expanded; g_hash_table_iter_next(&rows, &expanded, NULL);) {
    guint32 found =
        sonde_tree_find_counterpart(self->tree, other->tree, GPOINTER_TO_UINT(expanded), known);
    if (get_depth(self, found) == get_depth(other, GPOINTER_TO_UINT(expanded)))
      sonde_outline_set_expanded(self, found, TRUE);
  }
  return sonde_tree_find_counterpart(self->tree, other->tree, row, known);
}
