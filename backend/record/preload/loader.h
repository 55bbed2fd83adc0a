// Signal-safe. Asks the loader about its modules without ever taking its lock.
//
// From glibc 2.35 on, _dl_find_object does that. Before, the loader's list is walked while another
// thread may be freeing its links, so the kernel makes each read.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const struct link_map *map; // It and its name can be read while the module stays loaded.
  uint64_t header;            // The address of the ELF header.
  uint64_t fingerprint;
  bool is_permanent; // It is known never to be unloaded.
} SondeLoadedModule;

// Not signal-safe.
void sonde_loader_set_up(void);

// The caller keeps `address` from being unloaded, as a frame of its own in that code does.
bool sonde_loader_find(uint64_t address, SondeLoadedModule *module);

// Whether `address`, which lay in that module, still does. If so, the module's first page can be
// read. It may be another file of the same name and layout.
bool sonde_loader_confirm(const SondeLoadedModule *module, uint64_t address);
