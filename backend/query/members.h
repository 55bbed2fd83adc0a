// A row of any view stands for a set of nodes, its members.
#pragma once

#include "call-tree.h"

typedef struct {
  guint32 scope, site; // Members that agree in these make one row.
  guint32 node;        // Whose cost counts.
  guint32 shown;       // The node itself, or in a view of callers one of those.
} SondeMember;

// By scope, then by site, then by node.
void sonde_members_sort(SondeMember *members, guint count);

// A member inside another is part of that one's inclusive cost already. Ask in order, from 0.
static inline gboolean sonde_member_adds_inclusive(const SondeCallTree *tree,
                                                   const SondeMember *member,
                                                   guint32 *covered_until) {
  if (member->node < *covered_until)
    return FALSE;
  *covered_until = tree->nodes[member->node].end;
  return TRUE;
}

// A call counts only towards the inclusive cost of its line.
static inline gboolean sonde_member_adds_exclusive(const SondeCallTree *tree,
                                                   const SondeMember *member) {
  return tree->scopes[member->scope].kind != SONDE_KIND_LINE ||
         tree->nodes[member->node].kind == SONDE_KIND_LINE;
}
