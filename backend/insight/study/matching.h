// Finds the same functions, loops and lines in runs of different builds. Functions go by their
// names, whether they were inlined or called. Loops, lines and OpenMP regions go by their source
// text, or else by their address or place in the function. What matches takes the first run's name
// and place.
#pragma once

#include "database/builder.h"
#include "query/call-tree.h"

typedef struct SondeMatcher SondeMatcher;

SondeMatcher *sonde_matcher_new(SondeBuilder *builder);
void sonde_matcher_free(SondeMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeMatcher, sonde_matcher_free)

// Adds a run's scopes and sources to the builder, and gives the builder's context for each node.
guint32 *sonde_matcher_add_run(SondeMatcher *matcher, SondeCallTree *tree, GError **error);
