// Turns sampled call paths, frame by frame, into the contexts of a database.
#pragma once

#include "counted-metrics.h"
#include "database/builder.h"
#include "sources.h"
#include "survey.h"

// A call path as far as one of its frames. All zero is the empty path.
typedef struct {
  const SondeCodeScope *function; // That of its last frame, inlined or not, or NULL.
  guint32 context;                // Where a callee goes.
  guint32 closing_region; // The function of a parallel region that a task further in belongs to.
  guint8 root_mark;
  guint8 n_start_frames; // How many more frames may be the C library's, starting the thread.
  guint8 openmp_mark;    // The last, or 0.
  guint8 is_shown : 1;
  guint8 is_in_mpi : 1;
  guint8 is_in_openmp : 1; // In its runtime, whose frames are not shown.
  guint8 is_in_cuda : 1;   // Its last frame is the runtime's or the driver's.
  guint8 is_entering : 1;  // The next frame names a function that has just been entered.
  guint8 is_closing : 1;   // The next frame names that region.
  guint8 is_in_preload : 1;
  guint8 is_unreal : 1; // It only names a task.
} SondePathEnd;

// Where the samples and tallies of a path go.
typedef struct {
  guint32 context;
  guint16 openmp_metric; // A SondeCounted, if the thread is in a team.
  guint16 is_in_mpi;
} SondeLeaf;

typedef struct SondeContextMap SondeContextMap;

SondeContextMap *sonde_context_map_new(SondeBuilder *builder);
void sonde_context_map_free(SondeContextMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeContextMap, sonde_context_map_free)

// Call it first for each address that is known to lie in the body of an OpenMP task.
void sonde_context_map_name_task(SondeContextMap *map, const SondeRunModule *module,
                                 guint64 module_offset);

// `module` is NULL where the offset is a mark.
SondePathEnd sonde_context_map_extend(SondeContextMap *map, const SondePathEnd *path,
                                      SondeRunModule *module, guint64 module_offset);

// Where a sample goes whose path has just been extended by this frame.
SondeLeaf sonde_context_map_add_leaf(SondeContextMap *map, const SondePathEnd *path,
                                     const SondeRunModule *module, guint64 module_offset);

// The source files that the contexts name: a SondeBuiltSource for each id. Element 0 is empty.
const GArray *sonde_context_map_get_files(const SondeContextMap *map);
