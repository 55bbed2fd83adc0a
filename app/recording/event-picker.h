// A searchable list of the events that work on this machine.
#pragma once

#include <adwaita.h>

// Signal: "picked", with the event's name.
#define SONDE_TYPE_EVENT_PICKER (sonde_event_picker_get_type())
G_DECLARE_FINAL_TYPE(SondeEventPicker, sonde_event_picker, SONDE, EVENT_PICKER, GtkPopover)
