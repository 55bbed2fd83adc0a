// All that a team needs of MPI. It is a module, built for each MPI, as their interfaces differ.
#pragma once

typedef struct {
  void (*join)(int *rank, int *size);
  void (*leave)(void);
  void (*broadcast)(void *bytes, int count, int rank); // From `rank`.
  void (*send)(void *bytes, int count, int rank);
  void (*receive)(void *bytes, int count, int rank);
} SondeTransport;

extern const SondeTransport sonde_transport;
