// A terminal for a program to print to, so that it does not hold its output back. A thread of its
// own reads it, so that a busy window never slows the program.
#pragma once

#include <glib.h>

typedef struct SondeOutputReader SondeOutputReader;

// `terminal` gets the descriptor for the program, which the caller closes.
SondeOutputReader *sonde_output_reader_new(int *terminal, GError **error);
void sonde_output_reader_free(SondeOutputReader *reader);

// Reads what is left, and stops.
void sonde_output_reader_finish(SondeOutputReader *reader);

// What has come since the last call, as plain text. Of a flood, only the end.
char *sonde_output_reader_take(SondeOutputReader *reader);
