// One program that a measured process runs, until it ends or calls exec. It turns the ids and
// frames of the preload into those of the measurement, and trusts none of them.
#pragma once

#include "recording.h"
#include "remote-target.h"

typedef struct {
  SondeRecording *recording;
  SondeMeasurementWriter *writer;
  pid_t pid;
  SondeChannel *channel;         // NULL between two programs, and for one without the preload.
  guint32 capacity;              // Of its ledger.
  GArray *module_ids;            // By the preload's id, the measurement's.
  GArray *node_ids;              // By the ledger's node, the measurement's, or 0.
  GArray *thread_ids;            // By a thread's serial, its index in the measurement plus one.
  SondeRemoteTarget *remote;     // NULL until it is needed.
  GArray *remote_module_ids;     // By the remote target's id, the measurement's.
  guint64 cpu_ns, kernel_row_ns; // Of the whole process: all that is sampled, and that row's part.
  gint64 n_shortened;            // Samples.
} SondeMeasuredImage;

void sonde_measured_image_init(SondeMeasuredImage *image, SondeRecording *recording,
                               SondeMeasurementWriter *writer, pid_t pid);
void sonde_measured_image_clear(SondeMeasuredImage *image);

// Closes any channel, and forgets all ids.
void sonde_measured_image_leave(SondeMeasuredImage *image);

void sonde_measured_image_add_module(SondeMeasuredImage *image, const SondeModuleMessage *message);
void sonde_measured_image_add_thread(SondeMeasuredImage *image, guint64 serial, guint32 index);
SondeRemoteTarget *sonde_measured_image_get_remote(SondeMeasuredImage *image);

// These extend the measurement's node `parent`, and give the new one.
guint32 sonde_measured_image_add_frame(SondeMeasuredImage *image, guint32 parent, SondeFrame frame);
guint32 sonde_measured_image_add_remote_frame(SondeMeasuredImage *image, guint32 parent,
                                              SondeFrame frame);

// Its index in the measurement, or for an unknown thread that of the first.
gboolean sonde_measured_image_find_thread(const SondeMeasuredImage *image, guint64 serial,
                                          guint32 *index);

// The tally's place and subject are the preload's.
void sonde_measured_image_add_tally(SondeMeasuredImage *image, guint64 thread_serial,
                                    SondeTally tally);
