/* The collision models, with SOFA's two that never give a contact. */
#include "model_tag.h"

static graze_status build_empty(void *instance, gz_component *component, gz_engine *engine) {
    draft self;
    return begin_model(&self, instance, component, engine, GZ_SPHERE, ON_POINTS | ON_FRAMES);
}

static const graze_attribute empty_attributes[] = {MODEL_ROWS, GZ_INERT("defaultLength")};

MODEL_COMPONENT(cube_model, model_tag, "CubeCollisionModel", "Cube CubeModel",
                "The boxes of SOFA's own trees: it has no elements.", empty_attributes,
                build_empty);
MODEL_COMPONENT(ray_model, model_tag, "RayCollisionModel", "Ray RayModel",
                "SOFA's mouse rays: it has no elements.", empty_attributes, build_empty);

extern const graze_component tetrahedron_model, shape_adapter;

GRAZE_PLUGIN(&tetrahedron_model, &point_model, &line_model, &triangle_model, &sphere_model,
             &box_model, &capsule_model, &cylinder_model, &ellipsoid_model, &hull_model,
             &plane_model, &cube_model, &ray_model, &shape_adapter);
