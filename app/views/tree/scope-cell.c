#include "scope-cell.h"

#include "query/wording.h"
#include "views/cell-text.h"

#include <glib/gi18n.h>
#include <math.h>

// All that decides how the cell looks. It has no padding, so that it can be compared as bytes.
typedef struct {
  const SondeScope *scope, *site;
  const char *expander;
  SondeKind kind;
  SondeColour colour;
  gint64 indent;
} Look;

struct _SondeScopeCell {
  GtkWidget parent_instance;
  SondeTreeModel *model;
  guint32 row;
  Look look;
  SondeBox site_box;
};

G_DEFINE_FINAL_TYPE(SondeScopeCell, sonde_scope_cell, GTK_TYPE_WIDGET)

enum { ICON_PIXELS = 16, GAP_PIXELS = 4, NAME_ROOM = 40, LEAST_WIDTH = 160 };

static guint site_signal;

void sonde_scope_cell_show(SondeScopeCell *self, guint32 id, const SondePalette *palette) {
  SondeOutline *outline = sonde_tree_model_get_outline(self->model);
  Look look = {0};
  if (id) {
    SondeTree *tree = sonde_outline_get_tree(outline);
    SondeRow row = sonde_tree_get_row(tree, id);
    int level = (int)sonde_outline_get_level(outline, id) -
                (int)sonde_tree_model_get_flush_level(self->model);
    look = (Look){row.scope,
                  row.site && row.site->line ? row.site : NULL,
                  !sonde_tree_has_children(tree, id)       ? NULL
                  : sonde_outline_is_expanded(outline, id) ? "pan-down-symbolic"
                                                           : "pan-end-symbolic",
                  row.kind,
                  sonde_palette_get(palette, row.scope - sonde_tree_get_costs(tree)->tree->scopes),
                  (gint64)MAX(level, 0) * SONDE_INDENT_PIXELS};
  }
  self->row = id;
  if (!memcmp(&look, &self->look, sizeof look))
    return;
  self->look = look;
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 id ? look.scope->name : "", -1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_pressed(GtkGesture *gesture, int, double x, double, SondeScopeCell *self) {
  if (!self->look.expander || x < (double)self->look.indent - GAP_PIXELS ||
      x > (double)self->look.indent + ICON_PIXELS)
    return;
  gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  sonde_tree_model_set_expanded(
      self->model, self->row,
      !sonde_outline_is_expanded(sonde_tree_model_get_outline(self->model), self->row));
}

static void on_released(GtkGesture *, int, double x, double y, SondeScopeCell *self) {
  if (self->look.site && sonde_box_holds(self->site_box, x, y))
    g_signal_emit(self, site_signal, 0, self->row);
}

static gboolean query_tooltip(GtkWidget *widget, int, int, gboolean, GtkTooltip *tooltip) {
  enum { MOST_CHARACTERS = 2000 };
  SondeScopeCell *self = SONDE_SCOPE_CELL(widget);
  if (!self->row)
    return FALSE;
  const SondeDatabase *database =
      sonde_tree_get_costs(sonde_outline_get_tree(sonde_tree_model_get_outline(self->model)))
          ->tree->database;
  const SondeScope *scope = self->look.scope;
  g_autofree char *name = sonde_scope_dup_label(scope, MOST_CHARACTERS);
  g_autoptr(GString) text = g_string_new(name);
  if (self->look.site)
    g_string_append_printf(g_string_append_c(text, '\n'), _("Called at %s"), self->look.site->name);
  if (scope->file)
    g_string_append_printf(text, "\n%s", sonde_database_get_file(database, scope->file)->path);
  if (scope->module)
    g_string_append_printf(text, "\n%s", sonde_database_get_module(database, scope->module));
  gtk_tooltip_set_text(tooltip, text->str);
  return TRUE;
}

// No row makes the column wider: the name is cut instead, and the call's line before it.
static void measure(GtkWidget *widget, GtkOrientation orientation, int, int *least, int *natural,
                    int *, int *) {
  *least = *natural = orientation == GTK_ORIENTATION_HORIZONTAL
                          ? LEAST_WIDTH
                          : (int)fmax(ceil(1.45 * sonde_get_em(widget)), ICON_PIXELS);
}

static void append_icon(GtkWidget *widget, GtkSnapshot *picture, const char *name, double x,
                        int size) {
  g_autoptr(GtkIconPaintable) icon = gtk_icon_theme_lookup_icon(
      gtk_icon_theme_get_for_display(gtk_widget_get_display(widget)), name, NULL, size,
      gtk_widget_get_scale_factor(widget), GTK_TEXT_DIR_LTR, 0);
  GdkRGBA colour = sonde_get_foreground(widget);
  gtk_snapshot_save(picture);
  gtk_snapshot_translate(picture,
                         &GRAPHENE_POINT_INIT(x + (ICON_PIXELS - size) / 2.0,
                                              floor((gtk_widget_get_height(widget) - size) / 2.0)));
  gtk_symbolic_paintable_snapshot_symbolic(GTK_SYMBOLIC_PAINTABLE(icon), picture, size, size,
                                           (GdkRGBA[]){colour, colour, colour, colour}, 4);
  gtk_snapshot_restore(picture);
}

// A function's mark has its colour, and is hollow where the function was inlined.
static void append_mark(const SondeScopeCell *self, GtkSnapshot *picture, double x, double height) {
  enum { MARK_PIXELS = 10 };
  GdkRGBA colour = sonde_colour_to_rgba(self->look.colour);
  GskRoundedRect mark;
  gsk_rounded_rect_init_from_rect(&mark,
                                  &GRAPHENE_RECT_INIT(x + (ICON_PIXELS - MARK_PIXELS) / 2.0,
                                                      floor((height - MARK_PIXELS) / 2),
                                                      MARK_PIXELS, MARK_PIXELS),
                                  3);
  float thickness = self->look.kind == SONDE_KIND_INLINE ? 2 : (float)MARK_PIXELS / 2;
  gtk_snapshot_append_border(picture, &mark, (float[]){thickness, thickness, thickness, thickness},
                             (GdkRGBA[]){colour, colour, colour, colour});
}

static void snapshot(GtkWidget *widget, GtkSnapshot *picture) {
  enum { LEAST_SITE_WIDTH = 48, SMALL_ICON_PIXELS = 12 };
  static const char *const icons[SONDE_KIND_LINE + 1] = {
      [SONDE_KIND_ENTRY] = "system-run-symbolic",
      [SONDE_KIND_MODULE] = "package-x-generic-symbolic",
      [SONDE_KIND_FILE] = "text-x-generic-symbolic",
      [SONDE_KIND_LOOP] = "view-refresh-symbolic"};
  SondeScopeCell *self = SONDE_SCOPE_CELL(widget);
  const Look *look = &self->look;
  double x = (double)look->indent, width = gtk_widget_get_width(widget),
         height = gtk_widget_get_height(widget);
  self->site_box = (SondeBox){0};
  if (!look->scope || x + 3 * ICON_PIXELS > width)
    return;
  if (look->expander)
    append_icon(widget, picture, look->expander, x, ICON_PIXELS);
  if (sonde_kind_is_function(look->kind))
    append_mark(self, picture, x + ICON_PIXELS, height);
  else if (icons[look->kind])
    append_icon(widget, picture, icons[look->kind], x + ICON_PIXELS, SMALL_ICON_PIXELS);
  x += 2 * ICON_PIXELS + GAP_PIXELS;
  g_autofree char *label = sonde_scope_dup_label(look->scope, NAME_ROOM);
  x += sonde_append_text(picture, widget, label, (SondeBox){x, 0, width - x, height}, 0, FALSE) +
       2 * GAP_PIXELS;
  gboolean is_inlined = look->kind == SONDE_KIND_INLINE;
  g_autofree char *site =
      g_strconcat(is_inlined ? _("inlined") : "", is_inlined && look->site ? " · " : "",
                  look->site ? look->site->name : "", NULL);
  if (*site && width - x >= LEAST_SITE_WIDTH)
    self->site_box = (SondeBox){
        x, 0,
        sonde_append_text(picture, widget, site, (SondeBox){x, 0, width - x, height}, 0, TRUE),
        height};
}

static void finalize(GObject *object) {
  g_object_unref(SONDE_SCOPE_CELL(object)->model);
  G_OBJECT_CLASS(sonde_scope_cell_parent_class)->finalize(object);
}

static void sonde_scope_cell_class_init(SondeScopeCellClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->measure = measure;
  widget->snapshot = snapshot;
  widget->query_tooltip = query_tooltip;
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_LABEL);
  site_signal = g_signal_new("site-clicked", SONDE_TYPE_SCOPE_CELL, G_SIGNAL_RUN_LAST, 0, NULL,
                             NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void sonde_scope_cell_init(SondeScopeCell *self) {
  GtkGesture *click = gtk_gesture_click_new();
  g_signal_connect(click, "pressed", G_CALLBACK(on_pressed), self);
  g_signal_connect(click, "released", G_CALLBACK(on_released), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
}

GtkWidget *sonde_scope_cell_new(SondeTreeModel *model) {
  SondeScopeCell *self = g_object_new(SONDE_TYPE_SCOPE_CELL, NULL);
  self->model = g_object_ref(model);
  return GTK_WIDGET(self);
}
