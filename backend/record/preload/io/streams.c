// Counts the C library's stream functions.
#include "stream-call.h"

#include <stdarg.h>

#define BEGIN(name, stream)                                                                        \
  sonde_stream_begin(SONDE_ORIGIN(), &real_##name, (FILE *)(stream),                               \
                     !strcmp(#name, "__overflow") || !strcmp(#name, "__uflow"))

// `bytes` may use the result.
#define USE(name, kind, stream, bytes)                                                             \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeStreamCall call = BEGIN(name, stream);                                                    \
    SondeWord result = SONDE_IO_PASS_ON(call.base.function);                                       \
    sonde_stream_end(&call, SONDE_TALLY_##kind, bytes);                                            \
    return result;                                                                                 \
  }
#define WITH_UNLOCKED(name, ...) USE(name, __VA_ARGS__) USE(name##_unlocked, __VA_ARGS__)

// A read may end inside an item. So this reads bytes and divides, as the C library does itself.
#define READ_ITEMS(name, stream, size, count)                                                      \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeStreamCall call = BEGIN(name, stream);                                                    \
    size_t item_bytes = (size), total;                                                             \
    bool is_by_bytes = item_bytes && !__builtin_mul_overflow(item_bytes, (size_t)(count), &total); \
    if (is_by_bytes) {                                                                             \
      (size) = 1;                                                                                  \
      (count) = (SondeWord)total;                                                                  \
    }                                                                                              \
    SondeWord result = SONDE_IO_PASS_ON(call.base.function);                                       \
    sonde_stream_end(&call, SONDE_TALLY_READ, ITEMS(size));                                        \
    return is_by_bytes ? (SondeWord)((size_t)result / item_bytes) : result;                        \
  }

#define SCAN_LIST(name, stream)                                                                    \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeStreamCall call = BEGIN(name, stream);                                                    \
    int64_t mark = sonde_stream_mark(&call);                                                       \
    SondeWord result = SONDE_IO_PASS_ON(call.base.function);                                       \
    sonde_stream_end(&call, SONDE_TALLY_READ, sonde_stream_measure_since(&call, mark));            \
    return result;                                                                                 \
  }

#define ITEMS(size) (result ? result * (size) : -1)
#define CHARACTER ((int)result == EOF ? -1 : 1)
#define TEXT(more) ((int)result == EOF ? -1 : (int64_t)strlen((const char *)a1) + (more))
#define LINE (result ? (int64_t)strlen((const char *)result) : -1)

// The function with a list of arguments is real, and the other goes through it.
#define VARIADIC(name, list_name, stream, kind, last, ...)                                         \
  SONDE_PREPARE(name)                                                                              \
  SONDE_WRAPPER(int, name, __VA_ARGS__, ...) {                                                     \
    va_list list;                                                                                  \
    va_start(list, a##last);                                                                       \
    SondeStreamCall call = BEGIN(name, stream);                                                    \
    int64_t mark = SONDE_TALLY_##kind == SONDE_TALLY_READ ? sonde_stream_mark(&call) : 0;          \
    int result = ((int (*)(__VA_ARGS__, va_list))sonde_bind_or_exit(&real_##list_name, NULL))(     \
        FIRST_##last, list);                                                                       \
    va_end(list);                                                                                  \
    sonde_stream_end(&call, SONDE_TALLY_##kind,                                                    \
                     SONDE_TALLY_##kind == SONDE_TALLY_READ                                        \
                         ? sonde_stream_measure_since(&call, mark)                                 \
                         : result);                                                                \
    return result;                                                                                 \
  }
#define FIRST_1 a1
#define FIRST_2 a1, a2
#define FIRST_3 a1, a2, a3
#define DECLARE_1 SondeWord a1
#define DECLARE_2 DECLARE_1, SondeWord a2
#define DECLARE_3 DECLARE_2, SondeWord a3
#define PRINT(name, list_name, stream, last)                                                       \
  USE(list_name, WRITE, stream, (int)result)                                                       \
  VARIADIC(name, list_name, stream, WRITE, last, DECLARE_##last)
#define SCAN(name, list_name, stream, last)                                                        \
  SCAN_LIST(list_name, stream) VARIADIC(name, list_name, stream, READ, last, DECLARE_##last)

// These print to a descriptor, through a stream of their own.
#define PRINT_TO_DESCRIPTOR(name, list_name, last)                                                 \
  SONDE_IO_WRAP(list_name) {                                                                       \
    SondeCall call = sonde_io_begin(SONDE_ORIGIN(), &real_##list_name);                            \
    SondeWord result = SONDE_IO_PASS_ON(call.function);                                            \
    sonde_io_end(&call, SONDE_TALLY_WRITE, sonde_io_name(&call, (int)a1), (int)result);            \
    return result;                                                                                 \
  }                                                                                                \
  SONDE_WRAPPER(int, name, DECLARE_##last, ...) {                                                  \
    static void *volatile wrapper = wrap_##list_name;                                              \
    va_list list;                                                                                  \
    va_start(list, a##last);                                                                       \
    int result = ((int (*)(DECLARE_##last, va_list))wrapper)(FIRST_##last, list);                  \
    va_end(list);                                                                                  \
    return result;                                                                                 \
  }

#define OPEN(name, old)                                                                            \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeStreamCall closing = BEGIN(name, old);                                                    \
    SondeWord result = SONDE_IO_PASS_ON(closing.base.function);                                    \
    closing.stream = (FILE *)result;                                                               \
    sonde_stream_forget(closing.stream);                                                           \
    uint32_t file = result ? sonde_io_name(&closing.base, closing.stream->_fileno) : 0;            \
    sonde_io_end(&closing.base, SONDE_TALLY_FILE, file, -1);                                       \
    sonde_stream_end(&closing, SONDE_TALLY_FILE, -1);                                              \
    return result;                                                                                 \
  }

#define CLOSE(name)                                                                                \
  SONDE_IO_WRAP(name) {                                                                            \
    SondeStreamCall call = BEGIN(name, a1);                                                        \
    sonde_stream_forget(call.stream);                                                              \
    call.stream = NULL;                                                                            \
    SondeWord result = SONDE_IO_PASS_ON(call.base.function);                                       \
    sonde_stream_end(&call, SONDE_TALLY_FILE, -1);                                                 \
    return result;                                                                                 \
  }

// A character that is put back will be read again, and must count once.
SONDE_IO_WRAP(ungetc) {
  SondeStreamCall call = BEGIN(ungetc, a2);
  SondeWord result = SONDE_IO_PASS_ON(call.base.function);
  sonde_stream_end(&call, SONDE_TALLY_FILE, -1);
  if ((int)result != EOF)
    sonde_stream_owe(call.stream);
  return result;
}

// clang-format off
WITH_UNLOCKED(fwrite, WRITE, a4, ITEMS(a2))
WITH_UNLOCKED(fputs, WRITE, a2, TEXT(0))
WITH_UNLOCKED(fputc, WRITE, a2, CHARACTER)
WITH_UNLOCKED(putc, WRITE, a2, CHARACTER)
WITH_UNLOCKED(putchar, WRITE, stdout, CHARACTER)
USE(_IO_putc, WRITE, a2, CHARACTER)
USE(__overflow, WRITE, a1, (int)a2 == EOF ? -1 : CHARACTER)
USE(puts, WRITE, stdout, TEXT(1))
PRINT(printf, vprintf, stdout, 1)
PRINT(fprintf, vfprintf, a1, 2)
PRINT(__printf_chk, __vprintf_chk, stdout, 2)
PRINT(__fprintf_chk, __vfprintf_chk, a1, 3)
PRINT_TO_DESCRIPTOR(dprintf, vdprintf, 2)
PRINT_TO_DESCRIPTOR(__dprintf_chk, __vdprintf_chk, 3)

READ_ITEMS(fread, a4, a2, a3)
READ_ITEMS(fread_unlocked, a4, a2, a3)
READ_ITEMS(__fread_chk, a5, a3, a4)
READ_ITEMS(__fread_unlocked_chk, a5, a3, a4)
WITH_UNLOCKED(fgets, READ, a3, LINE)
USE(__fgets_chk, READ, a4, LINE)
USE(__fgets_unlocked_chk, READ, a4, LINE)
WITH_UNLOCKED(fgetc, READ, a1, CHARACTER)
WITH_UNLOCKED(getc, READ, a1, CHARACTER)
WITH_UNLOCKED(getchar, READ, stdin, CHARACTER)
USE(_IO_getc, READ, a1, CHARACTER)
USE(__uflow, READ, a1, CHARACTER)
USE(getline, READ, a3, result)
USE(getdelim, READ, a4, result)
USE(__getdelim, READ, a4, result)
SCAN(scanf, vscanf, stdin, 1)
SCAN(fscanf, vfscanf, a1, 2)
SCAN(__isoc99_scanf, __isoc99_vscanf, stdin, 1)
SCAN(__isoc99_fscanf, __isoc99_vfscanf, a1, 2)
#if __GLIBC_PREREQ(2, 38)
SCAN(__isoc23_scanf, __isoc23_vscanf, stdin, 1)
SCAN(__isoc23_fscanf, __isoc23_vfscanf, a1, 2)
#endif

WITH_UNLOCKED(fflush, FILE, a1, -1)
USE(fseek, FILE, a1, -1) USE(fseeko, FILE, a1, -1) USE(fseeko64, FILE, a1, -1) USE(rewind, FILE, a1, -1)
USE(fsetpos, FILE, a1, -1) USE(fsetpos64, FILE, a1, -1) USE(setvbuf, FILE, a1, -1)
OPEN(fopen, NULL) OPEN(fopen64, NULL) OPEN(freopen, a3) OPEN(freopen64, a3) OPEN(tmpfile, NULL)
OPEN(tmpfile64, NULL)
CLOSE(fclose) CLOSE(pclose)

// Macros may have written to it since its last call.
__attribute__((destructor)) static void settle_output(void) {
  SondeStreamCall call = BEGIN(fflush, stdout);
  if (call.macros_wrote)
    sonde_stream_end(&call, SONDE_TALLY_FILE, -1);
}
// clang-format on
