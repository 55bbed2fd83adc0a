// A program may ask whether it has MPI or OpenMP by a weak reference, which the loader binds to a
// wrapper. Where the real function is missing, such a reference is made null again.
#include "counting/binding.h"
#include "loader-error.h"
#include "loader.h"
#include "preload.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  uint64_t bias;
  const Elf64_Rela *first, *end;
  const Elf64_Sym *symbols;
  const char *names;
  uint64_t read_only_start, read_only_end; // Once it has been relocated.
  const void *code;
} Relocations;

static bool is_runtime_function(const char *name) {
  return !strncmp(name + (*name == 'P'), "MPI_", 4) || !strncmp(name, "GOMP_", 5) ||
         !strncmp(name, "omp_", 4);
}

static void read_dynamic(Relocations *self, const Elf64_Dyn *entry) {
  uint64_t values[DT_RELAENT] = {0}, n_relative = 0;
  for (; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag < DT_RELAENT)
      values[entry->d_tag] = entry->d_un.d_val;
    else if (entry->d_tag == DT_RELACOUNT)
      n_relative = entry->d_un.d_val;
  // The loader has made these absolute, unless the section is read-only.
  uint64_t base = values[DT_SYMTAB] < self->bias ? self->bias : 0;
  self->first = (const Elf64_Rela *)(base + values[DT_RELA]) + n_relative;
  self->end = (const Elf64_Rela *)(base + values[DT_RELA] + values[DT_RELASZ]);
  self->symbols = (const Elf64_Sym *)(base + values[DT_SYMTAB]);
  self->names = (const char *)(base + values[DT_STRTAB]);
}

// Stops at the module that holds `code`.
static int find_relocations(struct dl_phdr_info *module, size_t, void *data) {
  Relocations *self = data, found = {.bias = module->dlpi_addr, .code = self->code};
  bool holds_code = false;
  const Elf64_Dyn *dynamic = NULL;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &module->dlpi_phdr[i];
    uint64_t start = module->dlpi_addr + segment->p_vaddr;
    holds_code |= segment->p_type == PT_LOAD && (uint64_t)self->code - start < segment->p_memsz;
    if (segment->p_type == PT_DYNAMIC)
      dynamic = (const Elf64_Dyn *)start;
    if (segment->p_type == PT_GNU_RELRO) {
      found.read_only_start = start & -(uint64_t)getpagesize();
      found.read_only_end = (start + segment->p_memsz) & -(uint64_t)getpagesize();
    }
  }
  if (holds_code && dynamic) {
    read_dynamic(&found, dynamic);
    *self = found;
  }
  return holds_code;
}

static void clear(const Relocations *self, void **slot) {
  void *page = (void *)((uint64_t)slot & -(uint64_t)getpagesize());
  bool is_read_only =
      (uint64_t)slot >= self->read_only_start && (uint64_t)slot < self->read_only_end;
  if (mprotect(page, getpagesize(), PROT_READ | PROT_WRITE) != 0)
    return;
  *slot = NULL;
  if (is_read_only)
    mprotect(page, getpagesize(), PROT_READ);
}

static bool exists(const Relocations *self, const char *name) {
  sonde_process_start();
  void *error = sonde_loader_error_take();
  bool is_there = sonde_find_next(name) || sonde_find_symbol_near(self->code, name);
  sonde_loader_error_restore(error);
  return is_there;
}

// Each module's start-up code calls this if it exists, before any of its constructors.
// NOLINTBEGIN(bugprone-reserved-identifier)
SONDE_EXPORT void __gmon_start__(void);
void __gmon_start__(void) {
  int program_errno = errno;
  Relocations self = {.code = __builtin_extract_return_addr(__builtin_return_address(0))};
  dl_iterate_phdr(find_relocations, &self);
  for (const Elf64_Rela *each = self.first; each < self.end; each++) {
    const Elf64_Sym *symbol = &self.symbols[ELF64_R_SYM(each->r_info)];
    void **slot = (void **)(self.bias + each->r_offset);
    if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
        is_runtime_function(self.names + symbol->st_name) && sonde_is_own_code(*slot) &&
        !exists(&self, self.names + symbol->st_name))
      clear(&self, slot);
  }
  errno = program_errno;
}
// NOLINTEND(bugprone-reserved-identifier)
