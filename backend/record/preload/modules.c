// Signal-safe.
#include "modules.h"

#include "counting/map.h"
#include "own-memory.h"

#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>

typedef struct {
  _Atomic(const struct link_map *) map; // Set last: NULL until the rest is.
  uint64_t name_hash;
  bool is_permanent;
  _Atomic uint32_t announced; // The generation of the channel that knows of it.
  SondeImage image;
} Module;

static Module modules[SONDE_MAX_MODULES];
static _Atomic uint32_t last_id;
static uint64_t program_header, vdso_header, page_bytes;
static const char *libc_version; // It lies in the C library.

void sonde_modules_set_up(void) {
  page_bytes = getpagesize();
  libc_version = gnu_get_libc_version();
  program_header = getauxval(AT_PHDR) & -page_bytes;
  vdso_header = getauxval(AT_SYSINFO_EHDR);
}

uint16_t sonde_modules_reserve_id(void) {
  uint32_t id = last_id < SONDE_MAX_MODULES ? ++last_id : 0;
  return id < SONDE_MAX_MODULES ? id : 0;
}

// The loader reports a program whose segments lie apart as several objects.
static uint64_t get_header(const struct dl_find_object *object) {
  bool is_program = !*object->dlfo_link_map->l_name;
  return is_program && program_header ? program_header : (uint64_t)object->dlfo_map_start;
}

static char *append_hex(char *end, uint64_t number) {
  for (int shift = (63 - __builtin_clzll(number | 1)) / 4 * 4; shift >= 0; shift -= 4)
    *end++ = "0123456789abcdef"[number >> shift & 15];
  *end = 0;
  return end;
}

// The loader's name for a module may be relative to a folder that the program has since left.
static void find_path(const SondeImage *image, const char *name, char path[PATH_MAX]) {
  char link[64];
  char *end = append_hex(stpcpy(link, "/proc/self/map_files/"), image->start);
  append_hex(stpcpy(end, "-"), (image->first_segment_end + page_bytes - 1) & -page_bytes);
  long length = syscall(SYS_readlinkat, -1, link, path, PATH_MAX - 1);
  if (length <= 0 && !*name)
    length = syscall(SYS_readlinkat, -1, "/proc/self/exe", path, PATH_MAX - 1);
  if (length <= 0) {
    length = *name == '/' ? 0 : syscall(SYS_getcwd, path, PATH_MAX / 2);
    if (length > 0)
      path[length - 1] = '/';
    length = length > 0 ? length : 0;
    length = (char *)mempcpy(path + length, name, strnlen(name, PATH_MAX - 1 - length)) - path;
  }
  path[length] = 0;
}

static bool holds(const SondeImage *image, uint64_t address) {
  return address - image->start < image->end - image->start;
}

static void send_module(void *data) {
  Module *module = data;

  const SondeImage *image = &module->image;
  SondeModuleMessage message = {.id = module - modules, .build_id_bytes = image->build_id_bytes};
  if (image->start == vdso_header)
    message.kind = SONDE_MODULE_VDSO;
  else if (holds(image, (uint64_t)send_module))
    message.kind = SONDE_MODULE_PRELOAD;
  memcpy(message.build_id, image->build_id, sizeof message.build_id);
  char path[PATH_MAX];
  find_path(image, module->map->l_name, path);
  if (sonde_send(SONDE_MESSAGE_MODULE, &message, sizeof message, path, strlen(path) + 1))
    module->announced = sonde_process.generation;
}

static bool announce(Module *module) {
  if (module->announced != sonde_process.generation)
    sonde_thread_run_aside(send_module, module);
  return module->announced == sonde_process.generation;
}

// While a frame of this thread is in a module, the module stays loaded and can be read freely.
static const SondeImage *confirm(SondeTarget *target, const struct dl_find_object *object,
                                 Module *module) {
  if (module->map != object->dlfo_link_map || module->image.start != get_header(object))
    return NULL;
  const char *name = object->dlfo_link_map->l_name;
  sonde_own_memory_trust(target->code, module->image.start, module->image.start + page_bytes);
  if (!sonde_image_has_its_build_id(&module->image, target->code) ||
      (!module->image.build_id_bytes &&
       (module->name_hash != sonde_hash_text(name) ||
        module->image.unwind_table != (uint64_t)object->dlfo_eh_frame)) ||
      !announce(module))
    return NULL;
  return &module->image;
}

static const SondeImage *confirm_module(SondeTarget *target, uint64_t pc, uint16_t id) {
  if (modules[id].is_permanent && modules[id].announced == sonde_process.generation)
    return &modules[id].image;
  struct dl_find_object object;
  return _dl_find_object((void *)pc, &object) == 0 ? confirm(target, &object, &modules[id]) : NULL;
}

static uint16_t add_module(SondeTarget *target, const struct dl_find_object *object) {
  SondeImage image;
  uint16_t id =
      sonde_image_read(&image, target->code, get_header(object)) ? sonde_modules_reserve_id() : 0;
  if (id) {
    modules[id].image = image;
    modules[id].name_hash = sonde_hash_text(object->dlfo_link_map->l_name);
    // The program, the vDSO, this library and the C library that it needs are never unloaded.
    modules[id].is_permanent = image.start == program_header || image.start == vdso_header ||
                               holds(&image, (uint64_t)libc_version) ||
                               holds(&image, (uint64_t)add_module);
    modules[id].map = object->dlfo_link_map;
  }
  return id && announce(&modules[id]) ? id : 0;
}

static const SondeImage *find_module(SondeTarget *target, uint64_t pc, uint16_t *id) {
  struct dl_find_object object;
  if (_dl_find_object((void *)pc, &object) != 0)
    return NULL;
  *id = last_id < SONDE_MAX_MODULES ? last_id : SONDE_MAX_MODULES - 1;
  while (*id && !confirm(target, &object, &modules[*id]))
    --*id;
  if (!*id && !(*id = add_module(target, &object)))
    return NULL;
  const SondeImage *image = &modules[*id].image;
  if (image->tables_start)
    sonde_own_memory_trust(target->code, image->tables_start, image->tables_end);
  return image;
}

void sonde_modules_open_target(SondeOwnTarget *target, SondeMemory *stack) {
  target->code = sonde_own_memory_open();
  target->base = (SondeTarget){stack, &target->code, find_module, confirm_module,
                               sonde_process.channel->first_sp};
}
