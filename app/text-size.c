#include "text-size.h"

#include "settings.h"

#include <gtk/gtk.h>

enum { USUAL_PERCENT = 92, STEP_PERCENT = 8, LEAST_STEP = -4, MOST_STEP = 16 };

static int get_step(void) {
  int step = sonde_settings_get_number("text-size");
  return CLAMP(step, LEAST_STEP, MOST_STEP);
}

void sonde_apply_text_size(void) {
  static GtkCssProvider *style;
  if (!style)
    gtk_style_context_add_provider_for_display(gdk_display_get_default(),
                                               GTK_STYLE_PROVIDER(style = gtk_css_provider_new()),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  g_autofree char *rule =
      g_strdup_printf(".tree-table > listview, .source-view { font-size: %d%%; }",
                      USUAL_PERCENT + get_step() * STEP_PERCENT);
  gtk_css_provider_load_from_data(style, rule, -1);
}

void sonde_step_text_size(int step) {
  sonde_settings_set_number("text-size", step ? get_step() + step : 0);
  sonde_apply_text_size();
}
