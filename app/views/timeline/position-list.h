// A popover that saves the timeline's position with the run, and goes back to saved ones.
#pragma once

#include "timeline.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_POSITION_LIST (sonde_position_list_get_type())
G_DECLARE_FINAL_TYPE(SondePositionList, sonde_position_list, SONDE, POSITION_LIST, GtkPopover)

GtkWidget *sonde_position_list_new(SondeTimeline *timeline);
