// The supervisor's side of an event that has more than samples in a channel. Each is one
// descriptor, whose state lasts as long as the channel. All but the first two may be NULL.
#pragma once

#include "measured-image.h"

typedef struct {
  gpointer (*open)(SondeMeasuredImage *image);
  void (*close)(gpointer state);
  // A drain of the ring calls these in turn. Every reader gets every message but the samples.
  void (*begin_drain)(gpointer state, gboolean is_last);
  void (*take_message)(gpointer state, SondeMessageType type, const void *body, gsize bytes);
  void (*end_drain)(gpointer state);
} SondeChannelReader;

extern const SondeChannelReader sonde_ledger_reader, sonde_gpu_reader;
