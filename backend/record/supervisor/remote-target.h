// Another process as the unwinder sees it, read through process_vm_readv.
#pragma once

#include "../unwind/unwinder.h"

#include <glib.h>
#include <sys/types.h>

typedef struct SondeRemoteTarget SondeRemoteTarget;

SondeRemoteTarget *sonde_remote_target_new(pid_t pid, guint64 first_sp);
void sonde_remote_target_free(SondeRemoteTarget *target);

gboolean sonde_remote_target_read(const SondeRemoteTarget *target, guint64 address, void *into,
                                  gsize bytes);

// Memory is read through this thread from now on, as the process's first may have ended.
void sonde_remote_target_use_thread(SondeRemoteTarget *target, pid_t tid);

// Finds the modules that are loaded now, which otherwise waits until a stack leads into one.
void sonde_remote_target_read_map(SondeRemoteTarget *target);

// The program has ended or called exec. Copies of its stacks still unwind, through the files of the
// modules that are known.
void sonde_remote_target_outlive(SondeRemoteTarget *target);

// Copies the top of a stack at once. A read beyond that moves the copy's start. It lasts until the
// next.
SondeMemory *sonde_remote_target_copy_stack(SondeRemoteTarget *target, guint64 sp);

// Like sonde_unwind. Without `stack`, a copy, the thread must stand still. `frames` has room for
// SONDE_MAX_FRAMES.
gsize sonde_remote_target_unwind(SondeRemoteTarget *target, SondeRegisters registers,
                                 SondeMemory *stack, SondeFrame *frames, bool *complete);

// The two registers that the kernel tells of a blocked thread.
SondeRegisters sonde_registers_of_blocked(guint64 pc, guint64 sp);

// For a module of those frames. `path` gets its name in /proc/PID/maps.
const SondeImage *sonde_remote_target_get_module(const SondeRemoteTarget *target, guint16 id,
                                                 const char **path);
