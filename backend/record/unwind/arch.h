// Signal-safe. What unwinding must know about the processor. Each file defines:
//
//   SONDE_REGISTER_*, SONDE_N_REGISTERS, SONDE_PRESERVED_REGISTERS   DWARF register numbers
//   SONDE_ELF_MACHINE
//   sonde_arch_guesses           rules to try, in order, for code without unwind tables
//   sonde_arch_read_context      the registers of an interrupted thread; returns its pc
//   SONDE_PERF_REGISTERS         those that a perf event is to sample: the same, and the pc
//   sonde_arch_read_perf_registers   the same from its sample
//   sonde_arch_strip             a return address without its signature
//   sonde_arch_follows_call      whether an address comes just after a call, and that call's
//                                target where the instruction holds it, else 0
//   sonde_arch_follow_stub       where a PLT stub or a call through a slot leads, else 0
//   sonde_arch_measure_frame     how far the prologue lowers the stack pointer below the frame
//                                pointer, and whether nothing up to `pc` seems to move it again
//   sonde_arch_find_signal_rule  the rule of a signal trampoline that has no unwind table
//   sonde_arch_set_restorer      what the kernel's sigaction needs for a handler to return
//   sonde_arch_call_on_stack     calls a function on another stack
//   sonde_arch_call_kernel       a system call that passes no wrapper, and gives -errno on failure
//   sonde_arch_measure_vectors   the bits of the widest vectors that this processor computes with
#pragma once

#if defined(__x86_64__)
#include "arch-x86_64.h"
#elif defined(__aarch64__)
#include "arch-aarch64.h"
#else
#error "Sonde runs on x86-64 and AArch64"
#endif
