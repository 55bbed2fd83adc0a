// What the lines of one source file cost, on all call paths together.
#pragma once

#include "records.h"
#include "sheet.h"

typedef struct {
  guint32 line;
  double own;   // Its instructions, and those of the calls on it that were inlined.
  double total; // With all its calls.
} SondeLineCost;

// The SondeLineCost of the lines that have any, in order. A sample counts once in a line.
GArray *sonde_list_line_costs(const SondeSheet *sheet, guint32 file, guint metric);

// NULL for a line without one.
const SondeLineCost *sonde_find_line_cost(const GArray *costs, guint32 line);

void sonde_export_line_costs(const SondeSheet *sheet, guint32 file, guint metric,
                             SondeRecordFormat format, FILE *stream);
