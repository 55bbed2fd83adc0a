#include "descriptors.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/resource.h>
#include <unistd.h>

void sonde_fill_standard_descriptors(void) {
  for (int fd = 0; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0)
      open("/dev/null", O_RDWR | O_CLOEXEC);
}

static GArray *list_descriptors(void) {
  g_autoptr(GDir) open_ones = g_dir_open("/proc/self/fd", 0, NULL);
  GArray *list = g_array_new(FALSE, FALSE, sizeof(int));
  for (const char *name; open_ones && (name = g_dir_read_name(open_ones));)
    g_array_append_vals(list, &(int){(int)g_ascii_strtoll(name, NULL, 10)}, 1);
  return list;
}

void sonde_release_inherited_descriptors(int n_standard) {
  g_autoptr(GArray) list = list_descriptors();
  int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (guint i = 0; i < list->len; i++) {
    int fd = g_array_index(list, int, i);
    if (fd < n_standard)
      dup2(null, fd);
    else if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
      close(fd);
  }
  close(null);
}

// close_range takes Linux 5.9.
void sonde_close_descriptors_from(int first) {
  g_autoptr(GArray) list = list_descriptors();
  for (guint i = 0; i < list->len; i++)
    if (g_array_index(list, int, i) >= first)
      close(g_array_index(list, int, i));
}

void sonde_raise_descriptor_limit(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}
