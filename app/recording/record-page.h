// The form that says what to record, beside the live output of the recording.
#pragma once

#include "batch.h"

#include <adwaita.h>

#define SONDE_TYPE_RECORD_PAGE (sonde_record_page_get_type())
G_DECLARE_FINAL_TYPE(SondeRecordPage, sonde_record_page, SONDE, RECORD_PAGE, AdwBin)

// Signal: "changed", when a recording has begun or ended. Gives its window the action
// "pick-process", which shows the page with the process picker over it.

// Records what the form says, or shows what is wrong with it.
void sonde_record_page_start(SondeRecordPage *page);

// Turns the form to a program: the example, which is not remembered, or the user's own.
void sonde_record_page_show_example(SondeRecordPage *page, gboolean is_example);
void sonde_record_page_stop(SondeRecordPage *page);

// The latest, or NULL.
SondeRecording *sonde_record_page_get_recording(SondeRecordPage *page);
gboolean sonde_record_page_is_recording(SondeRecordPage *page);

// Once a recording has ended: its run, or the scaling study of its series.
SondeOpening *sonde_record_page_open_result(SondeRecordPage *page);

// What was recorded last, against the recording before that.
gboolean sonde_record_page_can_compare(SondeRecordPage *page);
SondeOpening *sonde_record_page_open_comparison(SondeRecordPage *page);
