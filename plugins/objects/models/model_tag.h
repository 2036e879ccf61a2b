/* What the collision model tags have in common. Each has two forms: SOFA's, with an element for
 * each point or frame of a MechanicalObject, and a placed one, under a RigidBody or no state. */
#pragma once

#include "graph/engine.h"
#include "graph/shared.h"

typedef struct model_tag {
    bool active, moving, simulated, self_collision, both_sides, sensor;
    double contact_distance, stiffness, friction, restitution, margin;
    double rolling, spinning, surface_velocity[3];
    const char *response, *layer, *collides_with, *filename;
    graze_indices groups;
    gz_component *topology;
    double center[3], orientation[4], rotation[3];
    graze_reals scale;
} model_tag;

/* The rows of every table. An instance begins with its model_tag. */
#define MODEL_ROW(...) GRAZE_ATTRIBUTE(model_tag, __VA_ARGS__)
#define MODEL_ROWS                                                                                 \
    MODEL_ROW(active, "active", GRAZE_BOOL, "true", "Whether it collides at all."),                \
        MODEL_ROW(moving, "moving", GRAZE_BOOL, "true",                                            \
                  "On a MechanicalObject, false freezes its bounds where they start."),            \
        MODEL_ROW(simulated, "simulated", GRAZE_BOOL, "true",                                      \
                  "False marks an obstacle. Two obstacles are never a pair."),                     \
        MODEL_ROW(self_collision, "selfCollision", GRAZE_BOOL, "false",                            \
                  "Whether it meets itself, and the models of its node that also say so."),        \
        MODEL_ROW(contact_distance, "contactDistance", GRAZE_REAL, "0",                            \
                  "Added to the gap at which its contacts rest.", .aliases = "proximity",          \
                  .unit = "m"),                                                                    \
        MODEL_ROW(stiffness, "contactStiffness", GRAZE_REAL, "10",                                 \
                  "Its factor of a penalty contact's stiffness.", .flags = GRAZE_NOT_NEGATIVE),    \
        MODEL_ROW(friction, "contactFriction", GRAZE_REAL, "0.5",                                  \
                  "Coulomb friction under ImpulseResponse. A pair uses the geometric mean.",       \
                  .flags = GRAZE_NOT_NEGATIVE),                                                    \
        MODEL_ROW(restitution, "contactRestitution", GRAZE_REAL, "0",                              \
                  "Bounce under ImpulseResponse, up to 1. A pair uses the larger.",                \
                  .flags = GRAZE_NOT_NEGATIVE),                                                    \
        MODEL_ROW(                                                                                 \
            rolling, "rollingFriction", GRAZE_REAL, "0",                                           \
            "The greatest torque against rolling, over the normal force. A pair uses the larger.", \
            .unit = "m", .flags = GRAZE_NOT_NEGATIVE | GZ_ADDED_LATER),                            \
        MODEL_ROW(spinning, "spinningFriction", GRAZE_REAL, "0",                                   \
                  "The same, against spin about the normal.", .unit = "m",                         \
                  .flags = GRAZE_NOT_NEGATIVE | GZ_ADDED_LATER),                                   \
        MODEL_ROW(surface_velocity, "surfaceVelocity", GRAZE_REAL, "0 0 0",                        \
                  "In its own axes: friction acts as if its surface slid so, as a belt does.",     \
                  .width = 3, .unit = "m/s", .flags = GZ_ADDED_LATER),                             \
        MODEL_ROW(sensor, "sensor", GRAZE_BOOL, "false",                                           \
                  "A sensor has no mass and pushes nothing. It only gives events.",                \
                  .flags = GZ_ADDED_LATER),                                                        \
        MODEL_ROW(response, "contactResponse", GRAZE_TEXT, NULL,                                   \
                  "Its own response, as Name or Name?a=1&b=2; nullptr for none."),                 \
        MODEL_ROW(groups, "group", GRAZE_INDICES, NULL,                                            \
                  "Models of different nodes that share one of these numbers do not collide."),    \
        MODEL_ROW(layer, "layer", GRAZE_TEXT, NULL, "The names of its layers; by default all."),   \
        MODEL_ROW(collides_with, "collidesWith", GRAZE_TEXT, NULL,                                 \
                  "The layers that it collides with; by default all."),                            \
        MODEL_ROW(center, "center", GRAZE_REAL, "0 0 0",                                           \
                  "Its place in its RigidBody, or in the world.", .width = 3, .unit = "m",         \
                  .flags = GZ_NOT_BY_SRC),                                                         \
        MODEL_ROW(orientation, "orientation", GRAZE_REAL, "0 0 0 1",                               \
                  "Its turn about its center, as a quaternion x y z w.", .width = 4,               \
                  .flags = GRAZE_NOT_ALL_ZERO | GZ_NOT_BY_SRC),                                    \
        MODEL_ROW(rotation, "rotation", GRAZE_REAL, "0 0 0",                                       \
                  "The same turn, about x, then y, then z.", .width = 3, .unit = "degrees",        \
                  .flags = GZ_NOT_BY_SRC),                                                         \
        GZ_INERT("numberOfContacts previous next"), GZ_LACKING("collisionElementActiver", "")

#define FILE_ROWS(help)                                                                            \
    MODEL_ROW(filename, "filename", GRAZE_FILE, NULL, help, .flags = GZ_NOT_BY_SRC),               \
        MODEL_ROW(scale, "scale", GRAZE_REALS, NULL,                                               \
                  "Multiplies its mesh: one factor, or one for each axis.",                        \
                  .flags = GRAZE_POSITIVE | GZ_NOT_BY_SRC)

#define TOPOLOGY_ROW                                                                               \
    MODEL_ROW(topology, "topology", GZ_LINK, NULL, "Its topology; by default the nearest.",        \
              .flags = GZ_LINK_TO(GZ_ROLE_TOPOLOGY))

#define MARGIN_ROW                                                                                 \
    MODEL_ROW(margin, "margin", GRAZE_REAL, "0", "Bullet's skin: added to contactDistance.",       \
              .unit = "m", .flags = GRAZE_NOT_NEGATIVE)

/* The names that a model had in earlier versions of SOFA, and in its Bullet plugin. */
#define FORMER_NAMES(shape) shape " " shape "Model T" shape "Model"
#define MESH_NAMES(shape) " " shape "Mesh " shape "MeshModel " shape "Set " shape "SetModel"
#define BULLET_NAMES(shape)                                                                        \
    " Bullet" shape " Bullet" shape "Model TBullet" shape "Model Bt" shape " Bt" shape "Model"

#define MODEL_BUILDER                                                                              \
    .role = GZ_ROLE_MODEL, .change = change_model,                                                 \
    .changeable = "active contactDistance contactStiffness contactFriction contactRestitution "    \
                  "rollingFriction spinningFriction surfaceVelocity layer collidesWith"
#define MODEL_COMPONENT(symbol, instance, name, aliases, summary, table, build_)                   \
    GZ_COMPONENT(symbol, instance, name, aliases, summary, table, MODEL_BUILDER,                   \
                 .flags = GZ_BUILD_ONLY, .build = (build_))

/* The kinds of MechanicalObject that may carry a model. */
enum {
    ON_POINTS = 1 << GZ_VEC3,
    ON_FRAMES = 1 << GZ_RIGID3,
};

/* A model being built. */
typedef struct draft {
    const model_tag *tag;
    gz_component *component;
    gz_engine *engine;
    gz_model *model;
    bool placed;
} draft;

/* Fills in all but the elements, and makes the model its component's product. */
graze_status begin_model(draft *started, const model_tag *tag, gz_component *component,
                         gz_engine *engine, gz_shape_kind kind, unsigned carriers);
graze_status change_model(void *instance, gz_component *component, gz_engine *engine,
                          const graze_attribute *attribute);
/* Puts the shape at `inner` within the place that the tag gives it. */
graze_status place_within(const draft *self, gz_pose inner);

/* What the models of this tag make of these bytes: a Repeat makes many alike. */
static inline graze_status share_made(const draft *self, const void *key, size_t size,
                                      gz_shared **shared) {
    return gz_share(self->engine, self->component->class, key, size, shared);
}

/* A mesh with the tag's `scale` applied to its points. Models with the same mesh share one. */
graze_status scaled_mesh(const draft *self, const gz_mesh *given, const gz_mesh **scaled);
/* The same, of the tag's `filename`. It has at least one point. */
graze_status mesh_in_file(const draft *self, const gz_mesh **mesh);

/* Gives a model on a MechanicalObject the points, edges or triangles of its topology. */
graze_status take_from_topology(const draft *self, gz_shape_kind element);

extern const graze_component point_model, line_model, triangle_model, sphere_model, box_model,
    capsule_model, cylinder_model, ellipsoid_model, hull_model, plane_model;
