#include "attachment.h"

#include "../launch/descriptors.h"
#include "../supervisor/proc-files.h"
#include "../supervisor/supervisor.h"
#include "access.h"
#include "process-list.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

struct SondeAttachment {
  SondeProcessInfo process;
  char *folder;
  sigset_t taken, inherited_mask;
  int line; // The attendant's last word on it is a byte for `has_measured`, and then any trouble.
};

static void free_attachment(SondeAttachment *self) {
  sonde_process_info_clear(&self->process);
  g_free(self->folder);
  g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeAttachment, free_attachment)

static gboolean takes_ending_signal(int signals) {
  gboolean ends = FALSE;
  for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;)
    ends |= info.ssi_signo != SIGCHLD;
  return ends;
}

static void supervise(const SondeAttachment *self, SondeSupervisor *supervisor,
                      guint64 duration_ns) {
  struct pollfd watched[] = {{signalfd(-1, &self->taken, SFD_NONBLOCK), POLLIN, 0},
                             {self->line, POLLIN, 0}};
  guint64 now_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  for (guint64 end_ns = duration_ns ? now_ns + duration_ns : G_MAXUINT64;
       now_ns < end_ns && !watched[1].revents &&
       !(watched[0].revents && takes_ending_signal(watched[0].fd)) &&
       sonde_supervisor_is_measuring(supervisor, self->process.pid);
       now_ns = sonde_clock_ns(CLOCK_MONOTONIC)) {
    guint64 timeout_ns = sonde_supervisor_work(supervisor);
    // The timeout is under a second.
    ppoll(watched, G_N_ELEMENTS(watched),
          &(struct timespec){0, (long)MIN(timeout_ns, end_ns - now_ns)}, NULL);
  }
}

G_GNUC_NORETURN static void attend(const SondeAttachment *self, guint64 duration_ns,
                                   const SondeEvents *events) {
  setsid();
  prctl(PR_SET_NAME, "attendant");
  signal(SIGCHLD, SIG_DFL);
  signal(SIGXFSZ, SIG_IGN);
  sonde_release_inherited_descriptors(STDERR_FILENO + 1);
  sonde_raise_descriptor_limit();
  pid_t pid = self->process.pid;
  SondeRecordResult result = {0};
  SondeSupervisor *supervisor = sonde_supervisor_new(events, self->folder, -1, &result);
  g_auto(GStrv) environment = sonde_proc_dup_words(pid, "environ");
  sonde_supervisor_describe(
      supervisor, &(SondeSubject){self->process.name, self->process.command, environment, -1});
  sonde_supervisor_attach(supervisor, pid);
  supervise(self, supervisor, duration_ns);
  sonde_supervisor_finish(supervisor, pid, NULL);

  g_autofree char *word = g_strdup_printf("%d%s", result.has_measured != FALSE,
                                          result.trouble ? result.trouble->message : "");
  send(self->line, word, strlen(word), MSG_NOSIGNAL);
  // A transfer that a stop has cut may block for any time, and is seen to its end.
  sonde_supervisor_free(supervisor, G_MAXUINT64);
  _exit(0);
}

// Under nohup, the end of the terminal is to change nothing.
static void take_signals(SondeAttachment *self) {
  struct sigaction hangup;
  sigaction(SIGHUP, NULL, &hangup);
  sigemptyset(&self->taken);
  sigaddset(&self->taken, SIGCHLD);
  sigaddset(&self->taken, SIGINT);
  sigaddset(&self->taken, SIGTERM);
  if (hangup.sa_handler != SIG_IGN)
    sigaddset(&self->taken, SIGHUP);
  sigprocmask(SIG_BLOCK, &self->taken, &self->inherited_mask);
}

SondeAttachment *sonde_attachment_start(pid_t pid, guint64 duration_ns, const char *folder,
                                        const SondeEvents *events, GError **error) {
  sonde_fill_standard_descriptors();
  if (!sonde_access_check_process(pid, &events->settings, error))
    return NULL;
  g_autoptr(SondeAttachment) self = g_new0(SondeAttachment, 1);
  self->process = sonde_process_info_read(pid);
  g_autofree char *label = g_strdup_printf("%d", pid);
  SondeLaunch alone = {.rank = -1, .size = -1, .label = label};
  if (!(self->folder = sonde_run_folder_claim(
            &(SondeFolderRequest){folder, self->process.name, &alone}, NULL, error)))
    return NULL;
  take_signals(self);
  int ends[2];
  pid_t attendant = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
  if (attendant < 0) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("Cannot start a process: %s"),
                g_strerror(errno));
    sonde_run_folder_abandon(self->folder);
    return NULL;
  }
  self->line = ends[attendant == 0];
  close(ends[attendant != 0]);
  if (attendant == 0)
    attend(self, duration_ns, events);
  return g_steal_pointer(&self);
}

const char *sonde_attachment_get_name(const SondeAttachment *self) {
  return self->process.name;
}

void sonde_attachment_finish(SondeAttachment *attachment, SondeRecordResult *result) {
  g_autoptr(SondeAttachment) self = attachment;
  struct pollfd watched[] = {{signalfd(-1, &self->taken, SFD_NONBLOCK | SFD_CLOEXEC), POLLIN, 0},
                             {self->line, POLLIN, 0}};
  while (!watched[1].revents) {
    poll(watched, G_N_ELEMENTS(watched), -1);
    if (takes_ending_signal(watched[0].fd))
      shutdown(self->line, SHUT_WR);
  }
  char word[PATH_MAX * 2] = "";
  gssize bytes = recv(self->line, word, sizeof word - 1, 0);
  close(self->line);
  close(watched[0].fd);
  sigprocmask(SIG_SETMASK, &self->inherited_mask, NULL);

  *result = (SondeRecordResult){g_steal_pointer(&self->folder), .concludes = *word != '0',
                                .has_measured = *word != '0'};
  const char *trouble = bytes <= 0              ? _("Sonde’s attendant process was killed")
                        : word[1]               ? word + 1
                        : !result->has_measured ? _("Nothing was measured: the process had ended")
                                                : NULL;
  if (trouble)
    g_set_error_literal(&result->trouble, G_IO_ERROR, G_IO_ERROR_FAILED, trouble);
  if (!result->has_measured)
    sonde_run_folder_abandon(result->folder);
}
