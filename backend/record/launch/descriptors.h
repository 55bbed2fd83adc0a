// What a supervisor does about the descriptors of its own process.
#pragma once

// Where a standard descriptor is closed, no file of ours may take its place. Call this first.
void sonde_fill_standard_descriptors(void);

// The far end of a pipe must see it close when its real user closes it. Lets go of the first
// `n_standard` descriptors, and of all inherited ones above stderr.
void sonde_release_inherited_descriptors(int n_standard);

void sonde_close_descriptors_from(int first);

// The supervisor keeps a few descriptors for each thread that it watches.
void sonde_raise_descriptor_limit(void);
