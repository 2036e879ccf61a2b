/* A contact across a gap stops a body at its plane, which has no end, and so would also stop one
 * that passes by. A small island takes intervals so brief that this cannot matter. In a larger one,
 * such a contact is checked by a sweep. */
#include "solver.h"

#include "geometry/convex/impact.h"
#include "world/element.h"

/* Of the thinner body's thickness: the shapes touch within this gap. */
static const double touching = 0.005;

bool passes_by(const solver *self, const touch_link *link, gz_vec3 way, double leeway) {
    const double tolerance = touching * thickness_of(self, link);
    const gz_sweep a = {.start = gz_model_element(gz_model_at(self->world, link->touch.a), 0)};
    const gz_sweep b = {gz_model_element(gz_model_at(self->world, link->touch.b), 0), .move = way};
    gz_impact impact;
    return !gz_time_of_impact(&a, &b, gz_max(rest_gap_of(self, link), 0) + leeway, tolerance,
                              &impact);
}
