#include "channel-drain.h"

#include "file-error.h"

#include <glib/gi18n.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

int sonde_channel_listen(SondeSettings *settings, GError **error) {
  guint64 random = 0;
  gboolean is_random = getrandom(&random, sizeof random, 0) > 0 &&
                       getrandom(settings->token, sizeof settings->token, 0) > 0;
  g_snprintf(settings->socket_name, sizeof settings->socket_name, "sonde-%" G_GINT64_MODIFIER "x",
             random);
  struct sockaddr_un address;
  socklen_t address_bytes = sonde_settings_get_address(settings, &address);
  int fd = is_random ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0) : -1;
  if (fd >= 0 && bind(fd, (struct sockaddr *)&address, address_bytes) == 0 &&
      listen(fd, G_MAXINT) == 0)
    return fd;
  sonde_set_file_error(error, _("Cannot listen on the local socket “%s”: %s"),
                       settings->socket_name);
  if (fd >= 0)
    close(fd);
  return -1;
}

static SondeChannel *receive_channel(int connection, const SondeSettings *settings,
                                     guint32 *capacity) {
  // The message follows the connection at once, unless the sender is stopped or a stranger.
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){1, 0}, sizeof(struct timeval));
  int fd = -1;
  char token[SONDE_TOKEN_BYTES];
  _Alignas(struct cmsghdr) char control[CMSG_LEN(sizeof fd)];
  struct msghdr message = {.msg_iov = &(struct iovec){token, sizeof token},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
  gssize bytes = recvmsg(connection, &message, MSG_CMSG_CLOEXEC);
  struct cmsghdr *rights = bytes >= 0 ? CMSG_FIRSTHDR(&message) : NULL;
  if (!rights || rights->cmsg_type != SCM_RIGHTS || rights->cmsg_len != sizeof control)
    return NULL;
  memcpy(&fd, CMSG_DATA(rights), sizeof fd);
  struct stat status;
  void *channel = MAP_FAILED;
  if (bytes == sizeof token && !memcmp(token, settings->token, sizeof token) &&
      fstat(fd, &status) == 0 &&
      (gsize)status.st_size >= sonde_channel_measure(SONDE_LEAST_ACCOUNTS)) {
    *capacity = MIN((status.st_size - sizeof(SondeChannel)) / SONDE_LEDGER_BYTES_PER_ACCOUNT,
                    SONDE_MOST_ACCOUNTS);
    channel =
        mmap(NULL, sonde_channel_measure(*capacity), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  }
  close(fd);
  return channel == MAP_FAILED ? NULL : channel;
}

SondeChannel *sonde_channel_accept(int listener, const SondeSettings *settings, pid_t *pid,
                                   guint32 *capacity) {
  SondeChannel *channel = NULL;
  for (int connection; !channel && (connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
       close(connection)) {
    struct ucred peer = {0};
    // Another user's process is ours only if root's program gave up its privileges.
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        (peer.uid == geteuid() || geteuid() == 0))
      channel = receive_channel(connection, settings, capacity);
    *pid = peer.pid;
  }
  return channel;
}

void sonde_channel_close(SondeChannel *channel, guint32 capacity) {
  munmap(channel, sonde_channel_measure(capacity));
}

guint sonde_channel_receive(SondeChannel *channel, gboolean is_over, guint64 *body, gsize *bytes) {
  guint64 tail = channel->tail, head = channel->head;
  for (guint64 n_words; head - tail - 1 < SONDE_RING_WORDS; tail += n_words) {
    guint64 first = __atomic_load_n(&channel->ring[tail % SONDE_RING_WORDS], __ATOMIC_ACQUIRE);
    guint type = first >> SONDE_MESSAGE_TYPE_SHIFT;
    n_words = MAX((guint32)first, 1);
    if ((!type && !is_over) || n_words > head - tail)
      break;
    for (guint64 i = 0; i < n_words; i++) {
      guint64 *word = &channel->ring[(tail + i) % SONDE_RING_WORDS];
      body[i ? i - 1 : 0] = *word;
      *word = 0;
    }
    body[n_words - 1] = 0;
    *bytes = (n_words - 1) * sizeof *body;
    atomic_store_explicit(&channel->tail, tail + n_words, memory_order_release);
    if (type)
      return type;
  }
  return 0;
}
