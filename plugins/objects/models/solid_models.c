/* Spheres, boxes, capsules, cylinders and ellipsoids: the solids that are given by their sizes. */
#include "solid_models.h"

#include "graph/remesh.h"

typedef struct solid_tag {
    model_tag tag;
    graze_reals sizes, heights; /* For the first elements; the rest take the defaults. */
    double size, height, half_length;
    double axis[3];
} solid_tag;

graze_status allocate_shapes(const draft *self, gz_shape **shapes) {
    gz_model *model = self->model;
    if (!model->mesh) {
        model->element_count = self->placed ? 1 : model->state->size;
    }
    GZ_NEED(model->shapes = *shapes = GZ_NEW(&self->engine->arena, gz_shape, model->element_count));
    for (uint32_t i = 0; i < model->element_count; i++) {
        (*shapes)[i].kind = model->kind;
    }
    return GRAZE_OK;
}

static double listed_or(graze_reals list, size_t index, double fallback) {
    return index < list.count ? list.values[index] : fallback;
}

static gz_vec3 size_of(const solid_tag *solid, gz_shape_kind kind, size_t element) {
    if (kind == GZ_BOX || kind == GZ_ELLIPSOID) {
        return 3 * element < solid->sizes.count ? gz_load3(solid->sizes.values + 3 * element)
                                                : gz_v3(solid->size, solid->size, solid->size);
    }
    const double radius = listed_or(solid->sizes, element, solid->size);
    const double height = listed_or(solid->heights, element, solid->height);
    return kind == GZ_SPHERE ? gz_v3(radius, radius, radius) : gz_v3(radius, height / 2, radius);
}

/* The bodies of a Repeat are mostly alike, and one shape for all stays in the cache. */
static bool share_last_shape(const draft *self, gz_vec3 size) {
    enum {
        LOOK_BACK = 4
    };
    gz_model *model = self->model;
    for (uint32_t i = 1;
         i <= LOOK_BACK && i <= model->index - self->component->edit->first_model && self->placed;
         i++) {
        const gz_model *last = gz_model_at(&self->engine->world, model->index - i);
        if (last->element_count && last->shapes && last->kind == model->kind &&
            gz_length(gz_sub(last->shapes->size, size)) == 0) {
            model->shapes = last->shapes;
            model->element_count = 1;
            return true;
        }
    }
    return false;
}

static graze_status give_sizes(const draft *self, const solid_tag *solid, const char *list) {
    const gz_shape_kind kind = self->model->kind;
    const size_t listed = solid->sizes.count / (kind == GZ_BOX || kind == GZ_ELLIPSOID ? 3 : 1);
    if (self->placed && listed > 1) {
        return gz_refuse(self->component,
                         "\"%s\" gives %zu shapes, but here a model is one" GZ_HINT
                         "write a model for each, with its own \"center\"",
                         list, listed);
    }
    if (solid->tag.scale.count) {
        return gz_refuse(self->component, "\"scale\" applies only to a \"filename\"");
    }
    if (share_last_shape(self, size_of(solid, kind, 0))) {
        return GRAZE_OK;
    }
    gz_shape *shapes;
    GZ_TRY(allocate_shapes(self, &shapes));
    for (uint32_t i = 0; i < self->model->element_count; i++) {
        shapes[i].size = size_of(solid, kind, i);
    }
    return GRAZE_OK;
}

static graze_status build_sphere(void *instance, gz_component *component, gz_engine *engine) {
    const solid_tag *solid = instance;
    draft self;
    GZ_TRY(begin_model(&self, &solid->tag, component, engine, GZ_SPHERE, ON_POINTS | ON_FRAMES));
    return solid->tag.filename ? fit_around_file(&self, "radius")
                               : give_sizes(&self, solid, "listRadius");
}

static graze_status remesh_spheres(void *none, gz_component *component, gz_engine *engine,
                                   const gz_remesh *remesh) {
    (void)none;
    gz_model *model = component->product;
    GZ_NEED(model->shapes = gz_remap_array(&engine->arena, gz_point_map(remesh, model->state),
                                           model->shapes, model->element_count, sizeof(gz_shape)));
    model->element_count = model->state->size;
    return GRAZE_OK;
}

static graze_status build_box(void *instance, gz_component *component, gz_engine *engine) {
    const solid_tag *solid = instance;
    draft self;
    GZ_TRY(begin_model(&self, &solid->tag, component, engine, GZ_BOX, ON_FRAMES));
    return solid->tag.filename ? fit_around_file(&self, "extents")
                               : give_sizes(&self, solid, "extents");
}

static graze_status build_ellipsoid(void *instance, gz_component *component, gz_engine *engine) {
    solid_tag *solid = instance;
    draft self;
    GZ_TRY(begin_model(&self, &solid->tag, component, engine, GZ_ELLIPSOID, ON_FRAMES));
    solid->size = 1;
    return solid->tag.filename ? fit_around_file(&self, "radii")
                               : give_sizes(&self, solid, "radii");
}

static graze_status give_rod_sizes(const draft *self, solid_tag *solid) {
    if (gz_given(self->component, "halfLength")) {
        solid->height = 2 * solid->half_length;
    }
    return give_sizes(self, solid, "radii");
}

static graze_status build_capsule(void *instance, gz_component *component, gz_engine *engine) {
    solid_tag *solid = instance;
    draft self;
    GZ_TRY(begin_model(&self, &solid->tag, component, engine, GZ_CAPSULE, ON_POINTS | ON_FRAMES));
    if (!self.placed && self.model->state->kind == GZ_VEC3) {
        GZ_TRY(take_from_topology(&self, GZ_LINE));
    }
    return give_rod_sizes(&self, solid);
}

static graze_status build_cylinder(void *instance, gz_component *component, gz_engine *engine) {
    solid_tag *solid = instance;
    draft self;
    GZ_TRY(begin_model(&self, &solid->tag, component, engine, GZ_CYLINDER, ON_FRAMES));
    GZ_TRY(place_within(&self, (gz_pose){.rotation = gz_turn_y_to(gz_load3(solid->axis))}));
    return give_rod_sizes(&self, solid);
}

#define SIZE_ROW(field, name, type, fallback, ...)                                                 \
    GRAZE_ATTRIBUTE(solid_tag, field, name, type, fallback, __VA_ARGS__, .unit = "m",              \
                    .flags = GRAZE_NOT_NEGATIVE)

/* In Bullet the margin of these shapes lies inside their surface. */
#define SOLID_ROWS MODEL_ROWS, GZ_INERT("margin")

#define ROD_ROWS                                                                                   \
    SOLID_ROWS,                                                                                    \
        SIZE_ROW(size, "radius", GRAZE_REAL, "0.5", "The radius.", .aliases = "defaultRadius"),    \
        SIZE_ROW(half_length, "halfLength", GRAZE_REAL, "1",                                       \
                 "Half the straight part, which lies along y."),                                   \
        SIZE_ROW(height, "defaultHeight", GRAZE_REAL, "2",                                         \
                 "The whole straight part, in place of halfLength.", .aliases = "dafaultHeight"),  \
        SIZE_ROW(sizes, "radii", GRAZE_REALS, NULL, "The radii of the first elements.",            \
                 .aliases = "listCapsuleRadii"),                                                   \
        SIZE_ROW(heights, "heights", GRAZE_REALS, NULL,                                            \
                 "The whole straight parts of the first elements.")

static const graze_attribute sphere_attributes[] = {
    SIZE_ROW(size, "radius", GRAZE_REAL, "1", "The radius."),
    SIZE_ROW(sizes, "listRadius", GRAZE_REALS, NULL, "The radii of the first spheres."),
    FILE_ROWS("A mesh to fit the smallest sphere around, in place of a radius."),
    SOLID_ROWS,
    GZ_INERT("topology"),
};

static const graze_attribute box_attributes[] = {
    SIZE_ROW(sizes, "extents", GRAZE_REALS, NULL, "Half the sides of each box.", .width = 3),
    SIZE_ROW(size, "defaultExtent", GRAZE_REAL, "1", "Half the side of a box with no extents."),
    FILE_ROWS("A mesh to fit the box around, in place of extents."),
    SOLID_ROWS,
};

static const graze_attribute ellipsoid_attributes[] = {
    GRAZE_ATTRIBUTE(solid_tag, sizes, "radii", GRAZE_REALS, NULL,
                    "The radii along x, y and z; by default 1.", .width = 3, .unit = "m",
                    .flags = GRAZE_POSITIVE),
    FILE_ROWS("A mesh to fit the ellipsoid around, in place of radii."),
    MODEL_ROWS,
};

static const graze_attribute capsule_attributes[] = {ROD_ROWS, TOPOLOGY_ROW};

static const graze_attribute cylinder_attributes[] = {
    ROD_ROWS,
    GRAZE_ATTRIBUTE(solid_tag, axis, "defaultLocalAxis", GRAZE_REAL, "0 1 0",
                    "Its axis in its frame.", .width = 3, .flags = GRAZE_NOT_ALL_ZERO),
};

GZ_COMPONENT(sphere_model, solid_tag, "SphereCollisionModel",
             FORMER_NAMES("Sphere") BULLET_NAMES("Sphere"),
             "A sphere, or one at each point or frame.", sphere_attributes, MODEL_BUILDER,
             .flags = GZ_BUILD_ONLY, .build = build_sphere, .remesh = remesh_spheres);
MODEL_COMPONENT(box_model, solid_tag, "OBBCollisionModel", FORMER_NAMES("OBB") BULLET_NAMES("OBB"),
                "A box, or one at each frame.", box_attributes, build_box);
MODEL_COMPONENT(capsule_model, solid_tag, "CapsuleCollisionModel",
                "RigidCapsule RigidCapsuleModel RigidCapsuleCollisionModel "
                "RigidBulletCapsuleModel " FORMER_NAMES("Capsule") BULLET_NAMES("Capsule"),
                "A capsule, or one at each frame or along each edge.", capsule_attributes,
                build_capsule);
MODEL_COMPONENT(cylinder_model, solid_tag, "CylinderCollisionModel",
                FORMER_NAMES("Cylinder") BULLET_NAMES("Cylinder"),
                "A cylinder, or one at each frame.", cylinder_attributes, build_cylinder);
GZ_COMPONENT(ellipsoid_model, solid_tag, "EllipsoidCollisionModel", NULL,
             "An ellipsoid, or one at each frame.", ellipsoid_attributes, MODEL_BUILDER,
             .flags = GZ_BUILD_ONLY | GZ_OWN_TAG, .build = build_ellipsoid);
