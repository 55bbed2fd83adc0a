// Read-only code with costs in its gutter, or a notice in its place. Lines count from 1.
#pragma once

#include "cost-gutter.h"

#include <adwaita.h>

#define SONDE_TYPE_CODE_VIEW (sonde_code_view_get_type())
G_DECLARE_FINAL_TYPE(SondeCodeView, sonde_code_view, SONDE, CODE_VIEW, AdwBin)

// Signal: "line-chosen", with the line that the user has moved the cursor to.

// `path` tells the language. Without one there are no line numbers either.
void sonde_code_view_set_text(SondeCodeView *view, const char *text, const char *path);
void sonde_code_view_show_notice(SondeCodeView *view, const char *title, const char *text,
                                 gboolean can_locate);
SondeCostGutter *sonde_code_view_get_gutter(SondeCodeView *view);

// Shows the text, scrolls to a line, and takes away the marks of the last call.
void sonde_code_view_go_to(SondeCodeView *view, guint line);
void sonde_code_view_mark(SondeCodeView *view, guint line);
void sonde_code_view_dim(SondeCodeView *view, guint line);
