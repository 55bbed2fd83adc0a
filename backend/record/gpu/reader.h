// In the supervisor: gives each of a program's GPU operations the call path of its launch, and
// writes it to the measurement.
#pragma once

#include "../supervisor/measured-image.h"
#include "messages.h"

typedef struct SondeGpuReader SondeGpuReader;

SondeGpuReader *sonde_gpu_reader_new(SondeMeasuredImage *image);
void sonde_gpu_reader_free(SondeGpuReader *reader);

void sonde_gpu_reader_add_launch(SondeGpuReader *reader, const SondeGpuLaunch *launch);

// A string follows it, which may be empty.
void sonde_gpu_reader_add_operation(SondeGpuReader *reader, const SondeGpuOperation *operation);
