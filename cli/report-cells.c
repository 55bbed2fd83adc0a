#include "report-cells.h"

#include "query/wording.h"

#include <glib/gi18n.h>

void sonde_add_row_label(SondeTable *table, const SondeRow *row, guint level) {
  enum { NAME_ROOM = 60, MAX_INDENT_LEVELS = 40 };
  g_autofree char *name = sonde_scope_dup_label(row->scope, NAME_ROOM);
  g_autoptr(GString) label = g_string_new(NULL);
  g_string_append_printf(label, "%*s", (int)MIN(level, MAX_INDENT_LEVELS) * 2, "");
  if (level > MAX_INDENT_LEVELS)
    g_string_append_printf(label, "[%u] ", level);
  g_string_append(label, name);
  if (row->kind == SONDE_KIND_INLINE)
    g_string_append_printf(label, " [%s]", _("inlined"));
  if (row->site && row->site->line)
    g_string_append_printf(label, "  (%s)", row->site->name);
  sonde_table_add(table, label->str);
}

void sonde_add_cost(SondeTable *table, const SondeSheet *sheet, guint column, double value) {
  g_autofree char *amount = sonde_sheet_format(sheet, column, value);
  g_autofree char *share = sonde_format_percent(sonde_sheet_get_share(sheet, column, value));
  sonde_table_take(table, sonde_sheet_has_shares(sheet, column)
                              ? g_strdup_printf("%s %6s", amount, share)
                              : g_strdup(amount));
}

void sonde_print_listing(const SondeListing *listing, guint most, int indent) {
  guint shown[SONDE_MOST_LISTING_COLUMNS], count = 0;
  char alignments[SONDE_MOST_LISTING_COLUMNS + 1] = "";
  for (guint column = 0; column < listing->n_columns; column++)
    if (sonde_listing_shows(listing, column)) {
      alignments[count] = listing->columns[column].unit ? 'r' : 'l';
      shown[count++] = column;
    }
  if (!count)
    return;
  g_autoptr(SondeTable) table = sonde_table_new(alignments);
  for (guint i = 0; i < count; i++)
    sonde_table_add(table, _(listing->columns[shown[i]].label));
  for (guint row = 0; row < MIN(listing->rows->len, most); row++)
    for (guint i = 0; i < count; i++)
      sonde_table_take(table, sonde_listing_format(listing, row, shown[i]));
  sonde_table_print(table, indent, stdout);
}
