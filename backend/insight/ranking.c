#include "ranking.h"

#include "query/wording.h"

SondeListingRow *sonde_rank_row(SondeListing *listing, SondeTree *tree, guint32 id,
                                guint last_metric) {
  const SondeCosts *costs = sonde_tree_get_costs(tree);
  const SondeScope *scope = sonde_tree_get_row(tree, id).scope;
  SondeListingRow *row = sonde_listing_reach(listing, listing->rows->len);
  row->cells[0].text = sonde_listing_take_text(listing, g_strdup(scope->name));
  row->cells[1].text = sonde_listing_take_text(listing, sonde_scope_dup_place(costs->tree, scope));
  listing->has_scope_names = TRUE;
  guint count;
  const SondeMember *members = sonde_tree_get_members(tree, id, &count);
  double most = -1;
  for (const SondeMember *member = members; member < members + count; member++) {
    double cost = 0;
    for (guint metric = 0; metric <= last_metric; metric++)
      cost += sonde_costs_get(costs, member->node)[sonde_column(metric, SONDE_EXCLUSIVE)];
    if (cost > most) {
      most = cost;
      row->context = costs->tree->nodes[member->node].context;
    }
  }
  return row;
}
