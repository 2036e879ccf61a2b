/* Refusing null arguments. */
#pragma once

#include "scene/simulation.h"

/* A null context, simulation or broad phase has no callback to tell. */
#define GZ_REQUIRE_HANDLE(handle) GZ_TRY((handle) ? GRAZE_OK : GRAZE_BAD_INPUT)

/* Returns from a public function, with an error that names it and the argument. */
#define GZ_REQUIRE(report, argument)                                                               \
    GZ_TRY((argument) ? GRAZE_OK                                                                   \
                      : gz_error(report, GZ_NOWHERE, "the `%s` given to %s is null", #argument,    \
                                 __func__))

static inline gz_report *gz_report_of(graze_simulation *simulation) {
    return &simulation->engine.runtime.report;
}
