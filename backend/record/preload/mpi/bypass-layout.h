// What the entry stubs know of bypass.h. A call's key is (sp * salt + return address + wrapper) *
// multiplier, with the stub's own stack pointer, and its top bits choose the entry.
#pragma once

#define SONDE_BYPASS_SALT 0x2545f491
#define SONDE_BYPASS_INDEX_BITS 8
#define SONDE_BYPASS_ENTRY_BITS 5
// From the start of the table, for its first entry.
#define SONDE_BYPASS_KEY 32
#define SONDE_BYPASS_N_PASSED 40
#define SONDE_BYPASS_LIMIT 44
#define SONDE_BYPASS_FUNCTION 48
