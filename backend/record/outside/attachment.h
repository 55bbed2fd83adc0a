// Records a process that is running already, with its children, and leaves it as it was.
//
// The work is done by an attendant, a process in a session of its own. It ends the recording in
// good order when this process asks or dies, so that no signal finds a thread in mid-sample.
#pragma once

#include "../launch/recorder.h"

typedef struct SondeAttachment SondeAttachment;

// `duration_ns` is 0 for no limit. The rest is as for sonde_record. Like that, it takes over this
// process, which must not have started any thread.
SondeAttachment *sonde_attachment_start(pid_t pid, guint64 duration_ns, const char *folder,
                                        const SondeEvents *events, GError **error);

// The name of the process's program.
const char *sonde_attachment_get_name(const SondeAttachment *attachment);

// Waits until the time is up, the process ends, or SIGINT, SIGTERM or SIGHUP comes. Frees.
void sonde_attachment_finish(SondeAttachment *attachment, SondeRecordResult *result);
