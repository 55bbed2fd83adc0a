// Signal-safe.
#include "entries.h"

#include "../counting/binding.h"
#include "../thread.h"

// A function that the compiler calls on entry. The mcount files know that `shortcut` comes first.
typedef struct {
  _Atomic(void *) shortcut; // The next one, where nothing is counted.
  SondeBinding next;
} Hook;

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

// Code that was built with both flags calls mcount first, and then the other.
static bool is_counted_already(SondeOrigin origin, const void *function) {
  if (!sonde_thread)
    return false;
  const void *caller = sonde_origin_get_caller(origin), *earlier = sonde_thread->mcount_caller;
  sonde_thread->mcount_caller = function ? NULL : caller;
  return function && function <= earlier && earlier < caller;
}

// Returns the function to go on with. mcount is not told of `function`.
void *sonde_count_entry(Hook *hook, const uint64_t *record, uint64_t sp, const void *function);
void *sonde_count_entry(Hook *hook, const uint64_t *record, uint64_t sp, const void *function) {
  SondeOrigin origin = {record, sp};
  if (!hook->next.everywhere) {
    sonde_bind_early(&hook->next);
    sonde_process_start();
  }
  if (sonde_process.settings.counts_calls && !is_counted_already(origin, function))
    sonde_call_count(&(SondeCall){origin, function}, SONDE_TALLY_CALL, 0, -1);
  return hook->next.everywhere;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
SONDE_EXPORT void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_enter(void *function, void *site) {
  __typeof__(&__cyg_profile_func_enter) next = enter_hook.shortcut;
  if (!next) {
    SondeOrigin origin = SONDE_ORIGIN();
    next = sonde_count_entry(&enter_hook, origin.record, origin.sp, function);
  }
  next(function, site);
}
// NOLINTEND(bugprone-reserved-identifier)
