// A database's contexts in the shape that users see, whoever wrote it: a callee stands beside
// the line that calls it, and instructions fold into their lines. Immutable.
#pragma once

#include "trace.h"

typedef enum {
  SONDE_KIND_ENTRY,
  SONDE_KIND_MODULE,
  SONDE_KIND_FILE,
  SONDE_KIND_FUNCTION,
  SONDE_KIND_INLINE,
  SONDE_KIND_LOOP,
  SONDE_KIND_LINE,
} SondeKind;

// A part of the program, whatever called it. Scopes nest: module, file, function, loops, line.
// Scope 0 stands for none.
typedef struct {
  const char *name; // The same in every locale.
  guint32 parent;
  guint32 namesake;           // An earlier scope with the same name, or 0.
  guint32 module, file, line; // As in the database.
  SondeKind kind;             // Never SONDE_KIND_INLINE, which describes a call.
} SondeScope;

// A scope in one calling context. Nodes are in depth-first order from the root, node 0.
typedef struct {
  guint32 parent;
  guint32 end;   // The first node after its descendants.
  guint32 frame; // The nearest entry or function: itself or above.
  guint32 scope;
  guint32 site; // For a function, the line scope that called it.
  guint32 context;
  SondeKind kind;
} SondeNode;

typedef const struct SondeCallTree SondeCallTree;
struct SondeCallTree {
  SondeDatabase *database;
  SondeTrace *trace;
  const SondeContext *contexts;
  const SondeScope *scopes; // A parent precedes its children.
  const SondeNode *nodes;
  const guint32 *node_by_context;
  guint32 n_contexts, n_scopes, n_nodes;
  GStringChunk *names;
  SondeCallTree *whole; // Of a filtered tree: the one whose scopes and trace it shares.
};

SondeCallTree *sonde_call_tree_new(SondeDatabase *database);

// Takes both arrays, and finds the nodes' ends.
SondeCallTree *sonde_call_tree_new_part(SondeCallTree *whole, SondeNode *nodes, guint32 n_nodes,
                                        guint32 *node_by_context);
SondeCallTree *sonde_call_tree_ref(SondeCallTree *tree);
void sonde_call_tree_unref(SondeCallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeCallTree, sonde_call_tree_unref)

// The tree without filters.
static inline SondeCallTree *sonde_call_tree_get_whole(SondeCallTree *tree) {
  return tree->whole ? tree->whole : tree;
}

// The node that bears the cost of the context above this node's: for a callee, the calling line.
static inline guint32 sonde_call_tree_get_origin(SondeCallTree *tree, guint32 node) {
  return tree->node_by_context[tree->contexts[tree->nodes[node].context].parent];
}

// The scope itself, or for a loop or a line that of the function or entry it lies in.
static inline guint32 sonde_call_tree_find_function(SondeCallTree *tree, guint32 scope) {
  while (tree->scopes[scope].kind == SONDE_KIND_LOOP || tree->scopes[scope].kind == SONDE_KIND_LINE)
    scope = tree->scopes[scope].parent;
  return scope;
}

// The entry or function, inlined or not, that a context lies in.
static inline guint32 sonde_call_tree_get_frame(SondeCallTree *tree, guint32 context) {
  return tree->nodes[tree->node_by_context[context]].frame;
}

// The function that the node's code really runs in, which for inlined code is its host, or 0.
static inline guint32 sonde_call_tree_find_host(SondeCallTree *tree, guint32 node) {
  while (node && tree->nodes[node].kind != SONDE_KIND_FUNCTION)
    node = tree->nodes[node].parent;
  return node;
}

// The frame that called this one, or 0.
static inline guint32 sonde_call_tree_get_caller(SondeCallTree *tree, guint32 frame) {
  return tree->nodes[tree->nodes[frame].parent].frame;
}

// The scope of the line that called this frame, or without one that of its caller.
static inline guint32 sonde_call_tree_get_site(SondeCallTree *tree, guint32 frame) {
  return tree->nodes[frame].site ? tree->nodes[frame].site
                                 : tree->nodes[sonde_call_tree_get_caller(tree, frame)].scope;
}

static inline gboolean sonde_kind_is_function(SondeKind kind) {
  return kind == SONDE_KIND_FUNCTION || kind == SONDE_KIND_INLINE;
}

// As exports spell it.
const char *sonde_kind_get_name(SondeKind kind);
