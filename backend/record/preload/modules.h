// Signal-safe. The modules of this process, found when a sample first meets them and confirmed
// at each one after. So dlopen and dlclose need no wrappers.
#pragma once

#include "../unwind/unwinder.h"
#include "preload.h"

// Not signal-safe.
void sonde_modules_set_up(void);

typedef struct {
  SondeTarget base;
  SondeMemory code;
} SondeOwnTarget;

void sonde_modules_open_target(SondeOwnTarget *target, SondeMemory *stack);

// An id that no module will get, or 0 when they have run out.
uint16_t sonde_modules_reserve_id(void);

// Tells the frames of the vDSO and of this library from all others.
SondeModuleKind sonde_modules_get_kind(SondeFrame frame);
