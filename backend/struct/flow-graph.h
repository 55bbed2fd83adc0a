// The control-flow graph of one function's machine code.
#pragma once

#include "code.h"

typedef struct {
  SondeRange range;
  guint64 last_address; // Of its last instruction.
  guint64 call_address; // Of its last call, or 0.
  SondeFlow last_flow;
  guint first_edge, n_edges;
} SondeBlock;

// Blocks are in order of address. One more, with an empty range, comes last: the hub, through
// which computed jumps without a table lead to every block that nothing else leads to.
typedef struct {
  GArray *blocks;
  GArray *successors; // guint: each block's lie together.
  guint entry;
} SondeFlowGraph;

typedef struct {
  const SondeDecoder *decoder;
  const GArray *segments;
  gboolean (*never_returns)(const SondeInstruction *call, gpointer data);
  gpointer data;
} SondeFlowSource;

// `ranges` holds the SondeRange of each part of the function, in order of address.
SondeFlowGraph *sonde_flow_graph_new(const SondeFlowSource *source, const GArray *ranges,
                                     guint64 entry);
void sonde_flow_graph_free(SondeFlowGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeFlowGraph, sonde_flow_graph_free)

static inline const SondeBlock *sonde_flow_graph_get_block(const SondeFlowGraph *graph, guint id) {
  return &g_array_index(graph->blocks, SondeBlock, id);
}

static inline guint sonde_flow_graph_get_successor(const SondeFlowGraph *graph,
                                                   const SondeBlock *block, guint index) {
  return g_array_index(graph->successors, guint, block->first_edge + index);
}
