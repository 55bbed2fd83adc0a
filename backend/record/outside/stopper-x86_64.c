#include "stopper.h"

#include "../format/channel.h"
#include "../supervisor/proc-files.h"
#include "../unwind/arch.h"
#include "cut-call.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

// The kernel's own results for a call that is to begin again. With ERESTARTNOHAND it does so unless
// a signal's handler runs first, and then fails with EINTR.
enum { ERESTARTSYS = 512, ERESTARTNOHAND = 514, ERESTART_RESTARTBLOCK = 516 };
enum { SYSTEM_CALL_STOP = SIGTRAP | 0x80, INTERRUPT_STOP = SIGTRAP | PTRACE_EVENT_STOP << 8 };
enum { CODE_SEGMENT_64 = 0x33, SYSCALL_INSTRUCTION_BYTES = 2 };

typedef struct {
  pid_t pid, tid;
  SondeStopped *stopped;
  gpointer data;
  SondeStop stop;
  struct user_regs_struct state; // At the first stop.
  SondeCutCall *cut;
  gboolean is_in_rest; // Between the entry and the exit of a call for a piece of `cut`.
} Held;

struct SondeStopper {
  GPtrArray *held;
  gboolean has_new, gives_up;
};

static void free_held(gpointer data) {
  Held *held = data;
  g_clear_pointer(&held->cut, sonde_cut_call_free);
  g_free(held);
}

gboolean sonde_stopper_is_supported(void) {
  return TRUE;
}

SondeStopper *sonde_stopper_new(void) {
  SondeStopper *self = g_new(SondeStopper, 1);
  *self = (SondeStopper){g_ptr_array_new_with_free_func(free_held)};
  return self;
}

gboolean sonde_stopper_request(SondeStopper *self, pid_t pid, pid_t tid, SondeStopped *stopped,
                               gpointer data) {
  if (ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD) != 0)
    return FALSE;
  ptrace(PTRACE_INTERRUPT, tid, 0, 0);
  g_ptr_array_add(self->held, g_memdup2(&(Held){pid, tid, stopped, data}, sizeof(Held)));
  self->has_new = TRUE;
  return TRUE;
}

void sonde_stopper_cancel(SondeStopper *self, pid_t tid) {
  for (guint i = 0; i < self->held->len; i++)
    if (((Held *)self->held->pdata[i])->tid == tid)
      ((Held *)self->held->pdata[i])->stopped = NULL;
}

static gboolean is_interruption(gint64 result) {
  return result == -EINTR || (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK);
}

// The instruction `syscall` leaves its return address in rcx. The first instruction of a signal's
// handler, where the call's number is still set, does not.
static void take_first_stop(Held *held, gboolean is_group_stop) {
  struct user_regs_struct *r = &held->state;
  if (ptrace(PTRACE_GETREGS, held->tid, 0, r) != 0 || r->cs != CODE_SEGMENT_64)
    return;
  held->stop.registers =
      (SondeRegisters){r->rip,
                       {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp, r->r8,
                        r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15},
                       (1ull << SONDE_N_REGISTERS) - 1};
  SondeSystemCall call = {(gint64)r->orig_rax, {r->rdi, r->rsi, r->rdx, r->r10, r->r8, r->r9}};
  gint64 result = (gint64)r->rax;
  held->stop.is_in_call = call.number >= 0 && r->rcx == r->rip;
  held->stop.was_to_wait = held->stop.is_in_call && is_interruption(result);
  if (!held->stop.is_in_call || is_group_stop)
    return;
  // A descriptor is closed even when that fails.
  if (result == -EINTR && call.number != SYS_close) {
    r->rax = -ERESTARTNOHAND;
    ptrace(PTRACE_SETREGS, held->tid, 0, r);
  }
  held->stop.was_cut = (held->cut = sonde_cut_call_new(held->tid, &call, result)) != NULL;
}

// Has the thread make the call for the next piece, with the instruction that it has just passed.
static gboolean set_up_rest(Held *held) {
  SondeSystemCall rest;
  if (!sonde_cut_call_get_rest(held->cut, &rest))
    return FALSE;
  struct user_regs_struct r = held->state;
  r.rip -= SYSCALL_INSTRUCTION_BYTES;
  r.orig_rax = -1;
  r.rax = rest.number;
  unsigned long long *const places[] = {&r.rdi, &r.rsi, &r.rdx, &r.r10, &r.r8, &r.r9};
  for (gsize i = 0; i < G_N_ELEMENTS(places); i++)
    *places[i] = rest.arguments[i];
  return ptrace(PTRACE_SETREGS, held->tid, 0, &r) == 0;
}

static gboolean take_piece(Held *held) {
  struct user_regs_struct r;
  if (ptrace(PTRACE_GETREGS, held->tid, 0, &r) != 0)
    return FALSE;
  gint64 result = (gint64)r.rax;
  sonde_cut_call_advance(held->cut, MAX(result, 0));
  return result > 0 || is_interruption(result);
}

static gboolean has_handler(pid_t tid, int signal) {
  g_autofree char *caught = sonde_proc_dup_status(tid, "SigCgt");
  return !caught || g_ascii_strtoull(caught, NULL, 16) >> (signal - 1) & 1;
}

// Returns whether the thread has been let go. A handler, and job control, end a transfer early
// without Sonde too.
static gboolean take_stop(const SondeStopper *self, Held *held, int status) {
  gboolean is_group_stop = status >> 8 && status != INTERRUPT_STOP;
  long signal = status >> 8 || status == SYSTEM_CALL_STOP ? 0 : status;
  gboolean goes_on = !is_group_stop;
  if (held->stop.n_stops++ == 0)
    take_first_stop(held, is_group_stop);
  else if (status == SYSTEM_CALL_STOP && !(held->is_in_rest = !held->is_in_rest))
    goes_on = take_piece(held);
  if (held->is_in_rest || (held->cut && goes_on && !self->gives_up &&
                           !(signal && has_handler(held->tid, (int)signal)) && set_up_rest(held))) {
    ptrace(PTRACE_SYSCALL, held->tid, 0, signal);
    return FALSE;
  }
  if (held->cut) {
    held->state.rax = sonde_cut_call_get_done(held->cut);
    ptrace(PTRACE_SETREGS, held->tid, 0, &held->state);
  }
  SondeStopped *stopped = g_steal_pointer(&held->stopped);
  if (stopped)
    stopped(held->data, &held->stop);
  // This fails for a thread that has been killed meanwhile, whose end is then still to come.
  return ptrace(PTRACE_DETACH, held->tid, 0, signal) == 0;
}

// A stop is only looked at. Once collected, its signal would be lost if the supervisor died.
static gboolean serve_one(const SondeStopper *self, Held *held) {
  siginfo_t news = {0};
  if (waitid(P_PID, held->tid, &news, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) != 0) {
    if (held->stopped)
      held->stopped(held->data, NULL);
    // A thread that calls exec takes the id of its process.
    gboolean is_gone = held->tid == held->pid;
    held->tid = held->pid;
    held->stopped = NULL;
    return is_gone;
  }
  if (!news.si_pid)
    return FALSE;
  if (news.si_code == CLD_TRAPPED)
    return take_stop(self, held, news.si_status);
  // Only now does its real parent learn of its end. If we are that, program.h collects it.
  SondeTaskStat stat = {0};
  sonde_proc_read_stat(held->pid, held->tid, &stat);
  if (held->tid != held->pid || stat.parent != getpid())
    waitid(P_PID, held->tid, &news, WEXITED | WNOHANG | __WALL);
  if (held->stopped)
    held->stopped(held->data, NULL);
  return TRUE;
}

static void serve_all(SondeStopper *self) {
  for (guint i = self->held->len; i-- > 0;)
    if (serve_one(self, self->held->pdata[i]))
      g_ptr_array_remove_index_fast(self->held, i);
}

// A thread on another processor stops within moments. To sleep until then would keep it waiting for
// the supervisor to be woken.
void sonde_stopper_serve(SondeStopper *self) {
  enum { MOMENT_NS = 50000 };
  guint64 end_ns = self->has_new ? sonde_clock_ns(CLOCK_MONOTONIC) + MOMENT_NS : 0;
  self->has_new = FALSE;
  do
    serve_all(self);
  while (self->held->len && sonde_clock_ns(CLOCK_MONOTONIC) < end_ns);
}

static void serve_for(SondeStopper *self, guint64 patience_ns) {
  enum { NAP_NS = 50000000 };
  sigset_t child;
  sigemptyset(&child);
  sigaddset(&child, SIGCHLD);
  guint64 start_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  for (sonde_stopper_serve(self);
       self->held->len && sonde_clock_ns(CLOCK_MONOTONIC) - start_ns < patience_ns;
       sonde_stopper_serve(self))
    sigtimedwait(&child, NULL, &(struct timespec){0, NAP_NS});
}

void sonde_stopper_free(SondeStopper *self, guint64 patience_ns) {
  serve_for(self, patience_ns);
  self->gives_up = TRUE;
  for (guint i = 0; i < self->held->len; i++)
    ptrace(PTRACE_INTERRUPT, ((Held *)self->held->pdata[i])->tid, 0, 0);
  serve_for(self, patience_ns);
  g_ptr_array_unref(self->held);
  g_free(self);
}
