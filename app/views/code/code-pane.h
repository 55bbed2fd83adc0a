// The source or the instructions of the selected row, with their costs. Both tabs follow one source
// line, which the user can move in either.
#pragma once

#include "views/subject.h"

#include <adwaita.h>

#define SONDE_TYPE_CODE_PANE (sonde_code_pane_get_type())
G_DECLARE_FINAL_TYPE(SondeCodePane, sonde_code_pane, SONDE, CODE_PANE, AdwBin)

// `place` is the scope whose source to show. It may be NULL.
void sonde_code_pane_show(SondeCodePane *pane, const SondeSubject *subject,
                          const SondeScope *place);
void sonde_code_pane_show_tab(SondeCodePane *pane, gboolean is_assembly);

// Asks the user where the current file is.
void sonde_code_pane_locate(SondeCodePane *pane);

// The costs in the tab that shows.
void sonde_code_pane_export(SondeCodePane *pane);
