// Counts the entries of functions that were built with -finstrument-functions or -pg. Their call
// paths come from the stack itself, so exceptions and longjmp need no care.
#pragma once

// Once the settings are known.
void sonde_entries_set_up(void);
