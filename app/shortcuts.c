#include "shortcuts.h"

#include <glib/gi18n.h>

static const SondeShortcut application_keys[] = {
    {"<Control>o", "win.open", N_("Open a run")},
    {"<Control><Shift>o", "win.open-file", N_("Open a file of a run")},
    {"<Control><Shift>r", "win.show-record", N_("Show the record page")},
    {"<Control>r", "win.record", N_("Record, or record again")},
    {"<Control>period", "win.stop", N_("Stop recording")},
    {"<Control>d", "win.compare", N_("Compare with the recording before")},
    {"<Control><Shift>d", "win.compare-with", N_("Compare with another run")},
    {"F5", "win.reload", N_("Reload the run")},
    {"<Alt>Home", "win.show-start", N_("Show the start page")},
    {"<Control>question", "win.show-shortcuts", N_("Keyboard shortcuts")},
    {"<Control>n", "app.new-window", N_("New window")},
    {"<Control>w", "window.close", N_("Close the window")},
    {"<Control>q", "app.quit", N_("Quit")},
    {0}};

static const SondeShortcut run_keys[] = {{"<Alt>1", "run.page::overview", N_("Overview")},
                                         {"<Alt>2", "run.page::profile", N_("Profile")},
                                         {"<Alt>3", "run.page::timeline", N_("Timeline")},
                                         {"<Alt>4", "run.page::parallel", N_("Parallel")},
                                         {"<Alt>5", "run.page::stacks", N_("Stacks")},
                                         {"<Alt>6", "run.page::details", N_("Details")},
                                         {0}};

static const SondeShortcut selection_keys[] = {
    {"<Control>t", "selection.pick", N_("Select ranks and threads")},
    {"<Control><Shift>t", "selection.all", N_("Select everything")},
    {0}};

static const SondeShortcut overview_keys[] = {
    {"<Control>e", "overview.export", N_("Export as a web page")},
    {"<Control>c", "overview.copy", N_("Copy"), TRUE},
    {0}};

static const SondeShortcut profile_keys[] = {
    {"<Control>1", "profile.tab::top-down", N_("Top-down tree")},
    {"<Control>2", "profile.tab::bottom-up", N_("Bottom-up tree")},
    {"<Control>3", "profile.tab::flat", N_("Flat tree")},
    {"<Control>4", "profile.tab::flame", N_("Flame graph")},
    {"<Control>5", "profile.detail::plot", N_("Plot")},
    {"<Control>6", "profile.detail::callers", N_("Callers")},
    {"<Control>7", "profile.detail::callees", N_("Callees")},
    {"<Control>8", "profile.pop-up::plot", N_("Choose what to plot")},
    {"<Control>u", "profile.code::source", N_("Source")},
    {"<Control>i", "profile.code::assembly", N_("Assembly")},
    {"<Control>h", "profile.hot-path", N_("Follow the hot path")},
    {"<Alt>Down", "profile.zoom-in", N_("Zoom in or out")},
    {"<Alt>Up", "profile.zoom-out"},
    {"<Alt>Right", "profile.flatten", N_("Flatten or unflatten")},
    {"<Alt>Left", "profile.unflatten"},
    {"<Control>j", "profile.call-site", N_("Show the call")},
    {"<Control><Shift>j", "profile.callee", N_("Show the called function")},
    {"<Control>f", "profile.find", N_("Find")},
    {"<Control>g", "profile.find-next(1)", N_("Next or previous match")},
    {"<Control><Shift>g", "profile.find-next(-1)"},
    {"<Control>l", "profile.pop-up::filters", N_("Filters")},
    {"<Control><Shift>l", "profile.fold-system", N_("Fold system libraries")},
    {"<Control>m", "profile.new-metric", N_("Add a derived metric")},
    {"<Control><Shift>m", "profile.pop-up::metrics", N_("List the derived metrics")},
    {"<Control>k", "profile.pop-up::columns", N_("Choose the columns")},
    {"<Control><Shift>k", "profile.statistics", N_("Statistics across ranks")},
    {"<Control>plus|<Control>equal", "profile.text-size(1)", N_("Larger, smaller or usual text")},
    {"<Control>minus", "profile.text-size(-1)"},
    {"<Control>0", "profile.text-size(0)"},
    {"<Control>s", "profile.export-table::shown", N_("Export the tree as shown")},
    {"<Control><Shift>s", "profile.export-table::whole", N_("Export the whole tree")},
    {"<Control>e", "profile.pop-up::export", N_("Other exports")},
    {0}};

static const SondeShortcut table_keys[] = {
    {"Right", "table.expand", N_("Expand or collapse")},
    {"Left", "table.collapse"},
    {"<Control>Right", "table.sort(1)", N_("Sort by the next or previous column")},
    {"<Control>Left", "table.sort(-1)"},
    {"<Control>Up|<Control>Down", "table.sort(0)", N_("Reverse the order")},
    {"<Control>c", "table.copy", N_("Copy")},
    {"<Shift>F10|Menu", "table.menu", N_("Open the row’s menu")},
    {0}};

static const SondeShortcut flame_keys[] = {{"Left", "flame.move::left", N_("Move")},
                                           {"Right", "flame.move::right"},
                                           {"Up", "flame.move::up"},
                                           {"Down", "flame.move::down"},
                                           {"Return|KP_Enter", "flame.zoom", N_("Zoom in")},
                                           {"Home|Escape", "flame.home", N_("See everything")},
                                           {"<Control>c", "flame.copy", N_("Copy")},
                                           {0}};

static const SondeShortcut timeline_keys[] = {
    {"<Control>plus|<Control>equal", "timeline.zoom(1)", N_("Zoom in or out")},
    {"<Control>minus", "timeline.zoom(-1)"},
    {"<Control>0", "timeline.home", N_("See everything")},
    {"<Control>z", "timeline.undo", N_("Undo or redo a move")},
    {"<Control><Shift>z", "timeline.redo"},
    {"<Control>1", "timeline.colour::function", N_("Colour by function or by state")},
    {"<Control>2", "timeline.colour::state"},
    {"<Control>5", "timeline.lower::depths", N_("Depths")},
    {"<Control>6", "timeline.lower::summary", N_("Summary")},
    {"<Control>b", "timeline.pop-up::positions", N_("Save or return to a position")},
    {"<Control>k", "timeline.pop-up::colours", N_("Set colours")},
    {"<Control>e", "timeline.pop-up::options", N_("Options and exports")},
    {"<Control>j", "timeline.show-frame::row", N_("Go to the cursor’s row in the tree")},
    {"<Control>u", "timeline.show-frame::source", N_("Go to the cursor’s source")},
    {"<Control>c", "timeline.copy", N_("Copy")},
    {"<Control>s", "timeline.export-data::csv", N_("Export as CSV")},
    {0}};

static const SondeShortcut rows_keys[] = {
    {"plus|equal|KP_Add", "timeline.zoom(1)", N_("Zoom in time")},
    {"minus|KP_Subtract", "timeline.zoom(-1)"},
    {"Page_Up", "timeline.zoom-rows(1)", N_("Zoom in rows")},
    {"Page_Down", "timeline.zoom-rows(-1)"},
    {"Left", "timeline.pan::left", N_("Move")},
    {"Right", "timeline.pan::right"},
    {"Up", "timeline.pan::up"},
    {"Down", "timeline.pan::down"},
    {"<Shift>Left", "timeline.cursor::left", N_("Move the cursor")},
    {"<Shift>Right", "timeline.cursor::right"},
    {"<Shift>Up", "timeline.cursor::up"},
    {"<Shift>Down", "timeline.cursor::down"},
    {"Home", "timeline.home", N_("See everything")},
    {"Return|KP_Enter", "timeline.select-seen", N_("Select the time in sight")},
    {"z", "timeline.zoom-to-selection", N_("Zoom to the selection")},
    {"comma", "timeline.depth(-1)", N_("Change the depth")},
    {"period", "timeline.depth(1)"},
    {"Escape", "timeline.clear-highlight", N_("End the highlight")},
    {0}};

static const SondeShortcut parallel_keys[] = {
    {"plus|equal|KP_Add", "parallel.zoom(1)", N_("Zoom the matrix in, out or back")},
    {"minus|KP_Subtract", "parallel.zoom(-1)"},
    {"0|KP_0", "parallel.zoom(0)"},
    {"<Control>c", "parallel.copy", N_("Copy")},
    {0}};

const SondeKeyGroupInfo sonde_key_groups[] = {
    [SONDE_KEYS_APPLICATION] = {N_("General"), application_keys},
    [SONDE_KEYS_RUN] = {N_("Pages"), run_keys},
    [SONDE_KEYS_SELECTION] = {N_("Selection"), selection_keys},
    [SONDE_KEYS_OVERVIEW] = {N_("Overview"), overview_keys},
    [SONDE_KEYS_PROFILE] = {N_("Profile"), profile_keys},
    [SONDE_KEYS_TABLE] = {N_("In a Tree"), table_keys, TRUE},
    [SONDE_KEYS_FLAME] = {N_("In the Flame Graph"), flame_keys, TRUE},
    [SONDE_KEYS_TIMELINE] = {N_("Timeline"), timeline_keys},
    [SONDE_KEYS_ROWS] = {N_("In the Timeline’s Rows"), rows_keys, TRUE},
    [SONDE_KEYS_PARALLEL] = {N_("Parallel"), parallel_keys, TRUE},
};

void sonde_add_shortcuts(gpointer widget, SondeKeyGroup group) {
  const SondeKeyGroupInfo *info = &sonde_key_groups[group];
  for (gboolean is_local = FALSE; is_local <= TRUE; is_local++) {
    GtkEventController *controller = gtk_shortcut_controller_new();
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(controller),
                                      is_local ? GTK_SHORTCUT_SCOPE_LOCAL
                                               : GTK_SHORTCUT_SCOPE_GLOBAL);
    // Lists and panes have uses of their own for the arrow keys.
    gtk_event_controller_set_propagation_phase(controller,
                                               is_local ? GTK_PHASE_CAPTURE : GTK_PHASE_BUBBLE);
    for (const SondeShortcut *given = info->shortcuts; given->trigger; given++) {
      g_autofree char *name = NULL;
      g_autoptr(GVariant) target = NULL;
      if ((given->is_local || info->is_local) != is_local ||
          !g_action_parse_detailed_name(given->action, &name, &target, NULL))
        continue;
      GtkShortcut *shortcut = gtk_shortcut_new(gtk_shortcut_trigger_parse_string(given->trigger),
                                               gtk_named_action_new(name));
      gtk_shortcut_set_arguments(shortcut, target);
      gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(controller), shortcut);
    }
    gtk_widget_add_controller(widget, controller);
  }
}

void sonde_add_application_shortcuts(GtkApplication *application) {
  for (const SondeShortcut *given = application_keys; given->trigger; given++)
    gtk_application_set_accels_for_action(application, given->action,
                                          (const char *[]){given->trigger, NULL});
}
