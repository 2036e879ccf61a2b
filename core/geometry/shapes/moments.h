/* The volumes, centres and second moments of polyhedra. */
#pragma once

#include "geometry/concave/shells.h"

gz_moments gz_hull_moments(const gz_shape *shape);
/* Of a mesh's solids, and of its sheets. */
gz_moments gz_solid_moments(const gz_shells *mesh);
gz_moments gz_sheet_moments(const gz_shells *mesh);
