// The preload's rule.h, which forwards to libunwind in a namespace of its own. There libunwind
// cannot take over C++ exceptions, and neither it nor the libraries that it needs can get in the
// way of the program's own copies.
#include "environment.h"
#include "rules-module.h"
#include "thread.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MODULE_NAME "libsonde-rules.so"

static const SondeRulesModule *module;
static struct link_map *first_module;

// The namespace also lists the program's own loader, which up to glibc 2.34 has no address there.
const struct link_map *sonde_rules_next_module(const struct link_map *map) {
  do
    map = map ? map->l_next : first_module;
  while (map && (!map->l_addr || map->l_addr == _r_debug.r_ldbase));
  return map;
}

// Each mapping slows a fork, and neighbours that have the same rights become one. So a module of
// the namespace gets one for all that it only reads or runs, and one for its data.
static void join_mappings(const struct link_map *map) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)map->l_addr;
  const Elf64_Phdr *segments = (const Elf64_Phdr *)(map->l_addr + header->e_phoff);
  for (const Elf64_Phdr *each = segments; each < segments + header->e_phnum; each++) {
    uint64_t start = map->l_addr + each->p_vaddr, page = start & -(uint64_t)getpagesize();
    if (each->p_type == PT_LOAD)
      mprotect((void *)page, start + each->p_memsz - page,
               PROT_READ | (each->p_flags & PF_W ? PROT_WRITE : PROT_EXEC));
  }
}

bool sonde_rules_set_up(void) {
  char path[PATH_MAX + sizeof MODULE_NAME];
  if (!module && realpath(sonde_environment_get_preload(), path)) {
    stpcpy(strrchr(path, '/') + 1, MODULE_NAME);
    void *handle = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
    module = handle ? dlsym(handle, "sonde_rules_module") : NULL;
    if (!module || dlinfo(handle, RTLD_DI_LINKMAP, &first_module) != 0)
      dlerror();
    for (const struct link_map *map = NULL; (map = sonde_rules_next_module(map));)
      join_mappings(map);
  }
  return module && module->set_up();
}

typedef struct {
  const SondeImage *image;
  SondeMemory *memory;
  uint64_t pc, function;
  SondeRule rule;
} Search;

static void search_tables(void *data) {
  Search *search = data;
  search->rule = module->find(search->image, search->memory, search->pc, &search->function);
}

SondeRule sonde_rule_find(const SondeImage *image, SondeMemory *memory, uint64_t pc,
                          uint64_t *function) {
  Search search = {image, memory, pc};
  sonde_thread_run_aside(search_tables, &search);
  *function = search.function;
  return search.rule;
}
