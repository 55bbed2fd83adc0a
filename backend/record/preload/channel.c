// Signal-safe. The program's end of the channel.
#include "environment.h"
#include "signals.h"

#include "../launch/rank.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

extern void *__libc_stack_end; // NOLINT(bugprone-reserved-identifier)

// Other preloads wrap the C library's socket functions, and may not be ready to be called.
static bool send_descriptor(const SondeSettings *settings, int descriptor) {
  struct sockaddr_un address;
  socklen_t address_bytes = sonde_settings_get_address(settings, &address);
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
  struct iovec token = {(void *)settings->token, sizeof settings->token};
  struct msghdr message = {
      .msg_iov = &token, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  struct cmsghdr *rights = (struct cmsghdr *)control;
  *rights = (struct cmsghdr){CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
  memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);

  long fd = syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0)
    return false;
  bool sent = syscall(SYS_connect, fd, &address, address_bytes) == 0 &&
              syscall(SYS_sendmsg, fd, &message, MSG_NOSIGNAL) == sizeof settings->token;
  syscall(SYS_close, fd);
  return sent;
}

// Even a file in memory falls under RLIMIT_FSIZE, and passing that raises a signal.
static bool resize(int fd, size_t bytes) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_max < bytes)
    return false;
  if (limit.rlim_cur >= bytes)
    return ftruncate(fd, (off_t)bytes) == 0;
  bool resized = setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, limit.rlim_max}) == 0 &&
                 ftruncate(fd, (off_t)bytes) == 0;
  setrlimit(RLIMIT_FSIZE, &limit);
  return resized;
}

// A limit on the size of files or of memory makes the ledger smaller.
static SondeChannel *map_channel(int fd, uint32_t capacity) {
  for (; capacity >= SONDE_LEAST_ACCOUNTS; capacity /= 2) {
    size_t bytes = sonde_channel_measure(capacity);
    SondeChannel *channel = resize(fd, bytes)
                                ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                                : MAP_FAILED;
    if (channel == MAP_FAILED)
      continue;
    madvise(channel, bytes, MADV_DONTDUMP);
    channel->ledger.capacity = capacity;
    channel->ledger.n_accounts = SONDE_N_TALLY_KINDS;
    channel->ledger.n_nodes = 1;
    return channel;
  }
  return NULL;
}

SondeChannel *sonde_channel_open(const SondeSettings *settings) {
  enum { FEW_ACCOUNTS = 1 << 13 };
  int fd = memfd_create(SONDE_CHANNEL_NAME, MFD_CLOEXEC);
  if (fd < 0)
    return NULL;
  uint32_t capacity =
      sonde_settings_count_much(settings) ? SONDE_MOST_ACCOUNTS : SONDE_USUAL_ACCOUNTS;
  while (capacity > FEW_ACCOUNTS && sonde_channel_measure(capacity) > sonde_process.address_budget)
    capacity /= 2;
  SondeChannel *channel = map_channel(fd, capacity);
  if (channel) {
    SondeRank found = sonde_rank_find(sonde_environment_get);
    channel->rank = found.rank;
    channel->n_ranks = found.size;
    channel->first_sp = (uint64_t)__libc_stack_end;
    if (!send_descriptor(settings, fd)) {
      munmap(channel, sonde_channel_measure(channel->ledger.capacity));
      channel = NULL;
    }
  }
  syscall(SYS_close, fd);
  return channel;
}

static void copy_into_ring(SondeChannel *channel, uint64_t word, const void *data, size_t bytes) {
  word %= SONDE_RING_WORDS;
  size_t room = (SONDE_RING_WORDS - word) * sizeof(uint64_t), first = bytes < room ? bytes : room;
  if (first)
    memcpy(&channel->ring[word], data, first);
  if (bytes > first)
    memcpy(channel->ring, (const char *)data + first, bytes - first);
}

bool sonde_send(SondeMessageType type, const void *head, size_t head_bytes, const void *rest,
                size_t rest_bytes) {
  SondeChannel *channel = sonde_process.channel;
  if (!channel)
    return false;
  // Samples leave room for the messages without which later ones would make no sense.
  uint64_t limit = type == SONDE_MESSAGE_SAMPLE || type >= SONDE_MESSAGE_TALLIES
                       ? SONDE_RING_WORDS / 8 * 7
                       : SONDE_RING_WORDS;
  uint64_t head_words = head_bytes / 8, n_words = 1 + head_words + (rest_bytes + 7) / 8;
  uint64_t start = atomic_load_explicit(&channel->head, memory_order_relaxed);
  do {
    if (start + n_words > atomic_load_explicit(&channel->tail, memory_order_acquire) + limit)
      return false;
  } while (!atomic_compare_exchange_weak(&channel->head, &start, start + n_words));

  uint64_t *first_word = &channel->ring[start % SONDE_RING_WORDS];
  __atomic_store_n(first_word, n_words, __ATOMIC_RELAXED);
  atomic_signal_fence(memory_order_seq_cst);
  copy_into_ring(channel, start + 1, head, head_bytes);
  copy_into_ring(channel, start + 1 + head_words, rest, rest_bytes);
  __atomic_store_n(first_word, n_words | (uint64_t)type << SONDE_MESSAGE_TYPE_SHIFT,
                   __ATOMIC_RELEASE);
  return true;
}

bool sonde_send_masked(SondeMessageType type, const void *head, size_t head_bytes, const void *rest,
                       size_t rest_bytes) {
  if (sonde_process.is_confined)
    return false;
  int program_errno = errno;
  SondeSignalMask mask = sonde_signals_block();
  bool is_sent = sonde_send(type, head, head_bytes, rest, rest_bytes);
  sonde_signals_restore(mask);
  errno = program_errno;
  return is_sent;
}
