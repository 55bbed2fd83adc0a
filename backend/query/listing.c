#include "listing.h"

#include "wording.h"

#include <math.h>

void sonde_listing_add_column(SondeListing *self, SondeListingColumn column) {
  g_assert(self->n_columns < SONDE_MOST_LISTING_COLUMNS);
  column.unit = column.unit ? g_string_chunk_insert(self->texts, column.unit) : NULL;
  self->columns[self->n_columns++] = column;
}

SondeListing *sonde_listing_new(const SondeListingColumn *columns) {
  SondeListing *self = g_new(SondeListing, 1);
  *self = (SondeListing){.rows = g_array_new(FALSE, TRUE, sizeof(SondeListingRow)),
                         .texts = g_string_chunk_new(1024)};
  for (; columns->name; columns++)
    sonde_listing_add_column(self, *columns);
  return self;
}

void sonde_listing_free(SondeListing *self) {
  g_array_unref(self->rows);
  g_string_chunk_free(self->texts);
  g_free(self);
}

SondeListingRow *sonde_listing_reach(SondeListing *self, guint row) {
  if (row == self->rows->len)
    g_array_set_size(self->rows, row + 1);
  return sonde_listing_get(self, row);
}

const char *sonde_listing_take_text(SondeListing *self, char *text) {
  g_autofree char *given = text;
  return g_string_chunk_insert_const(self->texts, given);
}

typedef struct {
  guint column;
  int sign;
} Order;

static int compare_rows(gconstpointer a, gconstpointer b, gpointer data) {
  const Order *order = data;
  double x = ((const SondeListingRow *)a)->cells[order->column].number,
         y = ((const SondeListingRow *)b)->cells[order->column].number;
  return order->sign * ((x > y) - (x < y));
}

void sonde_listing_sort(SondeListing *self, guint column, gboolean is_falling) {
  g_array_sort_with_data(self->rows, compare_rows, &(Order){column, is_falling ? -1 : 1});
}

static int compare_weights(gconstpointer a, gconstpointer b) {
  double x = ((const SondeListingRow *)a)->weight, y = ((const SondeListingRow *)b)->weight;
  return (x < y) - (x > y);
}

void sonde_listing_sort_by_weight(SondeListing *self) {
  g_array_sort(self->rows, compare_weights);
}

double sonde_listing_add_up(const SondeListing *self, guint column) {
  double sum = 0;
  for (guint row = 0; row < self->rows->len; row++)
    sum += sonde_listing_get(self, row)->cells[column].number;
  return sum;
}

gboolean sonde_listing_shows(const SondeListing *self, guint column) {
  const char *unit = self->columns[column].unit;
  for (guint row = 0; self->columns[column].label && row < self->rows->len; row++) {
    const SondeListingRow *values = sonde_listing_get(self, row);
    const char *text = unit ? NULL : values->cells[column].text;
    if (unit ? g_str_equal(unit, SONDE_INDEX_UNIT) || fabs(values->cells[column].number) > 0
             : text && *text)
      return TRUE;
  }
  return FALSE;
}

static char *format_text(const SondeListing *self, const char *text, guint column) {
  enum { NAME_ROOM = 50 };
  SondeScope scope = {text ? text : "", .kind = SONDE_KIND_FUNCTION};
  g_autofree char *label =
      self->has_scope_names && !column ? sonde_scope_dup_label(&scope, NAME_ROOM) : NULL;
  return sonde_dup_printable(label ? label : scope.name);
}

static char *format_number(double number, const char *unit) {
  if (g_str_equal(unit, SONDE_SHARE_UNIT))
    return sonde_format_percent(number == 0 ? NAN : number);
  if (g_str_equal(unit, SONDE_RATIO_UNIT))
    return number == 0 || isnan(number) ? g_strdup("") : g_strdup_printf("%.2f", number);
  if (g_str_equal(unit, SONDE_INDEX_UNIT))
    return number < 0 ? g_strdup("") : g_strdup_printf("%.0f", number);
  if (g_str_equal(unit, SONDE_BOUND_UNIT))
    return sonde_format_power_of_two(number);
  if (g_str_equal(unit, SONDE_MOMENT_UNIT))
    return g_strdup_printf("%.6f s", number);
  // A range of time takes a share of what was counted around its edges.
  return sonde_format_value(g_str_has_suffix(unit, "s") ? number : round(number), unit);
}

char *sonde_listing_format(const SondeListing *self, guint row, guint column) {
  const char *unit = self->columns[column].unit;
  const SondeListingRow *values = sonde_listing_get(self, row);
  if (!unit)
    return format_text(self, values->cells[column].text, column);
  double number = values->cells[column].number;
  gboolean is_signed = self->columns[column].is_signed;
  g_autofree char *text = format_number(is_signed ? fabs(number) : number,
                                        !*unit && values->unit ? values->unit : unit);
  gboolean is_amount =
      !*unit || !strchr(SONDE_INDEX_UNIT SONDE_BOUND_UNIT SONDE_MOMENT_UNIT, *unit);
  return g_strconcat(self->is_estimated && is_amount && *text ? SONDE_ESTIMATE_SIGN : "",
                     !is_signed || !*text ? ""
                     : number > 0         ? "+"
                                          : "−",
                     text, NULL);
}

void sonde_listing_export(const SondeListing *self, SondeRecordFormat format, FILE *stream) {
  const char *names[SONDE_MOST_LISTING_COLUMNS + 1] = {0};
  for (guint column = 0, count = 0; column < self->n_columns; column++)
    if (*self->columns[column].name)
      names[count++] = self->columns[column].name;
  g_autoptr(SondeRecords) records = sonde_records_begin(stream, format, names);
  for (guint row = 0; row < self->rows->len; row++)
    for (guint column = 0; column < self->n_columns; column++) {
      const SondeListingRow *values = sonde_listing_get(self, row);
      if (!*self->columns[column].name)
        continue;
      if (!self->columns[column].unit)
        sonde_records_add_name(records, values->cells[column].text);
      else if (g_str_equal(self->columns[column].unit, SONDE_INDEX_UNIT))
        sonde_records_add_integer(records, (gint64)values->cells[column].number);
      else
        sonde_records_add_number(records, values->cells[column].number);
    }
}
