#include "tree-private.h"

#include "tree-views.h"

#include <math.h>
#include <stdlib.h>

static double *get_values(const SondeTree *self, guint32 id) {
  return (double *)self->values->data + (gsize)id * self->n_columns;
}

static void add_up(const SondeTree *self, const SondeMember *members, guint count, double *sums) {
  const SondeCosts *costs = self->sheet->costs;
  guint32 covered_until = 0;
  memset(sums, 0, self->n_columns * sizeof *sums);
  for (const SondeMember *member = members; member < members + count; member++) {
    const double *values = sonde_costs_get(costs, member->node);
    if (sonde_member_adds_inclusive(costs->tree, member, &covered_until))
      for (guint column = SONDE_INCLUSIVE; column < self->n_columns; column += 2)
        sums[column] += values[column];
    if (sonde_member_adds_exclusive(costs->tree, member))
      for (guint column = SONDE_EXCLUSIVE; column < self->n_columns; column += 2)
        sums[column] += values[member->node ? column : column - 1];
  }
}

static SondeKind find_kind(const SondeCallTree *tree, const SondeMember *members, guint count) {
  SondeKind kind = tree->scopes[members->scope].kind;
  for (guint i = 0; kind == SONDE_KIND_FUNCTION && i < count; i++)
    if (tree->nodes[members[i].shown].kind == SONDE_KIND_FUNCTION)
      return kind;
  return kind == SONDE_KIND_FUNCTION ? SONDE_KIND_INLINE : kind;
}

// A row that costs nothing is left out, unless the database has no costs at all.
static void add_row(SondeTree *self, guint32 parent, guint32 first_member, guint count) {
  const SondeCallTree *tree = self->sheet->costs->tree;
  const SondeMember *members = &g_array_index(self->members, SondeMember, first_member);
  guint32 id = self->rows->len;
  g_array_set_size(self->values, id + 1);
  double *sums = get_values(self, id);
  add_up(self, members, count, sums);
  gboolean shown = id == 0 || self->n_columns == 0;
  for (guint column = 0; column < self->n_columns; column++)
    shown |= sums[column] != 0;
  if (!shown)
    return;
  Row row = {.shown = {.scope = &tree->scopes[count ? members->scope : 0],
                       .site = count && members->site ? &tree->scopes[members->site] : NULL,
                       .parent = parent,
                       .depth = id ? get_row(self, parent)->shown.depth + 1 : 0,
                       .kind = count ? find_kind(tree, members, count) : SONDE_KIND_FUNCTION},
             .first_member = first_member,
             .n_members = count};
  g_array_append_val(self->rows, row);
  g_array_append_val(self->order, id);
}

static void make_children(SondeTree *self, guint32 id) {
  const Row *row = get_row(self, id);
  guint first = self->members->len;
  sonde_view_list_children(self->view, self->sheet->costs, &row->shown, self->members,
                           row->first_member, row->n_members);
  SondeMember *members = (SondeMember *)self->members->data;
  sonde_members_sort(members + first, self->members->len - first);
  guint32 first_child = self->rows->len;
  for (guint start = first, end = first; start < self->members->len; start = end) {
    while (end < self->members->len && members[end].scope == members[start].scope &&
           members[end].site == members[start].site)
      end++;
    add_row(self, id, start, end - start);
  }
  get_row(self, id)->first_child = first_child;
  get_row(self, id)->n_children = self->rows->len - first_child;
  get_row(self, id)->sort_serial = 0;
}

static void sort_as_usual(SondeTree *self) {
  const SondeCosts *costs = self->sheet->costs;
  if (costs->n_metrics)
    sonde_tree_sort(self, sonde_column(costs->main_metric, sonde_tree_get_main_side(self)), TRUE);
  else
    sonde_tree_sort(self, SONDE_COLUMN_NAME, FALSE);
}

SondeTree *sonde_tree_new_around(SondeSheet *sheet, SondeView view, const SondeScope *function) {
  SondeTree *self = g_new0(SondeTree, 1);
  self->sheet = sonde_sheet_ref(sheet);
  self->view = view;
  self->n_columns = sheet->costs->n_metrics * 2;
  self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
  g_array_set_clear_func(self->rows, sonde_row_forget_statistics);
  self->members = g_array_sized_new(FALSE, FALSE, sizeof(SondeMember), 1);
  self->values = g_array_new(FALSE, FALSE, MAX(self->n_columns, 1) * sizeof(double));
  self->order = g_array_new(FALSE, FALSE, sizeof(guint32));
  const SondeCallTree *tree = sheet->costs->tree;
  guint32 scope = function - tree->scopes;
  for (guint32 id = 0; id < (scope ? tree->n_nodes : 1); id++)
    if (tree->nodes[id].scope == scope)
      g_array_append_vals(self->members, &(SondeMember){scope, 0, id, id}, 1);
  add_row(self, 0, 0, self->members->len);
  get_row(self, 0)->shown.scope = function;
  sort_as_usual(self);
  return self;
}

SondeTree *sonde_tree_new(SondeSheet *sheet, SondeView view) {
  return sonde_tree_new_around(sheet, view, sheet->costs->tree->scopes);
}

void sonde_tree_free(SondeTree *self) {
  sonde_sheet_unref(self->sheet);
  g_array_unref(self->rows);
  g_array_unref(self->members);
  g_array_unref(self->values);
  g_array_unref(self->order);
  g_clear_pointer(&self->statistics_order, sonde_statistics_order_free);
  g_free(self);
}

SondeView sonde_tree_get_view(const SondeTree *self) {
  return self->view;
}

SondeSheet *sonde_tree_get_sheet(const SondeTree *self) {
  return self->sheet;
}

const SondeCosts *sonde_tree_get_costs(const SondeTree *self) {
  return self->sheet->costs;
}

static void follow_sort(SondeTree *self, const SondeMetrics *before, guint column,
                        gboolean descending) {
  guint old = sonde_column_get_metric(column);
  int metric = column == SONDE_COLUMN_NAME
                   ? (int)old
                   : sonde_metrics_find(self->sheet->metrics, before->all[old].name);
  if (metric < 0)
    sort_as_usual(self);
  else
    sonde_tree_sort(self, column + 2 * (metric - old), descending);
}

void sonde_tree_set_sheet(SondeTree *self, SondeSheet *sheet) {
  g_assert(sheet->costs == self->sheet->costs);
  g_autoptr(SondeSheet) before = self->sheet;
  self->sheet = sonde_sheet_ref(sheet);
  for (guint id = 0; id < self->rows->len; id++)
    sonde_row_forget_statistics(get_row(self, id));
  g_clear_pointer(&self->statistics_order, sonde_statistics_order_free);
  guint column = self->sort_column;
  if (column != SONDE_COLUMN_NAME && column >= self->n_columns)
    follow_sort(self, before->metrics, column, self->descending);
}

SondeRow sonde_tree_get_row(const SondeTree *self, guint32 row) {
  return get_row(self, row)->shown;
}

const SondeMember *sonde_tree_get_members(const SondeTree *self, guint32 row, guint *count) {
  *count = get_row(self, row)->n_members;
  return &g_array_index(self->members, SondeMember, get_row(self, row)->first_member);
}

double sonde_tree_get_value(SondeTree *self, guint32 row, guint column) {
  SondeStatistic statistic = sonde_column_get_statistic(column);
  return statistic
             ? sonde_tree_get_statistics(self, row, sonde_column_with(column, SONDE_STATISTIC_NONE))
                   ->values[statistic]
             : sonde_sheet_compute(self->sheet, get_values(self, row), column);
}

guint sonde_tree_count_children(SondeTree *self, guint32 row) {
  if (!get_row(self, row)->first_child)
    make_children(self, row);
  return get_row(self, row)->n_children;
}

// A row of many members nearly always has a child from one of the first few.
gboolean sonde_tree_has_children(SondeTree *self, guint32 id) {
  enum { FEW = 16 };
  const Row *row = get_row(self, id);
  if (row->first_child || row->n_members <= FEW)
    return sonde_tree_count_children(self, id) > 0;
  guint first = self->members->len;
  sonde_view_list_children(self->view, self->sheet->costs, &row->shown, self->members,
                           row->first_member, FEW);
  gboolean has_cost = FALSE;
  for (guint i = first; i < self->members->len; i++)
    for (guint column = SONDE_INCLUSIVE; column < self->n_columns; column += 2)
      has_cost |= sonde_costs_get(self->sheet->costs,
                                  g_array_index(self->members, SondeMember, i).node)[column] != 0;
  g_array_set_size(self->members, first);
  return has_cost || sonde_tree_count_children(self, id) > 0;
}

guint32 sonde_tree_find_child(SondeTree *self, guint32 row, const SondeScope *scope,
                              const SondeScope *site) {
  guint count = sonde_tree_count_children(self, row);
  for (guint32 low = get_row(self, row)->first_child, high = low + count; low < high;) {
    guint32 middle = low + (high - low) / 2;
    const SondeRow *child = &get_row(self, middle)->shown;
    if (child->scope == scope && child->site == site)
      return middle;
    if (child->scope != scope ? child->scope < scope : (guintptr)child->site < (guintptr)site)
      low = middle + 1;
    else
      high = middle;
  }
  return 0;
}

guint32 sonde_tree_find_counterpart(SondeTree *self, const SondeTree *other, guint32 row,
                                    GHashTable *known) {
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (; row && !(known && g_hash_table_contains(known, GUINT_TO_POINTER(row)));
       row = get_row(other, row)->shown.parent)
    g_array_append_val(path, row);
  guint32 found = row ? GPOINTER_TO_UINT(g_hash_table_lookup(known, GUINT_TO_POINTER(row))) : 0;
  for (guint i = path->len; i-- > 0;) {
    SondeRow step = get_row(other, row = g_array_index(path, guint32, i))->shown;
    guint32 child = get_row(self, found)->shown.depth + 1 == step.depth
                        ? sonde_tree_find_child(self, found, step.scope, step.site)
                        : 0;
    found = child ? child : found;
    if (known)
      g_hash_table_insert(known, GUINT_TO_POINTER(row), GUINT_TO_POINTER(found));
  }
  return found;
}

SondeSide sonde_tree_get_main_side(const SondeTree *self) {
  return self->view == SONDE_VIEW_BOTTOM_UP || self->view == SONDE_VIEW_FUNCTIONS ? SONDE_EXCLUSIVE
                                                                                  : SONDE_INCLUSIVE;
}

void sonde_tree_sort(SondeTree *self, guint column, gboolean descending) {
  self->sort_column = column;
  self->descending = descending;
  self->sort_serial++;
}

void sonde_tree_sort_as(SondeTree *self, const SondeTree *other) {
  follow_sort(self, other->sheet->metrics, other->sort_column, other->descending);
}

guint sonde_tree_get_sort_column(const SondeTree *self) {
  return self->sort_column;
}

gboolean sonde_tree_is_descending(const SondeTree *self) {
  return self->descending;
}

typedef struct {
  double values[2]; // Rising. Ties fall to the metric's other side, and then to names.
  const char *name;
  guint32 row;
} SortKey;

static int compare_keys(const void *a, const void *b, void *name_direction) {
  const SortKey *x = a, *y = b;
  for (guint i = 0; i < G_N_ELEMENTS(x->values); i++)
    if (x->values[i] != y->values[i])
      return x->values[i] < y->values[i] ? -1 : 1;
  int order = *(const int *)name_direction * strverscmp(x->name, y->name);
  return order ? order : (x->row > y->row) - (x->row < y->row);
}

void sonde_tree_sort_rows(SondeTree *self, guint32 *rows, guint count) {
  if (count < 2)
    return;
  gboolean is_by_name = self->sort_column == SONDE_COLUMN_NAME;
  guint n_values = is_by_name ? 0 : sonde_column_get_statistic(self->sort_column) ? 1 : 2;
  g_autofree SortKey *keys = g_new0(SortKey, count);
  for (guint i = 0; i < count; i++) {
    keys[i] = (SortKey){.name = get_row(self, rows[i])->shown.scope->name, .row = rows[i]};
    for (guint side = 0; side < n_values; side++) {
      double value = sonde_tree_get_value(self, rows[i], self->sort_column ^ side);
      keys[i].values[side] = isnan(value) ? INFINITY : self->descending ? -value : value;
    }
  }
  qsort_r(keys, count, sizeof *keys, compare_keys, &(int){is_by_name && self->descending ? -1 : 1});
  for (guint i = 0; i < count; i++)
    rows[i] = keys[i].row;
}

guint32 sonde_tree_get_child(SondeTree *self, guint32 id, guint index) {
  guint count = sonde_tree_count_children(self, id);
  g_assert(index < count);
  Row *row = get_row(self, id);
  guint32 *children = &g_array_index(self->order, guint32, row->first_child);
  if (row->sort_serial != self->sort_serial) {
    sonde_tree_sort_rows(self, children, count);
    row->sort_serial = self->sort_serial;
  }
  return children[index];
}

typedef struct {
  guint32 row, next;
  guint32 n_rows, n_members; // Before its children were made.
} Visit;

static void forget_since(SondeTree *self, const Visit *visit) {
  if (get_row(self, visit->row)->first_child < visit->n_rows)
    return;
  get_row(self, visit->row)->first_child = 0;
  g_array_set_size(self->rows, visit->n_rows);
  g_array_set_size(self->order, visit->n_rows);
  g_array_set_size(self->members, visit->n_members);
}

static void walk(SondeTree *self, guint32 row, gboolean forgets, SondeVisit *visit, gpointer data) {
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Visit));
  for (gboolean descend = TRUE;; descend = visit(row, data)) {
    if (descend)
      g_array_append_vals(path, &(Visit){row, 0, self->rows->len, self->members->len}, 1);
    Visit *last = &g_array_index(path, Visit, path->len - 1);
    for (; last->next == sonde_tree_count_children(self, last->row); last--) {
      if (forgets)
        forget_since(self, last);
      if (!g_array_set_size(path, path->len - 1)->len)
        return;
    }
    row = sonde_tree_get_child(self, last->row, last->next++);
  }
}

void sonde_tree_walk(SondeTree *self, guint32 row, SondeVisit *visit, gpointer data) {
  walk(self, row, FALSE, visit, data);
}

void sonde_tree_sweep(SondeTree *self, guint32 row, SondeVisit *visit, gpointer data) {
  walk(self, row, TRUE, visit, data);
}
