/* A host's memory that shows misuse: each block comes full of junk, between two canaries. There is
 * one guard in a process, which runs one experiment. */
#pragma once

#include "cli/kit/child.h"

/* From now on, its instances get their `allocate`, `release` and `scratch` from here. */
void gz_guard_class(gz_class *class);
/* Looks at every canary, and takes the scratch back. */
gz_fault gz_guard_end_pass(gz_finding *finding);
/* The same, once every instance is destroyed: what is still allocated has leaked. */
gz_fault gz_guard_conclude(gz_finding *finding);
/* All that the process has allocated, also by malloc. */
size_t gz_heap_bytes(void);
