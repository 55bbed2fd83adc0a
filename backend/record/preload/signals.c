// Signal-safe.
#include "signals.h"

#include "../unwind/arch.h"
#include "sample.h"
#include "system-call.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef void Handler(int, siginfo_t *, void *);

// The kernel's struct sigaction, as the C library's functions refuse our signal.
typedef struct {
  Handler *handler;
  unsigned long flags;
  void (*restorer)(void);
  SondeSignalMask mask;
} KernelAction;

static _Atomic(Handler *) displaced;
static atomic_bool sparing;

static long swap_action(int number, const KernelAction *action, KernelAction *old) {
  return sonde_system_call(SYS_rt_sigaction, number, (long)action, (long)old,
                           sizeof(SondeSignalMask));
}

SondeSignalMask sonde_signals_block(void) {
  SondeSignalMask all = ~0ull, old = 0;
  sonde_system_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&all, (long)&old, sizeof old);
  return old;
}

void sonde_signals_restore(SondeSignalMask mask) {
  sonde_system_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask);
}

// On an alternate stack of the program's own, or on a thread's, there may be little room.
static void call_aside(SondeThread *thread, void (*function)(void *), void *argument) {
  thread->is_aside = true;
  if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)thread->stack < sizeof thread->stack)
    function(argument);
  else
    sonde_arch_call_on_stack(function, argument, thread->stack + sizeof thread->stack);
  atomic_store_explicit(&thread->is_aside, false, memory_order_release);
}

void sonde_thread_run_aside(void (*function)(void *), void *argument) {
  SondeThread *thread = sonde_thread;
  if (thread && thread->is_aside) {
    function(argument);
    return;
  }
  int program_errno = errno;
  SondeSignalMask mask = sonde_signals_block();
  if (thread)
    call_aside(thread, function, argument);
  else
    function(argument);
  sonde_signals_restore(mask);
  errno = program_errno;
}

static void handle(int number, siginfo_t *info, void *context) {
  SondeThread *thread = sonde_thread;
  if (info->si_code == SI_TKILL && displaced) {
    SondeSignalMask interrupted;
    memcpy(&interrupted, &((ucontext_t *)context)->uc_sigmask, sizeof interrupted);
    sonde_signals_restore(interrupted | SONDE_SIGNAL_BIT);
    displaced(number, info, context);
  } else if (thread) {
    int program_errno = errno;
    call_aside(thread, sonde_sample_take, &(SondeInterruption){thread, context, info->si_code});
    errno = program_errno;
  }
}

const void *sonde_signals_find_interrupted(const void *context) {
  uint64_t number, registers[SONDE_N_REGISTERS];
  KernelAction action;
  for (const ucontext_t *outer;
       (outer = sonde_arch_guess_signal_entry(context, &number)) && number - 1 < NSIG - 1 &&
       swap_action((int)number, NULL, &action) == 0 &&
       (uint64_t)action.handler == sonde_arch_read_context(context, registers);)
    context = outer;
  return context;
}

void sonde_signals_claim(void) {
  KernelAction action;
  if (swap_action(SONDE_SIGNAL, NULL, &action) != 0 || action.handler == handle)
    return;
  if (action.flags & SA_SIGINFO)
    displaced = action.handler;
  action.handler = handle;
  action.flags |= SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  action.mask = ~0ull;
  sonde_arch_set_restorer(&action.flags, &action.restorer);
  swap_action(SONDE_SIGNAL, &action, NULL);
}

// One that stayed pending could meet a new program, which it would end.
void sonde_signals_raise(pid_t tid) {
  SondeSignalMask blocked = 0;
  sonde_arch_call_kernel(SYS_rt_sigprocmask, SIG_BLOCK, 0, (long)&blocked, sizeof blocked);
  if (!(blocked & SONDE_SIGNAL_BIT))
    sonde_arch_call_kernel(SYS_rt_tgsigqueueinfo, sonde_process.pid, tid, SONDE_SIGNAL,
                           (long)&(siginfo_t){.si_signo = SONDE_SIGNAL, .si_code = SI_QUEUE});
}

int sonde_signals_swap_displaced(const void *action, void *old) {
  Handler *before = displaced;
  const KernelAction *wanted = action;
  if (wanted)
    displaced = (uintptr_t)wanted->handler > (uintptr_t)SIG_IGN ? wanted->handler : NULL;
  if (old)
    *(KernelAction *)old = (KernelAction){.handler = before, .flags = before ? SA_SIGINFO : 0};
  return 0;
}

// The C library installs its handler at the first cancellation.
SONDE_EXPORT int pthread_cancel(pthread_t thread) {
  int result = SONDE_NEXT(pthread_cancel)(thread);
  if (sonde_process_is_measured())
    sonde_signals_claim();
  return result;
}

void sonde_signals_spare_alternate_stacks(void) {
  if (atomic_exchange(&sparing, true))
    return;
  for (int number = 1; number < NSIG; number++) {
    KernelAction action;
    if (swap_action(number, NULL, &action) == 0 && action.flags & SA_ONSTACK &&
        !(action.mask & SONDE_SIGNAL_BIT)) {
      action.mask |= SONDE_SIGNAL_BIT;
      swap_action(number, &action, NULL);
    }
  }
}

SONDE_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  struct sigaction spared;
  if (sparing && action && action->sa_flags & SA_ONSTACK) {
    spared = *action;
    spared.sa_mask.__val[0] |= SONDE_SIGNAL_BIT;
    action = &spared;
  }
  int result = SONDE_NEXT(sigaction)(number, action, old);
  if (sparing && old && result == 0)
    old->sa_mask.__val[0] &= ~SONDE_SIGNAL_BIT;
  return result;
}
