#include "binary.h"

#include "file-tree.h"
#include "frame-index.h"
#include "symbols.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib/gstdio.h>
#include <unistd.h>

#ifdef __x86_64__
#define NATIVE_DECODER sonde_decoder_x86_64
#else
#define NATIVE_DECODER sonde_decoder_aarch64
#endif

// libdwfl searches beside the file, by debug link and by build id, and then asks the debuginfod
// servers in DEBUGINFOD_URLS.
static Dwfl *begin_session(void) {
  static char *folders;
  static const Dwfl_Callbacks callbacks = {dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                           dwfl_offline_section_address, &folders};
  if (g_once_init_enter(&folders))
    g_once_init_leave(&folders,
                      g_strjoin(":", ":.debug:/usr/lib/debug", g_getenv("SONDE_DEBUG_PATH"), NULL));
  return dwfl_begin(&callbacks);
}

static GByteArray *parse_build_id(const char *hex) {
  GByteArray *id = g_byte_array_new();
  for (; g_ascii_isxdigit(hex[0]) && g_ascii_isxdigit(hex[1]); hex += 2)
    g_byte_array_append(
        id, &(guint8){g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1])}, 1);
  return id;
}

static gboolean is_same_file(const SondeBinaryIdentity *identity, const GByteArray *build_id,
                             int fd) {
  GStatBuf status;
  if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
    return FALSE;
  if (!build_id->len)
    return (guint64)status.st_size == identity->bytes &&
           sonde_get_modified_ns(&status) == identity->modified_ns;
  Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
  const void *found = NULL;
  gboolean is_same = elf && dwelf_elf_gnu_build_id(elf, &found) == build_id->len &&
                     !memcmp(found, build_id->data, build_id->len);
  elf_end(elf);
  return is_same;
}

// A file that has gone or changed may still be had by its build id.
static Dwfl_Module *report(Dwfl *session, const SondeBinaryIdentity *identity,
                           SondeBinaryState *state) {
  g_autoptr(GByteArray) build_id = parse_build_id(identity->build_id);
  int fd = open(identity->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  *state = fd < 0 ? SONDE_BINARY_MISSING : SONDE_BINARY_CHANGED;
  Dwfl_Module *module = NULL;
  if (fd >= 0 && is_same_file(identity, build_id, fd) &&
      (module = dwfl_report_elf(session, "", identity->path, fd, 0, true)))
    return module;
  if (fd >= 0)
    close(fd);
  if (build_id->len && (module = dwfl_report_module(session, "", 0, G_MAXINT64)))
    dwfl_module_report_build_id(module, build_id->data, build_id->len, 0);
  return module;
}

static void read_segments(SondeBinary *self) {
  size_t size = 0, count = 0;
  const guint8 *file = (const guint8 *)elf_rawfile(self->elf, &size);
  elf_getphdrnum(self->elf, &count);
  GElf_Phdr header;
  for (int i = 0; file && (size_t)i < count && gelf_getphdr(self->elf, i, &header); i++)
    if (header.p_type == PT_GNU_EH_FRAME) {
      self->unwind_table = header.p_vaddr;
    } else if (header.p_type == PT_LOAD && header.p_offset < size) {
      SondeSegment segment = {
          {header.p_vaddr, header.p_vaddr + MIN(header.p_filesz, size - header.p_offset)},
          file + header.p_offset};
      g_array_append_val(self->segments, segment);
    }
}

SondeBinary *sonde_binary_open(const SondeBinaryIdentity *identity, SondeBinaryState *state) {
  Dwfl *session = begin_session();
  Dwfl_Module *module = report(session, identity, state);
  dwfl_report_end(session, NULL, NULL);
  // Sonde counts addresses as the file does, so no bias applies.
  GElf_Addr bias;
  Elf *elf = module ? dwfl_module_getelf(module, &bias) : NULL;
  GElf_Ehdr header;
  if (!elf || !gelf_getehdr(elf, &header)) {
    dwfl_end(session);
    return NULL;
  }
  SondeBinary *self = g_new0(SondeBinary, 1);
  self->session = session;
  self->elf = elf;
  self->dwarf = dwfl_module_getdwarf(module, &bias);
  self->decoder = header.e_machine == NATIVE_DECODER.elf_machine ? &NATIVE_DECODER : NULL;
  self->segments = g_array_new(FALSE, FALSE, sizeof(SondeSegment));
  read_segments(self);
  self->frame_index = self->unwind_table ? NULL : sonde_frame_index_read(elf);
  sonde_symbols_read(self, module);
  *state = self->dwarf ? SONDE_BINARY_WITH_DEBUG_INFO : SONDE_BINARY_WITHOUT_DEBUG_INFO;
  return self;
}

void sonde_binary_free(SondeBinary *self) {
  g_array_unref(self->segments);
  g_clear_pointer(&self->frame_index, g_array_unref);
  g_array_unref(self->symbols);
  g_hash_table_unref(self->partner);
  g_array_unref(self->stub_tables);
  g_hash_table_unref(self->imports);
  dwfl_end(self->session);
  g_free(self);
}
