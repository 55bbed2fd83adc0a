// The preload's rule.h, which forwards to libunwind in a namespace of its own. There libunwind
// cannot take over C++ exceptions, and neither it nor the libraries that it needs can get in the
// way of the program's own copies.
#include "environment.h"
#include "rules-module.h"
#include "thread.h"

#include <limits.h>
#include <stdlib.h>

#define MODULE_NAME "libsonde-rules.so"

static const SondeRulesModule *module;
static struct link_map *first_module;

const struct link_map *sonde_rules_list_modules(void) {
  return first_module;
}

bool sonde_rules_set_up(void) {
  char path[PATH_MAX + sizeof MODULE_NAME];
  if (!module && realpath(sonde_environment_get_preload(), path)) {
    stpcpy(strrchr(path, '/') + 1, MODULE_NAME);
    void *handle = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
    module = handle ? dlsym(handle, "sonde_rules_module") : NULL;
    if (!module || dlinfo(handle, RTLD_DI_LINKMAP, &first_module) != 0)
      dlerror();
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
