#include "search.h"

guint32 sonde_tree_find_hot_path(SondeTree *tree, guint32 row, guint metric) {
  for (;;) {
    // Among the functions that head the bottom-up view, inclusive cost would always pick main.
    guint column = sonde_column(metric, row ? SONDE_INCLUSIVE : sonde_tree_get_main_side(tree));
    guint32 dearest = 0;
    double most = 0;
    for (guint i = 0; i < sonde_tree_count_children(tree, row); i++) {
      guint32 child = sonde_tree_get_child(tree, row, i);
      double cost = sonde_tree_get_value(tree, child, column);
      dearest = cost > most ? child : dearest;
      most = cost > most ? cost : most;
    }
    gboolean is_entry = sonde_tree_get_row(tree, dearest).kind == SONDE_KIND_ENTRY;
    if (!dearest || (row && (is_entry || most < sonde_tree_get_value(tree, row, column) / 2)))
      return row;
    row = dearest;
  }
}

guint32 sonde_tree_find_node(SondeTree *tree, guint32 node) {
  SondeCallTree *calls = sonde_tree_get_costs(tree)->tree;
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (; node; node = calls->nodes[node].parent)
    g_array_append_val(path, node);
  guint32 row = 0;
  for (guint i = path->len; i-- > 0;) {
    const SondeNode *step = &calls->nodes[g_array_index(path, guint32, i)];
    guint32 child = sonde_tree_find_child(tree, row, &calls->scopes[step->scope],
                                          step->site ? &calls->scopes[step->site] : NULL);
    if (!child)
      break;
    row = child;
  }
  return row;
}

guint8 *sonde_match_scopes(SondeCallTree *tree, const GRegex *pattern) {
  guint8 *matches = g_new0(guint8, tree->n_scopes);
  for (guint32 id = 1; id < tree->n_scopes; id++)
    matches[id] = tree->scopes[id].namesake ? matches[tree->scopes[id].namesake]
                                            : sonde_pattern_matches(pattern, tree->scopes[id].name);
  return matches;
}

typedef struct {
  SondeTree *tree;
  const guint8 *matches;
  guint8 *leads; // By node: whether a match can lie further on from it.
  gboolean goes_up;
  guint most;
  GArray *found;
} Search;

static void find_leads(const Search *self) {
  SondeCallTree *tree = sonde_tree_get_costs(self->tree)->tree;
  const SondeNode *nodes = tree->nodes;
  gboolean has_sites = sonde_tree_get_view(self->tree) == SONDE_VIEW_FLAT;
  for (guint32 id = 1; self->goes_up && id < tree->n_nodes; id++) {
    guint32 caller = sonde_call_tree_get_caller(tree, id);
    self->leads[id] = self->leads[caller] || self->matches[nodes[caller].scope];
  }
  // In the flat view, what lies beyond a call belongs to another function's rows.
  for (guint32 id = tree->n_nodes; !self->goes_up && id-- > 1;)
    self->leads[nodes[id].parent] |= has_sites && nodes[id].frame == id
                                         ? self->matches[nodes[id].site]
                                         : self->leads[id] | self->matches[nodes[id].scope];
}

static void check_row(const Search *self, guint32 id) {
  const SondeScope *scopes = sonde_tree_get_costs(self->tree)->tree->scopes;
  if (self->found->len < self->most &&
      self->matches[sonde_tree_get_row(self->tree, id).scope - scopes])
    g_array_append_val(self->found, id);
}

static gboolean leads_on(const Search *self, guint32 id) {
  SondeKind kind = sonde_tree_get_row(self->tree, id).kind;
  gboolean leads = kind == SONDE_KIND_MODULE || kind == SONDE_KIND_FILE;
  guint count;
  const SondeMember *members = sonde_tree_get_members(self->tree, id, &count);
  for (guint i = 0; !leads && i < count && self->found->len < self->most; i++)
    leads = self->leads[members[i].shown];
  return leads && self->found->len < self->most;
}

static gboolean visit(guint32 id, gpointer data) {
  check_row(data, id);
  return leads_on(data, id);
}

GArray *sonde_outline_search(SondeOutline *outline, const guint8 *matches, guint most) {
  SondeTree *tree = sonde_outline_get_tree(outline);
  g_autofree guint8 *leads = g_new0(guint8, sonde_tree_get_costs(tree)->tree->n_nodes);
  SondeView view = sonde_tree_get_view(tree);
  Search search = {tree,  matches,
                   leads, view == SONDE_VIEW_BOTTOM_UP || view == SONDE_VIEW_CALLERS,
                   most,  g_array_new(FALSE, FALSE, sizeof(guint32))};
  find_leads(&search);
  g_autoptr(GArray) tops = sonde_outline_list_tops(outline);
  for (guint i = 0; search.goes_up && i < tops->len; i++)
    check_row(&search, g_array_index(tops, guint32, i));
  for (guint i = 0; i < tops->len; i++)
    if (search.goes_up ? leads_on(&search, g_array_index(tops, guint32, i))
                       : visit(g_array_index(tops, guint32, i), &search))
      sonde_tree_walk(tree, g_array_index(tops, guint32, i), visit, &search);
  return search.found;
}

const SondeScope *sonde_find_function(SondeSheet *sheet, const guint8 *matches, guint metric) {
  g_autoptr(SondeTree) tree = sonde_tree_new(sheet, SONDE_VIEW_FUNCTIONS);
  if (sheet->metrics->count)
    sonde_tree_sort(tree, sonde_column(metric, matches ? SONDE_INCLUSIVE : SONDE_EXCLUSIVE), TRUE);
  for (guint i = 0; i < sonde_tree_count_children(tree, 0); i++) {
    const SondeScope *scope = sonde_tree_get_row(tree, sonde_tree_get_child(tree, 0, i)).scope;
    if (!matches || matches[scope - sheet->costs->tree->scopes])
      return scope;
  }
  return NULL;
}

double sonde_measure_matches(const SondeSheet *sheet, const guint8 *matches, guint metric) {
  SondeCallTree *tree = sheet->costs->tree;
  g_autofree double *sums = g_new0(double, (gsize)sheet->costs->n_metrics * 2);
  for (guint32 id = 1; id < tree->n_nodes;) {
    gboolean is_match = tree->nodes[id].frame == id && matches[tree->nodes[id].scope];
    for (guint column = 0; is_match && column < sheet->costs->n_metrics * 2; column++)
      sums[column] += sonde_costs_get(sheet->costs, id)[column];
    id = is_match ? tree->nodes[id].end : id + 1;
  }
  return sonde_sheet_compute(sheet, sums, sonde_column(metric, SONDE_INCLUSIVE));
}
