/* The joint tags. Each fills a slot of the world's joints, which the rigid solver reads. */
#include "tags.h"

#include "dynamics/mechanics.h"
#include "graph/graph.h"

typedef struct joint_tag {
    gz_component *bodies[2];
    double anchor[3], anchor2[3], axis[3];
    double limits[2], cone;
    double stiffness, damping, rest, friction;
    double target_speed, target_position, max_force, response_time;
    double break_force, break_torque;
    bool collide;

    gz_joint *joint;
    double start; /* Its coordinate when it was made. */
} joint_tag;

static graze_status find_bodies(const joint_tag *tag, const gz_component *component,
                                gz_state *bodies[2]) {
    bool moves = false;
    for (int side = 0; side < 2; side++) {
        gz_component *linked = tag->bodies[side];
        GZ_TRY(linked ? gz_build(linked) : GRAZE_OK);
        bodies[side] = linked ? linked->product : NULL;
        if (linked && !(bodies[side] && bodies[side]->body)) {
            return gz_refuse(component, "\"body%d\" leads to a %s, but needs a RigidBody", side + 1,
                             linked->tag);
        }
        /* One that is made again for a checkpoint has its bodies' motions from the scene's text. */
        moves |= linked &&
                 (bodies[side]->body->motion == GZ_DYNAMIC || component->node->graph->replaying);
    }
    if (bodies[0] && bodies[0] == bodies[1]) {
        return gz_refuse(component, "\"body1\" and \"body2\" are one body" GZ_HINT
                                    "leave one out to join the other to the world");
    }
    return moves ? GRAZE_OK
                 : gz_refuse(component,
                             "it holds no dynamic body" GZ_HINT
                             "link \"body1\" or \"body2\" to a node with a dynamic RigidBody");
}

/* A turn that takes the x axis to this one. */
static gz_quat turn_x_to(gz_vec3 axis) {
    const double largest = gz_max(gz_max(fabs(axis.x), fabs(axis.y)), fabs(axis.z));
    const gz_vec3 x =
        gz_unit_or(gz_v3(axis.x / largest, axis.y / largest, axis.z / largest), gz_v3(1, 0, 0));
    const gz_vec3 y = gz_perpendicular(x);
    return gz_quat_unit(gz_quat_from_matrix(gz_mat3_transpose((gz_mat3){{x, y, gz_cross(x, y)}})));
}

/* A joint with no name has its class's, with a number from the second on, as in a link. */
static const char *path_of(const gz_component *component, gz_arena *arena) {
    const char *node = gz_node_path(component->node), *name = component->name;
    if (!node) {
        return NULL;
    }
    node = component->node->parent ? node : "";
    if (name) {
        return gz_arena_format(arena, "%s/%s", node, name);
    }
    unsigned number = 1;
    for (const gz_component *at = component->node->components; at != component; at = at->next) {
        number += !at->name && at->class == component->class;
    }
    return gz_arena_format(arena, number > 1 ? "%s/%s%u" : "%s/%s", node,
                           component->class->about.name, number);
}

static graze_status require(const gz_component *component, const char *attribute,
                            const char *what) {
    return gz_given(component, attribute)
               ? GRAZE_OK
               : gz_refuse(component, "\"%s\" is missing" GZ_HINT "it is %s", attribute, what);
}

static graze_status build(void *self, gz_component *component, gz_engine *engine) {
    joint_tag *tag = self;
    const gz_joint_kind kind = (gz_joint_kind)component->builder->variant;
    const bool apart = kind == GZ_DISTANCE_JOINT;
    gz_state *bodies[2];
    GZ_TRY(find_bodies(tag, component, bodies));
    GZ_TRY(require(component, "anchor", "where the joint stands, in world coordinates"));
    GZ_TRY(apart ? require(component, "anchor2", "the end on body2, in world coordinates")
                 : GRAZE_OK);
    if (gz_given(component, "targetSpeed") && gz_given(component, "targetPosition")) {
        return gz_refuse(component, "give \"targetSpeed\" or \"targetPosition\", not both");
    }
    gz_joint *joint = component->product = tag->joint =
        gz_joint_at(&engine->world, component->ordinal);
    *joint = (gz_joint){.source = component,
                        .path = path_of(component, &engine->arena),
                        .bodies = {bodies[0], bodies[1]},
                        .kind = kind,
                        .motor = gz_given(component, "targetPosition") ? GZ_POSITION_MOTOR
                                                                       : GZ_NO_MOTOR};
    GZ_NEED(joint->path);
    const gz_vec3 anchors[2] = {gz_load3(tag->anchor),
                                gz_load3(apart ? tag->anchor2 : tag->anchor)};
    const gz_quat turn = apart ? GZ_QUAT_IDENTITY : turn_x_to(gz_load3(tag->axis));
    for (int side = 0; side < 2; side++) {
        const gz_pose frame = {anchors[side], turn};
        joint->frames[side] =
            bodies[side] ? gz_pose_relative(gz_load_pose(bodies[side]->x), frame) : frame;
    }
    tag->start = gz_length(gz_sub(anchors[1], anchors[0]));
    return GRAZE_OK;
}

static double given_or(const gz_component *component, const char *attribute, double value,
                       double otherwise) {
    return gz_given(component, attribute) ? value : otherwise;
}

static graze_status derive_limits(const joint_tag *tag, const gz_component *component) {
    gz_joint *joint = tag->joint;
    joint->low = given_or(component, "limits", tag->limits[0], -INFINITY);
    joint->high = given_or(component, "limits", tag->limits[1], INFINITY);
    joint->cone = given_or(component, "cone", tag->cone, INFINITY);
    if (joint->low > joint->high) {
        return gz_refuse(component, "\"limits\" has its low, %g, above its high, %g", joint->low,
                         joint->high);
    }
    if (joint->kind != GZ_DISTANCE_JOINT) {
        return GRAZE_OK;
    }
    if (!gz_given(component, "limits") && !gz_given(component, "stiffness") &&
        !gz_given(component, "damping")) {
        joint->low = joint->high = tag->start;
    }
    return joint->high > 0 ? GRAZE_OK
                           : gz_refuse(component,
                                       "its length cannot be above %g" GZ_HINT
                                       "a BallJoint holds two points together",
                                       joint->high);
}

static graze_status derive(void *self, gz_component *component, gz_engine *engine) {
    (void)engine;
    const joint_tag *tag = self;
    gz_joint *joint = tag->joint;
    GZ_TRY(derive_limits(tag, component));
    if (gz_given(component, "targetSpeed") || gz_given(component, "targetPosition")) {
        GZ_TRY(require(component, "maxForce",
                       "the most that the motor gives: a force, or on a hinge a torque"));
    }
    if (joint->motor == GZ_NO_MOTOR && gz_given(component, "maxForce")) {
        joint->motor = GZ_SPEED_MOTOR;
    }
    joint->collide = tag->collide;
    joint->stiffness = tag->stiffness;
    joint->damping = tag->damping;
    joint->rest = given_or(component, "rest", tag->rest, tag->start);
    joint->friction = tag->friction;
    joint->break_force = given_or(component, "breakForce", tag->break_force, INFINITY);
    joint->break_torque = given_or(component, "breakTorque", tag->break_torque, INFINITY);
    joint->target = tag->target_position;
    joint->target_speed = joint->motor == GZ_SPEED_MOTOR ? tag->target_speed : 0;
    joint->max_force = tag->max_force;
    joint->response_time = tag->response_time;
    return GRAZE_OK;
}

/* Of the two targets, the later counts. */
static graze_status change(void *self, gz_component *component, gz_engine *engine,
                           const graze_attribute *attribute) {
    (void)component;
    gz_joint *joint = ((joint_tag *)self)->joint;
    GZ_TRY(gz_remember(engine, joint, sizeof *joint));
    if (attribute->offset == offsetof(joint_tag, target_speed)) {
        joint->motor = GZ_SPEED_MOTOR;
    } else if (attribute->offset == offsetof(joint_tag, target_position)) {
        joint->motor = GZ_POSITION_MOTOR;
    }
    return GRAZE_OK;
}

static void archive(void *self, gz_archive *chunk) {
    gz_joint_history *history = &((joint_tag *)self)->joint->history;
    gz_archive_field(chunk, *history);
}

#define ROW(...) GRAZE_ATTRIBUTE(joint_tag, __VA_ARGS__)

#define COMMON_ROWS                                                                                \
    ROW(bodies[0], "body1", GZ_LINK, NULL, "A node with a RigidBody; by default the world.",       \
        .flags = GZ_LINK_TO(GZ_ROLE_STATE)),                                                       \
        ROW(bodies[1], "body2", GZ_LINK, NULL, "The other; by default the world.",                 \
            .flags = GZ_LINK_TO(GZ_ROLE_STATE)),                                                   \
        ROW(anchor, "anchor", GRAZE_REAL, NULL, "Where it stands when it is made, in the world.",  \
            .width = 3, .unit = "m"),                                                              \
        ROW(collide, "collide", GRAZE_BOOL, "false",                                               \
            "Whether the two bodies' shapes still meet."),                                         \
        ROW(break_force, "breakForce", GRAZE_REAL, NULL,                                           \
            "It breaks after a step with a greater mean force.", .unit = "N",                      \
            .flags = GRAZE_NOT_NEGATIVE),                                                          \
        ROW(break_torque, "breakTorque", GRAZE_REAL, NULL, "The same, of its torque.",             \
            .unit = "N m", .flags = GRAZE_NOT_NEGATIVE)

#define AXIS_ROW(help)                                                                             \
    ROW(axis, "axis", GRAZE_REAL, "0 1 0", help, .width = 3, .flags = GRAZE_NOT_ALL_ZERO)

#define LIMITS_ROW(help, unit_)                                                                    \
    ROW(limits, "limits", GRAZE_REAL, NULL, help, .width = 2, .unit = (unit_))

#define SPRING_ROWS(length, force)                                                                 \
    ROW(stiffness, "stiffness", GRAZE_REAL, "0", "Of a spring on its coordinate.",                 \
        .unit = force "/" length, .min = 0, .max = LARGEST),                                       \
        ROW(damping, "damping", GRAZE_REAL, "0", "Against the speed of its coordinate.",           \
            .unit = force " s/" length, .min = 0, .max = LARGEST),                                 \
        ROW(rest, "rest", GRAZE_REAL, NULL,                                                        \
            "Where the spring is slack; by default where the joint starts.", .unit = (length))

#define DRIVE_ROWS(length, force)                                                                  \
    LIMITS_ROW("The least and the greatest coordinate, which starts at 0.", length),               \
        SPRING_ROWS(length, force),                                                                \
        ROW(friction, "friction", GRAZE_REAL, "0", "The most that dry friction gives.",            \
            .unit = (force), .min = 0, .max = LARGEST),                                            \
        ROW(target_speed, "targetSpeed", GRAZE_REAL, NULL, "The speed that its motor holds.",      \
            .unit = length "/s"),                                                                  \
        ROW(target_position, "targetPosition", GRAZE_REAL, NULL,                                   \
            "The coordinate that its motor goes to.", .unit = (length)),                           \
        ROW(max_force, "maxForce", GRAZE_REAL, NULL,                                               \
            "The most that its motor gives. With no target, the motor is a brake.",                \
            .unit = (force), .min = 0, .max = LARGEST),                                            \
        ROW(response_time, "responseTime", GRAZE_REAL, "0.05",                                     \
            "The motor asks for the way to its target position, over this time.", .unit = "s",     \
            .flags = GRAZE_POSITIVE)

/* Products of a few such numbers stay finite. */
#define LARGEST 1e50

static const graze_attribute hinge_attributes[] = {COMMON_ROWS, AXIS_ROW("What it turns about."),
                                                   DRIVE_ROWS("rad", "N m")};
static const graze_attribute slider_attributes[] = {COMMON_ROWS, AXIS_ROW("What it slides along."),
                                                    DRIVE_ROWS("m", "N")};
static const graze_attribute ball_attributes[] = {
    COMMON_ROWS, AXIS_ROW("The middle of its cone, and what it twists about."),
    ROW(cone, "cone", GRAZE_REAL, NULL,
        "The greatest angle between the two bodies' copies of the axis.", .unit = "rad",
        .flags = GRAZE_NOT_NEGATIVE),
    LIMITS_ROW("The least and the greatest twist.", "rad")};
static const graze_attribute distance_attributes[] = {
    COMMON_ROWS,
    ROW(anchor2, "anchor2", GRAZE_REAL, NULL, "Its end on body2; \"anchor\" is on body1.",
        .width = 3, .unit = "m"),
    LIMITS_ROW("The least and the greatest length. With neither these nor a spring, it is a rod.",
               "m"),
    SPRING_ROWS("m", "N")};
static const graze_attribute fixed_attributes[] = {COMMON_ROWS, AXIS_ROW("Of no effect.")};

#define JOINT(symbol, name, summary, table, kind, changeable_)                                     \
    GZ_COMPONENT(symbol, joint_tag, name, NULL, summary, table, .role = GZ_ROLE_JOINT,             \
                 .flags = GZ_OWN_TAG, .variant = (kind), .build = build, .derive = derive,         \
                 .change = change, .archive = archive, .archive_version = 1,                       \
                 .changeable = "collide breakForce breakTorque" changeable_)

#define DRIVEN                                                                                     \
    " limits stiffness damping rest friction targetSpeed targetPosition maxForce responseTime"

JOINT(hinge_joint, "HingeJoint", "Lets two rigid bodies turn about one axis.", hinge_attributes,
      GZ_HINGE_JOINT, DRIVEN);
JOINT(slider_joint, "SliderJoint", "Lets two rigid bodies slide along one axis.", slider_attributes,
      GZ_SLIDER_JOINT, DRIVEN);
JOINT(ball_joint, "BallJoint", "Holds a point of two rigid bodies together.", ball_attributes,
      GZ_BALL_JOINT, " cone limits");
JOINT(distance_joint, "DistanceJoint", "A rod, a rope or a spring between two rigid bodies.",
      distance_attributes, GZ_DISTANCE_JOINT, " limits stiffness damping rest");
JOINT(fixed_joint, "FixedJoint", "Welds two rigid bodies.", fixed_attributes, GZ_FIXED_JOINT, "");
