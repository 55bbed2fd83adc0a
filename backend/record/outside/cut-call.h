// To the kernel a stop is a signal, which cuts a system call short. This tells whether a transfer
// of data was, and with which further calls the thread can finish it.
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
  gint64 number;
  guint64 arguments[6];
} SondeSystemCall;

typedef struct SondeCutCall SondeCutCall;

// For a stopped thread whose `call` has returned `result`. NULL unless only a signal explains that.
SondeCutCall *sonde_cut_call_new(pid_t tid, const SondeSystemCall *call, gint64 result);
void sonde_cut_call_free(SondeCutCall *cut);

// Gives the call that transfers the next piece, or returns FALSE once nothing is left.
gboolean sonde_cut_call_get_rest(const SondeCutCall *cut, SondeSystemCall *rest);
void sonde_cut_call_advance(SondeCutCall *cut, guint64 count);

// What the original call is to return.
guint64 sonde_cut_call_get_done(const SondeCutCall *cut);
