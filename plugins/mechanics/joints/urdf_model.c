/* The URDFModel tag. The loader has added its links by the time that it is built. */
#include "tags.h"

#include "graph/robot.h"

static graze_status build(void *self, gz_component *component, gz_engine *engine) {
    (void)engine;
    if (!((const gz_robot_tag *)self)->filename) {
        return gz_refuse(component, "\"filename\" is missing");
    }
    return component->product ? GRAZE_OK : gz_refuse(component, "its attributes cannot be links");
}

#define ROW(...) GRAZE_ATTRIBUTE(gz_robot_tag, __VA_ARGS__)

static const graze_attribute attributes[] = {
    ROW(filename, "filename", GRAZE_FILE, NULL, "The URDF file."),
    ROW(position, "position", GRAZE_REAL, "0 0 0", "Of its root link.", .width = 3, .unit = "m"),
    ROW(rotation, "rotation", GRAZE_REAL, "0 0 0", "Of its root link: about x, then y, then z.",
        .width = 3, .unit = "degrees"),
    ROW(fixed_base, "fixedBase", GRAZE_BOOL, "false",
        "Whether its root link is fixed in the world."),
    ROW(hold, "hold", GRAZE_BOOL, "false",
        "Gives each joint that moves a motor, with a target position of 0 and its effort as the most."),
    ROW(self_collision, "selfCollision", GRAZE_BOOL, "false",
        "Whether its links meet each other, but for those that a joint holds."),
};

GZ_COMPONENT(urdf_model, gz_robot_tag, "URDFModel", NULL,
             "A robot from a URDF file: adds a node for each link to its own node.", attributes,
             .role = GZ_ROLE_ROBOT, .flags = GZ_OWN_TAG | GZ_BUILD_ONLY, .build = build);
