#include "tree-views.h"

static void add(GArray *children, guint32 scope, guint32 site, guint32 node, guint32 shown) {
  SondeMember member = {scope, site, node, shown};
  g_array_append_val(children, member);
}

static gboolean has_own_cost(const SondeCosts *costs, guint32 node) {
  for (guint metric = 0; metric < costs->n_metrics; metric++)
    if (sonde_costs_get(costs, node)[sonde_column(metric, SONDE_EXCLUSIVE)] != 0)
      return TRUE;
  return FALSE;
}

// The scope that is, or encloses, a function's and lies directly in `outer`.
static guint32 find_scope_in(const SondeCallTree *tree, guint32 scope, const SondeScope *outer) {
  while (&tree->scopes[tree->scopes[scope].parent] != outer)
    scope = tree->scopes[scope].parent;
  return scope;
}

// Every function, and every entry with a cost of its own.
static void list_frames(const SondeCosts *costs, gboolean by_module, GArray *children) {
  const SondeCallTree *tree = costs->tree;
  for (guint32 id = 1; id < tree->n_nodes; id++) {
    const SondeNode *node = &tree->nodes[id];
    if (sonde_kind_is_function(node->kind) ||
        (node->kind == SONDE_KIND_ENTRY && has_own_cost(costs, id)))
      add(children, by_module ? find_scope_in(tree, node->scope, tree->scopes) : node->scope, 0, id,
          id);
  }
}

static void list_callees(const SondeNode *nodes, guint32 parent, GArray *children) {
  for (guint32 id = parent + 1; id < nodes[parent].end; id = nodes[id].end)
    add(children, nodes[id].scope, nodes[id].site, id, id);
}

static void list_called_functions(const SondeNode *nodes, guint32 parent, GArray *children) {
  for (guint32 id = parent + 1; id < nodes[parent].end;
       id = nodes[id].frame == id ? nodes[id].end : id + 1)
    if (nodes[id].frame == id)
      add(children, nodes[id].scope, 0, id, id);
}

static void list_caller(SondeCallTree *tree, const SondeMember *member, gboolean by_site,
                        GArray *children) {
  guint32 caller = sonde_call_tree_get_caller(tree, member->shown);
  if (caller)
    add(children, tree->nodes[caller].scope, by_site ? tree->nodes[member->shown].site : 0,
        member->node, caller);
}

// A call counts towards the inclusive cost of its line.
static void list_contents(const SondeNode *nodes, guint32 parent, GArray *children) {
  for (guint32 id = parent + 1; id < nodes[parent].end; id = nodes[id].end) {
    guint32 scope = sonde_kind_is_function(nodes[id].kind) ? nodes[id].site : nodes[id].scope;
    if (scope)
      add(children, scope, 0, id, id);
  }
}

void sonde_view_list_children(SondeView view, const SondeCosts *costs, const SondeRow *row,
                              GArray *members, guint first, guint count) {
  const SondeCallTree *tree = costs->tree;
  gboolean goes_down = view == SONDE_VIEW_TOP_DOWN || view == SONDE_VIEW_CALLEES;
  gboolean goes_up = view == SONDE_VIEW_BOTTOM_UP || view == SONDE_VIEW_CALLERS;
  if (!goes_down && row->scope == tree->scopes) {
    list_frames(costs, view == SONDE_VIEW_FLAT, members);
    return;
  }
  // Above a gap, each of the thousands of frames below it would repeat the same long path.
  gboolean is_gap = goes_up && row->depth > 1 && g_str_equal(row->scope->name, SONDE_LEFT_OUT_NAME);
  if (view == SONDE_VIEW_FUNCTIONS || row->kind == SONDE_KIND_LINE || is_gap)
    return;
  for (guint i = first; i < first + count; i++) {
    SondeMember member = g_array_index(members, SondeMember, i);
    if (view == SONDE_VIEW_TOP_DOWN)
      list_callees(tree->nodes, member.node, members);
    else if (view == SONDE_VIEW_CALLEES)
      list_called_functions(tree->nodes, member.node, members);
    else if (goes_up)
      list_caller(tree, &member, view == SONDE_VIEW_BOTTOM_UP, members);
    else if (row->kind == SONDE_KIND_MODULE || row->kind == SONDE_KIND_FILE)
      add(members, find_scope_in(tree, tree->nodes[member.node].scope, row->scope), 0, member.node,
          member.node);
    else
      list_contents(tree->nodes, member.node, members);
  }
}
