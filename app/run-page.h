// An open run: its pages, under its selection and a notice of whatever in it needs attention.
#pragma once

#include "run.h"

#include <adwaita.h>

#define SONDE_TYPE_RUN_PAGE (sonde_run_page_get_type())
G_DECLARE_FINAL_TYPE(SondeRunPage, sonde_run_page, SONDE, RUN_PAGE, AdwBin)

// Its pages are named "overview", "profile", "timeline", "parallel", "stacks" and "details".
SondeRunPage *sonde_run_page_new(SondeRun *run, const char *page);
AdwViewStack *sonde_run_page_get_pages(SondeRunPage *page);
