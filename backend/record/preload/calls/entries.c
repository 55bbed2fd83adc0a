// Signal-safe.
#include "entries.h"

#include "../counting/binding.h"
#include "../thread.h"

// A function that the compiler calls on entry. The mcount files know its layout.
typedef struct {
  _Atomic(void *) shortcut; // The next one, where nothing is counted.
  SondeBinding next;
} Hook;
_Static_assert(offsetof(Hook, next.everywhere) == 16, "");

#ifdef __x86_64__
Hook sonde_mcount_hook = {.next.name = "mcount"}, sonde_fentry_hook = {.next.name = "__fentry__"};
#else
Hook sonde_mcount_hook = {.next.name = "_mcount"}, sonde_fentry_hook = {.next.name = "_mcount"};
#endif
static Hook enter_hook = {.next.name = "__cyg_profile_func_enter"};

void sonde_entries_set_up(void) {
  Hook *const hooks[] = {&sonde_mcount_hook, &sonde_fentry_hook, &enter_hook};
  for (size_t i = 0; i < sizeof hooks / sizeof(Hook *); i++) {
    sonde_bind_early(&hooks[i]->next);
    hooks[i]->shortcut = sonde_process.settings.counts_calls ? NULL : hooks[i]->next.everywhere;
  }
}

// For an entry that could not be recalled. Returns the function to go on with.
void *sonde_count_entry(SondeOrigin origin, const void *function, Hook *hook);
void *sonde_count_entry(SondeOrigin origin, const void *function, Hook *hook) {
  if (!hook->next.everywhere) {
    sonde_bind_early(&hook->next);
    sonde_process_start();
  }
  if (sonde_process.settings.counts_calls)
    sonde_call_learn(origin, function, SONDE_TALLY_CALL);
  return hook->next.everywhere;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
SONDE_EXPORT void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_enter(void *function, void *site) {
  __typeof__(&__cyg_profile_func_enter) next = enter_hook.shortcut;
  if (!next)
    next = sonde_entry_recall(SONDE_ORIGIN(), function)
               ? enter_hook.next.everywhere
               : sonde_count_entry(SONDE_ORIGIN(), function, &enter_hook);
  next(function, site);
}
// NOLINTEND(bugprone-reserved-identifier)
