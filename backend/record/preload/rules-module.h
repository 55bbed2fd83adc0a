// The preload's way to rule.h.
#pragma once

#include "../unwind/rule.h"

typedef struct {
  __typeof__(&sonde_rules_set_up) set_up; // Call it again in a child of fork.
  __typeof__(&sonde_rule_find) find;
} SondeRulesModule;

// In the preload: the module of that namespace after `map`, or for NULL the first.
const struct link_map *sonde_rules_next_module(const struct link_map *map);
