// Finds functions and lines in DWARF. libdw lets one thread at a time use a file, so each thread
// opens its own reader, and all share an index of the compilation units.
#pragma once

#include "binary.h"

typedef struct {
  SondeRange range;
  Dwarf_Off die; // Of the unit, or in a unit's index of the function.
} SondeDebugRange;

// SondeDebugRange for each unit, sorted. `is_split` tells whether any is in a .dwo file.
GArray *sonde_debug_index_units(const SondeBinary *binary, gboolean *is_split);

typedef struct SondeDebugReader SondeDebugReader;

// With `is_alone`, no other reader of the binary will be used. Strings go into `strings`.
SondeDebugReader *sonde_debug_reader_new(const SondeBinary *binary, const GArray *units,
                                         gboolean is_alone, GStringChunk *strings);
void sonde_debug_reader_free(SondeDebugReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeDebugReader, sonde_debug_reader_free)

gboolean sonde_debug_reader_find_function(SondeDebugReader *reader, guint64 address,
                                          Dwarf_Die *function);
SondeSourceLine sonde_debug_reader_find_line(SondeDebugReader *reader, guint64 address);

// A SondeListedLine for each change of line in `range`.
GArray *sonde_debug_reader_list_lines(SondeDebugReader *reader, SondeRange range);

// From a pair of attributes: DW_AT_decl_file and DW_AT_decl_line, or those of a call.
SondeSourceLine sonde_debug_reader_get_position(SondeDebugReader *reader, Dwarf_Die *die,
                                                guint file_attribute, guint line_attribute);

// Adds the compiler of each unit that has been used to a set of strings from the chunk.
void sonde_debug_reader_list_compilers(SondeDebugReader *reader, GHashTable *compilers);

// An attribute of the entry, or of one that it stands for. NULL if there is none.
const char *sonde_debug_get_string(Dwarf_Die *die, guint name);

// Appends a SondeDebugRange, or as much of one as `ranges` holds, for each part of the code.
void sonde_debug_append_ranges(Dwarf_Die *die, GArray *ranges);
