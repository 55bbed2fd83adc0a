// Makes the system calls that any signal or stop cuts short, until its input ends. Each must do all
// that it was asked to, and every byte must arrive once.
#include "hazards/hazard.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { BYTES = 1 << 20, SPLIT = 300007 };

static unsigned char sent[BYTES];
static int pipe_ends[2], socket_ends[2];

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
  pthread_t readers[2];
  REQUIRE(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) == 0);
  REQUIRE(pthread_create(&readers[0], NULL, read_pipe, NULL) == 0);
  REQUIRE(pthread_create(&readers[1], NULL, read_socket, NULL) == 0);
  REQUIRE(puts("ready") >= 0 && fflush(stdout) == 0);
  while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0) {
    transfer(zero);
    wait_briefly(epoll);
  }
  close(pipe_ends[1]);
  close(socket_ends[1]);
  pthread_join(readers[0], NULL);
  pthread_join(readers[1], NULL);
  puts("intact");
  return 0;
}
