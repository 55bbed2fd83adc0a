#include "stacks-view.h"

#include "query/stacks.h"
#include "query/wording.h"

#include <glib/gi18n.h>

enum { MOST_GROUPS = 100, MOST_FRAMES = 60, NAME_ROOM = 50 };

static GtkWidget *new_notice(const char *title, const char *text) {
  g_autofree char *markup = g_markup_escape_text(text, -1);
  return g_object_new(ADW_TYPE_STATUS_PAGE, "icon-name", "media-playback-pause-symbolic", "title",
                      title, "description", markup, NULL);
}

static GtkWidget *new_frames(const SondeStackGroup *group) {
  g_autoptr(GString) markup = g_string_new(NULL);
  for (guint i = 0; i < MIN(group->frames->len, MOST_FRAMES); i++) {
    const SondeStackFrame *frame =
        &g_array_index(group->frames, SondeStackFrame, group->frames->len - 1 - i);
    g_autofree char *name = sonde_scope_dup_label(frame->function, NAME_ROOM);
    g_autofree char *line =
        g_markup_printf_escaped("%s%s  <span alpha='55%%'>%s</span>", i ? "\n" : "", name,
                                frame->line ? frame->line->name : "");
    g_string_append(markup, line);
  }
  if (group->frames->len > MOST_FRAMES)
    g_string_append(markup, "\n…");
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "selectable", TRUE, "ellipsize",
                                  PANGO_ELLIPSIZE_MIDDLE, NULL);
  gtk_label_set_markup(GTK_LABEL(label), markup->str);
  gtk_widget_set_focusable(label, FALSE);
  gtk_widget_add_css_class(label, "card");
  gtk_widget_add_css_class(label, "stack-frames");
  return label;
}

static AdwPreferencesGroup *new_section(const char *title, const char *text) {
  g_autofree char *title_markup = g_markup_escape_text(title, -1);
  g_autofree char *text_markup = g_markup_escape_text(text, -1);
  return g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title_markup, "description", text_markup,
                      NULL);
}

GtkWidget *sonde_stacks_view_new(const SondeCosts *costs) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) groups = sonde_group_stacks(costs->tree, &costs->selection, &error);
  if (!groups)
    return new_notice(_("No Trace"), _("This database does not say where its threads stood. Record "
                                       "the program with Sonde, or with “hpcrun -t”."));
  if (!groups->len)
    return new_notice(_("Every Thread Has Ended"),
                      _("Open a run while it is still going, to see where each thread stands."));
  AdwPreferencesPage *page = ADW_PREFERENCES_PAGE(adw_preferences_page_new());
  adw_preferences_page_add(
      page,
      new_section("", _("Where each thread was last seen, innermost call first. The rarest "
                        "stacks come first: in a deadlock, the odd one out is often the cause.")));
  for (guint i = 0; i < MIN(groups->len, MOST_GROUPS); i++) {
    const SondeStackGroup *group = &g_array_index(groups, SondeStackGroup, i);
    g_autofree char *threads = sonde_stack_group_describe_threads(group);
    g_autofree char *state = sonde_stack_group_describe_state(group);
    *threads = g_ascii_toupper(*threads);
    *state = g_ascii_toupper(*state);
    AdwPreferencesGroup *section = new_section(threads, state);
    adw_preferences_group_add(section, new_frames(group));
    adw_preferences_page_add(page, section);
  }
  if (groups->len > MOST_GROUPS)
    adw_preferences_page_add(
        page, new_section("", _("There are more. “sonde report --view stacks” prints them all.")));
  return GTK_WIDGET(page);
}
