/* The tag that switches collisions on. The core runs the stages. */
#include "collision/stages.h"

static graze_status build(void *self, gz_component *component, gz_engine *engine) {
    (void)engine;
    component->product = self;
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(gz_pipeline_settings, continuous, "continuous", GRAZE_BOOL, "false",
                    "Whether deforming meshes end every step with no triangle through another."),
    GRAZE_ATTRIBUTE(gz_pipeline_settings, depth, "depth", GRAZE_INT, "6",
                    "Of SOFA's trees. It sets the order in which constraint solvers take contacts, "
                    "never which there are."),
    GZ_INERT("verbose"),
};

GZ_COMPONENT(pipeline, gz_pipeline_settings, "CollisionPipeline", "DefaultPipeline",
             "Finds and answers collisions. The stages that a scene leaves out are implied.",
             attributes, .role = GZ_ROLE_PIPELINE, .build = build);

GRAZE_PLUGIN(&pipeline);
