// What a database says about its run as a whole, for people and for programs.
#pragma once

#include "costs.h"

typedef struct {
  const char *group, *label; // Translated.
  char *value;
} SondeDetail;

// The SondeDetail of a run, those of a group together: the run, its totals, its audit.
GArray *sonde_describe_run(const SondeDatabase *database);

// Like "2.41 s, 4 ranks, 12 threads".
char *sonde_describe_size(const SondeDatabase *database);

// The parts of a selection, each like "ranks 0-3", or NULL where that part takes in everything.
typedef enum {
  SONDE_SELECTED_TIME,
  SONDE_SELECTED_RANKS,
  SONDE_SELECTED_THREADS,
  SONDE_SELECTED_PICKED,
  SONDE_N_SELECTION_PARTS
} SondeSelectionPart;
char *sonde_describe_selection(const SondeDatabase *database, const SondeSelection *selection,
                               SondeSelectionPart part);

// The subject, the run, and all that limits or qualifies the costs.
char *sonde_dup_picture_title(const SondeCosts *costs, const char *subject);

JsonNode *sonde_describe_run_as_json(const SondeDatabase *database);
