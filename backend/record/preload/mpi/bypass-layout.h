// What the entry stubs know of bypass.h. A call's key is ((sp rotated left ^ return address) +
// wrapper) * multiplier, and its top bits choose the entry.
#pragma once

#define SONDE_BYPASS_ROTATION 24
#define SONDE_BYPASS_INDEX_BITS 8
#define SONDE_BYPASS_ENTRY_BITS 5 // The entries begin that far into the table, too.
#define SONDE_BYPASS_N_PASSED 8
#define SONDE_BYPASS_LIMIT 12
#define SONDE_BYPASS_FUNCTION 16
