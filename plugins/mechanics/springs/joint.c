/* JointSpringForceField: springs between frames, soft along a joint's free axes and hard otherwise.
 */
#include "base/elementary.h"
#include "base/number.h"
#include "base/words.h"
#include "springs.h"

typedef struct joint {
    /* As the scene gives them. */
    double ends[2], free[6], shift_stiffness[2], turn_stiffness[2], stop_stiffness, damping;
    double limits[3][2], rest[7];
    /* As of the last forces. */
    gz_mat3 axes;
    double stiffness[6];
} joint;

typedef struct joint_set {
    spring_set set;
    const char *text;
    GZ_ARRAY(joint) joints;
} joint_set;

static const struct keyword {
    const char *word;
    size_t offset, count;
} keywords[] = {
    {"BEGIN_SPRING", offsetof(joint, ends), 2},    {"FREE_AXIS", offsetof(joint, free), 6},
    {"KS_T", offsetof(joint, shift_stiffness), 2}, {"KS_R", offsetof(joint, turn_stiffness), 2},
    {"KS_B", offsetof(joint, stop_stiffness), 1},  {"KD", offsetof(joint, damping), 1},
    {"R_LIM_X", offsetof(joint, limits[0]), 2},    {"R_LIM_Y", offsetof(joint, limits[1]), 2},
    {"R_LIM_Z", offsetof(joint, limits[2]), 2},    {"REST_T", offsetof(joint, rest), 3},
    {"REST_R", offsetof(joint, rest[3]), 4},       {"END_SPRING", 0, 0},
};

static bool is_within(const joint *each, int axis, double angle) {
    return angle > each->limits[axis][0] && angle < each->limits[axis][1];
}

/* The torque about the free axis of a hinge, and that which brings the two hinge axes together. */
static gz_vec3 hinge_torque(const joint *each, int axis, gz_quat turn, gz_vec3 torsion) {
    const gz_vec3 own = GZ_MAT3_IDENTITY.row[axis], other = gz_rotate(turn, own);
    const gz_vec3 across = gz_cross(own, other);
    const double tilt = gz_atan2(gz_length(across), gz_dot(own, other));
    return gz_mul_each(gz_add_scaled(gz_mul_each(own, torsion), across, tilt),
                       gz_load3(each->stiffness + 3));
}

/* Past a limit, the stop's stiffness acts on the way from the nearer limit. */
static gz_vec3 limited_torque(joint *each, gz_vec3 torsion) {
    double angles[3];
    gz_store3(angles, torsion);
    for (int axis = 0; axis < 3; axis++) {
        const double angle = angles[axis], *limits = each->limits[axis];
        if (each->free[3 + axis] != 0 && !is_within(each, axis, angle)) {
            const double wrap = angle > 0 ? 2 * GZ_PI : -2 * GZ_PI;
            angles[axis] -= limits[angle - limits[1] < limits[0] - angle + wrap];
            each->stiffness[3 + axis] = each->stop_stiffness;
        }
    }
    return gz_mul_each(gz_load3(angles), gz_load3(each->stiffness + 3));
}

static gz_vec3 local_torque(joint *each, gz_quat turn) {
    const gz_vec3 torsion = gz_quat_rotation_vector(turn);
    int free_count = 0, hinge = 0;
    for (int axis = 0; axis < 3; axis++) {
        each->stiffness[axis] = each->shift_stiffness[each->free[axis] == 0];
        each->stiffness[3 + axis] = each->turn_stiffness[each->free[3 + axis] == 0];
        free_count += each->free[3 + axis] != 0;
        hinge = each->free[3 + axis] != 0 ? axis : hinge;
    }
    return free_count == 1 && is_within(each, hinge, gz_axis(torsion, hinge))
               ? hinge_torque(each, hinge, turn, torsion)
               : limited_torque(each, torsion);
}

static void add_force(gz_force *force, double *f) {
    joint_set *self = (joint_set *)force;
    const gz_state *first = force->state, *second = far_state(&self->set);
    for (joint *each = self->joints.items; each < self->joints.items + self->joints.count; each++) {
        const size_t a = (size_t)each->ends[0], b = (size_t)each->ends[1];
        const gz_pose from = gz_load_pose(first->x + 7 * a), to = gz_load_pose(second->x + 7 * b);
        const gz_pose rest = gz_load_pose(each->rest);
        const gz_quat turn = gz_quat_mul(gz_pose_relative(from, to).rotation, rest.rotation);
        const gz_vec3 torque = local_torque(each, gz_quat_unit(turn));
        const gz_vec3 shift =
            gz_unrotate(from.rotation, gz_sub(gz_sub(to.position, from.position), rest.position));
        const gz_vec3 loads[2] = {gz_mul_each(shift, gz_load3(each->stiffness)), torque};
        each->axes = gz_quat_matrix(from.rotation);
        for (size_t slot = 0; slot < 2; slot++) {
            const size_t on_a = 6 * a + 3 * slot, on_b = 6 * b + 3 * slot;
            const gz_vec3 rate = gz_sub(gz_load3(second->v + on_b), gz_load3(first->v + on_a));
            const gz_vec3 load =
                gz_add_scaled(gz_mat3_apply(each->axes, loads[slot]), rate, each->damping);
            gz_accumulate3(f + first->offset + on_a, load);
            gz_accumulate3(f + second->offset + on_b, gz_neg(load));
        }
    }
}

static void add_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    const joint_set *self = (joint_set *)force;
    for (size_t i = 0; i < 2 * self->joints.count; i++) {
        const joint *each = &self->joints.items[i / 2];
        const size_t slot = i % 2;
        const gz_mat3 local =
            gz_mat3_diagonal(gz_scale(gz_load3(each->stiffness + 3 * slot), factor));
        const gz_mat3 k =
            gz_mat3_mul(gz_mat3_mul(each->axes, local), gz_mat3_transpose(each->axes));
        const uint32_t *places = force->stencil.places + 16 * (i / 2) + 5 * slot;
        gz_add_block(blocks + places[0], gz_mat3_scale(k, -1));
        gz_add_block(blocks + places[2], k);
        gz_add_block(blocks + places[8], k);
        gz_add_block(blocks + places[10], gz_mat3_scale(k, -1));
    }
}

/* As in SOFA, REST_T asks for the rest pose to be measured, whatever numbers follow it. */
static graze_status finish_joint(const joint_set *self, joint *each, bool measures_rest) {
    const gz_state *states[2] = {self->set.force.state, far_state(&self->set)};
    for (int end = 0; end < 2; end++) {
        if (!(each->ends[end] >= 0 && each->ends[end] < states[end]->size)) {
            return gz_refuse(self->set.force.source, "a joint has frame %g, but the state has %u",
                             each->ends[end], states[end]->size);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        each->free[3 + axis] *= each->limits[axis][0] != each->limits[axis][1];
    }
    if (each->stop_stiffness == 0) {
        each->stop_stiffness = each->turn_stiffness[1] / 100;
    }
    if (measures_rest) {
        const gz_pose a = gz_load_pose(states[0]->x + 7 * (size_t)each->ends[0]);
        const gz_pose b = gz_load_pose(states[1]->x + 7 * (size_t)each->ends[1]);
        gz_store_pose(each->rest, (gz_pose){gz_sub(b.position, a.position),
                                            gz_quat_mul(b.rotation, gz_quat_inverse(a.rotation))});
    }
    return GRAZE_OK;
}

static bool read_setting(gz_word word, const char **text, joint *each) {
    const struct keyword *key = keywords;
    while (key < keywords + GZ_COUNT(keywords) && !gz_word_is(word, key->word)) {
        key++;
    }
    for (size_t i = 0; *text && key < keywords + GZ_COUNT(keywords) && i < key->count; i++) {
        *text = gz_scan_real(gz_skip_space(*text), (double *)((char *)each + key->offset) + i);
    }
    return *text && key < keywords + GZ_COUNT(keywords);
}

enum {
    SET_DAMPING = 1,
    SET_SHIFT = 2,
    SET_TURN = 4
};

/* SOFA reads every spring into one variable, and does not clear these three settings. */
static uint32_t lasting_setting(gz_word word) {
    return gz_word_is(word, "KD")     ? SET_DAMPING
           : gz_word_is(word, "KS_T") ? SET_SHIFT
           : gz_word_is(word, "KS_R") ? SET_TURN
                                      : 0;
}

static graze_status read_joints(joint_set *self) {
    static const joint usual = {.ends = {-1, -1},
                                .free = {0, 0, 0, 1, 1, 1},
                                .shift_stiffness = {0, 1e4},
                                .turn_stiffness = {0, 1e4},
                                .limits = {{-1e5, 1e5}, {-1e5, 1e5}, {-1e5, 1e5}},
                                .rest = {0, 0, 0, 0, 0, 0, 1}};
    joint each = usual;
    bool measures_rest = false, open = false, inherits = false;
    uint32_t set_before = 0, set_now = 0;
    const char *text = self->text;
    for (gz_word word; gz_next_word(&text, &word);) {
        if (!read_setting(word, &text, &each)) {
            return gz_refuse(self->set.force.source, "\"spring\" cannot be read at \"%.*s\"",
                             (int)word.length, word.text);
        }
        measures_rest |= gz_word_is(word, "REST_T");
        open = !gz_word_is(word, "END_SPRING");
        set_now |= lasting_setting(word);
        if (!open) {
            inherits |= (set_before & ~set_now) != 0;
            set_before |= set_now;
            set_now = 0;
            GZ_TRY(finish_joint(self, &each, measures_rest));
            GZ_NEED(gz_array_push(&self->joints, each));
            each = usual;
            measures_rest = false;
        }
    }
    if (inherits) {
        gz_warn(self->set.force.source, "a spring without KD, KS_T or KS_R has the default; in "
                                        "SOFA it has that of the spring before it");
    }
    return open ? gz_refuse(self->set.force.source, "the last spring has no END_SPRING") : GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    joint_set *self = instance;
    gz_force *force = &self->set.force;
    GZ_TRY(gz_require_state_of(component, self->set.first, GZ_RIGID3, &force->state));
    GZ_TRY(build_springs(instance, component, engine));
    GZ_NEED(gz_array_reserve(&self->joints, 1));
    GZ_TRY(read_joints(self));
    uint32_t *corners = GZ_NEW(&engine->arena, uint32_t, 2 * self->joints.count);
    GZ_NEED(corners);
    for (size_t i = 0; i < 2 * self->joints.count; i++) {
        corners[i] = (uint32_t)self->joints.items[i / 2].ends[i % 2] +
                     (i % 2 && force->second ? force->state->size : 0);
    }
    force->stencil = (gz_stencil){corners, (uint32_t)self->joints.count, .width = 2};
    force->add_force = add_force;
    force->add_stiffness = add_stiffness;
    return GRAZE_OK;
}

static void release(void *instance) {
    gz_array_free(&((joint_set *)instance)->joints);
}

static const graze_attribute attributes[] = {
    SPRING_ATTRIBUTES(joint_set),
    GRAZE_ATTRIBUTE(joint_set, text, "spring", GRAZE_TEXT, NULL,
                    "For each: BEGIN_SPRING a b, then any of FREE_AXIS (six flags), KS_T and KS_R "
                    "(soft, hard), KS_B, KD, R_LIM_X, R_LIM_Y, R_LIM_Z (low, high), REST_T and "
                    "REST_R, then END_SPRING."),
    GZ_LACKING("infile", ""),
    GZ_INERT("outfile period reinit"),
};

GZ_COMPONENT(joint_springs, joint_set, "JointSpringForceField", NULL,
             "Joints between rigid frames, held by stiff springs.", attributes,
             .role = GZ_ROLE_FORCE, .build = build, .prepare = warn_if_assembled,
             .release = release, .changeable = "rayleighStiffness");
