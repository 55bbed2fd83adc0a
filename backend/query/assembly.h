// The instructions of one function, with their source lines and what each costs on all call paths.
#pragma once

#include "records.h"
#include "sheet.h"

typedef struct {
  guint64 address;  // In the module's file.
  const char *text; // NULL where the run does not hold the code.
  const char *path; // NULL where unknown.
  guint32 file;     // 0 where no row lies in that file.
  guint32 line;
  double cost;
} SondeAssemblyLine;

typedef struct {
  const char *function; // NULL where there is none.
  gboolean has_text;
  GArray *lines; // SondeAssemblyLine, by address. Without text, only those that were sampled.
  GStringChunk *strings;
} SondeAssembly;

// Of the function that the dearest of a row's members runs in, which for inlined code is its host.
SondeAssembly *sonde_assembly_new(const SondeSheet *sheet, const SondeMember *members,
                                  guint n_members, guint metric);
void sonde_assembly_free(SondeAssembly *assembly);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeAssembly, sonde_assembly_free)

// Like "solver.c:120" where an instruction begins another line, and "" elsewhere.
char *sonde_assembly_dup_place(const SondeAssembly *assembly, guint index);

// `column` heads the costs.
void sonde_export_assembly(const SondeAssembly *assembly, const char *column,
                           SondeRecordFormat format, FILE *stream);
