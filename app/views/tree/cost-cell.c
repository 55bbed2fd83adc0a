// A table has a thousand of these, so each draws itself and has no children.
#include "cost-cell.h"

#include "query/wording.h"
#include "views/cell-text.h"

#include <math.h>

struct _SondeCostCell {
  GtkWidget parent_instance;
  char *amount, *share; // The share is NULL in a column that has none.
  double fraction;
  gboolean is_exclusive;
};

G_DEFINE_FINAL_TYPE(SondeCostCell, sonde_cost_cell, GTK_TYPE_WIDGET)

enum { PADDING = 4, LONE_EMS = 5 };
static const double SHARE_EMS = 4.5, AMOUNT_EMS = 4.4;

void sonde_cost_cell_show(SondeCostCell *self, const SondeSheet *sheet, guint column,
                          double value) {
  gboolean is_percent = sheet->metrics->all[sonde_column_get_metric(column)].is_percent ||
                        sonde_column_get_statistic(column) == SONDE_STATISTIC_IMBALANCE;
  double fraction = sonde_sheet_get_share(sheet, column, value);
  g_autofree char *amount = sonde_sheet_format(sheet, column, value);
  g_autofree char *share =
      sonde_sheet_has_shares(sheet, column) ? sonde_format_percent(fraction) : NULL;
  if (!g_strcmp0(amount, self->amount) && !g_strcmp0(share, self->share) &&
      self->is_exclusive == (gboolean)(column % 2))
    return;
  if (!share != !self->share)
    gtk_widget_queue_resize(GTK_WIDGET(self));
  g_free(self->amount);
  g_free(self->share);
  self->amount = g_steal_pointer(&amount);
  self->share = g_steal_pointer(&share);
  self->fraction = fmin(fmax(is_percent ? value : fraction, 0), 1);
  self->is_exclusive = (gboolean)(column % 2);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, self->amount,
                                 -1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int, int *least, int *natural,
                    int *, int *) {
  double ems = SONDE_COST_CELL(widget)->share ? SHARE_EMS + AMOUNT_EMS : LONE_EMS;
  *least = *natural =
      orientation == GTK_ORIENTATION_HORIZONTAL ? (int)(ems * sonde_get_em(widget)) + PADDING : 0;
}

static void snapshot(GtkWidget *widget, GtkSnapshot *picture) {
  SondeCostCell *self = SONDE_COST_CELL(widget);
  double width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
  if (!self->amount || !*self->amount)
    return;
  sonde_append_bar(picture, (SondeBox){0, 0, round(width * self->fraction), height},
                   (SondeSide)self->is_exclusive);
  double split = width - PADDING - (self->share ? SHARE_EMS * sonde_get_em(widget) : 0);
  sonde_append_text(picture, widget, self->amount, (SondeBox){0, 0, split, height}, 1, FALSE);
  if (self->share)
    sonde_append_text(picture, widget, self->share, (SondeBox){0, 0, width - PADDING, height}, 1,
                      TRUE);
}

static void finalize(GObject *object) {
  g_free(SONDE_COST_CELL(object)->amount);
  g_free(SONDE_COST_CELL(object)->share);
  G_OBJECT_CLASS(sonde_cost_cell_parent_class)->finalize(object);
}

static void sonde_cost_cell_class_init(SondeCostCellClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->measure = measure;
  GTK_WIDGET_CLASS(class)->snapshot = snapshot;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "cost-cell");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_LABEL);
}

static void sonde_cost_cell_init(SondeCostCell *) {}
