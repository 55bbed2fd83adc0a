#include "cut-call.h"

#include "../proc-files.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

// The kernel moves no more in one call.
enum { MOST_BYTES = INT_MAX & ~4095 };

typedef enum { BUFFER, VECTOR, MESSAGE } Layout;

// What is on the other side. A short count from anything else is the call's own answer.
enum { GENERATOR = 1, STREAM = 2 }; // Like /dev/urandom; a blocking pipe, socket or terminal.

static const struct {
  long number, rest_number;
  Layout layout;
  guint peers;
  guint flags_at; // Among the arguments, or 0.
  guint needed_flag;
} transfers[] = {
    {SYS_read, SYS_read, BUFFER, GENERATOR},
    {SYS_pread64, SYS_read, BUFFER, GENERATOR},
    {SYS_readv, SYS_read, VECTOR, GENERATOR},
    {SYS_write, SYS_write, BUFFER, GENERATOR | STREAM},
    {SYS_writev, SYS_write, VECTOR, GENERATOR | STREAM},
    {SYS_sendto, SYS_sendto, BUFFER, STREAM, 3},
    {SYS_sendmsg, SYS_sendto, MESSAGE, STREAM, 2},
    {SYS_recvfrom, SYS_recvfrom, BUFFER, STREAM, 3, MSG_WAITALL},
    {SYS_recvmsg, SYS_recvfrom, MESSAGE, STREAM, 2, MSG_WAITALL},
};

struct SondeCutCall {
  SondeSystemCall rest; // Without its buffer and length,
  guint buffer_at;      // which go here among the arguments.
  guint64 done;
  gsize n_pieces;
  struct iovec pieces[IOV_MAX];
};

static gboolean read_memory(pid_t tid, guint64 address, void *into, gsize bytes) {
  struct iovec local = {into, bytes}, remote = {(void *)address, bytes};
  return process_vm_readv(tid, &local, 1, &remote, 1, 0) == (gssize)bytes;
}

static gboolean is_stream(const char *path, const struct stat *status) {
  char protocol[32] = "";
  if (S_ISSOCK(status->st_mode))
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
  guint device = S_ISCHR(status->st_mode) ? major(status->st_rdev) : 0;
  return S_ISFIFO(status->st_mode) || strstr(protocol, "TCP") || strstr(protocol, "STREAM") ||
         device == TTY_MAJOR || device == TTYAUX_MAJOR ||
         device - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT;
}

static guint find_peer(pid_t tid, int fd) {
  g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", tid, fd);
  struct stat status;
  if (stat(path, &status) != 0)
    return 0;
  if (S_ISCHR(status.st_mode) && major(status.st_rdev) == MEM_MAJOR)
    return minor(status.st_rdev) == 11 ? 0 : GENERATOR; // /dev/kmsg gives a record a call.
  if (!is_stream(path, &status))
    return 0;
  g_autofree char *info = g_strdup_printf("/proc/%d/fdinfo/%d", tid, fd);
  g_autofree char *flags = sonde_proc_dup_field(info, "flags");
  return flags && !(g_ascii_strtoull(flags, NULL, 8) & O_NONBLOCK) ? STREAM : 0;
}

// Control data may end what is received, and has gone with the first byte of what is sent.
static gboolean read_pieces(SondeCutCall *self, pid_t tid, Layout layout, const guint64 *where) {
  struct msghdr message = {.msg_iov = (struct iovec *)where[0], .msg_iovlen = where[1]};
  if (layout == BUFFER) {
    self->pieces[self->n_pieces++] = (struct iovec){(void *)where[0], where[1]};
    return TRUE;
  }
  if (layout == MESSAGE && (!read_memory(tid, where[0], &message, sizeof message) ||
                            (message.msg_control && self->rest.number == SYS_recvfrom)))
    return FALSE;
  self->n_pieces = MIN(message.msg_iovlen, IOV_MAX);
  return read_memory(tid, (guint64)message.msg_iov, self->pieces,
                     self->n_pieces * sizeof *self->pieces);
}

static gboolean is_cut(SondeCutCall *self, pid_t tid, const SondeSystemCall *call) {
  SondeSystemCall next;
  if (call->number == SYS_getrandom) {
    self->rest = *call;
    return read_pieces(self, tid, BUFFER, call->arguments) && sonde_cut_call_get_rest(self, &next);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(transfers); i++) {
    if (transfers[i].number != call->number)
      continue;
    guint64 flags = transfers[i].flags_at ? call->arguments[transfers[i].flags_at] : 0;
    self->rest = (SondeSystemCall){transfers[i].rest_number, {call->arguments[0], [3] = flags}};
    self->buffer_at = 1;
    return (flags & transfers[i].needed_flag) == transfers[i].needed_flag &&
           !(flags & (MSG_DONTWAIT | MSG_PEEK | MSG_OOB | MSG_ERRQUEUE | MSG_FASTOPEN)) &&
           read_pieces(self, tid, transfers[i].layout, call->arguments + 1) &&
           sonde_cut_call_get_rest(self, &next) &&
           find_peer(tid, (int)call->arguments[0]) & transfers[i].peers;
  }
  return FALSE;
}

SondeCutCall *sonde_cut_call_new(pid_t tid, const SondeSystemCall *call, gint64 result) {
  if (result <= 0)
    return NULL;
  g_autofree SondeCutCall *self = g_new0(SondeCutCall, 1);
  self->done = result;
  return is_cut(self, tid, call) ? g_steal_pointer(&self) : NULL;
}

void sonde_cut_call_free(SondeCutCall *self) {
  g_free(self);
}

gboolean sonde_cut_call_get_rest(const SondeCutCall *self, SondeSystemCall *rest) {
  guint64 offset = self->done;
  for (gsize i = 0; i < self->n_pieces && self->done < MOST_BYTES;
       offset -= self->pieces[i++].iov_len)
    if (offset < self->pieces[i].iov_len) {
      *rest = self->rest;
      rest->arguments[self->buffer_at] = (guint64)self->pieces[i].iov_base + offset;
      rest->arguments[self->buffer_at + 1] =
          MIN(self->pieces[i].iov_len - offset, MOST_BYTES - self->done);
      return TRUE;
    }
  return FALSE;
}

void sonde_cut_call_advance(SondeCutCall *self, guint64 bytes) {
  self->done += bytes;
}

guint64 sonde_cut_call_get_done(const SondeCutCall *self) {
  return self->done;
}
