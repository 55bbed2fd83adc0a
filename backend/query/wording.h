// Numbers and names as people read them, in the user's locale. Exports use none of this.
#pragma once

#include "call-tree.h"

// Three significant digits and a unit: "1.25 s", "480 ms", "3.20 MB", "15.0 G". 0 gives "".
char *sonde_format_value(double value, const char *unit);

// For bytes that are 0 or a power of two: "512 B", "4 KiB".
char *sonde_format_power_of_two(double bytes);

// 0.125 gives "12.5%", and NAN gives "".
char *sonde_format_percent(double share);

// A moment of a run, with enough digits to tell it from one `step_ns` later: "1.204 s".
char *sonde_format_moment(double ns, double step_ns);

// Like "1.20 s – 3.40 s".
char *sonde_format_time_range(double from_ns, double to_ns);

// Like "rank 3, thread 1", or in its short form "3.1".
char *sonde_profile_dup_label(const SondeProfile *profile, gboolean is_short);

// Leaves out a C++ name's template arguments and parameters.
char *sonde_shorten_name(const char *name);

// The scope's name, translated if Sonde made it up, and shortened if over `room` characters.
char *sonde_scope_dup_label(const SondeScope *scope, guint room);

// Like "solver.c:120", or without a source file the name of the module.
char *sonde_scope_dup_place(const SondeCallTree *tree, const SondeScope *scope);

// Replaces control characters, with which a name could steer a terminal.
char *sonde_dup_printable(const char *text);

// Goes before a number, or the title of a column of them.
#define SONDE_ESTIMATE_SIGN "≈\u00a0"
