#include "cut-call.h"

#include "../supervisor/proc-files.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/aio_abi.h>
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

// What a descriptor leads to. Only one that blocks is a pipe, a stream or a datagram socket.
enum {
  GENERATOR = 1, // Like /dev/urandom.
  PIPE = 2,
  CONNECTION = 4, // A stream socket or a terminal.
  DATAGRAMS = 8,
  STORAGE = 16,
  STREAM = PIPE | CONNECTION,
};

// Calls that move bytes from or to buffers. With other peers, a short count is their own answer.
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

// Calls that go on where they left off, when they are made again for fewer items.
static const struct {
  long number;
  guint count_at, items_at, item_bytes; // Without an array of items, the last two are 0.
  guint peers[2], second_fd_at;         // The first descriptor is the first argument.
} batches[] = {
    {SYS_sendfile, 3, .peers = {CONNECTION | STORAGE}},
    {SYS_copy_file_range, 4, .peers = {STORAGE}},
    {SYS_splice, 4, .peers = {PIPE, CONNECTION | STORAGE}, 2},
    {SYS_sendmmsg, 2, 1, sizeof(struct mmsghdr), {DATAGRAMS}},
    {SYS_recvmmsg, 2, 1, sizeof(struct mmsghdr), {DATAGRAMS | CONNECTION}},
    {SYS_io_getevents, 1, 3, sizeof(struct io_event)},
};

struct SondeCutCall {
  SondeSystemCall rest;      // Without its buffer and length,
  guint buffer_at, count_at; // which go here among the arguments.
  guint item_bytes;
  guint64 done;
  gsize n_pieces;
  struct iovec pieces[IOV_MAX]; // Their lengths count items.
};

static gboolean read_memory(pid_t tid, guint64 address, void *into, gsize bytes) {
  struct iovec local = {into, bytes}, remote = {(void *)address, bytes};
  return process_vm_readv(tid, &local, 1, &remote, 1, 0) == (gssize)bytes;
}

static guint classify(const char *path, const struct stat *status) {
  char protocol[32] = "";
  if (S_ISSOCK(status->st_mode)) {
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    return strstr(protocol, "TCP") || strstr(protocol, "STREAM") ? CONNECTION : DATAGRAMS;
  }
  guint device = S_ISCHR(status->st_mode) ? major(status->st_rdev) : 0;
  if (device == MEM_MAJOR)
    return minor(status->st_rdev) == 11 ? 0 : GENERATOR; // /dev/kmsg gives a record a call.
  if (device == TTY_MAJOR || device == TTYAUX_MAJOR ||
      device - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT)
    return CONNECTION;
  return S_ISFIFO(status->st_mode)                              ? PIPE
         : S_ISREG(status->st_mode) || S_ISBLK(status->st_mode) ? STORAGE
                                                                : 0;
}

static guint find_peer(pid_t tid, int fd) {
  g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", tid, fd);
  struct stat status;
  guint peer = stat(path, &status) == 0 ? classify(path, &status) : 0;
  if (!(peer & (STREAM | DATAGRAMS)))
    return peer;
  g_autofree char *info = g_strdup_printf("/proc/%d/fdinfo/%d", tid, fd);
  g_autofree char *flags = sonde_proc_dup_field(info, "flags");
  return flags && !(g_ascii_strtoull(flags, NULL, 8) & O_NONBLOCK) ? peer : 0;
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

// Whether only a signal can have ended the batch early. The rest must not wait where it would not.
static gboolean insists(SondeSystemCall *rest, pid_t tid) {
  guint64 *arguments = rest->arguments;
  struct timespec left = {1};
  switch (rest->number) {
  case SYS_splice:
    arguments[5] |= SPLICE_F_NONBLOCK; // It takes only what the pipe holds.
    return TRUE;
  case SYS_sendmmsg:
    return !(arguments[3] & MSG_DONTWAIT);
  case SYS_recvmmsg: // The kernel counts its timeout down.
    return !(arguments[3] & (MSG_DONTWAIT | MSG_WAITFORONE | MSG_ERRQUEUE)) &&
           (!arguments[4] || read_memory(tid, arguments[4], &left, sizeof left)) &&
           (left.tv_sec || left.tv_nsec);
  case SYS_io_getevents:
    return !arguments[4];
  default:
    return TRUE;
  }
}

static gboolean is_cut_batch(SondeCutCall *self, pid_t tid, const SondeSystemCall *call) {
  for (gsize i = 0; i < G_N_ELEMENTS(batches); i++) {
    if (batches[i].number != call->number)
      continue;
    const guint64 *arguments = call->arguments;
    const guint *peers = batches[i].peers;
    self->rest = *call;
    self->buffer_at = batches[i].items_at;
    self->count_at = batches[i].count_at;
    self->item_bytes = batches[i].item_bytes;
    guint64 count = arguments[self->count_at];
    if (call->number == SYS_sendmmsg)
      count = MIN((guint)count, IOV_MAX); // The kernel's own limit.
    self->pieces[self->n_pieces++] = (struct iovec){(void *)arguments[self->buffer_at], count};
    return self->done < count && insists(&self->rest, tid) &&
           (!peers[0] || find_peer(tid, (int)arguments[0]) & peers[0]) &&
           (!peers[1] || find_peer(tid, (int)arguments[batches[i].second_fd_at]) & peers[1]);
  }
  return FALSE;
}

static gboolean is_cut(SondeCutCall *self, pid_t tid, const SondeSystemCall *call) {
  SondeSystemCall next;
  self->item_bytes = 1;
  if (call->number == SYS_getrandom) {
    self->rest = *call;
    self->count_at = 1;
    return read_pieces(self, tid, BUFFER, call->arguments) && sonde_cut_call_get_rest(self, &next);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(transfers); i++) {
    if (transfers[i].number != call->number)
      continue;
    guint64 flags = transfers[i].flags_at ? call->arguments[transfers[i].flags_at] : 0;
    self->rest = (SondeSystemCall){transfers[i].rest_number, {call->arguments[0], [3] = flags}};
    self->buffer_at = 1;
    self->count_at = 2;
    return (flags & transfers[i].needed_flag) == transfers[i].needed_flag &&
           !(flags & (MSG_DONTWAIT | MSG_PEEK | MSG_OOB | MSG_ERRQUEUE | MSG_FASTOPEN)) &&
           read_pieces(self, tid, transfers[i].layout, call->arguments + 1) &&
           sonde_cut_call_get_rest(self, &next) &&
           find_peer(tid, (int)call->arguments[0]) & transfers[i].peers;
  }
  return is_cut_batch(self, tid, call);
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
      rest->arguments[self->buffer_at] =
          (guint64)self->pieces[i].iov_base + offset * self->item_bytes;
      rest->arguments[self->count_at] =
          MIN(self->pieces[i].iov_len - offset, MOST_BYTES - self->done);
      if (rest->number == SYS_io_getevents) // The most events, after the least.
        rest->arguments[2] -= offset;
      return TRUE;
    }
  return FALSE;
}

void sonde_cut_call_advance(SondeCutCall *self, guint64 count) {
  self->done += count;
}

guint64 sonde_cut_call_get_done(const SondeCutCall *self) {
  return self->done;
}
