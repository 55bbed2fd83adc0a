// A searchable list of a run's threads, each with a check mark that takes it into the selection.
#pragma once

#include "run.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_THREAD_LIST (sonde_thread_list_get_type())
G_DECLARE_FINAL_TYPE(SondeThreadList, sonde_thread_list, SONDE, THREAD_LIST, GtkBox)

void sonde_thread_list_show(SondeThreadList *list, SondeRun *run);
