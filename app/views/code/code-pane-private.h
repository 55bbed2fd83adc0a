// Shared by the code pane's two tabs.
#pragma once

#include "code-pane.h"
#include "code-view.h"
#include "query/assembly.h"
#include "query/source.h"
#include "work.h"

struct _SondeCodePane {
  AdwBin parent_instance;
  GtkLabel *title, *subtitle;
  GtkStack *tabs;
  SondeCodeView *source, *assembly;

  SondeSubject subject;
  guint metric;
  const SondeScope *place;
  guint32 file, line;

  SondeSourceFinder *finder;
  SondeWork reading, costing, disassembling;
  guint32 loaded_file; // What is in the source tab, and its costs are of:
  SondeSheet *costed_sheet;
  guint costed_metric;
  GArray *listed; // SondeAssemblyLine, for each line of the assembly tab.
};

void sonde_code_pane_set_title(SondeCodePane *self, const char *title, const char *subtitle);
void sonde_code_pane_update_source(SondeCodePane *self);
void sonde_code_pane_update_assembly(SondeCodePane *self);
void sonde_code_pane_choose_instruction(SondeCodePane *self, guint text_line);
