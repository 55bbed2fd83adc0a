// Tells a program's own code from that of the system and of parallel runtimes, by names and paths.
#pragma once

#include "call-tree.h"

typedef enum __attribute__((packed)) {
  SONDE_LIBRARY_NONE, // The program's own.
  SONDE_LIBRARY_SYSTEM,
  SONDE_LIBRARY_MPI,
  SONDE_LIBRARY_OPENMP,
  SONDE_LIBRARY_IO, // The system's functions for files.
  SONDE_LIBRARY_GPU,
} SondeLibrary;

// By scope. Only those of modules, files and functions say anything.
SondeLibrary *sonde_classify_scopes(const SondeCallTree *tree);
