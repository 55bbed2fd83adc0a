// What a database describes, in the terms that its builder and its reader share.
// Modules, files and functions are numbered from 1; 0 means none.
#pragma once

#include <glib.h>

// The first four have the values that the file format gives them.
typedef enum {
  SONDE_CONTEXT_FUNCTION,
  SONDE_CONTEXT_LOOP,
  SONDE_CONTEXT_LINE,
  SONDE_CONTEXT_INSTRUCTION,
  SONDE_CONTEXT_ENTRY,
} SondeContextKind;

// How a context is reached from its parent.
typedef enum { SONDE_RELATION_LEXICAL, SONDE_RELATION_CALL, SONDE_RELATION_INLINED } SondeRelation;

typedef enum {
  SONDE_ENTRY_UNKNOWN,
  SONDE_ENTRY_MAIN_THREAD,
  SONDE_ENTRY_APPLICATION_THREAD
} SondeEntryType;

// A node of the calling context tree. Context 0 is the root, and a parent precedes its children.
// An entry's name is that of its `function`.
typedef struct {
  guint64 module_offset;
  guint32 parent;
  guint32 function, module, file, line;
  guint8 kind;        // SondeContextKind
  guint8 relation;    // SondeRelation
  guint16 entry_type; // SondeEntryType
} SondeContext;
G_STATIC_ASSERT(sizeof(SondeContext) == 32);

// The function that stands for the middle of a very deep stack.
#define SONDE_LEFT_OUT_NAME "<frames left out>"
// And the one for the time that Sonde's wrappers take.
#define SONDE_MEASURING_NAME "<measuring>"

typedef struct {
  const char *name; // May be NULL in a database from elsewhere.
  guint64 module_offset;
  guint32 module, file, line;
} SondeFunction;

typedef struct {
  const char *path; // Where the compiler read it.
  const char *copy; // Its copy relative to the database folder, or NULL.
} SondeSourceFile;

// A measured thread or GPU stream. A number that does not apply is -1.
typedef struct {
  gint64 host, rank, thread, gpu_stream;
} SondeProfile;

// From `time_ns` until its next element a thread is in `context`, or not running if that is 0.
typedef struct {
  guint64 time_ns;
  guint32 context;
  // Only in Sonde's own runs: the sample's cost, in units of the metric's resolution.
  guint32 metric;
  guint64 weight : 56;
  guint64 twin : 8; // Another metric that gets the same weight, plus one, or 0.
} SondeTraceElement;
