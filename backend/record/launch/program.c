#include "program.h"

#include "../format/channel.h"
#include "descriptors.h"
#include "loadability.h"
#include "signal-relay.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct SondeProgram {
  char **arguments;
  char *path;
  SondeSignalRelay *relay;
  pid_t pid;
  guint64 start_ns;
};

static void set_error(GError **error, const char *name, int cause) {
  if (cause == ENOENT && !strchr(name, '/') && g_file_test(name, G_FILE_TEST_IS_REGULAR))
    g_set_error(error, SONDE_PROGRAM_ERROR, SONDE_PROGRAM_NOT_FOUND,
                _("“%s” is not on the PATH. For the file in this folder, write “./%s”"), name,
                name);
  else if (cause == ENOENT && access(name, F_OK) == 0 && strchr(name, '/'))
    g_set_error(error, SONDE_PROGRAM_ERROR, SONDE_PROGRAM_NOT_FOUND,
                _("Cannot run “%s”: the interpreter or loader that it names does not exist"), name);
  else if (cause == ENOENT)
    g_set_error(error, SONDE_PROGRAM_ERROR, SONDE_PROGRAM_NOT_FOUND,
                _("There is no program named “%s”"), name);
  else if (cause == EACCES && g_file_test(name, G_FILE_TEST_IS_REGULAR))
    g_set_error(error, SONDE_PROGRAM_ERROR, SONDE_PROGRAM_NOT_RUNNABLE,
                _("Cannot run “%s”: it is not executable"), name);
  else
    g_set_error(error, SONDE_PROGRAM_ERROR, SONDE_PROGRAM_NOT_RUNNABLE, _("Cannot run “%s”: %s"),
                name, g_strerror(g_file_test(name, G_FILE_TEST_IS_DIR) ? EISDIR : cause));
}

SondeProgram *sonde_program_new(char **arguments, GError **error) {
  sonde_fill_standard_descriptors();
  char found[PATH_MAX];
  const char *path = sonde_search_path(arguments[0], g_getenv("PATH"), found);
  if (!path || access(path, X_OK) != 0 || g_file_test(path, G_FILE_TEST_IS_DIR)) {
    set_error(error, arguments[0],
              path && access(path, F_OK) == 0 ? EACCES
              : path                          ? errno
                                              : ENOENT);
    return NULL;
  }
  SondeProgram *self = g_new0(SondeProgram, 1);
  self->arguments = arguments;
  self->path = g_strdup(path);
  return self;
}

void sonde_program_free(SondeProgram *self) {
  g_clear_pointer(&self->relay, sonde_signal_relay_free);
  g_free(self->path);
  g_free(self);
}

const char *sonde_program_get_path(const SondeProgram *self) {
  return self->path;
}

pid_t sonde_program_get_pid(const SondeProgram *self) {
  return self->pid;
}

void sonde_program_set_arguments(SondeProgram *self, char **arguments) {
  self->arguments = arguments;
}

char *sonde_quote_word(const char *word) {
  static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+=./:,@%";
  return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}

char *sonde_quote_command(char **words) {
  GString *command = g_string_new(NULL);
  for (char **word = words; *word; word++) {
    g_autofree char *quoted = sonde_quote_word(*word);
    g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
  }
  return g_string_free(command, FALSE);
}

// Returns the exit status to stand in, unless the program's signal ends this process too.
static int die_alike(int status) {
  if (WIFSIGNALED(status)) {
    // A core of ours would replace the program's.
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    kill(getpid(), WTERMSIG(status));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// What the handler of a crash needs, which can have no argument.
static struct {
  SondeProgram *running; // NULL once it has ended,
  int status;            // with this.
  const char *message;
} last;

static void take_fault(int number, siginfo_t *info, void *) {
  if (info->si_code <= 0 && info->si_pid != getpid() && last.running) {
    sonde_signal_relay_forward(last.running->relay, number, info->si_pid);
    return;
  }
  dprintf(STDERR_FILENO, "sonde: %s\n", last.message);
  if (last.running)
    sonde_program_await_end(last.running, &(SondeProgramEnd){0});
  _exit(die_alike(last.status));
}

static void outlast_faults(SondeProgram *self) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  static char stack[256 << 10];
  last.running = self;
  last.message = _("Sonde has crashed, which is a fault of its own. The program is not affected, "
                   "and what has been measured is kept");
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction action = {.sa_sigaction = take_fault,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigset_t all;
  sigemptyset(&all);
  for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
    sigaction(faults[i], &action, NULL);
    sigaddset(&all, faults[i]);
  }
  sigprocmask(SIG_UNBLOCK, &all, NULL);
}

gboolean sonde_program_start(SondeProgram *self, char **environment, GError **error) {
  self->relay = sonde_signal_relay_new();
  self->start_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  volatile int cause = 0;
  // No handler is installed, and the child only makes system calls.
  // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  self->pid = vfork();
  if (self->pid == 0) {
    sonde_signal_relay_undo(self->relay);
    execvpe(self->path, self->arguments, environment);
    cause = errno;
    _exit(SONDE_PROGRAM_NOT_FOUND);
  }
  // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  if (self->pid < 0 || cause) {
    set_error(error, self->arguments[0], self->pid < 0 ? errno : cause);
    return FALSE;
  }
  sonde_release_inherited_descriptors(STDERR_FILENO);
  sonde_raise_descriptor_limit();
  sonde_signal_relay_start(self->relay, self->pid);
  outlast_faults(self);
  return TRUE;
}

gboolean sonde_program_wait(SondeProgram *self, GPollFD *other, guint64 timeout_ns,
                            SondeProgramEnd *end) {
  struct pollfd watched[] = {{sonde_signal_relay_get_fd(self->relay), POLLIN, 0},
                             {other->fd, (short)other->events, 0}};
  struct timespec timeout = {(time_t)(timeout_ns / 1000000000), (long)(timeout_ns % 1000000000)};
  ppoll(watched, G_N_ELEMENTS(watched), &timeout, NULL);
  other->revents = watched[1].revents;
  if (!watched[0].revents)
    return FALSE;
  sonde_signal_relay_pass_on(self->relay);
  // A stop for a sample is the stopper's to take.
  siginfo_t news = {0};
  if (waitid(P_PID, self->pid, &news, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0 ||
      !news.si_pid || news.si_code == CLD_TRAPPED)
    return FALSE;
  if (news.si_code == CLD_STOPPED) {
    if (waitid(P_PID, self->pid, &news, WSTOPPED | WNOHANG) == 0 && news.si_pid)
      sonde_signal_relay_stop_alike(self->relay, news.si_status);
    return FALSE;
  }
  if (wait4(self->pid, &end->status, WNOHANG, &end->usage) != self->pid)
    return FALSE;
  end->elapsed_ns = sonde_clock_ns(CLOCK_MONOTONIC) - self->start_ns;
  last.status = end->status;
  last.running = NULL;
  return TRUE;
}

void sonde_program_await_end(SondeProgram *self, SondeProgramEnd *end) {
  while (!sonde_program_wait(self, &(GPollFD){.fd = -1}, G_MAXINT64, end))
    ;
}

void sonde_program_exit_alike(int status) {
  fflush(NULL);
  exit(die_alike(status));
}
