// All that a team needs of MPI, from whichever library the host has for the launcher.
#pragma once

#include <glib.h>

// Loads and starts MPI. MPI itself ends the whole job at any later error.
gboolean sonde_transport_join(int *rank, int *size, GError **error);
void sonde_transport_leave(void);

void sonde_transport_broadcast(void *bytes, int count, int rank); // From `rank`.
void sonde_transport_send(void *bytes, int count, int rank);
void sonde_transport_receive(void *bytes, int count, int rank);
