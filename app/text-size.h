// The size of the text in trees and code, which all windows share and remember.
#pragma once

void sonde_apply_text_size(void);

// A step up or down, or with 0 back to the usual size.
void sonde_step_text_size(int step);
