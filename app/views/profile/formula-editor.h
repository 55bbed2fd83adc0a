// The dialog that makes, changes and deletes a derived metric.
#pragma once

#include "run.h"

#include <adwaita.h>

#define SONDE_TYPE_FORMULA_EDITOR (sonde_formula_editor_get_type())
G_DECLARE_FINAL_TYPE(SondeFormulaEditor, sonde_formula_editor, SONDE, FORMULA_EDITOR, AdwWindow)

// `name` is that of the metric to change, or NULL for a new one.
void sonde_edit_formula(GtkWindow *parent, SondeRun *run, const char *name);
