/* Which test two models get, and which of them comes first. */
#include "method.h"

static bool is_placed_solid(const graze_model *model) {
    return model->flags & GRAZE_MODEL_PLACED && model->kind >= GRAZE_SPHERES;
}

/* The pairs that SOFA's box and capsule plugin adds. It has none for its cylinders. */
static bool has_plugin_test(const method *self, uint32_t a, uint32_t b) {
    if (a == GRAZE_CAPSULES && (b == GRAZE_LINES || b == GRAZE_TRIANGLES)) {
        return self->kind == NEW_PROXIMITY;
    }
    if (a == GRAZE_TRIANGLES && b == GRAZE_BOXES) {
        return self->kind == NEW_PROXIMITY;
    }
    return (a == GRAZE_CAPSULES || a == GRAZE_SPHERES || a == GRAZE_BOXES) &&
           (b == GRAZE_CAPSULES || b == GRAZE_SPHERES || b == GRAZE_BOXES);
}

element_test test_between(const method *self, const graze_model *a, const graze_model *b) {
    const bool tabled = (int)a->kind < TABLED_KINDS && (int)b->kind < TABLED_KINDS;
    if (tabled && self->tests[a->kind][b->kind] != NO_TEST) {
        const bool untested = self->kind == LOCAL_MIN_DISTANCE && a->kind != b->kind &&
                              (is_rigid_sphere(a) || is_rigid_sphere(b));
        return untested ? NO_TEST : self->tests[a->kind][b->kind];
    }
    if (tabled && self->kind != DISCRETE) {
        return NO_TEST;
    }
    /* Graze's own shapes meet everything, under any method. */
    const bool own_shape = is_placed_solid(a) || is_placed_solid(b);
    if (a->kind == GRAZE_PLANES && b->kind == GRAZE_PLANES) {
        return NO_TEST;
    }
    return own_shape || has_plugin_test(self, a->kind, b->kind) ? SOLIDS : NO_TEST;
}

static int precedence(const graze_model *model) {
    static const int by_kind[GRAZE_SHAPES + 1] = {
        [GRAZE_CAPSULES] = 10, [GRAZE_TRIANGLES] = 9, [GRAZE_LINES] = 8,      [GRAZE_SPHERES] = 7,
        [GRAZE_POINTS] = 5,    [GRAZE_CYLINDERS] = 4, [GRAZE_ELLIPSOIDS] = 3, [GRAZE_HULLS] = 2,
        [GRAZE_SHAPES] = 2,    [GRAZE_BOXES] = 1,
    };
    return by_kind[model->kind < GRAZE_SHAPES ? model->kind : GRAZE_SHAPES] -
           is_rigid_sphere(model);
}

uint32_t order_models(const void *instance, const graze_model *a, const graze_model *b) {
    const method *self = instance;
    if (a == b && a->flags & GRAZE_MODEL_BESIDE_FACES) {
        return GRAZE_NO_TEST; /* Its node's lines or triangles keep these points apart. */
    }
    /* Between equals, SOFA puts the later model first. */
    const bool as_given = a == b || precedence(a) > precedence(b);
    if (test_between(self, as_given ? a : b, as_given ? b : a) == NO_TEST) {
        return GRAZE_NO_TEST;
    }
    return as_given ? GRAZE_AS_GIVEN : GRAZE_SWAPPED;
}
