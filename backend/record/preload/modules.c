// Signal-safe.
#include "modules.h"

#include "counting/map.h"
#include "loader.h"
#include "own-memory.h"

#include <limits.h>
#include <sys/auxv.h>

typedef struct {
  SondeLoadedModule loaded;
  uint64_t name_hash;
  atomic_bool is_ready;       // Set last.
  _Atomic uint32_t announced; // The generation of the channel that knows of it.
  SondeImage image;
  SondeModuleKind kind;
} Module;

static Module modules[SONDE_MAX_MODULES];
static _Atomic uint32_t last_id;
static uint64_t vdso_header, page_bytes;
static char program_path[PATH_MAX]; // A chroot or a mount may hide /proc later.

void sonde_modules_set_up(void) {
  page_bytes = getpagesize();
  vdso_header = getauxval(AT_SYSINFO_EHDR);
  syscall(SYS_readlinkat, -1, "/proc/self/exe", program_path, sizeof program_path - 1);
}

SondeModuleKind sonde_modules_get_kind(SondeFrame frame) {
  uint16_t id = sonde_frame_get_module(frame);
  return id < SONDE_MAX_MODULES ? modules[id].kind : SONDE_MODULE_FILE;
}

uint16_t sonde_modules_reserve_id(void) {
  uint32_t id = last_id < SONDE_MAX_MODULES ? ++last_id : 0;
  return id < SONDE_MAX_MODULES ? id : 0;
}

static char *append_number(char *end, uint64_t number, unsigned base) {
  uint64_t place = 1;
  while (number / place >= base)
    place *= base;
  for (; place; place /= base)
    *end++ = "0123456789abcdef"[number / place % base];
  *end = 0;
  return end;
}

// The loader's name for a module may be relative to a folder that the program has since left.
static void find_path(const SondeImage *image, const char *name, char path[PATH_MAX]) {
  // /proc/self has no mappings once the first thread has ended.
  char link[80], *end = append_number(stpcpy(link, "/proc/"), syscall(SYS_gettid), 10);
  end = append_number(stpcpy(end, "/map_files/"), image->start, 16);
  append_number(stpcpy(end, "-"), (image->first_segment_end + page_bytes - 1) & -page_bytes, 16);
  long length = syscall(SYS_readlinkat, -1, link, path, PATH_MAX - 1);
  name = *name ? name : program_path;
  if (length <= 0) {
    length = *name == '/' ? 0 : syscall(SYS_getcwd, path, PATH_MAX / 2);
    if (length > 0)
      path[length - 1] = '/';
    length = length > 0 ? length : 0;
    length = (char *)mempcpy(path + length, name, strnlen(name, PATH_MAX - 1 - length)) - path;
  }
  path[length] = 0;
}

static void send_module(void *data) {
  Module *module = data;

  const SondeImage *image = &module->image;
  SondeModuleMessage message = {.id = module - modules,
                                .kind = module->kind,
                                .build_id_bytes = image->build_id_bytes,
                                .address = image->start};
  memcpy(message.build_id, image->build_id, sizeof message.build_id);
  char path[PATH_MAX];
  find_path(image, module->loaded.map->l_name, path);
  if (sonde_send(SONDE_MESSAGE_MODULE, &message, sizeof message, path, strlen(path) + 1))
    module->announced = sonde_process.generation;
}

static bool announce(Module *module) {
  if (module->announced != sonde_process.generation)
    sonde_thread_run_aside(send_module, module);
  return module->announced == sonde_process.generation;
}

static bool is_same_file(SondeTarget *target, const Module *module) {
  const SondeImage *image = &module->image;
  sonde_own_memory_trust(target->code, image->start, image->start + page_bytes);
  if (image->build_id_bytes)
    return sonde_image_has_its_build_id(image, target->code);
  SondeImage now;
  return module->name_hash == sonde_hash_text(module->loaded.map->l_name) &&
         sonde_image_read(&now, target->code, image->start) &&
         now.unwind_table == image->unwind_table;
}

// While a frame of this thread is in a module, the module stays loaded and can be read freely.
static const SondeImage *confirm_module(SondeTarget *target, uint64_t pc, uint16_t id) {
  Module *module = &modules[id];
  bool is_there = module->loaded.is_permanent ||
                  (sonde_loader_confirm(&module->loaded, pc) && is_same_file(target, module));
  return is_there && announce(module) ? &module->image : NULL;
}

static uint16_t add_module(SondeTarget *target, uint64_t pc) {
  SondeLoadedModule loaded;
  SondeImage image;
  uint16_t id = sonde_loader_find(pc, &loaded) &&
                        sonde_image_read(&image, target->code, loaded.header) &&
                        sonde_image_holds_code(&image, pc)
                    ? sonde_modules_reserve_id()
                    : 0;
  if (id) {
    modules[id].image = image;
    modules[id].loaded = loaded;
    if (image.start == vdso_header)
      modules[id].kind = SONDE_MODULE_VDSO;
    else if (sonde_image_holds_code(&image, (uint64_t)send_module))
      modules[id].kind = SONDE_MODULE_PRELOAD;
    modules[id].name_hash = sonde_hash_text(loaded.map->l_name);
    modules[id].is_ready = true;
  }
  return id && announce(&modules[id]) ? id : 0;
}

static const SondeImage *find_module(SondeTarget *target, uint64_t pc, uint16_t *id) {
  *id = last_id < SONDE_MAX_MODULES ? last_id : SONDE_MAX_MODULES - 1;
  while (*id && !(modules[*id].is_ready && sonde_image_holds_code(&modules[*id].image, pc) &&
                  confirm_module(target, pc, *id)))
    --*id;
  if (!*id && !(*id = add_module(target, pc)))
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
