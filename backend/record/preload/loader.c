// Signal-safe.
#include "loader.h"

#include "../unwind/image.h"
#include "counting/map.h"
#include "own-memory.h"

#include <gnu/libc-version.h>
#include <sys/auxv.h>

// glibc's struct dl_find_object, which older headers lack.
typedef struct {
  uint64_t flags, start, end;
  const struct link_map *map;
  uint64_t unwind_table, reserved[8];
} FoundObject;
__attribute__((weak)) int find_object(uint64_t address,
                                      FoundObject *found) __asm__("_dl_find_object");

enum { MOST_LINKS = 1 << 14, SMALLEST_PAGE = 4096 };

static const struct link_map *program;
// The list only grows at its end, so what comes before the loader itself came with the program.
static const struct link_map *last_initial;
static uint64_t program_header;
static const char *libc_version; // It lies in the C library.

void sonde_loader_set_up(void) {
  program_header = getauxval(AT_PHDR) & -(uint64_t)getpagesize();
  libc_version = gnu_get_libc_version();
  last_initial = program = _r_debug.r_map;
  for (const struct link_map *map = program; map; map = map->l_next)
    if (map->l_addr == _r_debug.r_ldbase && *map->l_name)
      last_initial = map;
}

// The loader reports a program whose segments lie apart as several objects.
static uint64_t get_header(const struct link_map *map, uint64_t start) {
  return map == program && program_header ? program_header : start;
}

// Changes when the link is freed or given to another module, and is 0 once the header has gone.
static uint64_t take_fingerprint(const struct link_map *map, uint64_t header) {
  struct {
    struct link_map link;
    uint64_t head[128]; // Has the segments, and mostly the build id.
  } copy;
  char name[256] = "";
  if (!sonde_own_memory_copy(&copy.link, (uint64_t)map, sizeof copy.link) ||
      !sonde_own_memory_copy(copy.head, header, sizeof copy.head))
    return 0;
  uint64_t at = (uint64_t)copy.link.l_name, room = SMALLEST_PAGE - at % SMALLEST_PAGE;
  if (!sonde_own_memory_copy(name, at, room < sizeof name ? room : sizeof name - 1))
    return 0;
  uint64_t hash = sonde_mix(sonde_mix(copy.link.l_addr, at), sonde_hash_text(name));
  for (size_t i = 0; i < sizeof copy.head / sizeof *copy.head; i++)
    hash = sonde_mix(hash, copy.head[i]);
  return hash | 1;
}

// A shared library has its header where the loader has put its address 0.
static SondeLoadedModule find_nearest_below(uint64_t address) {
  SondeLoadedModule nearest = {0};
  bool is_initial = true;
  struct link_map link;
  const struct link_map *map = program;
  for (size_t n_links = 0; map && n_links < MOST_LINKS; map = link.l_next, n_links++) {
    if (is_initial)
      link = *map;
    else if (!sonde_own_memory_copy(&link, (uint64_t)map, sizeof link))
      break;
    uint64_t header = get_header(map, link.l_addr);
    if (header <= address && header > nearest.header)
      nearest = (SondeLoadedModule){.map = map, .header = header, .is_permanent = is_initial};
    is_initial &= map != last_initial;
  }
  return nearest;
}

static bool search_list(uint64_t address, SondeLoadedModule *module) {
  *module = find_nearest_below(address);
  SondeCopiedMemory memory = sonde_own_memory_open_copied();
  SondeImage image;
  return module->map && sonde_image_read(&image, &memory.base, module->header) &&
         address < image.end &&
         (module->fingerprint = take_fingerprint(module->map, module->header));
}

bool sonde_loader_find(uint64_t address, SondeLoadedModule *module) {
  FoundObject found;
  if (!find_object)
    return search_list(address, module);
  if (find_object(address, &found) != 0)
    return false;
  // The program, the vDSO, this library and the C library that it needs are never unloaded.
  uint64_t bytes = found.end - found.start;
  *module = (SondeLoadedModule){.map = found.map,
                                .header = get_header(found.map, found.start),
                                .is_permanent = found.map == program ||
                                                found.start == getauxval(AT_SYSINFO_EHDR) ||
                                                (uint64_t)libc_version - found.start < bytes ||
                                                (uint64_t)sonde_loader_find - found.start < bytes};
  return true;
}

bool sonde_loader_confirm(const SondeLoadedModule *module, uint64_t address) {
  FoundObject found;
  if (!find_object)
    return take_fingerprint(module->map, module->header) == module->fingerprint;
  return find_object(address, &found) == 0 && found.map == module->map &&
         get_header(found.map, found.start) == module->header;
}
