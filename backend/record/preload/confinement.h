// A seccomp filter may end the process at any system call of this library's. So before one is
// installed, the library stops for good, and the supervisor goes on from outside.
#pragma once

// Call before the program's own system call.
void sonde_confinement_note_call(long number, long first, long second, long third);
