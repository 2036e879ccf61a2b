/* A substep of a batch: solve, move, and relax. The contacts have their say before each of the last
 * two, and the joints the last word. */
#include "joint_lanes.h"

/* Of the speed that added inertia carries, this share is lost in each substep. It calms the waves
 * that the substep is too long for, and hardly slows a swing. */
static const double added_damping = 0.1;
/* If a solve changes a link's spin so much that its anchors miss their aim by more than this share
 * of their arms, the joints are aimed again. */
static const double widest_miss = 2e-4;
/* If a joint's load grows by this factor in a substep, its links are stiffened for it at once. */
static const double sudden = 1.5;
/* Of a free link's: a mechanism that is held fast is thought to answer a push by this much, or
 * rounding alone would seem an overshoot. */
static const double least_answer = 1e-4;

enum {
    MOST_AIMS = 5
};

/* The angular impulse that changes the spin of a link with these moments so. */
GZ_INLINE gz_lanes3 momentum_of(const link_lanes *link, gz_lanes3 moments, gz_lanes3 spin) {
    return combine3(link->axes, mul3(moments, gz_apply3(link->axes, spin)));
}

GZ_INLINE spatial impulse_for(const link_lanes *link, spatial change) {
    return (spatial){momentum_of(link, link->moments, change.angular),
                     gz_scale3(change.linear, link->mass)};
}

/* Inertia that has just been added has no spin yet. With the link's, it would bring energy. */
GZ_INLINE gz_lanes3 idle_moments(link_lanes *link, double kept) {
    const gz_lanes3 now = link->added_moments, before = link->spun_moments;
    link->spun_moments = now;
    return (gz_lanes3){now.x - kept * gz_lanes_min(now.x, before.x),
                       now.y - kept * gz_lanes_min(now.y, before.y),
                       now.z - kept * gz_lanes_min(now.z, before.z)};
}

static void take_on_inertia(batch *own) {
    for (link_lanes *link = own->links; link < own->links + shape_of(own)->moving; link++) {
        const gz_lanes3 idle = idle_moments(link, 1);
        if (gz_mask_bits(idle.x + idle.y + idle.z > 0)) {
            link->impulse.angular =
                gz_sub3(link->impulse.angular, momentum_of(link, idle, link->velocity.angular));
        }
    }
}

static void find_speeds(batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        joint_lanes *joint = &own->joints[i];
        const link_lanes *one = &own->links[own->layouts[i].ends[0]],
                         *two = &own->links[own->layouts[i].ends[1]];
        const spatial first = motion_at(one->velocity, gz_sub3(joint->point, one->pose.position));
        const spatial second = motion_at(two->velocity, gz_sub3(joint->point, two->pose.position));
        const spatial relative = {gz_sub3(second.angular, first.angular),
                                  gz_sub3(second.linear, first.linear)};
        GZ_UNROLLED
        for (uint32_t d = 0; d < DIRECTIONS; d++) {
            joint->speeds[d] = along(joint, d, &relative);
        }
    }
}

/* From the speeds, the targets, the laws and the links' impulses, to their velocities. */
static void solve(batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        joint_lanes *joint = &own->joints[i];
        spatial lag = {zero3(), zero3()};
        GZ_UNROLLED
        for (uint32_t d = 0; d < DIRECTIONS; d++) {
            add_along(joint, d, joint->targets[d] - joint->speeds[d], &lag);
        }
        joint->lag = own->layouts[i].child ? lag : scale_spatial(lag, gz_splat(-1));
    }
    int round = 0;
    do {
        if (!own->factored) {
            GZ_KERNEL(factor_tree)(own);
        }
        GZ_KERNEL(solve_loops)(own);
    } while (GZ_KERNEL(revise_laws)(own, round++));
    GZ_KERNEL(apply_tree)(own);
    GZ_KERNEL(apply_loops)(own);
}

static void aim_and_solve(batch *own) {
    find_speeds(own);
    GZ_KERNEL(foresee_links)(own);
    GZ_KERNEL(aim_joints)(own);
    own->relaxing = false;
    GZ_KERNEL(set_laws)(own);
    solve(own);
}

static void place_first(batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        for (int side = 0; side < 2; side++) {
            const gz_lanes3 arm = own->joints[i].frames[side].position, squares = mul3(arm, arm);
            own->joints[i].leverage[side] = (gz_lanes3){gz_lanes_sqrt(squares.y + squares.z),
                                                        gz_lanes_sqrt(squares.x + squares.z),
                                                        gz_lanes_sqrt(squares.x + squares.y)};
        }
    }
    GZ_KERNEL(place_links)(own);
}

void GZ_KERNEL(answer_blow)(batch *own) {
    link_lanes *const end = own->links + shape_of(own)->moving;
    if (!own->struck) {
        own->struck = true;
        place_first(own);
        GZ_KERNEL(factor_tree)(own);
    }
    for (link_lanes *link = own->links; link < end; link++) {
        link->bias = impulse_from(link->impulse, link->arm);
        link->impulse = (spatial){zero3(), zero3()};
    }
    GZ_KERNEL(respond_tree)(own);
    for (link_lanes *link = own->links; link < end; link++) {
        link->change = motion_at(link->change, link->arm);
    }
}

/* A spring is as implicit as it must be to be stable, as that damps it. Until now `slope` has held
 * the damping. */
static void start_interval(batch *own) {
    const gz_lanes h = own->lanes->h;
    own->struck = false;
    place_first(own);
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        FOR_ROWS(own, i, own->layouts[i].laws, row, d) {
            law_lanes *law = &row->law;
            const gz_lanes stiff = h * h * law->stiffness;
            law->slope *= h;
            if (gz_mask_bits(stiff > 0)) {
                law->slope +=
                    stiff * gz_lanes_min(stiff * GZ_KERNEL(mobility_of)(own, i, d), gz_splat(1));
            }
        }
    }
}

static void start_substep(batch *own) {
    const gz_lanes h = own->lanes->h;
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        link_lanes *link = &own->links[i];
        const spatial velocity = link->velocity;
        const gz_lanes3 spin = gz_apply3(link->axes, velocity.angular);
        const gz_lanes3 lost = gz_sub3(gz_scale3(link->moments, link->angular_decay),
                                       idle_moments(link, 1 - added_damping));
        const spatial given = {add_scaled3(combine3(link->axes, mul3(lost, spin)), link->torque, h),
                               add_scaled3(gz_scale3(link->acceleration, h * link->mass),
                                           velocity.linear, link->linear_decay * link->mass)};
        link->impulse = own->touched ? add_spatial(given, impulse_for(link, link->pushed)) : given;
    }
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        joint_lanes *joint = &own->joints[i];
        FOR_ROWS(own, i, i < shape_of(own)->moving ? own->layouts[i].laws : ALL_ROWS, row, d) {
            row->impulse = along(joint, d, &joint->impulse);
            row->applied = gz_splat(0);
        }
        joint->impulse = (spatial){zero3(), zero3()};
    }
    GZ_KERNEL(start_loops)(own);
    aim_and_solve(own);
}

static bool misses_aim(const batch *own) {
    gz_lanes worst = gz_splat(0);
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        const gz_lanes3 spin = own->links[i].velocity.angular, aimed = own->links[i].aimed_spin;
        const gz_lanes3 change = gz_sub3(spin, aimed);
        worst = gz_lanes_max(worst, gz_dot3(change, change) *
                                        gz_lanes_max(gz_dot3(spin, spin), gz_dot3(aimed, aimed)));
    }
    const gz_lanes square = own->lanes->h * own->lanes->h;
    return gz_mask_bits(worst * square * square > widest_miss * widest_miss);
}

/* As when a chain is snatched taut. Each aim would then miss by more than the last. */
static bool outgrows_inertia(const batch *own) {
    gz_lanes worst = gz_splat(0);
    for (const joint_lanes *at = own->joints; at < own->joints + shape_of(own)->joints; at++) {
        const gz_lanes most = gz_lanes_max(sudden * at->borne, at->harmless);
        worst = gz_lanes_max(worst, gz_dot3(at->impulse.linear, at->impulse.linear) - most * most);
    }
    return gz_mask_bits(worst > 0);
}

static void aim_again(batch *own) {
    for (int aims = 1; aims < MOST_AIMS; aims++) {
        if (outgrows_inertia(own)) {
            GZ_KERNEL(stiffen_links)(own);
            take_on_inertia(own);
        } else if (!misses_aim(own)) {
            break;
        }
        aim_and_solve(own);
    }
}

static void move(batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        const joint_layout *layout = &own->layouts[i];
        joint_lanes *joint = &own->joints[i];
        const gz_lanes3 spin = gz_sub3(own->links[layout->ends[1]].velocity.angular,
                                       own->links[layout->ends[0]].velocity.angular);
        if (layout->kind == GZ_HINGE_JOINT) { /* So that it counts its turns at any speed. */
            joint->offsets[0] += own->lanes->h * gz_dot3(joint->axes[0], spin);
        }
    }
    GZ_KERNEL(move_links)(own);
    GZ_KERNEL(place_links)(own);
    own->lanes->time += own->lanes->h;
}

static void relax(batch *own) {
    find_speeds(own);
    take_on_inertia(own);
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        memset(own->joints[i].targets, 0, sizeof own->joints[i].targets);
    }
    own->relaxing = true;
    GZ_KERNEL(set_laws)(own);
    solve(own);
}

static void end_substep(batch *own) {
    GZ_KERNEL(add_efforts)(own);
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        own->joints[i].total = add_spatial(own->joints[i].total, own->joints[i].impulse);
    }
    GZ_KERNEL(end_loops)(own);
}

typedef float float_lanes __attribute__((vector_size(GZ_LANES * sizeof(float))));

GZ_INLINE gz_lanes3 rounded3(gz_lanes3 a) {
#define ROUNDED(x) __builtin_convertvector(__builtin_convertvector(x, float_lanes), gz_lanes)
    return (gz_lanes3){ROUNDED(a.x), ROUNDED(a.y), ROUNDED(a.z)};
}

GZ_INLINE void put_floats(float *to, gz_lanes3 value, uint32_t lane) {
    to_floats(to, gz_v3(value.x[lane], value.y[lane], value.z[lane]));
}

static void show_velocities(solver *self, batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        link_lanes *link = &own->links[i];
        link->shown = (spatial){rounded3(link->velocity.angular), rounded3(link->velocity.linear)};
        for (uint32_t lane = 0; lane < own->count; lane++) {
            solver_body *body = &self->bodies[bodies_of(self, own->members[lane])[i]];
            put_floats(body->velocity, link->shown.linear, lane);
            put_floats(body->spin, link->shown.angular, lane);
        }
    }
}

/* What the contacts have done to the velocities that they were shown. */
static void take_pushes(const solver *self, batch *own) {
    const uint32_t *bodies[GZ_LANES];
    for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
        bodies[lane] = bodies_of(self, own->members[lane]);
    }
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        link_lanes *link = &own->links[i];
#define OF(field)                                                                                  \
    {                                                                                              \
        self->bodies[bodies[0][i]].field, self->bodies[bodies[1][i]].field,                        \
            self->bodies[bodies[2][i]].field, self->bodies[bodies[3][i]].field                     \
    }
        const spatial now = {{OF(spin[0]), OF(spin[1]), OF(spin[2])},
                             {OF(velocity[0]), OF(velocity[1]), OF(velocity[2])}};
        const spatial change = {gz_sub3(now.angular, link->shown.angular),
                                gz_sub3(now.linear, link->shown.linear)};
        link->pushed = add_spatial(link->pushed, change);
        link->impulse = impulse_for(link, change);
    }
}

/* As the bounces have shifted the paths that the contacts see. */
static void shift_back(const solver *self, batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        pose_lanes *pose = &own->links[i].pose;
        gz_lanes3 moved = zero3(), turned = zero3();
        for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
            const solver_body *body = &self->bodies[bodies_of(self, own->members[lane])[i]];
            set3(&moved, lane, from_floats(body->moved));
            set3(&turned, lane, from_floats(body->turned));
        }
        const quat_lanes turn = {gz_scale3(turned, own->lanes->h / 2), gz_splat(1)};
        *pose = (pose_lanes){add_scaled3(pose->position, moved, own->lanes->h),
                             quat_unit(quat_mul(turn, pose->rotation))};
    }
}

/* The work of the contacts' impulses, and the same with the velocities that they alone would give.
 */
static void weigh_pushes(batch *own) {
    gz_lanes work = gz_splat(0), effort = gz_splat(0);
    for (link_lanes *link = own->links; link < own->links + shape_of(own)->moving; link++) {
        link->bias = impulse_from(impulse_for(link, link->pushed), link->arm);
    }
    GZ_KERNEL(respond_tree)(own);
    for (link_lanes *link = own->links; link < own->links + shape_of(own)->moving; link++) {
        const spatial impulse = impulse_for(link, link->pushed);
        const spatial answer = add_spatial(motion_at(link->change, link->arm),
                                           scale_spatial(link->pushed, gz_splat(least_answer)));
        work += dot_spatial(&impulse, &link->velocity);
        effort += dot_spatial(&impulse, &answer);
    }
    own->lanes->work = work;
    own->lanes->effort = effort;
}

static void trim_pushes(solver *self, batch *own) {
    gz_lanes excess = gz_splat(0);
    for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
        const uint32_t root = *bodies_of(self, own->members[lane]);
        excess[lane] = pace_of(self, root)->watched ? excess_of(self, root) : 0;
    }
    if (gz_mask_bits(excess > 0)) {
        for (link_lanes *link = own->links; link < own->links + shape_of(own)->moving; link++) {
            link->impulse = impulse_for(link, scale_spatial(link->pushed, -excess));
            link->pushed = scale_spatial(link->pushed, 1 - excess);
        }
        relax(own);
        show_velocities(self, own);
    }
}

/* The contacts keep their impulses from substep to substep, and so does `pushed`. In the first,
 * their warm start has just given it. */
static void step_batch(solver *self, batch *own, joint_stage stage) {
    if (stage == FIRST_SUBSTEP) {
        if (own->struck) {
            shift_back(self, own);
        }
        start_interval(own);
    }
    if (stage != NEXT_SUBSTEP) {
        take_pushes(self, own);
    }
    if (stage <= NEXT_SUBSTEP) {
        start_substep(own);
    } else if (stage <= SOLVE_AND_MOVE) {
        find_speeds(own);
        solve(own);
        aim_again(own);
    } else {
        relax(own);
    }
    show_velocities(self, own);
    if (stage == SOLVE_AND_MOVE) {
        move(own);
    } else if (stage == RELAX_AND_END) {
        (own->watched ? weigh_pushes : end_substep)(own);
    }
}

void GZ_KERNEL(step_batches)(solver *self, const void *stage, size_t first, size_t end) {
    for (batch *own = batches_of(self)->batches.items + first; first < end; first++, own++) {
        if (*(const joint_stage *)stage != TRIM_AND_END) {
            step_batch(self, own, *(const joint_stage *)stage);
        } else if (own->watched) {
            trim_pushes(self, own);
            end_substep(own);
        }
    }
}

void GZ_KERNEL(run_batches)(solver *self, const void *unused, size_t first, size_t end) {
    (void)unused;
    for (batch *own = batches_of(self)->batches.items + first; first < end; first++, own++) {
        load_batch(self, own);
        start_interval(own);
        for (uint32_t i = 0; i < own->substeps; i++) {
            start_substep(own);
            aim_again(own);
            move(own);
            relax(own);
            end_substep(own);
        }
        show_paths(self, own);
    }
}
