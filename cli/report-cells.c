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
