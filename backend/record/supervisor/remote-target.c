#include "remote-target.h"

#include "../format/channel.h"
#include "../unwind/arch.h"
#include "module-file.h"
#include "proc-files.h"

#include <errno.h>
#include <sys/uio.h>

enum { PAGE_BYTES = 4096, CODE_PAGES = 2, STACK_PAGES = 4 };

// An unwind table that the supervisor has made lies at an address that no process has: this, plus
// the module's id above the low 32 bits.
#define MADE_UP_TABLES (G_GUINT64_CONSTANT(0x70) << 56)

typedef struct {
  SondeMemory memory;
  SondeRemoteTarget *target;
  gsize n_pages;
  guint8 buffer[STACK_PAGES * PAGE_BYTES];
} Window;

typedef struct {
  SondeImage image;
  char *path;
  gboolean is_mapped;    // When the map was last read.
  SondeModuleFile *file; // NULL until it is needed.
  GBytes *made_up_table;
} Module;

struct SondeRemoteTarget {
  SondeTarget base;
  pid_t tid; // 0 once the program is gone.
  Window stack, code;
  GPtrArray *modules;  // By id less one.
  guint64 next_map_ns; // Code without a file must not make every sample read the map.
  SondeRuleCache rules;
};

static bool move_window(SondeMemory *memory, uint64_t address, size_t size) {
  Window *window = (Window *)memory;
  // A transfer may stop between two pieces, but not inside one.
  guint64 start = address / PAGE_BYTES * PAGE_BYTES;
  struct iovec local = {window->buffer, sizeof window->buffer}, remote[STACK_PAGES];
  for (gsize i = 0; i < window->n_pages; i++)
    remote[i] = (struct iovec){(void *)(start + i * PAGE_BYTES), PAGE_BYTES};
  gssize bytes = process_vm_readv(window->target->tid, &local, 1, remote, window->n_pages, 0);
  *memory = (SondeMemory){start, MAX(bytes, 0), window->buffer, memory->move};
  return address - start + size <= memory->size;
}

static Module *get_module(const SondeRemoteTarget *self, guint id) {
  return self->modules->pdata[id - 1];
}

// The process may see other files than we do, and its executable may have been deleted.
static SondeModuleFile *get_file(const SondeRemoteTarget *self, Module *module) {
  g_autofree char *path = g_str_has_suffix(module->path, " (deleted)")
                              ? g_strdup_printf("/proc/%d/exe", self->tid)
                              : g_strdup_printf("/proc/%d/root%s", self->tid, module->path);
  if (!module->file && !(module->file = sonde_module_file_open(path, &module->image)))
    module->file = sonde_module_file_open(module->path, &module->image);
  return module->file;
}

static bool move_over_code(SondeMemory *memory, uint64_t address, size_t size) {
  Window *window = (Window *)memory;
  SondeRemoteTarget *self = window->target;
  guint64 table_id = (address - MADE_UP_TABLES) >> 32;
  if (table_id - 1 < self->modules->len && get_module(self, table_id)->made_up_table) {
    gsize bytes;
    const guint8 *table = g_bytes_get_data(get_module(self, table_id)->made_up_table, &bytes);
    *memory = (SondeMemory){address >> 32 << 32, bytes, table, move_over_code};
    return address - memory->start + size <= bytes;
  }
  errno = 0;
  if (move_window(memory, address, size) || errno != ESRCH)
    return address - memory->start + size <= memory->size;
  for (guint id = self->modules->len; id; id--) {
    Module *module = get_module(self, id);
    if (module->is_mapped && address >= module->image.start && address < module->image.end &&
        get_file(self, module)) {
      memory->start = address;
      memory->size = sonde_module_file_read(module->file, address, window->buffer, PAGE_BYTES);
      return size <= memory->size;
    }
  }
  return false;
}

static void make_up_table(const SondeRemoteTarget *self, guint id) {
  Module *module = get_module(self, id);
  if (!get_file(self, module))
    return;
  module->made_up_table = sonde_module_file_dup_unwind_table(module->file);
  module->image.unwind_table = MADE_UP_TABLES + ((guint64)id << 32);
  module->image.table_base = module->image.start;
}

static void note_mapping(SondeRemoteTarget *self, guint64 start, const char *path) {
  Module module = {.is_mapped = TRUE};
  if (!sonde_image_read(&module.image, self->base.code, start))
    return;
  for (guint id = 1; id <= self->modules->len; id++) {
    Module *known = get_module(self, id);
    if (known->image.start == start && known->image.end == module.image.end &&
        !memcmp(known->image.build_id, module.image.build_id, sizeof module.image.build_id) &&
        (known->made_up_table || known->image.unwind_table == module.image.unwind_table) &&
        g_str_equal(known->path, path)) {
      known->is_mapped = TRUE;
      return;
    }
  }
  if (self->modules->len == SONDE_MAX_MODULES)
    return;
  module.path = g_strdup(path);
  g_ptr_array_add(self->modules, g_memdup2(&module, sizeof module));
  if (!module.image.unwind_table)
    make_up_table(self, self->modules->len);
}

// A module begins with the start of its file, and has code. So no data or device is ever read.
void sonde_remote_target_read_map(SondeRemoteTarget *self) {
  enum { RANGE, PERMISSIONS, OFFSET, DEVICE, INODE, PATH, N_FIELDS };
  g_autofree char *text = sonde_proc_dup_text(self->tid, "maps", NULL);
  if (!text || !*text)
    return;
  self->code.memory.size = 0;
  for (guint id = 1; id <= self->modules->len; id++)
    get_module(self, id)->is_mapped = FALSE;
  g_autofree char *header_path = NULL;
  guint64 header = 0;
  for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
    g_auto(GStrv) fields = g_strsplit(line, " ", N_FIELDS);
    if (g_strv_length(fields) < N_FIELDS || !*g_strchug(fields[PATH]))
      continue;
    // Small modules map their first page several times over.
    if (g_ascii_strtoull(fields[OFFSET], NULL, 16) == 0 &&
        (!header || g_strcmp0(header_path, fields[PATH]) != 0)) {
      header = g_ascii_strtoull(fields[RANGE], NULL, 16);
      g_free(header_path);
      header_path = g_strdup(fields[PATH]);
    }
    if (header && strchr(fields[PERMISSIONS], 'x') && !g_strcmp0(header_path, fields[PATH])) {
      note_mapping(self, header, header_path);
      header = 0;
    }
  }
}

static const SondeImage *confirm_module(SondeTarget *target, uint64_t pc, uint16_t id) {
  const Module *module = get_module((SondeRemoteTarget *)target, id);
  return module->is_mapped && sonde_image_holds_code(&module->image, pc) &&
                 sonde_image_has_its_build_id(&module->image, target->code)
             ? &module->image
             : NULL;
}

static const SondeImage *find_known_module(SondeRemoteTarget *self, uint64_t pc, uint16_t *id) {
  const SondeImage *image = NULL;
  for (*id = self->modules->len; *id && !(image = confirm_module(&self->base, pc, *id));)
    --*id;
  return image;
}

static const SondeImage *find_module(SondeTarget *target, uint64_t pc, uint16_t *id) {
  enum { FRUITLESS_PAUSE_NS = 1000000000 };
  SondeRemoteTarget *self = (SondeRemoteTarget *)target;
  const SondeImage *image = find_known_module(self, pc, id);
  if (image || sonde_clock_ns(CLOCK_MONOTONIC) < self->next_map_ns)
    return image;
  sonde_remote_target_read_map(self);
  if (!(image = find_known_module(self, pc, id)))
    self->next_map_ns = sonde_clock_ns(CLOCK_MONOTONIC) + FRUITLESS_PAUSE_NS;
  return image;
}

static void free_module(gpointer data) {
  Module *module = data;
  g_free(module->path);
  g_clear_pointer(&module->file, sonde_module_file_free);
  g_bytes_unref(module->made_up_table);
  g_free(module);
}

SondeRemoteTarget *sonde_remote_target_new(pid_t pid, guint64 first_sp) {
  sonde_rules_set_up();
  SondeRemoteTarget *self = g_new0(SondeRemoteTarget, 1);
  self->base =
      (SondeTarget){&self->stack.memory, &self->code.memory, find_module, confirm_module, first_sp};
  self->tid = pid;
  self->stack.target = self->code.target = self;
  self->stack.n_pages = STACK_PAGES;
  self->code.n_pages = CODE_PAGES;
  self->stack.memory.move = move_window;
  self->code.memory.move = move_over_code;
  self->modules = g_ptr_array_new_with_free_func(free_module);
  return self;
}

void sonde_remote_target_free(SondeRemoteTarget *self) {
  g_ptr_array_unref(self->modules);
  g_free(self);
}

gboolean sonde_remote_target_read(const SondeRemoteTarget *self, guint64 address, void *into,
                                  gsize bytes) {
  struct iovec local = {into, bytes}, remote = {(void *)address, bytes};
  return process_vm_readv(self->tid, &local, 1, &remote, 1, 0) == (gssize)bytes;
}

void sonde_remote_target_use_thread(SondeRemoteTarget *self, pid_t tid) {
  self->tid = tid;
}

void sonde_remote_target_outlive(SondeRemoteTarget *self) {
  self->tid = 0;
}

SondeMemory *sonde_remote_target_copy_stack(SondeRemoteTarget *self, guint64 sp) {
  move_window(&self->stack.memory, sp, 0);
  return &self->stack.memory;
}

gsize sonde_remote_target_unwind(SondeRemoteTarget *self, SondeRegisters registers,
                                 SondeMemory *stack, SondeFrame *frames, bool *complete) {
  self->code.memory.size = 0;
  self->base.stack =
      stack ? stack : sonde_remote_target_copy_stack(self, registers.values[SONDE_REGISTER_SP]);
  return sonde_unwind(&self->rules, &self->base, &registers, frames, SONDE_MAX_FRAMES, complete);
}

SondeRegisters sonde_registers_of_blocked(guint64 pc, guint64 sp) {
  return (SondeRegisters){pc, {[SONDE_REGISTER_SP] = sp}, 1ull << SONDE_REGISTER_SP};
}

const SondeImage *sonde_remote_target_get_module(const SondeRemoteTarget *self, guint16 id,
                                                 const char **path) {
  *path = get_module(self, id)->path;
  return &get_module(self, id)->image;
}
