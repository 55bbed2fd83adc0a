// GTK 4.8 tells a screen reader only the class of a control without text. This gives each of those
// the name that a sighted user gets: its tooltip, or the hint in an empty entry.
#pragma once

void sonde_name_controls(void);
