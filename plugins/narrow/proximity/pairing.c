/* Which test two models get, and which of them comes first. */
#include "method.h"

static bool is_placed_solid(const gz_model *model) {
    return model->flags & GZ_MODEL_PLACED && model->kind >= GZ_SPHERE;
}

/* The pairs that SOFA's box and capsule plugin adds. It has none for its cylinders. */
static bool has_plugin_test(const method *self, gz_shape_kind a, gz_shape_kind b) {
    if (a == GZ_CAPSULE && (b == GZ_LINE || b == GZ_TRIANGLE)) {
        return self->kind == NEW_PROXIMITY;
    }
    if (a == GZ_TRIANGLE && b == GZ_BOX) {
        return self->kind == NEW_PROXIMITY;
    }
    return (a == GZ_CAPSULE || a == GZ_SPHERE || a == GZ_BOX) &&
           (b == GZ_CAPSULE || b == GZ_SPHERE || b == GZ_BOX);
}

element_test test_between(const method *self, const gz_model *a, const gz_model *b) {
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
    if (a->kind == GZ_PLANE && b->kind == GZ_PLANE) {
        return NO_TEST;
    }
    return own_shape || has_plugin_test(self, a->kind, b->kind) ? SOLIDS : NO_TEST;
}

static int precedence(const gz_model *model) {
    static const int by_kind[GZ_SHAPE_KINDS] = {
        [GZ_CAPSULE] = 10, [GZ_TRIANGLE] = 9,  [GZ_LINE] = 8, [GZ_SPHERE] = 7, [GZ_POINT] = 5,
        [GZ_CYLINDER] = 4, [GZ_ELLIPSOID] = 3, [GZ_HULL] = 2, [GZ_BOX] = 1,
    };
    return by_kind[model->kind] - is_rigid_sphere(model);
}

gz_pair_order order_models(const gz_intersection *stage, const gz_model *a, const gz_model *b) {
    const method *self = (const method *)stage;
    if (a == b && a->kind == GZ_POINT && self->points.items[a->index].beside_faces) {
        return GZ_NO_TEST; /* Its node's lines or triangles keep these points apart. */
    }
    /* Between equals, SOFA puts the later model first. */
    const bool as_given = a == b || precedence(a) > precedence(b);
    if (test_between(self, as_given ? a : b, as_given ? b : a) == NO_TEST) {
        return GZ_NO_TEST;
    }
    return as_given ? GZ_AS_GIVEN : GZ_SWAPPED;
}
