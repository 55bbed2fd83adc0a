// The preload's way to rule.h.
#pragma once

#include "../unwind/rule.h"

typedef struct {
  __typeof__(&sonde_rules_set_up) set_up; // Call it again in a child of fork.
  __typeof__(&sonde_rule_find) find;
} SondeRulesModule;

// In the preload: the modules of that namespace.
const struct link_map *sonde_rules_list_modules(void);
