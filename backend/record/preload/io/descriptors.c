// Signal-safe. Counts POSIX I/O. The C library's streams make their system calls directly, and so
// do not come through here again.
#include "io-call.h"

#include <aio.h>
#include <dirent.h>

#define BEGIN(name) sonde_io_begin(SONDE_ORIGIN(), &real_##name)

// `bytes` may use the result.
#define USE(name, kind, fd, bytes)                                                                 \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeCall call = BEGIN(name);                                                                  \
    uint32_t file = sonde_io_name(&call, (int)(fd));                                               \
    SondeWord result = SONDE_IO_PASS_ON(call.function);                                            \
    sonde_io_end(&call, SONDE_TALLY_##kind, file, bytes);                                          \
    return result;                                                                                 \
  }
#define READ(name) USE(name, READ, a1, result > 0 ? result : -1)
#define WRITE(name) USE(name, WRITE, a1, result)
#define MANAGE(name) USE(name, FILE, a1, -1)

// The request may be gone once it has been made.
#define QUEUE(name, kind)                                                                          \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeCall call = BEGIN(name);                                                                  \
    const struct aiocb request = *(const struct aiocb *)a1;                                        \
    SondeWord result = SONDE_IO_PASS_ON(call.function);                                            \
    sonde_io_end(&call, SONDE_TALLY_##kind, sonde_io_name(&call, request.aio_fildes),              \
                 (int)result == 0 ? (int64_t)request.aio_nbytes : -1);                             \
    return result;                                                                                 \
  }

#define COPY(name, from, to)                                                                       \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeCall call = BEGIN(name);                                                                  \
    SondeWord result = SONDE_IO_PASS_ON(call.function);                                            \
    sonde_io_end(&call, SONDE_TALLY_WRITE, sonde_io_name(&call, (int)(to)), result);               \
    sonde_io_end(&call, SONDE_TALLY_READ, sonde_io_name(&call, (int)(from)), result);              \
    return result;                                                                                 \
  }

#define OPEN(name)                                                                                 \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeCall call = BEGIN(name);                                                                  \
    SondeWord result = SONDE_IO_PASS_ON(call.function);                                            \
    sonde_file_names_forget(result, result);                                                       \
    sonde_io_end(&call, SONDE_TALLY_FILE, sonde_io_name(&call, (int)result), -1);                  \
    return result;                                                                                 \
  }

#define REPLACE(name, first, last)                                                                 \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeWord result = SONDE_IO_PASS_ON(sonde_bind_or_exit(&real_##name, NULL));                   \
    sonde_file_names_forget(first, last);                                                          \
    return result;                                                                                 \
  }

SONDE_IO_WRAP(close) {
  SondeCall call = BEGIN(close);
  uint32_t file = sonde_io_name(&call, (int)a1);
  sonde_file_names_forget(a1, a1);
  SondeWord result = SONDE_IO_PASS_ON(call.function);
  sonde_io_end(&call, SONDE_TALLY_FILE, file, -1);
  return result;
}

// A folder may have been opened by its descriptor.
SONDE_IO_WRAP(closedir) {
  int fd = a1 ? dirfd((DIR *)a1) : -1;
  sonde_file_names_forget(fd, fd);
  return SONDE_IO_PASS_ON(sonde_bind_or_exit(&real_closedir, NULL));
}

// clang-format off
READ(read) READ(pread) READ(pread64) READ(readv) READ(preadv) READ(preadv64) READ(preadv2)
READ(preadv64v2) READ(__read_chk) READ(__pread_chk) READ(__pread64_chk)
WRITE(write) WRITE(pwrite) WRITE(pwrite64) WRITE(writev) WRITE(pwritev) WRITE(pwritev64)
WRITE(pwritev2) WRITE(pwritev64v2)
QUEUE(aio_read, READ) QUEUE(aio_read64, READ) QUEUE(aio_write, WRITE) QUEUE(aio_write64, WRITE)
COPY(sendfile, a2, a1) COPY(sendfile64, a2, a1) COPY(copy_file_range, a1, a3) COPY(splice, a1, a3)
MANAGE(fsync) MANAGE(fdatasync) MANAGE(ftruncate) MANAGE(ftruncate64) MANAGE(posix_fallocate)
MANAGE(posix_fallocate64)
OPEN(open) OPEN(open64) OPEN(openat) OPEN(openat64) OPEN(creat) OPEN(creat64) OPEN(__open_2)
OPEN(__open64_2) OPEN(__openat_2) OPEN(__openat64_2)
REPLACE(dup2, a2, a2) REPLACE(dup3, a2, a2) REPLACE(close_range, a1, a2) REPLACE(closefrom, a1, -1)
    // clang-format on
