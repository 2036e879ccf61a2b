/* A shape's support points against one another: none may lie beyond another's plane. Its faces are
 * held to the same planes. */
#include "cli/kit/kinds.h"
#include "step/guest.h"

#include <graze/shape.h>

enum {
    LATTICE =
        26, /* The first directions are the axes and diagonals, where formulas tend to fail. */
    DIRECTIONS = 250
};

static const double least_cosine = 0.9; /* That of the manifolds. */

typedef struct inspection {
    graze_shape functions;
    const void *instance;
    gz_finding *finding;
    graze_vec3 directions[DIRECTIONS], points[DIRECTIONS];
    double slack;
} inspection;

static gz_fault blame(const inspection *self, graze_vec3 d, const char *what) {
    return gz_blame(self->finding, GZ_WRONG_ANSWER, "%s, for the direction (%.9g %.9g %.9g)", what,
                    d.x, d.y, d.z);
}

/* The first direction along which it lies beyond the support point, or null. */
static const graze_vec3 *plane_passed(const inspection *self, graze_vec3 point) {
    for (size_t i = 0; i < DIRECTIONS; i++) {
        if (!(graze_dot(self->directions[i], graze_minus(point, self->points[i])) <= self->slack)) {
            return &self->directions[i];
        }
    }
    return NULL;
}

static bool is_farthest(const inspection *self, graze_vec3 d, graze_vec3 point) {
    return graze_dot(d, graze_minus(self->functions.support(self->instance, d), point)) <=
           self->slack;
}

/* Null for a sound one. */
static const char *flaw_of_polygon(const inspection *self, graze_vec3 d,
                                   const graze_corner *corners, uint32_t count) {
    graze_vec3 area = {0, 0, 0};
    for (uint32_t k = 2; k < count; k++) {
        area = graze_plus(area, graze_cross(graze_minus(corners[k - 1].at, corners[0].at),
                                            graze_minus(corners[k].at, corners[0].at)));
    }
    const graze_vec3 normal = graze_unit_or(area, graze_v3(0, 0, 0));
    if (graze_dot(normal, d) < least_cosine - 1e-9) {
        return graze_dot(normal, d) < 0 ? "a face runs clockwise"
                                        : "a face leans by more than `least_cosine` allows";
    }
    for (uint32_t k = 0; k < count; k++) {
        if (!is_farthest(self, normal, corners[k].at)) {
            return "a face is not flat, or not on the surface";
        }
    }
    return NULL;
}

static gz_fault inspect_face(const inspection *self, graze_vec3 d) {
    graze_corner corners[2 * GRAZE_FACE_ROOM]; /* So that too many are a finding, not a crash. */
    const uint32_t count = self->functions.face(self->instance, d, least_cosine, corners);
    if (count > GRAZE_FACE_ROOM) {
        return blame(self, d, "a face has more corners than GRAZE_FACE_ROOM");
    }
    for (uint32_t k = 0; k < count; k++) {
        bool repeats = corners[k].id > UINT8_MAX;
        for (uint32_t other = 0; other < k; other++) {
            repeats |= corners[other].id == corners[k].id;
        }
        GZ_PASS(repeats ? blame(self, d, "a corner's id is repeated, or above 255") : GZ_NO_FAULT);
        GZ_PASS(plane_passed(self, corners[k].at)
                    ? blame(self, d, "a corner lies outside the shape")
                    : GZ_NO_FAULT);
    }
    const char *flaw = count > 2 ? flaw_of_polygon(self, d, corners, count) : NULL;
    if (count && count <= 2 && !is_farthest(self, d, corners[0].at) &&
        !is_farthest(self, d, corners[count - 1].at)) {
        flaw = "an edge does not reach the support point";
    }
    return flaw ? blame(self, d, flaw) : GZ_NO_FAULT;
}

gz_fault gz_inspect_shape(graze_simulation *simulation, gz_component *component,
                          gz_finding *finding) {
    inspection self = {.instance = gz_guest_instance(component), .finding = finding};
    gz_guest_table(component->class, GRAZE_SHAPE_ID, GRAZE_SHAPE_VERSION, &self.functions,
                   sizeof self.functions);
    uint64_t seed = graze_hash(simulation);
    for (int i = 0; i < DIRECTIONS; i++) {
        const int cell = i + (i >= LATTICE / 2), x = cell % 3, y = cell / 3 % 3, z = cell / 9;
        const graze_vec3 d = self.directions[i] =
            i < LATTICE ? graze_unit_or(graze_v3(x - 1, y - 1, z - 1), graze_v3(0, 1, 0))
                        : gz_any_direction(&seed);
        self.points[i] = self.functions.support(self.instance, d);
        if (!isfinite(graze_length(self.points[i]))) {
            return blame(&self, d, "its support point is not finite");
        }
        self.slack = gz_max(self.slack, 1e-9 * graze_length(self.points[i]));
    }
    for (size_t i = 0; i < DIRECTIONS; i++, finding->checks++) {
        const graze_vec3 *passed = plane_passed(&self, self.points[i]);
        GZ_PASS(passed ? blame(&self, *passed,
                               "another of its points is farther than its support point")
                       : GZ_NO_FAULT);
    }
    for (size_t i = 0; self.functions.face && i < DIRECTIONS; i++) {
        GZ_PASS(inspect_face(&self, self.directions[i]));
    }
    return GZ_NO_FAULT;
}
