#include "core-types.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <linux/perf_event.h>

#define UNITS_FOLDER "/sys/bus/event_source/devices"

enum { UNIT_SHIFT = 32 }; // A generic event names its unit there.

static int compare_units(gconstpointer a, gconstpointer b) {
  return *(const int *)a - *(const int *)b;
}

// The kernel's number for each. Only the units of cores have the file `cpus`.
static const GArray *get_units(void) {
  static GArray *units;
  if (units)
    return units;
  units = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GDir) folder = g_dir_open(UNITS_FOLDER, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *list = g_build_filename(UNITS_FOLDER, name, "cpus", NULL), *cpus = NULL;
    g_autofree char *path = g_build_filename(UNITS_FOLDER, name, "type", NULL), *type = NULL;
    if (g_file_get_contents(list, &cpus, NULL, NULL) && g_ascii_isdigit(*cpus) &&
        g_file_get_contents(path, &type, NULL, NULL))
      g_array_append_vals(units, &(guint32){g_ascii_strtoull(type, NULL, 10)}, 1);
  }
  g_array_sort(units, compare_units);
  return units;
}

static gboolean is_generic(const SondeCounter *counter) {
  return counter->type == PERF_TYPE_HARDWARE || counter->type == PERF_TYPE_HW_CACHE;
}

guint sonde_core_types_spread(const char *name, SondeCounter parts[SONDE_MAX_COUNTERS], guint count,
                              GError **error) {
  if (parts->type == PERF_TYPE_SOFTWARE || get_units()->len < 2)
    return count;
  const GArray *units = get_units();
  g_autoptr(GArray) spread = g_array_new(FALSE, FALSE, sizeof(SondeCounter));
  for (guint i = 0; i < count; i++)
    for (guint unit = 0; unit < (is_generic(&parts[i]) ? units->len : 1); unit++) {
      SondeCounter counter = parts[i];
      counter.is_for_one_core_type = TRUE;
      if (is_generic(&counter))
        counter.config = (guint32)counter.config | (guint64)g_array_index(units, guint32, unit)
                                                       << UNIT_SHIFT;
      g_array_append_val(spread, counter);
    }
  if (spread->len > SONDE_MAX_COUNTERS) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("“%s” takes too many counters on this processor’s %u types of core"), name,
                units->len);
    return 0;
  }
  memcpy(parts, spread->data, spread->len * sizeof *parts);
  return spread->len;
}

gboolean sonde_core_types_are_missed(const SondeCounter *parts, guint count) {
  for (guint i = 0; i < count; i++)
    if (parts[i].is_for_one_core_type && !is_generic(&parts[i]))
      return TRUE;
  return FALSE;
}
