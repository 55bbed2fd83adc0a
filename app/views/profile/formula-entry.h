// A field for a formula, with its fault marked and under it what could be typed next.
#pragma once

#include "query/metrics.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_FORMULA_ENTRY (sonde_formula_entry_get_type())
G_DECLARE_FINAL_TYPE(SondeFormulaEntry, sonde_formula_entry, SONDE, FORMULA_ENTRY, GtkBox)

// `own_name` may be NULL.
void sonde_formula_entry_set_metrics(SondeFormulaEntry *entry, SondeMetrics *metrics,
                                     const char *own_name);
GtkEditable *sonde_formula_entry_get_editable(SondeFormulaEntry *entry);

// NULL takes the mark away.
void sonde_formula_entry_show_fault(SondeFormulaEntry *entry, const SondeFault *fault);
