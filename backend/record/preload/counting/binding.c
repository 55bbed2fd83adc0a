#include "binding.h"

#include "../copied-path.h"
#include "../loader-error.h"
#include "../loader.h"
#include "../thread.h"
#include "map.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

enum { N_KNOWN = 4096, N_WAYS = 4 };

// Threads race for an entry. It is whole where `check` is its key mixed with its function.
static struct {
  _Atomic uint64_t check;
  _Atomic(void *) function;
} known[N_KNOWN + N_WAYS];

static size_t n_initial_modules = SIZE_MAX;

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker defines both.
__attribute__((visibility("hidden"))) extern const char __ehdr_start[], _etext[];

static const struct link_map *find_module(const void *address) {
  SondeLoadedModule module;
  return sonde_loader_find((uint64_t)address, &module) ? module.map : NULL;
}

bool sonde_is_own_code(const void *address) {
  return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)_etext;
}

// A walk over the modules in the order of their loading, as far as one of them.
typedef struct {
  const struct link_map *goal;
  size_t most, count;
  char *name; // If not NULL, it gets that of the last.
} Census;

static int count_module(struct dl_phdr_info *info, size_t, void *data) {
  Census *census = data;
  if (census->name)
    snprintf(census->name, PATH_MAX, "%s", info->dlpi_name);
  return ++census->count == census->most ||
         (census->goal && census->goal->l_name == info->dlpi_name);
}

static size_t count_modules(Census census) {
  dl_iterate_phdr(count_module, &census);
  return census.count;
}

void *sonde_find_next(const char *name) {
  void *error = sonde_loader_error_take(), *function = dlsym(RTLD_NEXT, name);
  sonde_loader_error_restore(error);
  return function;
}

void sonde_bind_early(SondeBinding *binding) {
  binding->everywhere = sonde_find_next(binding->name);
}

void sonde_bindings_set_up(void) {
  n_initial_modules = count_modules((Census){0});
}

static void *find_in_scope(const char *module, const char *name) {
  void *handle = dlopen(*module ? module : NULL, RTLD_LAZY | RTLD_NOLOAD);
  void *symbol = handle ? dlsym(handle, name) : NULL;
  if (handle)
    SONDE_NEXT(dlclose)(handle);

  return symbol && !sonde_is_own_code(symbol) ? symbol : NULL;
}

void *sonde_find_symbol_near(const void *address, const char *name) {
  const struct link_map *module = find_module(address);
  return module ? find_in_scope(module->l_name, name) : NULL;
}

// For a caller that left by a tail call, or that counts on another's libraries.
__attribute__((noinline)) static void *find_anywhere(const char *name) {
  char module[PATH_MAX];
  void *function = NULL;
  for (size_t i = 1; !function && count_modules((Census){.most = i, .name = module}) == i; i++)
    function = find_in_scope(module, name);
  return function;
}

// The loader takes a global definition before one of the caller's own libraries, if it was there
// when the caller was loaded.
static void *resolve(SondeBinding *binding, const void *caller) {
  void *global = dlsym(RTLD_NEXT, binding->name);

  size_t place = global ? count_modules((Census){find_module(global)}) : SIZE_MAX;
  if (global && place <= n_initial_modules) {
    binding->everywhere = global;
    return global;
  }
  if (place <= count_modules((Census){find_module(caller)}))
    return global;
  void *own = sonde_find_symbol_near(caller, binding->name);
  return own ? own : global ? global : find_anywhere(binding->name);
}

static uint64_t make_key(const SondeBinding *binding, uint64_t place) {
  return sonde_mix(sonde_mix((uint64_t)binding, sonde_process.n_unloads), place);
}

static void *recall(uint64_t key) {
  for (size_t i = key % N_KNOWN; i < key % N_KNOWN + N_WAYS; i++) {
    void *function = known[i].function;
    if (function && known[i].check == sonde_mix(key, (uint64_t)function))
      return function;
  }
  return NULL;
}

static void remember(uint64_t key, void *function) {
  size_t first = key % N_KNOWN, victim = first + (key >> 32) % N_WAYS;
  for (size_t i = first; i < first + N_WAYS; i++)
    victim = known[i].function ? victim : i;
  known[victim].function = function;
  known[victim].check = sonde_mix(key, (uint64_t)function);
}

static void *resolve_unnoticed(SondeBinding *binding, const void *caller) {
  int program_errno = errno;
  SondeNest *nest = sonde_thread ? &sonde_thread->heap_nest : &(SondeNest){0};
  SondeNest outer = sonde_nest_enter(nest, __builtin_frame_address(0));
  void *error = sonde_loader_error_take(), *function = resolve(binding, caller);
  sonde_loader_error_restore(error);
  *nest = outer;
  errno = program_errno;
  return function;
}

// The answer is the same for a whole module. It is kept for the caller's page too, as an older C
// library is slow to name the module.
void *sonde_binding_search(SondeBinding *binding, const void *caller) {
  enum { PAGE_BITS = 12 };
  uint64_t page_key = make_key(binding, ~((uint64_t)caller >> PAGE_BITS));
  void *function = recall(page_key);
  if (function)
    return function;
  uint64_t module_key = make_key(binding, (uint64_t)find_module(caller));
  if (!(function = recall(module_key)) && (function = resolve_unnoticed(binding, caller)))
    remember(module_key, function);
  if (function)
    remember(page_key, function);
  return function;
}

void *sonde_bind_or_exit(SondeBinding *binding, const void *caller) {
  void *function = sonde_bind(binding, caller);
  if (function)
    return function;
  dprintf(STDERR_FILENO, "%s: symbol lookup error: undefined symbol: %s\n", program_invocation_name,
          binding->name);
  _exit(127);
}

// Another thread may load a module in the place of this one before the call returns.
SONDE_EXPORT int dlclose(void *handle) {
  sonde_copied_paths_hold();
  sonde_process.n_unloads++;
  for (SondeThread *thread = sonde_threads_get_first(); thread; thread = thread->next)
    SONDE_TELL_INSTRUMENTS(forget_code, thread);
  int result = SONDE_NEXT(dlclose)(handle);
  sonde_process.n_unloads++;
  sonde_copied_paths_release();
  return result;
}
