// The supervisor's end of a channel. The program can write all over it, so nothing is trusted.
#pragma once

#include "../format/channel.h"

#include <glib.h>
#include <sys/types.h>

// Listens on a new socket, and enters its name and a token into `settings`. Returns it, or -1.
int sonde_channel_listen(SondeSettings *settings, GError **error);

// The next channel that a process has sent, or NULL if none is waiting.
// `capacity` is that of its ledger.
SondeChannel *sonde_channel_accept(int listener, const SondeSettings *settings, pid_t *pid,
                                   guint32 *capacity);
void sonde_channel_close(SondeChannel *channel, guint32 capacity);

// Moves the next message into `body`, which has room for a ring, ends it with a zero word, and
// returns its type, or 0 if there is none. If `is_over`, half-written messages are passed over.
guint sonde_channel_receive(SondeChannel *channel, gboolean is_over, guint64 *body, gsize *bytes);
