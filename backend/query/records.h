// Writes a table for other programs, as RFC 4180 CSV or as a JSON list of objects: the same bytes
// in every locale, at full precision. The caller checks the stream for errors.
#pragma once

#include "database/model.h"

#include <stdio.h>

typedef enum { SONDE_RECORDS_CSV, SONDE_RECORDS_JSON } SondeRecordFormat;

typedef struct SondeRecords SondeRecords;

// `names` heads the columns, and ends with NULL. Ending finishes the table.
SondeRecords *sonde_records_begin(FILE *stream, SondeRecordFormat format, const char *const *names);
void sonde_records_end(SondeRecords *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeRecords, sonde_records_end)

// Cells fill the rows from the left. NULL, NAN and a negative integer are empty. A name is a text
// that stays where it is until the table ends, and so is encoded only once.
void sonde_records_add_text(SondeRecords *records, const char *text);
void sonde_records_add_name(SondeRecords *records, const char *name);
void sonde_records_add_number(SondeRecords *records, double number);
void sonde_records_add_integer(SondeRecords *records, gint64 integer);

// Three cells: the rank, the thread and the GPU stream.
void sonde_records_add_profile(SondeRecords *records, const SondeProfile *profile);
