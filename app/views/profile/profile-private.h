// Shared by the files of the profile page.
#pragma once

#include "column-choice.h"
#include "commands.h"
#include "flame-view.h"
#include "neighbours-view.h"
#include "plot-view.h"
#include "profile-page.h"
#include "views/code/code-pane.h"
#include "views/tree/tree-table.h"

typedef enum {
  SONDE_TAB_TOP_DOWN,
  SONDE_TAB_BOTTOM_UP,
  SONDE_TAB_FLAT,
  SONDE_TAB_FLAME,
  SONDE_N_TABS
} SondeTab;
extern const char *const sonde_tab_names[];

typedef enum { SONDE_DETAIL_PLOT, SONDE_DETAIL_CALLERS, SONDE_DETAIL_CALLEES } SondeDetailTab;

typedef struct {
  SondeOutline *outline; // NULL until the tab is first shown. Its costs may be out of date.
  guint32 selected;
  gboolean has_chosen; // The user has moved the selection.
} SondeTabState;

struct _SondeProfilePage {
  AdwBin parent_instance;
  GtkStack *views, *details;
  AdwStatusPage *empty_page;
  SondeFlameView *flame;
  SondeCodePane *code;
  SondePlotView *plot;
  GtkWidget *plot_button;
  SondeNeighboursView *neighbours;
  GtkSearchBar *find_bar;
  GtkEditable *find_entry;
  GtkLabel *find_result;
  GtkMenuButton *filter_button, *columns_button, *metrics_button, *export_button, *column_button;
  GMenu *metrics_menu, *column_menu;
  GMenuModel *row_menu;
  SondeTreeTable *table;
  GActionMap *actions;

  SondeRun *run;
  SondeColumnChoice *columns;
  SondeTab tab;
  SondeTabState tabs[SONDE_N_TABS];
  SondeWork making;
  SondeMetrics *metrics; // Those that `column` is of.
  guint column; // What the side panes and the flame graph show: the last sorted by, or chosen.
  gconstpointer listed_metrics; // Those that the menus were filled from.
  SondeDetailTab detail;
  SondePlotKind plot_kind;

  // What was asked for before the tab's tree was there.
  gboolean owes_hot_path, owes_focus;
  SondeJump owed_jump;

  guint8 *matches; // By scope, while there is a search.
  GArray *found;   // Rows of the current tab, and how many were asked for:
  guint most_found;
};

// NULL while the current tab has no tree.
static inline SondeOutline *sonde_profile_get_outline(SondeProfilePage *self) {
  return self->tabs[self->tab].outline;
}

static inline guint32 sonde_profile_get_selected(SondeProfilePage *self) {
  return self->tabs[self->tab].selected;
}

// These two need an outline.
static inline SondeTree *sonde_profile_get_tree(SondeProfilePage *self) {
  return sonde_outline_get_tree(sonde_profile_get_outline(self));
}

static inline SondeRow sonde_profile_get_row(SondeProfilePage *self) {
  return sonde_tree_get_row(sonde_profile_get_tree(self), sonde_profile_get_selected(self));
}

// The current column, among the metrics of the current tree, which may be older.
guint sonde_profile_get_column(SondeProfilePage *self);

void sonde_profile_choose_tab(SondeProfilePage *self, SondeTab tab);

// After the current outline has changed shape.
void sonde_profile_show_tab(SondeProfilePage *self);
void sonde_profile_select(SondeProfilePage *self, guint32 row);

// `place` is the scope whose source to show, or NULL for the usual one.
void sonde_profile_update_panes(SondeProfilePage *self, const SondeScope *place);
void sonde_profile_follow_hot_path(SondeProfilePage *self);
void sonde_profile_show_call(SondeProfilePage *self, gboolean is_site);

void sonde_profile_add_actions(SondeProfilePage *self);
void sonde_profile_update_actions(SondeProfilePage *self);
void sonde_profile_update_menus(SondeProfilePage *self);

void sonde_profile_set_up_finding(SondeProfilePage *self);

// After the rows or their order have changed.
void sonde_profile_forget_found(SondeProfilePage *self);

// To the next match, or with -1 the one before. With 0 it stays on one.
void sonde_profile_step_found(SondeProfilePage *self, int step);
void sonde_profile_find_function(SondeProfilePage *self, guint32 scope);
