// Writes views for other programs: the same bytes in every locale. The caller checks the stream for
// errors.
#pragma once

#include "job.h"
#include "outline.h"
#include "records.h"
#include "stacks.h"

// The rows that show, each after its parent, with these guint columns. `job` may be NULL.
void sonde_export_outline(SondeOutline *outline, const GArray *columns, SondeRecordFormat format,
                          const SondeJob *job, FILE *stream);

// A line for each call path with a cost of its own, as flame graph tools read them. Times are in
// whole microseconds.
void sonde_export_folded(SondeSheet *sheet, guint metric, const SondeJob *job, FILE *stream);

// `groups` holds the SondeStackGroup of `tree`. CSV has a row for each frame.
void sonde_export_stacks_csv(SondeCallTree *tree, const GArray *groups, FILE *stream);
void sonde_export_stacks_json(SondeCallTree *tree, const GArray *groups, FILE *stream);

// Ends with a line break.
void sonde_export_json_node(JsonNode *node, FILE *stream);
