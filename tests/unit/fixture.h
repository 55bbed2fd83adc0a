// Makes databases from stacks written as text.
#pragma once

#include "database/builder.h"
#include "query/tree.h"

// For a test's own builder: a folder that GLib removes after the test, and the database made there.
char *fixture_make_folder(void);
SondeDatabase *fixture_finish(SondeBuilder *builder, const char *folder);

// Each stack reads "RANK WEIGHT frame frame…", from the outside in. A frame is `name` for a call,
// `~name` for an inlined call, `@N` for a loop at line N, or `:N` for line N. The samples of a rank
// follow each other, each as many milliseconds long as it weighs. Weights are whole seconds.
// A weight that ends in "w" is of waiting, and one that ends in "g" is a gap.
SondeDatabase *fixture_build(const char *const *stacks);

// The same as another tool would write it: with no weights, and with the metric "CPUTIME (sec)".
SondeDatabase *fixture_build_foreign(const char *const *stacks);

// The same with weights of milliseconds, so that costs and the clock agree.
SondeDatabase *fixture_build_timed(const char *const *stacks);

gboolean fixture_notes_name(const SondeDatabase *database, const char *file);

SondeCosts *fixture_new_costs(const char *const *stacks);
SondeTree *fixture_new_tree(SondeCosts *costs, SondeView view);

// Seeded random stacks, with recursion, loops and inlining, on four ranks.
GStrv fixture_make_stacks(GRand *random, guint count);

void fixture_add_waits_and_gaps(GRand *random, GStrv stacks);

// "name inclusive exclusive" for each row, indented by its depth.
char *fixture_print(SondeTree *tree);

void fixture_init(int *argc, char ***argv);
