#include "signal-relay.h"

#include "../supervisor/proc-files.h"
#include "descriptors.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct SondeSignalRelay {
  sigset_t taken, inherited_mask;
  struct sigaction inherited_child_action;
  int signals, witness_line;
  pid_t program, witness;
};

SondeSignalRelay *sonde_signal_relay_new(void) {
  SondeSignalRelay *self = g_new0(SondeSignalRelay, 1);
  sigfillset(&self->taken);
  sigprocmask(SIG_BLOCK, &self->taken, &self->inherited_mask);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &self->inherited_child_action);
  self->signals = signalfd(-1, &self->taken, SFD_CLOEXEC | SFD_NONBLOCK);
  self->witness_line = -1;
  return self;
}

void sonde_signal_relay_undo(const SondeSignalRelay *self) {
  sigaction(SIGCHLD, &self->inherited_child_action, NULL);
  sigprocmask(SIG_SETMASK, &self->inherited_mask, NULL);
}

static gboolean is_stopped(pid_t pid) {
  SondeTaskStat stat;
  return sonde_proc_read_stat(pid, pid, &stat) && stat.state == 'T';
}

// Someone may continue or kill the program alone. The supervisor's next word ends the watch.
static void watch_stopped_program(pid_t program) {
  enum { PERIOD_MS = 100 };
  while (poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, PERIOD_MS) == 0)
    if (!is_stopped(program) && is_stopped(getppid()))
      kill(getppid(), SIGCONT);
}

enum { WORD_RUNS = 0, WORD_STOPS = 255 };

// Asked for a signal's number, it answers whether it has got that signal or soon does.
G_GNUC_NORETURN static void be_witness(int line, pid_t program) {
  enum { PATIENCE_NS = 30000000 };
  prctl(PR_SET_NAME, "signal-witness");
  dup2(line, 0);
  sonde_close_descriptors_from(1);
  for (guint8 number; read(0, &number, 1) == 1;) {
    if (number == WORD_STOPS)
      watch_stopped_program(program);
    if (number == WORD_STOPS || number == WORD_RUNS)
      continue;
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, number);
    guint8 got = sigtimedwait(&asked, NULL, &(struct timespec){0, PATIENCE_NS}) == number;
    send(0, &got, 1, MSG_NOSIGNAL);
  }
  _exit(0);
}

void sonde_signal_relay_start(SondeSignalRelay *self, pid_t program) {
  self->program = program;
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return;
  if ((self->witness = fork()) == 0) {
    close(ends[0]);
    be_witness(ends[1], program);
  }
  close(ends[1]);
  self->witness_line = ends[0];
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){1, 0}, sizeof(struct timeval));
}

int sonde_signal_relay_get_fd(const SondeSignalRelay *self) {
  return self->signals;
}

static gboolean has_reached_program(const SondeSignalRelay *self, guint8 number) {
  guint8 got = FALSE;
  return send(self->witness_line, &number, 1, MSG_NOSIGNAL) == 1 &&
         read(self->witness_line, &got, 1) == 1 && got && getpgid(self->program) == getpgrp();
}

void sonde_signal_relay_forward(const SondeSignalRelay *self, int number, pid_t sender) {
  // Our own writes raise SIGPIPE and SIGXFSZ in our name.
  if (number == SIGCHLD || sender == getpid() || (sender && sender == self->witness) ||
      has_reached_program(self, number))
    return;
  // What the program sends to its parent is meant for whoever ran us.
  kill(sender == self->program ? getppid() : self->program, number);
}

void sonde_signal_relay_pass_on(SondeSignalRelay *self) {
  for (struct signalfd_siginfo info; read(self->signals, &info, sizeof info) == sizeof info;)
    sonde_signal_relay_forward(self, (int)info.ssi_signo, (pid_t)info.ssi_pid);
}

static gboolean is_in_foreground(void) {
  int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  gboolean is_there = terminal >= 0 && tcgetpgrp(terminal) == getpgrp();
  if (terminal >= 0)
    close(terminal);
  return is_there;
}

void sonde_signal_relay_stop_alike(const SondeSignalRelay *self, int number) {
  if (number == SIGSTOP && !is_in_foreground())
    return;
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, number);
  send(self->witness_line, &(guint8){WORD_STOPS}, 1, MSG_NOSIGNAL);
  signal(number, SIG_DFL);
  kill(getpid(), number);
  sigprocmask(SIG_UNBLOCK, &stop, NULL);
  sigprocmask(SIG_BLOCK, &stop, NULL);
  send(self->witness_line, &(guint8){WORD_RUNS}, 1, MSG_NOSIGNAL);
}

void sonde_signal_relay_free(SondeSignalRelay *self) {
  if (self->witness > 0) {
    kill(self->witness, SIGKILL);
    waitpid(self->witness, NULL, 0);
  }
  if (self->witness_line >= 0)
    close(self->witness_line);
  // What is still pending was meant for the program.
  for (struct signalfd_siginfo info; read(self->signals, &info, sizeof info) > 0;)
    ;
  close(self->signals);
  sigprocmask(SIG_SETMASK, &self->inherited_mask, NULL);
  g_free(self);
}
