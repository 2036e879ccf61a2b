/* Solids made around points: fitted spheres, boxes and ellipsoids, and convex hulls. */
#include "solid_models.h"

#include "geometry/convex/hull.h"
#include "geometry/fit/fit.h"

typedef struct hull_tag {
    model_tag tag;
    graze_reals points;
    bool position_defined, decompose;
} hull_tag;

static graze_status explain_failure(const draft *self, graze_status status) {
    return status == GRAZE_BAD_INPUT
               ? gz_refuse(self->component, "its points are too far out to wrap a shape around")
               : status;
}

static graze_status fit(gz_shape_kind kind, graze_reals points, gz_oriented_fit *fitted) {
    const size_t count = points.count / 3;
    if (kind == GZ_SPHERE) {
        const gz_ball ball = gz_fit_smallest_sphere(points.values, count);
        *fitted = (gz_oriented_fit){{ball.center, GZ_QUAT_IDENTITY},
                                    {ball.radius, ball.radius, ball.radius}};
        return GRAZE_OK;
    }
    return (kind == GZ_BOX ? gz_fit_obb : gz_fit_ellipsoid)(points.values, count, fitted);
}

graze_status fit_around_file(const draft *self, const char *size) {
    if (gz_given(self->component, size)) {
        return gz_refuse(self->component, "give \"filename\" or \"%s\", not both", size);
    }
    const gz_mesh *mesh;
    GZ_TRY(mesh_in_file(self, &mesh));
    gz_shared *shared;
    GZ_TRY(share_made(self, &mesh, sizeof mesh, &shared));
    gz_oriented_fit *fitted = shared->made;
    if (!fitted) {
        GZ_NEED(fitted = GZ_NEW(shared->arena, gz_oriented_fit, 1));
        GZ_TRY(explain_failure(self, fit(self->model->kind, mesh->points, fitted)));
        shared->made = fitted;
    }
    gz_shape *shape;
    GZ_TRY(allocate_shapes(self, &shape));
    shape->size = fitted->size;
    return place_within(self, fitted->pose);
}

static graze_status find_hull(const draft *self, graze_reals written, const gz_hull **hull) {
    if (!self->tag->filename == !written.count) {
        return gz_refuse(self->component, "it needs either \"points\" or \"filename\"");
    }
    const gz_mesh spelt_out = {.points = written}, *mesh;
    GZ_TRY(written.count ? scaled_mesh(self, &spelt_out, &mesh) : mesh_in_file(self, &mesh));
    const graze_reals points = mesh->points;
    /* Points that are spelt out are known by their values, a file's by their address. */
    const void *key = written.count ? (const void *)points.values : &points;
    const size_t size = written.count ? points.count * sizeof(double) : sizeof points;
    gz_shared *shared;
    GZ_TRY(share_made(self, key, size, &shared));
    if (!(*hull = shared->made)) {
        GZ_TRY(explain_failure(
            self, gz_hull_build(shared->arena, points.values, points.count / 3, hull)));
        shared->made = (void *)*hull;
    }
    return GRAZE_OK;
}

/* Bullet's model takes its points in the world, and moves its frame to their mean. */
static graze_status move_frame_to_points(const draft *self, graze_reals points) {
    const gz_state *state = self->model->state;
    if (state->size != 1) {
        return gz_refuse(self->component,
                         "without \"positionDefined\" its state must have one frame, not %u",
                         state->size);
    }
    const gz_vec3 mean = gz_fit_centroid_sphere(points.values, points.count / 3).center;
    gz_store_pose(state->x, (gz_pose){mean, GZ_QUAT_IDENTITY});
    return place_within(self, (gz_pose){gz_neg(mean), GZ_QUAT_IDENTITY});
}

static graze_status build_hull(void *instance, gz_component *component, gz_engine *engine) {
    const hull_tag *given = instance;
    draft self;
    GZ_TRY(begin_model(&self, &given->tag, component, engine, GZ_HULL, ON_FRAMES));
    const gz_hull *hull;
    GZ_TRY(find_hull(&self, given->points, &hull));
    if (given->decompose) {
        gz_warn(component,
                "\"computeConvexHullDecomposition\" is not supported: one hull wraps "
                "all the points" GZ_HINT "a TriangleCollisionModel keeps a concave shape");
    }
    if (!self.placed && !given->position_defined && gz_written(component, "CHPoints")) {
        GZ_TRY(move_frame_to_points(&self, given->points));
    }
    gz_shape *shapes;
    GZ_TRY(allocate_shapes(&self, &shapes));
    for (uint32_t i = 0; i < self.model->element_count; i++) {
        shapes[i].hull = hull;
    }
    return GRAZE_OK;
}

static const graze_attribute hull_attributes[] = {
    GRAZE_ATTRIBUTE(hull_tag, points, "points", GRAZE_REALS, NULL, "The points to wrap.",
                    .aliases = "CHPoints", .width = 3, .unit = "m"),
    FILE_ROWS("A mesh to wrap, in place of points."),
    MODEL_ROWS,
    MARGIN_ROW,
    GRAZE_ATTRIBUTE(hull_tag, position_defined, "positionDefined", GRAZE_BOOL, "false",
                    "With CHPoints on a MechanicalObject, false moves the frame to their mean."),
    GRAZE_ATTRIBUTE(hull_tag, decompose, "computeConvexHullDecomposition", GRAZE_BOOL, "false",
                    "Gives a warning: the shape stays one hull."),
    GZ_INERT("concavityThreeshold drawConvexHullDecomposition computeNormals"),
};

GZ_COMPONENT(hull_model, hull_tag, "ConvexHullCollisionModel",
             "ConvexHull" BULLET_NAMES("ConvexHull"), "The convex hull of some points.",
             hull_attributes, MODEL_BUILDER, .flags = GZ_BUILD_ONLY | GZ_OWN_TAG,
             .build = build_hull);
