// Where each thread stands at the end of a trace, with equal stacks grouped. For a run that is
// still going or was killed, that shows a deadlock.
#pragma once

#include "call-tree.h"
#include "selection.h"

typedef enum { SONDE_STATE_RUNNING, SONDE_STATE_WAITING } SondeThreadState;

typedef struct {
  const SondeScope *function;
  const SondeScope *line; // Where in it the thread stands, or NULL.
  SondeKind kind;
  guint32 node;
} SondeStackFrame;

// The SondeStackFrame from the entry down to a node.
GArray *sonde_list_frames(SondeCallTree *tree, guint32 node);

typedef struct {
  SondeThreadState state;
  GArray *threads; // SondeProfile
  GArray *frames;  // SondeStackFrame, outermost first.
  double seconds;  // The least time for which any of the threads has stood there.
} SondeStackGroup;

// The SondeStackGroup of the threads that have not ended, the smallest first: the odd one out is
// usually the cause. They borrow from `tree`. `selection` may be NULL.
GArray *sonde_group_stacks(const SondeCallTree *tree, const SondeSelection *selection,
                           GError **error);

// Like "ranks 0-3,8, thread 0".
char *sonde_stack_group_describe_threads(const SondeStackGroup *group);

// Like "waiting for 12.0 s".
char *sonde_stack_group_describe_state(const SondeStackGroup *group);
