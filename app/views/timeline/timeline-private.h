// Shared by the files of the timeline page.
#pragma once

#include "commands.h"
#include "mini-map.h"
#include "timeline-page.h"
#include "timeline-view.h"
#include "tracks-view.h"

struct _SondeTimelinePage {
  AdwBin parent_instance;
  SondeTimelineView *rows, *lower;
  SondeTracksView *tracks;
  SondeMiniMap *map;
  GtkSpinButton *depth;
  GtkWidget *highlight_chip, *idle_button;
  GtkLabel *highlight_name, *stack_place, *region_place;
  GtkListBox *stack, *shares;
  GtkMenuButton *positions_button, *colours_button, *options_button;
  GMenu *order_menu;
  GActionMap *actions;

  SondeTimeline *timeline;
  SondeTimelineKind lower_kind;
  GArray *frames;   // The SondeStackFrame at the cursor. They are of the scene's tree.
  GArray *measured; // The SondeShare that are listed.
  SondeWork measuring;
  guint measure_timer;
};

void sonde_timeline_page_add_actions(SondeTimelinePage *self);
void sonde_timeline_page_update_actions(SondeTimelinePage *self);

void sonde_timeline_page_set_up_panes(SondeTimelinePage *self);

// The place and the stack of the cursor, and the region's totals, as text.
char *sonde_timeline_page_describe(SondeTimelinePage *self);
