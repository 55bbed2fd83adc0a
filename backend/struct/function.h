// The structure of one function: its loops and its inlined calls, nested in each other.
#pragma once

#include "debug-info.h"

// What one thread needs to analyse the functions of a binary, and owns the results.
typedef struct {
  const SondeBinary *binary;
  SondeDebugReader *debug;
  GStringChunk *strings;
  GPtrArray *scopes;
  GHashTable *names;         // By the entry that inlined copies of a function point to.
  GHashTable *never_returns; // By a call's target.
} SondeWorkbench;

typedef struct SondeFunctionStructure SondeFunctionStructure;

// Analyses the function that holds `address`.
SondeFunctionStructure *sonde_function_structure_new(SondeWorkbench *bench, guint64 address);
void sonde_function_structure_free(SondeFunctionStructure *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeFunctionStructure, sonde_function_structure_free)

gboolean sonde_function_structure_holds(const SondeFunctionStructure *function, guint64 address);
SondeCodeLocation sonde_function_structure_locate(SondeFunctionStructure *function,
                                                  guint64 address);

// Appends a new SondeCodeListing for each part of the function.
void sonde_function_structure_list(const SondeFunctionStructure *function, GPtrArray *listings);
