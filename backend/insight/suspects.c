#include "suspects.h"

#include <math.h>

SondeScopeSums sonde_sum_by_scope(const SondeEvidence *evidence, const double *weights) {
  SondeCallTree *tree = evidence->tree;
  g_autofree double *by_node = g_new0(double, tree->n_nodes);
  for (guint32 context = 0; context < tree->n_contexts; context++)
    by_node[tree->node_by_context[context]] += weights[context];
  for (guint32 id = tree->n_nodes; id-- > 1;)
    by_node[tree->nodes[id].parent] += by_node[id];
  SondeScopeSums sums = {g_new0(double, tree->n_scopes), g_new0(guint32, tree->n_scopes)};
  g_autofree guint32 *covered_until = g_new0(guint32, tree->n_scopes);
  for (guint32 id = 1; id < tree->n_nodes; id++) {
    guint32 scope = tree->nodes[id].scope;
    if (by_node[id] == 0 || id < covered_until[scope])
      continue;
    covered_until[scope] = tree->nodes[id].end;
    sums.weights[scope] += by_node[id];
    if (!sums.nodes[scope] || by_node[id] > by_node[sums.nodes[scope]])
      sums.nodes[scope] = id;
  }
  return sums;
}

void sonde_scope_sums_clear(SondeScopeSums *self) {
  g_clear_pointer(&self->weights, g_free);
  g_clear_pointer(&self->nodes, g_free);
}

gboolean sonde_is_own_function(const SondeEvidence *evidence, guint32 scope) {
  const SondeScope *function = &evidence->tree->scopes[scope];
  return function->kind == SONDE_KIND_FUNCTION && !evidence->libraries[scope] &&
         *function->name != '<';
}

// A region's body says less than the one function that it spends its time in.
guint32 sonde_find_culprit(const SondeEvidence *evidence, const SondeScopeSums *sums,
                           const double *other) {
  SondeCallTree *tree = evidence->tree;
  g_auto(SondeScopeSums) others = sonde_sum_by_scope(evidence, other);
  double most = 0, limit = 0.1 * sonde_evidence_add_up(evidence, other);
  for (guint32 scope = 1; scope < tree->n_scopes; scope++) {
    others.weights[scope] = others.weights[scope] <= limit && sonde_is_own_function(evidence, scope)
                                ? sums->weights[scope]
                                : 0;
    most = fmax(most, others.weights[scope]);
  }
  guint32 best[2] = {0};
  for (guint32 scope = 1; most > 0 && scope < tree->n_scopes; scope++) {
    guint32 *node = &best[g_str_has_prefix(tree->scopes[scope].name, "parallel region ")];
    if (others.weights[scope] >= 0.8 * most && (!*node || sums->nodes[scope] < *node))
      *node = sums->nodes[scope];
  }
  return best[FALSE] ? best[FALSE] : best[TRUE];
}

guint32 sonde_find_own_call(const SondeEvidence *evidence, guint32 context) {
  SondeCallTree *tree = evidence->tree;
  guint32 frame = sonde_call_tree_get_frame(tree, context);
  for (guint32 caller; (caller = sonde_call_tree_get_caller(tree, frame)); frame = caller)
    if (sonde_is_own_function(evidence, tree->nodes[caller].scope))
      return frame;
  return 0;
}

guint32 sonde_find_dearest_call(const SondeEvidence *evidence, const double *weights,
                                double *weight) {
  SondeCallTree *tree = evidence->tree;
  g_autofree double *by_site = g_new0(double, tree->n_scopes);
  guint32 best = 0;
  *weight = 0;
  for (guint32 context = 1; context < tree->n_contexts; context++) {
    guint32 call = weights[context] > 0 ? sonde_find_own_call(evidence, context) : 0;
    if (!call)
      continue;
    guint32 site = sonde_call_tree_get_site(tree, call);
    by_site[site] += weights[context];
    best = by_site[site] > *weight ? call : best;
    *weight = fmax(*weight, by_site[site]);
  }
  return best;
}
