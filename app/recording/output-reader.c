#include "output-reader.h"

#include "file-error.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

enum { CHUNK_BYTES = 16 << 10, MAX_PENDING_BYTES = 64 << 10 };

struct SondeOutputReader {
  int fd;
  GThread *thread;
  GCancellable *stop;
  GMutex lock;
  GString *pending;
  GRegex *controls;
};

static gboolean read_chunk(SondeOutputReader *self) {
  char chunk[CHUNK_BYTES];
  gssize bytes = read(self->fd, chunk, sizeof chunk);
  g_mutex_lock(&self->lock);
  if (self->pending->len > (gsize)2 * MAX_PENDING_BYTES)
    g_string_erase(self->pending, 0, MAX_PENDING_BYTES);
  g_string_append_len(self->pending, chunk, MAX(bytes, 0));
  g_mutex_unlock(&self->lock);
  return bytes > 0;
}

static gpointer read_until_stopped(gpointer data) {
  enum { LAST_CHUNKS = 64 }; // A child that outlives the program may never fall silent.
  SondeOutputReader *self = data;
  GPollFD watched[2] = {{self->fd, G_IO_IN, 0}};
  g_cancellable_make_pollfd(self->stop, &watched[1]);
  while (!g_cancellable_is_cancelled(self->stop))
    if (g_poll(watched, G_N_ELEMENTS(watched), -1) > 0 && !read_chunk(self) &&
        watched[0].revents & G_IO_HUP)
      break;
  for (int i = 0; i < LAST_CHUNKS && read_chunk(self); i++)
    ;
  g_cancellable_release_fd(self->stop);
  return NULL;
}

SondeOutputReader *sonde_output_reader_new(int *terminal, GError **error) {
  int fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
  char name[64];
  struct termios modes;
  if (fd < 0 || unlockpt(fd) != 0 || ptsname_r(fd, name, sizeof name) != 0 ||
      (*terminal = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0) {
    sonde_set_file_error(error, _("Cannot open “%s” for the program’s output: %s"), "/dev/ptmx");
    if (fd >= 0)
      close(fd);
    return NULL;
  }
  if (tcgetattr(*terminal, &modes) == 0) {
    cfmakeraw(&modes);
    tcsetattr(*terminal, TCSANOW, &modes);
  }
  SondeOutputReader *self = g_new0(SondeOutputReader, 1);
  self->fd = fd;
  self->stop = g_cancellable_new();
  g_mutex_init(&self->lock);
  self->pending = g_string_new(NULL);
  self->controls = g_regex_new("\\e\\[[0-?]*[ -/]*[@-~]|[\\x00-\\x08\\x0e-\\x1f]", 0, 0, NULL);
  self->thread = g_thread_new("output", read_until_stopped, self);
  return self;
}

void sonde_output_reader_finish(SondeOutputReader *self) {
  g_cancellable_cancel(self->stop);
  g_clear_pointer(&self->thread, g_thread_join);
}

void sonde_output_reader_free(SondeOutputReader *self) {
  sonde_output_reader_finish(self);
  close(self->fd);
  g_object_unref(self->stop);
  g_mutex_clear(&self->lock);
  g_string_free(self->pending, TRUE);
  g_regex_unref(self->controls);
  g_free(self);
}

char *sonde_output_reader_take(SondeOutputReader *self) {
  g_mutex_lock(&self->lock);
  const char *start = self->pending->str, *end = start + self->pending->len;
  const char *last = g_utf8_find_prev_char(start, end);
  if (self->thread && last && g_utf8_get_char_validated(last, end - last) == (gunichar)-2 && *last)
    end = last; // The rest of this character is still to come.
  g_autofree char *text = g_utf8_make_valid(start, end - start);
  g_string_erase(self->pending, 0, end - start);
  g_mutex_unlock(&self->lock);
  return g_regex_replace_literal(self->controls, text, -1, 0, "", 0, NULL);
}
