/* The links' poses, and the joints' directions and errors that follow from them. */
#include "joint_lanes.h"

#include "base/elementary.h"

/* A link's inertia is raised to this many times its geometric stiffness times the substep squared,
 * which keeps the shortest wave of a taut chain at half of what the substep can bear (Andrews,
 * Teichmann and Kry, "Geometric stiffness for real-time constrained multibody dynamics", 2017). */
static const double stiffness_margin = 1;
/* A length below this has no direction. */
static const double tiny = 1e-12;

enum {
    ARC_TANGENT_TERMS = 14 /* Enough for 1e-11 at a sixteenth of a turn. */
};

GZ_INLINE gz_lanes length3(gz_lanes3 a) {
    return gz_lanes_sqrt(gz_dot3(a, a));
}

GZ_INLINE gz_lanes3 unit_or(gz_lanes3 a, gz_lanes length, gz_lanes3 fallback) {
    return gz_select3(length > tiny, gz_scale3(a, 1 / gz_lanes_max(length, gz_splat(tiny))),
                      fallback);
}

/* The angle of a turn, from its quaternion's sine and a cosine that is not negative. The angle is
 * halved twice more, and then the series of the arc tangent is short. */
GZ_INLINE gz_lanes angle_of(gz_lanes sine, gz_lanes cosine) {
    const gz_lanes run = cosine + gz_lanes_sqrt(sine * sine + cosine * cosine) + tiny;
    const gz_lanes t = sine / (run + gz_lanes_sqrt(sine * sine + run * run)), square = t * t;
    const gz_lanes fourth = square * square;
    gz_lanes even = gz_splat(0), odd = gz_splat(0); /* Two chains, which run side by side. */
    GZ_UNROLLED
    for (int k = ARC_TANGENT_TERMS - 2; k >= 0; k -= 2) {
        even = 1.0 / (2 * k + 1) + fourth * even;
        odd = 1.0 / (2 * k + 3) + fourth * odd;
    }
    return 8 * t * (even - square * odd);
}

/* With the whole turns that bring it nearest to `near`. */
GZ_INLINE gz_lanes twist_of(quat_lanes relative, gz_lanes near) {
    const double rounder = 0x1.8p52; /* Adding it drops the fraction. */
    const gz_lanes angle =
        angle_of(gz_select(relative.w < 0, -relative.v.x, relative.v.x), gz_lanes_abs(relative.w));
    return angle + 2 * GZ_PI * (((near - angle) * (0.5 / GZ_PI) + rounder) - rounder);
}

GZ_INLINE pose_lanes frame_at(const pose_lanes *link, const pose_lanes *frame) {
    return (pose_lanes){gz_add3(link->position, rotate(link->rotation, frame->position)),
                        quat_mul(link->rotation, frame->rotation)};
}

/* The errors of the locked directions, and the coordinates of those that slide. */
GZ_INLINE void measure(uint32_t kind, const gz_lanes3 axes[DIRECTIONS], const pose_lanes *one,
                       const pose_lanes *two, gz_lanes offsets[DIRECTIONS]) {
    const gz_lanes3 apart = gz_sub3(two->position, one->position);
    if (kind == GZ_DISTANCE_JOINT) {
        offsets[3] = length3(apart);
        return;
    }
    const gz_lanes3 slid = kind == GZ_SLIDER_JOINT ? rotate(quat_inverse(one->rotation), apart)
                                                   : gz_apply3(axes + 3, apart);
    offsets[3] = slid.x;
    offsets[4] = slid.y;
    offsets[5] = slid.z;
    if (kind == GZ_HINGE_JOINT) {
        const gz_lanes3 tilt = gz_cross3(x_axis_of(one->rotation), x_axis_of(two->rotation));
        offsets[1] = gz_dot3(axes[1], tilt);
        offsets[2] = gz_dot3(axes[2], tilt);
    } else if (kind != GZ_BALL_JOINT) {
        const quat_lanes turn = quat_mul(two->rotation, quat_inverse(one->rotation));
        const gz_lanes3 turned =
            gz_apply3(axes, gz_scale3(turn.v, gz_select(turn.w < 0, gz_splat(-2), gz_splat(2))));
        offsets[0] = turned.x;
        offsets[1] = turned.y;
        offsets[2] = turned.z;
    }
}

/* The twist is about the line midway between the two copies of the axis, and the cone opens about
 * their common normal. The third direction is limited too, or a narrow cone could be left by it. */
GZ_INLINE void aim_ball(joint_lanes *joint, quat_lanes two, quat_lanes relative) {
    const gz_lanes3 first = joint->axes[3], second = x_axis_of(two),
                    across = gz_cross3(first, second);
    const gz_lanes3 normal = joint->axes[1] = unit_or(across, length3(across), joint->axes[4]);
    const gz_lanes sine = gz_lanes_sqrt(relative.v.y * relative.v.y + relative.v.z * relative.v.z);
    const gz_lanes cosine = gz_lanes_sqrt(relative.v.x * relative.v.x + relative.w * relative.w);
    joint->axes[0] = add_scaled3(gz_scale3(first, cosine), gz_cross3(normal, first), sine);
    joint->axes[2] = gz_cross3(joint->axes[0], normal);
    joint->offsets[1] = angle_of(sine, cosine);
    joint->twist_scale = cosine;
}

/* Duff et al., "Building an orthonormal basis, revisited" (2017). */
GZ_INLINE void aim_along(gz_lanes3 axes[3], gz_lanes3 n) {
    const gz_lanes sign = gz_select(n.z < 0, gz_splat(-1), gz_splat(1));
    const gz_lanes p = -1 / (sign + n.z), q = n.x * n.y * p;
    axes[0] = n;
    axes[1] = (gz_lanes3){1 + sign * n.x * n.x * p, sign * q, -sign * n.x};
    axes[2] = (gz_lanes3){q, sign + n.y * n.y * p, -n.y};
}

static void place_joint(batch *own, uint32_t index) {
    const joint_layout *layout = &own->layouts[index];
    joint_lanes *joint = &own->joints[index];
    const pose_lanes one = frame_at(&own->links[layout->ends[0]].pose, &joint->frames[0]);
    const pose_lanes two = frame_at(&own->links[layout->ends[1]].pose, &joint->frames[1]);
    joint->point = two.position;
    find_axes(one.rotation, joint->axes + 3);
    if (layout->kind == GZ_DISTANCE_JOINT) {
        const gz_lanes3 apart = gz_sub3(two.position, one.position);
        aim_along(joint->axes + 3, unit_or(apart, length3(apart), joint->axes[3]));
    }
    memcpy(joint->axes, joint->axes + 3, 3 * sizeof *joint->axes);
    if (layout->kind == GZ_HINGE_JOINT || (layout->kind == GZ_BALL_JOINT && layout->laws)) {
        const quat_lanes relative = quat_mul(quat_inverse(one.rotation), two.rotation);
        joint->offsets[0] = twist_of(relative, joint->offsets[0]);
        if (layout->kind == GZ_BALL_JOINT) {
            aim_ball(joint, two.rotation, relative);
        }
    }
    if (layout->kind != FLOATING) {
        measure(layout->kind, joint->axes, &one, &two, joint->offsets);
    }
}

/* Sums the stiffness in `added_moments` and `added_mass`, by the latest impulses. */
GZ_INLINE void add_stiffness(batch *own, uint32_t index) {
    const joint_layout *layout = &own->layouts[index];
    joint_lanes *joint = &own->joints[index];
    joint->borne = length3(joint->impulse.linear);
    const gz_lanes load = stiffness_margin * own->lanes->h * joint->borne;
    for (int side = 0; side < 2; side++) {
        link_lanes *link = &own->links[layout->ends[side]];
        link->added_moments = add_scaled3(link->added_moments, joint->leverage[side], load);
        if (layout->kind == GZ_DISTANCE_JOINT) {
            link->added_mass += load / gz_lanes_max(joint->offsets[3], own->lanes->size * 0.01);
        }
    }
}

GZ_INLINE gz_lanes excess(gz_lanes needed, gz_lanes had) {
    return gz_lanes_max(needed - had, gz_splat(0));
}

gz_lanes GZ_KERNEL(mobility_of)(const batch *own, uint32_t index, uint32_t direction) {
    const joint_lanes *joint = &own->joints[index];
    const gz_lanes3 axis = joint->axes[direction];
    gz_lanes sum = gz_splat(0);
    for (int side = 0; side < 2; side++) {
        const link_lanes *link = &own->links[own->layouts[index].ends[side]];
        if (own->layouts[index].ends[side] < shape_of(own)->moving) {
            const gz_lanes3 moments = gz_add3(link->moments, link->added_moments);
            const gz_lanes3 turn = gz_apply3(
                link->axes,
                direction < 3 ? axis : gz_cross3(gz_sub3(joint->point, link->pose.position), axis));
            sum += turn.x * turn.x / moments.x + turn.y * turn.y / moments.y +
                   turn.z * turn.z / moments.z;
            if (direction >= 3) {
                sum += 1 / (link->mass + link->added_mass);
            }
        }
    }
    return sum;
}

void GZ_KERNEL(stiffen_links)(batch *own) {
    const mechanism *shape = shape_of(own);
    for (uint32_t i = 0; i < shape->links; i++) {
        own->links[i].added_moments = zero3();
        own->links[i].added_mass = gz_splat(0);
    }
    for (uint32_t i = 0; i < shape->joints; i++) {
        add_stiffness(own, i);
    }
    for (link_lanes *link = own->links; link < own->links + shape->moving; link++) {
        const gz_lanes3 needed = link->added_moments;
        link->added_moments =
            (gz_lanes3){excess(needed.x, link->moments.x), excess(needed.y, link->moments.y),
                        excess(needed.z, link->moments.z)};
        link->added_mass = excess(link->added_mass, link->mass);
    }
    for (uint32_t i = shape->moving; i < shape->joints; i++) {
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            row->mobility = GZ_KERNEL(mobility_of)(own, i, d);
        }
    }
    own->factored = false;
}

void GZ_KERNEL(place_links)(batch *own) {
    const mechanism *shape = shape_of(own);
    for (uint32_t i = 0; i < shape->links; i++) {
        find_axes(own->links[i].pose.rotation, own->links[i].axes);
    }
    for (uint32_t i = 0; i < shape->moving; i++) {
        place_joint(own, i);
        link_lanes *link = &own->links[i];
        const uint32_t parent = own->layouts[i].ends[!own->layouts[i].child];
        const gz_lanes3 point = own->joints[i].point;
        link->arm = gz_sub3(link->pose.position, point);
        link->offset = parent < shape->moving ? gz_sub3(point, own->joints[parent].point) : zero3();
    }
    for (uint32_t i = shape->moving; i < shape->joints; i++) {
        place_joint(own, i);
        joint_lanes *joint = &own->joints[i];
        for (int side = 0; side < 2; side++) {
            const uint32_t end = own->layouts[i].ends[side];
            joint->levers[side] =
                end < shape->moving ? gz_sub3(joint->point, own->joints[end].point) : zero3();
        }
    }
    GZ_KERNEL(stiffen_links)(own);
}

GZ_INLINE void foresee(link_lanes *link, gz_lanes h) {
    link->foreseen_spin = gz_apply3(link->axes, link->velocity.angular);
    const quat_lanes turn = free_turn(&link->foreseen_spin, link->coupling, h);
    link->foreseen = (pose_lanes){add_scaled3(link->pose.position, link->velocity.linear, h),
                                  quat_unit(quat_mul(link->pose.rotation, turn))};
    link->aimed_spin = link->velocity.angular;
}

void GZ_KERNEL(foresee_links)(batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->links; i++) {
        foresee(&own->links[i], own->lanes->h);
    }
}

/* The speeds are aimed so that the joint is closed where the substep ends, as in RATTLE (Andersen,
 * 1983). Merely to stop it from opening where the substep starts would drain a swing of its energy.
 */
void GZ_KERNEL(aim_joints)(batch *own) {
    const gz_lanes rate = own->lanes->rate;
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        const joint_layout *layout = &own->layouts[i];
        joint_lanes *joint = &own->joints[i];
        if (layout->kind == FLOATING) {
            continue;
        }
        const pose_lanes one = frame_at(&own->links[layout->ends[0]].foreseen, &joint->frames[0]);
        const pose_lanes two = frame_at(&own->links[layout->ends[1]].foreseen, &joint->frames[1]);
        const uint32_t locked = ALL_ROWS & ~unlocked_directions(layout->kind);
        gz_lanes offsets[DIRECTIONS];
        measure(layout->kind, joint->axes, &one, &two, offsets);
        for (uint32_t left = locked | (layout->laws & SLIDING); left; left &= left - 1) {
            const int d = __builtin_ctz(left);
            joint->curving[d] = (offsets[d] - joint->offsets[d]) * rate - joint->speeds[d];
            if (locked >> d & 1) {
                const gz_lanes fastest =
                    closing_limit(own, (uint32_t)d, joint->offsets[d], fastest_closing);
                joint->targets[d] =
                    -clamp_lanes(joint->offsets[d] * rate, -fastest, fastest) - joint->curving[d];
            }
        }
        FOR_ROWS(own, i, i < shape_of(own)->moving ? 0 : locked, row, d) {
            const gz_lanes slack = joint->offsets[d] + strain_of(own, row);
            const gz_lanes fastest = closing_limit(own, d, slack, fastest_closing);
            joint->targets[d] = -clamp_lanes(slack * own->lanes->closing_rate, -fastest, fastest) -
                                joint->curving[d];
        }
    }
}

void GZ_KERNEL(move_links)(batch *own) {
    const gz_lanes h = own->lanes->h;
    for (uint32_t i = 0; i < shape_of(own)->links; i++) {
        link_lanes *link = &own->links[i];
        foresee(link, h);
        link->turned = add_scaled3(link->turned, link->velocity.angular, h);
        link->pose = link->foreseen;
        link->velocity.angular = rotate(link->pose.rotation, link->foreseen_spin);
    }
}
