#include "selection.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <math.h>

SondeSelection sonde_selection_copy(const SondeSelection *self) {
  SondeSelection copy = *self;
  copy.ranks = self->ranks ? sonde_set_copy(self->ranks) : NULL;
  copy.threads = self->threads ? sonde_set_copy(self->threads) : NULL;
  copy.hidden = self->hidden ? g_bytes_ref(self->hidden) : NULL;
  return copy;
}

void sonde_selection_clear(SondeSelection *self) {
  g_clear_pointer(&self->ranks, sonde_set_free);
  g_clear_pointer(&self->threads, sonde_set_free);
  g_clear_pointer(&self->hidden, g_bytes_unref);
}

gboolean sonde_selection_equal(const SondeSelection *a, const SondeSelection *b) {
  return a->has_time == b->has_time &&
         (!a->has_time || (a->from_ns == b->from_ns && a->to_ns == b->to_ns)) &&
         sonde_set_equal(a->ranks, b->ranks) && sonde_set_equal(a->threads, b->threads) &&
         (a->hidden && b->hidden ? g_bytes_equal(a->hidden, b->hidden) : a->hidden == b->hidden);
}

// An empty text leaves `ns` as it is.
static gboolean parse_moment(char *text, guint64 *ns) {
  static const struct {
    const char *name;
    double ns;
  } units[] = {{"", 1e9},   {"s", 1e9}, {"ms", 1e6},   {"us", 1e3},
               {"µs", 1e3}, {"ns", 1},  {"min", 60e9}, {"h", 3600e9}};
  if (!*g_strstrip(text))
    return TRUE;
  char *unit;
  double number = g_ascii_strtod(text, &unit);
  if (unit == text || !(number >= 0))
    return FALSE;
  g_strchug(unit);
  for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
    if (!g_ascii_strcasecmp(unit, units[i].name)) {
      *ns = (guint64)fmin(round(number * units[i].ns), 0x1p62);
      return TRUE;
    }
  return FALSE;
}

gboolean sonde_selection_parse_time(SondeSelection *self, const char *text, GError **error) {
  g_auto(GStrv) parts = g_strsplit(text, ":", -1);
  guint64 from_ns = 0, to_ns = G_MAXINT64;
  if (g_strv_length(parts) != 2 || !parse_moment(parts[0], &from_ns) ||
      !parse_moment(parts[1], &to_ns) || from_ns >= to_ns) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("“%s” is not a rising range of time. One reads like 1.5:3 (seconds, with a "
                  "decimal point) or 250ms:2min"),
                text);
    return FALSE;
  }
  self->has_time = TRUE;
  self->from_ns = from_ns;
  self->to_ns = to_ns;
  return TRUE;
}

static int compare_profiles(gconstpointer a, gconstpointer b, gpointer profiles) {
  const SondeProfile *x = (const SondeProfile *)profiles + *(const guint32 *)a;
  const SondeProfile *y = (const SondeProfile *)profiles + *(const guint32 *)b;
  const gint64 differences[] = {MAX(x->rank, 0) - MAX(y->rank, 0), x->gpu_stream - y->gpu_stream,
                                x->thread - y->thread};
  for (gsize i = 0; i < G_N_ELEMENTS(differences); i++)
    if (differences[i])
      return differences[i] < 0 ? -1 : 1;
  return 0;
}

GArray *sonde_selection_list_profiles(const SondeSelection *self, const SondeDatabase *database) {
  guint count;
  const SondeProfile *profiles = sonde_database_get_profiles(database, &count);
  const guint8 *hidden = self->hidden && g_bytes_get_size(self->hidden) >= count
                             ? g_bytes_get_data(self->hidden, NULL)
                             : NULL;
  GArray *list = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 i = 0; i < count; i++)
    if ((!self->ranks || sonde_set_contains(self->ranks, MAX(profiles[i].rank, 0))) &&
        (!self->threads || sonde_set_contains(self->threads, profiles[i].thread)) &&
        !(hidden && hidden[i]))
      g_array_append_val(list, i);
  g_array_sort_with_data(list, compare_profiles, (gpointer)profiles);
  return list;
}

GArray *sonde_selection_require_profiles(const SondeSelection *self, const SondeDatabase *database,
                                         GError **error) {
  g_autoptr(GArray) list = sonde_selection_list_profiles(self, database);
  if (list->len || !(self->ranks || self->threads || self->hidden))
    return g_steal_pointer(&list);
  g_set_error(
      error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
      sonde_database_has_thread_costs(database) || sonde_database_has_trace(database)
          ? _("“%s” has none of the selected ranks and threads")
          : _("“%s” has no complete costs by thread, so ranks and threads cannot be selected"),
      sonde_database_get_folder(database));
  return NULL;
}
