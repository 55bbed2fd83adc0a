// Finds a CUPTI that suits the host, and the functions of it that Sonde calls. Those are alike from
// CUDA 11 on, so the module is bound to no one version.
#pragma once

#include <cupti.h>
#include <stdbool.h>

// clang-format off
#define SONDE_CUPTI_FUNCTIONS(F)                                                                   \
  F(ActivityEnable) F(ActivityFlushAll) F(ActivityGetNextRecord) F(GetResultString)                \
  F(ActivityGetNumDroppedRecords) F(ActivityRegisterCallbacks) F(EnableCallback)                   \
  F(GetCallbackName) F(GetTimestamp) F(Subscribe)
// clang-format on

typedef struct {
#define SONDE_CUPTI_MEMBER(name)                                                                   \
  __typeof__(&cupti##name) name; // NOLINT(bugprone-macro-parentheses)
  SONDE_CUPTI_FUNCTIONS(SONDE_CUPTI_MEMBER)
} SondeCupti;

// Takes the program's own, else one from the loader's path or a toolkit, else the portable
// archive's. After a failure, dlerror has the last reason.
bool sonde_cupti_load(SondeCupti *cupti);
