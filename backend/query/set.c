#include "set.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

typedef struct {
  gint64 first, last, stride;
} Range;

struct SondeSet {
  guint count;
  Range ranges[];
};

static gboolean parse_number(char *text, gint64 least, gint64 *number) {
  return g_ascii_string_to_signed(g_strstrip(text), 10, least, G_MAXUINT32, number, NULL);
}

static gboolean parse_range(const char *text, Range *range) {
  const char *dash = strchr(text, '-'), *colon = strchr(text, ':');
  if (dash && (dash != strrchr(text, '-') || (colon && colon < dash)))
    return FALSE;
  g_auto(GStrv) parts = g_strsplit_set(text, "-:", -1);
  guint count = g_strv_length(parts);
  range->stride = 1;
  return count >= 1 && count <= 3 && parse_number(parts[0], 0, &range->first) &&
         parse_number(parts[count > 1], range->first, &range->last) &&
         (count < 3 || parse_number(parts[2], 1, &range->stride));
}

SondeSet *sonde_set_parse(const char *text, GError **error) {
  g_autoptr(GString) plain = g_string_new(*text ? text : " ");
  g_string_replace(plain, "–", "-", 0);
  g_auto(GStrv) items = g_strsplit(plain->str, ",", -1);
  guint count = g_strv_length(items);
  g_autoptr(SondeSet) self = g_malloc(sizeof *self + count * sizeof(Range));
  self->count = count;
  for (guint i = 0; i < count; i++)
    if (!parse_range(items[i], &self->ranges[i])) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                  _("“%s” is neither a number nor a rising range. A set reads like 0-3,8,16-63:4"),
                  g_strstrip(items[i]));
      return NULL;
    }
  return g_steal_pointer(&self);
}

SondeSet *sonde_set_copy(const SondeSet *self) {
  return g_memdup2(self, sizeof *self + self->count * sizeof(Range));
}

void sonde_set_free(SondeSet *self) {
  g_free(self);
}

gboolean sonde_set_contains(const SondeSet *self, gint64 number) {
  for (const Range *range = self->ranges; range < self->ranges + self->count; range++)
    if (number >= range->first && number <= range->last &&
        (number - range->first) % range->stride == 0)
      return TRUE;
  return FALSE;
}

gboolean sonde_set_equal(const SondeSet *a, const SondeSet *b) {
  return a && b ? a->count == b->count && !memcmp(a->ranges, b->ranges, a->count * sizeof(Range))
                : a == b;
}

char *sonde_set_to_string(const SondeSet *self) {
  GString *text = g_string_new(NULL);
  for (const Range *range = self->ranges; range < self->ranges + self->count; range++) {
    g_string_append_printf(text, "%s%" G_GINT64_FORMAT, text->len ? "," : "", range->first);
    if (range->last > range->first)
      g_string_append_printf(text, "-%" G_GINT64_FORMAT, range->last);
    if (range->last > range->first && range->stride > 1)
      g_string_append_printf(text, ":%" G_GINT64_FORMAT, range->stride);
  }
  return g_string_free(text, FALSE);
}
