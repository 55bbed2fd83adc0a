// Maps the sampled addresses of binaries to functions, inlined calls, loops and lines.
// Only the functions that hold those addresses are analysed.
#pragma once

#include "job.h"

typedef enum { SONDE_CODE_FUNCTION, SONDE_CODE_INLINED, SONDE_CODE_LOOP } SondeCodeKind;

typedef struct {
  const char *file; // NULL where unknown.
  guint32 line;
} SondeSourceLine;

typedef struct SondeCodeScope SondeCodeScope;
struct SondeCodeScope {
  const SondeCodeScope *parent; // NULL for a function.
  SondeCodeKind kind;
  const char *name; // NULL for a loop, and for a function without a symbol.
  // What the function's inlined copies are called. It differs from `name` where only the symbol
  // has the parameters.
  const char *inlined_name;
  guint64 address; // Of a function's entry or a loop's head.
  SondeSourceLine source;
  SondeSourceLine call; // Of an inlined call.
};

typedef struct {
  const SondeCodeScope *scope; // The innermost.
  SondeSourceLine source;
} SondeCodeLocation;

typedef struct {
  guint64 address; // From here to the next one's.
  SondeSourceLine source;
} SondeListedLine;

// The code of one contiguous part of a function.
typedef struct {
  guint64 entry, address;
  guint elf_machine;
  GBytes *bytes;
  GArray *lines; // SondeListedLine, by rising address.
} SondeCodeListing;

// A binary as it was when it ran.
typedef struct {
  const char *path;
  const char *build_id; // In hexadecimal. If it is empty, the size and the time must agree.
  guint64 bytes, modified_ns;
} SondeBinaryIdentity;

typedef enum {
  SONDE_BINARY_MISSING,
  SONDE_BINARY_CHANGED,
  SONDE_BINARY_WITHOUT_DEBUG_INFO,
  SONDE_BINARY_WITH_DEBUG_INFO,
} SondeBinaryState;

// The structure of one binary.
typedef struct SondeStructure SondeStructure;

SondeStructure *sonde_structure_new(const SondeBinaryIdentity *identity);
void sonde_structure_free(SondeStructure *structure);

// An address as the file counts them, and inside an instruction: not a return address.
void sonde_structure_request(SondeStructure *structure, guint64 address);

// Asks also for the code of the function that holds a requested address.
void sonde_structure_request_listing(SondeStructure *structure, guint64 address);

// Analyses several structures, in parallel. Only then may the functions below be called.
gboolean sonde_structures_analyze(GPtrArray *structures, const SondeJob *job, GError **error);

static inline const SondeCodeScope *sonde_code_scope_get_outermost(const SondeCodeScope *scope) {
  while (scope->parent)
    scope = scope->parent;
  return scope;
}

// NULL for an address that was not requested.
const SondeCodeLocation *sonde_structure_locate(const SondeStructure *structure, guint64 address);
SondeBinaryState sonde_structure_get_state(const SondeStructure *structure);

// The compilers, with their flags, that made the sampled code.
GStrv sonde_structure_dup_compilers(const SondeStructure *structure);

// The SondeCodeListing that were asked for. The structure owns them.
GPtrArray *sonde_structure_dup_listings(const SondeStructure *structure);
