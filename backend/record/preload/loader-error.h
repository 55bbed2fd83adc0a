// A lookup frees the message of the program's last dlerror, which it may be about to print. These
// put the message aside, and back.
#pragma once

void sonde_loader_error_set_up(void);
void *sonde_loader_error_take(void);
void sonde_loader_error_restore(void *error);
