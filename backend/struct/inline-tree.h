// The inlined calls of one function, read from DWARF as far as the addresses asked for need.
#pragma once

#include "debug-info.h"

typedef struct SondeInlinedCall SondeInlinedCall;
struct SondeInlinedCall {
  const SondeInlinedCall *parent; // NULL for the function itself.
  guint depth;
  Dwarf_Die die;
  GArray *inner; // Where its own inlined calls are. NULL until needed.
};

typedef struct SondeInlineTree SondeInlineTree;

// `function` is NULL where there is no debug information.
SondeInlineTree *sonde_inline_tree_new(const Dwarf_Die *function);
void sonde_inline_tree_free(SondeInlineTree *tree);

// The innermost call that holds `address`, or else the function.
const SondeInlinedCall *sonde_inline_tree_find(SondeInlineTree *tree, guint64 address);

// The innermost that holds both.
const SondeInlinedCall *sonde_inlined_call_find_common(const SondeInlinedCall *a,
                                                       const SondeInlinedCall *b);
