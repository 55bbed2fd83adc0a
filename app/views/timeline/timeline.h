// The state that the parts of the timeline page share: the scene, its history and the cursor.
#pragma once

#include "query/scene.h"
#include "run.h"

#define SONDE_TYPE_TIMELINE (sonde_timeline_get_type())
G_DECLARE_FINAL_TYPE(SondeTimeline, sonde_timeline, SONDE, TIMELINE, GObject)

// Signals: "moved", for the viewport; "cursor-moved"; "changed", for the lens and the rows.

// Only this module writes the members.
struct _SondeTimeline {
  GObject parent_instance;
  SondeRun *run;
  SondeScene scene; // It has no lens until it has first been made.
  SondeFocus focus; // As it is wanted. The depth is G_MAXUINT until one has been chosen.
  char *order;      // The metric that sorts the rows, or NULL.
  gboolean shows_idle;
  guint n_idle; // Rows that are left out as such.
  guint cursor_row;
  double cursor_ns;
  GArray *past, *future; // SondeViewport

  gboolean is_awake, is_plain;
  double *activity;
  SondeWork making;
};

SondeTimeline *sonde_timeline_new(SondeRun *run);

// From now on it shows states, without the highlight.
void sonde_timeline_make_plain(SondeTimeline *timeline);

// It follows the run only while it is awake.
void sonde_timeline_set_awake(SondeTimeline *timeline, gboolean is_awake);

void sonde_timeline_set_depth(SondeTimeline *timeline, guint depth);
void sonde_timeline_set_by_state(SondeTimeline *timeline, gboolean is_by_state);
void sonde_timeline_set_order(SondeTimeline *timeline, const char *metric);
void sonde_timeline_set_shows_idle(SondeTimeline *timeline, gboolean shows_idle);

// A metric of the run's sheet, or SONDE_ORDER_BY_RANK.
guint sonde_timeline_get_order(const SondeTimeline *timeline);

// The rest need a lens. Call `remember` before a move that can be undone, or before a gesture.
void sonde_timeline_remember(SondeTimeline *timeline);
void sonde_timeline_move(SondeTimeline *timeline, SondeViewport viewport);
void sonde_timeline_undo(SondeTimeline *timeline, gboolean is_redo);

// Factors under 1 zoom in. The place stays where it is on the screen.
void sonde_timeline_zoom(SondeTimeline *timeline, double time_factor, double row_factor, double ns,
                         double row);

// By shares of what is in sight.
void sonde_timeline_pan(SondeTimeline *timeline, double time_share, double row_share);

void sonde_timeline_set_cursor(SondeTimeline *timeline, double row, double ns);
SondeCell sonde_timeline_get_cursor_cell(SondeTimeline *timeline);
