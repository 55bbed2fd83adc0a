// Reads a process's ledger now and then, and writes what each account has gained as a tally. The
// readings grow rarer as the run goes on, so what is stored does not follow the number of calls.
#pragma once

#include "measured-image.h"

typedef struct SondeLedgerReader SondeLedgerReader;

SondeLedgerReader *sonde_ledger_reader_new(SondeMeasuredImage *image);

// Looks at the accounts, if it is time to or `is_last`. The paths and files that they name may
// still be in the ring: drain it, and then write.
void sonde_ledger_reader_read(SondeLedgerReader *reader, gboolean is_last);
void sonde_ledger_reader_write(SondeLedgerReader *reader);

void sonde_ledger_reader_free(SondeLedgerReader *reader);
