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

enum {
    MOST_AIMS = 4,
    MOST_STIFFENINGS = 4
};

/* Inertia that has just been added has no spin yet. With the link's, it would bring energy. */
GZ_INLINE gz_lanes3 idle_moments(link_lanes *link, double kept) {
    const gz_lanes3 now = link->added_moments, before = link->spun_moments;
    link->spun_moments = now;
    return (gz_lanes3){now.x - kept * gz_lanes_min(now.x, before.x),
                       now.y - kept * gz_lanes_min(now.y, before.y),
                       now.z - kept * gz_lanes_min(now.z, before.z)};
}

/* Of what it hangs on, or else of its centre of mass. */
static gz_lanes3 base_velocity(const batch *own) {
    const link_lanes *const end = own->links + shape_of(own)->moving;
    if (own->layouts->kind != FLOATING) {
        return end->velocity.linear;
    }
    gz_lanes3 momentum = zero3();
    gz_lanes mass = gz_splat(0);
    for (const link_lanes *link = own->links; link < end; link++) {
        momentum = add_scaled3(momentum, link->velocity.linear, link->mass);
        mass += link->mass;
    }
    return gz_scale3(momentum, 1 / mass);
}

/* Mass that has just been added is likewise at rest, as seen from the mechanism's base. */
static void take_on_mass(batch *own, double kept) {
    gz_lanes3 base = zero3();
    bool known = false;
    for (link_lanes *link = own->links; link < own->links + shape_of(own)->moving; link++) {
        const gz_lanes idle =
            link->added_mass - kept * gz_lanes_min(link->added_mass, link->moved_mass);
        link->moved_mass = link->added_mass;
        if (gz_mask_bits(idle > 0)) {
            base = known ? base : base_velocity(own);
            known = true;
            link->impulse.linear =
                add_scaled3(link->impulse.linear, gz_sub3(base, link->velocity.linear), idle);
        }
    }
}

static void take_on_inertia(batch *own) {
    take_on_mass(own, 1);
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

/* After a jolt the links' speeds are too wild to aim by. Near a straight line, to allow for their
 * curving would make the load pull them on. So the rest of the substep only stops the joints
 * opening. */
static void aim_straight(batch *own) {
    const gz_mask lanes = own->lanes->jolted;
    for (joint_lanes *at = own->joints; at < own->joints + shape_of(own)->joints; at++) {
        for (int d = 0; d < DIRECTIONS; d++) {
            at->targets[d] = gz_select(lanes, gz_splat(0), at->targets[d]);
            at->curving[d] = gz_select(lanes, gz_splat(0), at->curving[d]);
        }
    }
}

static void aim_and_solve(batch *own) {
    find_speeds(own);
    GZ_KERNEL(foresee_links)(own);
    GZ_KERNEL(aim_joints)(own);
    if (gz_mask_bits(own->lanes->jolted)) {
        aim_straight(own);
    }
    own->relaxing = false;
    GZ_KERNEL(set_laws)(own);
    solve(own);
}

void GZ_KERNEL(place_first)(batch *own) {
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

/* A spring is as implicit as it must be to be stable, as that damps it. Until now `slope` has held
 * the damping. */
void GZ_KERNEL(start_interval)(batch *own) {
    const gz_lanes h = own->lanes->h;
    own->struck = false;
    GZ_KERNEL(place_first)(own);
    for (link_lanes *link = own->links; link < own->links + shape_of(own)->moving; link++) {
        link->moved_mass = link->added_mass;
    }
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

void GZ_KERNEL(start_substep)(batch *own, bool struck) {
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
        if (struck) {
            link->impulse = add_spatial(link->impulse, link->blows);
        }
    }
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        joint_lanes *joint = &own->joints[i];
        FOR_ROWS(own, i, i < shape_of(own)->moving ? own->layouts[i].laws : ALL_ROWS, row, d) {
            row->impulse = along(joint, d, &joint->impulse);
            row->applied = gz_splat(0);
        }
        joint->impulse = (spatial){zero3(), zero3()};
    }
    take_on_mass(own, 1 - added_damping);
    own->lanes->jolted = all_if(false);
    GZ_KERNEL(start_loops)(own);
    aim_and_solve(own);
}

GZ_INLINE gz_lanes miss_squared(gz_lanes3 spin, gz_lanes3 aimed) {
    const gz_lanes3 change = gz_sub3(spin, aimed);
    return gz_dot3(change, change) * gz_lanes_max(gz_dot3(spin, spin), gz_dot3(aimed, aimed));
}

/* A distance joint swings like a link of its own. */
static gz_lanes swing_miss_squared(const batch *own, uint32_t index) {
    const link_lanes *one = &own->links[own->layouts[index].ends[0]],
                     *two = &own->links[own->layouts[index].ends[1]];
    const joint_lanes *joint = &own->joints[index];
    const gz_lanes3 way = gz_sub3(gz_sub3(two->foreseen.position, two->pose.position),
                                  gz_sub3(one->foreseen.position, one->pose.position));
    const gz_lanes3 across =
        gz_scale3(joint->axes[3], 1 / gz_lanes_max(joint->offsets[3], own->lanes->size * 0.01));
    return miss_squared(gz_cross3(across, gz_sub3(two->velocity.linear, one->velocity.linear)),
                        gz_cross3(across, gz_scale3(way, own->lanes->rate)));
}

static bool misses_aim(const batch *own) {
    gz_lanes worst = gz_splat(0);
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        if (own->layouts[i].kind == GZ_DISTANCE_JOINT) {
            worst = gz_lanes_max(worst, swing_miss_squared(own, i));
        }
    }
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        worst = gz_lanes_max(
            worst, miss_squared(own->links[i].velocity.angular, own->links[i].aimed_spin));
    }
    const gz_lanes square = own->lanes->h * own->lanes->h;
    return gz_mask_bits((worst * square * square > widest_miss * widest_miss) &
                        ~own->lanes->jolted);
}

/* As when a chain is snatched taut. */
static gz_mask outgrows_inertia(const batch *own) {
    gz_lanes worst = gz_splat(0);
    for (const joint_lanes *at = own->joints; at < own->joints + shape_of(own)->joints; at++) {
        const gz_lanes most = gz_lanes_max(sudden * at->borne, at->harmless);
        worst = gz_lanes_max(worst, gz_dot3(at->impulse.linear, at->impulse.linear) - most * most);
    }
    return worst > 0;
}

static void stiffen_for_load(batch *own) {
    for (int i = 0; i < MOST_STIFFENINGS; i++) {
        const gz_mask jolted = outgrows_inertia(own);
        if (!gz_mask_bits(jolted)) {
            break;
        }
        GZ_KERNEL(stiffen_links)(own);
        take_on_inertia(own);
        find_speeds(own);
        own->lanes->jolted |= jolted;
        aim_straight(own);
        GZ_KERNEL(set_laws)(own);
        solve(own);
    }
}

static void aim_again(batch *own) {
    stiffen_for_load(own);
    for (int aims = 1; aims < MOST_AIMS && misses_aim(own); aims++) {
        aim_and_solve(own);
        stiffen_for_load(own);
    }
}

void GZ_KERNEL(solve_again)(batch *own) {
    find_speeds(own);
    solve(own);
    aim_again(own);
}

void GZ_KERNEL(move_batch)(batch *own) {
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

void GZ_KERNEL(relax_batch)(batch *own) {
    find_speeds(own);
    take_on_inertia(own);
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        memset(own->joints[i].targets, 0, sizeof own->joints[i].targets);
    }
    own->relaxing = true;
    GZ_KERNEL(set_laws)(own);
    solve(own);
    stiffen_for_load(own);
}

void GZ_KERNEL(end_substep)(batch *own) {
    GZ_KERNEL(add_efforts)(own);
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        own->joints[i].total = add_spatial(own->joints[i].total, own->joints[i].impulse);
    }
    GZ_KERNEL(end_loops)(own);
}

void GZ_KERNEL(run_batches)(solver *self, const void *unused, size_t first, size_t end) {
    (void)unused;
    for (batch *own = batches_of(self)->batches.items + first; first < end; first++, own++) {
        load_batch(self, own);
        GZ_KERNEL(start_interval)(own);
        for (uint32_t i = 0; i < own->substeps; i++) {
            GZ_KERNEL(start_substep)(own, false);
            aim_again(own);
            GZ_KERNEL(move_batch)(own);
            GZ_KERNEL(relax_batch)(own);
            GZ_KERNEL(end_substep)(own);
        }
        show_paths(self, own);
    }
}
