#include "stream-call.h"

#include "../counting/single-threaded.h"
#include <errno.h>

enum { N_DESCRIPTORS = 4096, IS_FILE_STREAM = 0x2000, IS_WRITING = 0x800 };

// Where the last call left the buffer of a descriptor's stream.
typedef struct {
  const FILE *stream;
  const char *write_at, *read_at;
  bool has_macros;
  int64_t owed_bytes;
} Buffer;

static Buffer buffers[N_DESCRIPTORS];

static int get_descriptor(const FILE *stream) {
  return stream && stream->_flags & IS_FILE_STREAM ? stream->_fileno : -1;
}

static int64_t measure_advance(const char *start, const char *last, const char *now) {
  return last && start <= last && last < now ? now - last : 0;
}

SondeStreamCall sonde_stream_begin(SondeOrigin origin, SondeBinding *binding, FILE *stream,
                                   bool is_unlocked) {
  SondeStreamCall call = {sonde_io_begin(origin, binding)};
  int fd = get_descriptor(stream);
  if (fd < 0) {
    call.base.start_ns = stream ? 0 : call.base.start_ns;
    return call;
  }
  call.stream = stream;
  call.file = sonde_io_name(&call.base, fd);
  if (fd >= N_DESCRIPTORS)
    return call;
  // With threads, the buffer may be moving under another's call.
  bool is_alone =
      sonde_knows_of_all_threads() ? sonde_is_single_threaded() : sonde_process.n_threads == 1;
  if (buffers[fd].stream == stream && (is_unlocked || buffers[fd].has_macros || is_alone)) {
    call.macros_wrote =
        measure_advance(stream->_IO_write_base, buffers[fd].write_at, stream->_IO_write_ptr);
    call.macros_read =
        stream->_flags & IS_WRITING
            ? 0
            : measure_advance(stream->_IO_read_base, buffers[fd].read_at, stream->_IO_read_ptr);
    buffers[fd].has_macros = call.macros_wrote || call.macros_read;
  }
  buffers[fd].stream = NULL;
  return call;
}

static bool repay(int64_t *owed_bytes, int64_t *bytes) {
  int64_t paid = *bytes < *owed_bytes ? *bytes : *owed_bytes;
  if (paid > 0) {
    *bytes -= paid;
    *owed_bytes -= paid;
  }
  return paid > 0;
}

void sonde_stream_owe(const FILE *stream) {
  int fd = get_descriptor(stream);
  if (fd >= 0 && fd < N_DESCRIPTORS)
    buffers[fd].owed_bytes++;
}

void sonde_stream_end(SondeStreamCall *call, SondeTallyKind kind, int64_t bytes) {
  int fd = get_descriptor(call->stream);
  if (fd >= 0 && fd < N_DESCRIPTORS && call->stream->_mode <= 0) {
    buffers[fd].write_at = call->stream->_IO_write_ptr;
    buffers[fd].read_at = call->stream->_IO_read_ptr;
    buffers[fd].stream = call->stream;
  }
  if (fd >= 0 && fd < N_DESCRIPTORS) {
    repay(&buffers[fd].owed_bytes, &call->macros_read);
    if (kind == SONDE_TALLY_READ && repay(&buffers[fd].owed_bytes, &bytes) && !bytes)
      bytes = -1;
  }
  if (!call->base.is_counted)
    sonde_io_end(&call->base, kind, call->file, bytes);

  if (call->macros_wrote)
    sonde_io_end(&call->base, SONDE_TALLY_WRITE, call->file, call->macros_wrote);
  if (call->macros_read)
    sonde_io_end(&call->base, SONDE_TALLY_READ, call->file, call->macros_read);
}

void sonde_stream_forget(const FILE *stream) {
  int fd = get_descriptor(stream);
  sonde_file_names_forget(fd, fd);
  if (fd >= 0 && fd < N_DESCRIPTORS)
    buffers[fd] = (Buffer){0};
}

// A pipe has no position. Then it is what is left in the buffer, below zero.
int64_t sonde_stream_mark(const SondeStreamCall *call) {
  if (!call->stream || !call->base.start_ns)
    return 0;
  int program_errno = errno;
  int64_t position = ftello(call->stream);
  errno = program_errno;
  return position >= 0 ? position : call->stream->_IO_read_ptr - call->stream->_IO_read_end - 1;
}

int64_t sonde_stream_measure_since(const SondeStreamCall *call, int64_t mark) {
  int64_t now = sonde_stream_mark(call);
  if (now >= 0)
    return now > mark ? now - mark : -1;
  const FILE *stream = call->stream;
  bool was_refilled = now <= mark;
  int64_t bytes =
      was_refilled ? -mark - 1 + (stream->_IO_read_ptr - stream->_IO_read_base) : now - mark;
  return bytes ? bytes : -1;
}
