// Makes the system calls that any signal or stop cuts short, until its input ends. Each must do all
// that it was asked to, and every byte must arrive once.
#include "hazards/hazard.h"

#include <fcntl.h>
#include <linux/aio_abi.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

enum { BYTES = 1 << 20, SPLIT = 300007, N_DATAGRAMS = 256, DATAGRAM_BYTES = BYTES / N_DATAGRAMS };

static unsigned char sent[BYTES];
static int pipe_ends[2], socket_ends[2], datagram_ends[2];

static void *read_pipe(void *unused) {
  static unsigned char piece[4096];
  ssize_t bytes;
  for (size_t at = 0; (bytes = read(pipe_ends[0], piece, sizeof piece)) > 0;)
    for (ssize_t i = 0; i < bytes; i++)
      REQUIRE(piece[i] == sent[at++ % BYTES]);
  REQUIRE(bytes == 0);
  return unused;
}

static void *read_socket(void *unused) {
  static unsigned char whole[BYTES];
  struct iovec halves[] = {{whole, SPLIT}, {whole + SPLIT, BYTES - SPLIT}};
  for (ssize_t bytes; (bytes = recv(socket_ends[0], whole, BYTES, MSG_WAITALL));) {
    REQUIRE(bytes == BYTES && !memcmp(whole, sent, BYTES));
    memset(whole, 0, BYTES);
    REQUIRE(recvmsg(socket_ends[0], &(struct msghdr){.msg_iov = halves, .msg_iovlen = 2},
                    MSG_WAITALL) == BYTES);
    REQUIRE(!memcmp(whole, sent, BYTES));
  }
  return unused;
}

static void describe_datagrams(struct mmsghdr *messages, struct iovec *pieces, void *bytes) {
  for (size_t i = 0; i < N_DATAGRAMS; i++) {
    pieces[i] = (struct iovec){(char *)bytes + i * DATAGRAM_BYTES, DATAGRAM_BYTES};
    messages[i] = (struct mmsghdr){{.msg_iov = &pieces[i], .msg_iovlen = 1}, 0};
  }
}

// Empty messages mean that the sender has gone.
static void *read_datagrams(void *unused) {
  static unsigned char whole[BYTES];
  struct mmsghdr messages[N_DATAGRAMS];
  struct iovec pieces[N_DATAGRAMS];
  describe_datagrams(messages, pieces, whole);
  for (;;) {
    memset(whole, 0, BYTES);
    REQUIRE(recvmmsg(datagram_ends[0], messages, N_DATAGRAMS, 0, NULL) == N_DATAGRAMS);
    if (!messages->msg_len)
      return unused;
    REQUIRE(!memcmp(whole, sent, BYTES));
  }
}

static void send_datagrams(void) {
  struct mmsghdr messages[N_DATAGRAMS];
  struct iovec pieces[N_DATAGRAMS];
  describe_datagrams(messages, pieces, sent);
  REQUIRE(sendmmsg(datagram_ends[1], messages, N_DATAGRAMS, 0) == N_DATAGRAMS);
}

static void copy_in_kernel(int original, int copy, const int *relay) {
  static unsigned char copied[BYTES];
  REQUIRE(sendfile(socket_ends[1], original, &(off_t){0}, BYTES) == BYTES);
  for (off_t at = 0; at < BYTES;) {
    ssize_t held = splice(original, &at, relay[1], NULL, BYTES, 0);
    REQUIRE(held > 0 && splice(relay[0], NULL, socket_ends[1], NULL, BYTES, 0) == held);
  }
  REQUIRE(ftruncate(copy, 0) == 0);
  REQUIRE(copy_file_range(original, &(off_t){0}, copy, &(off_t){0}, BYTES + 1, 0) == BYTES);
  REQUIRE(pread(copy, copied, BYTES, 0) == BYTES && !memcmp(copied, sent, BYTES));
}

// The first event is there at once, and the second after a moment.
static void await_events(aio_context_t context, int original, int timer) {
  struct iocb requests[] = {
      {.aio_data = 1, .aio_lio_opcode = IOCB_CMD_PREAD, .aio_fildes = original},
      {.aio_data = 2, .aio_lio_opcode = IOCB_CMD_POLL, .aio_fildes = timer, .aio_buf = POLLIN}};
  for (int i = 0; i < 20; i++) {
    struct io_event events[3] = {0};
    REQUIRE(timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 20000}, NULL) == 0);
    REQUIRE(syscall(SYS_io_submit, context, 2, (struct iocb *[]){requests, requests + 1}) == 2);
    REQUIRE(syscall(SYS_io_getevents, context, 2, 3, events, NULL) == 2);
    REQUIRE(events[0].data == 1 && events[1].data == 2);
  }
}

static void transfer(int zero) {
  static unsigned char received[BYTES];
  struct iovec halves[] = {{sent, SPLIT}, {sent + SPLIT, BYTES - SPLIT}};
  REQUIRE(write(pipe_ends[1], sent, BYTES) == BYTES);
  REQUIRE(writev(pipe_ends[1], halves, 2) == BYTES);
  REQUIRE(send(socket_ends[1], sent, BYTES, 0) == BYTES);
  REQUIRE(sendmsg(socket_ends[1], &(struct msghdr){.msg_iov = halves, .msg_iovlen = 2}, 0) ==
          BYTES);
  REQUIRE(getrandom(received, BYTES / 4, 0) == BYTES / 4);
  REQUIRE(read(zero, received, BYTES) == BYTES);
}

static void wait_briefly(int epoll) {
  const struct timespec moment = {0, 1000};
  sigset_t never;
  sigemptyset(&never);
  sigaddset(&never, SIGUSR2);
  for (int i = 0; i < 10; i++) {
    REQUIRE(epoll_pwait2(epoll, &(struct epoll_event){0}, 1, &moment, NULL) == 0);
    REQUIRE(sigtimedwait(&never, NULL, &moment) < 0 && errno == EAGAIN);
    REQUIRE(nanosleep(&moment, NULL) == 0);
  }
}

int main(void) {
  for (size_t i = 0; i < BYTES; i++)
    sent[i] = i % 251;
  int zero = open("/dev/zero", O_RDONLY), epoll = epoll_create1(0);
  int original = memfd_create("original", 0), copy = memfd_create("copy", 0), relay[2];
  REQUIRE(write(original, sent, BYTES) == BYTES && pipe(relay) == 0);
  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  aio_context_t context = 0;
  syscall(SYS_io_setup, 2, &context); // Not every kernel has it.
  pthread_t readers[3];
  REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, datagram_ends) == 0);
  REQUIRE(pthread_create(&readers[2], NULL, read_datagrams, NULL) == 0);
  REQUIRE(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) == 0);
  REQUIRE(pthread_create(&readers[0], NULL, read_pipe, NULL) == 0);
  REQUIRE(pthread_create(&readers[1], NULL, read_socket, NULL) == 0);
  REQUIRE(puts("ready") >= 0 && fflush(stdout) == 0);
  while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0) {
    transfer(zero);
    send_datagrams();
    copy_in_kernel(original, copy, relay);
    if (context)
      await_events(context, original, timer);
    wait_briefly(epoll);
  }
  close(pipe_ends[1]);
  close(socket_ends[1]);
  close(datagram_ends[1]);
  for (size_t i = 0; i < 3; i++)
    pthread_join(readers[i], NULL);
  puts("intact");
  return 0;
}
