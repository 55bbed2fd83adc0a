// One of the timeline's pictures over time, which the pointer can zoom, pan and select in: the
// rows, their summary, or the depths of the cursor's row.
#pragma once

#include "timeline.h"
#include "trace-canvas.h"

#define SONDE_TYPE_TIMELINE_VIEW (sonde_timeline_view_get_type())
G_DECLARE_FINAL_TYPE(SondeTimelineView, sonde_timeline_view, SONDE, TIMELINE_VIEW, GtkDrawingArea)

// What a drag does.
typedef enum { SONDE_TOOL_SELECT, SONDE_TOOL_PAN, SONDE_TOOL_ZOOM } SondeTool;

void sonde_timeline_view_show(SondeTimelineView *view, SondeTimeline *timeline,
                              SondeTimelineKind kind);
void sonde_timeline_view_set_tool(SondeTimelineView *view, SondeTool tool);
