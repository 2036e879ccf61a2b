/* The exact solve of a mechanism's tree, in time linear in its links: the articulated-body
 * algorithm (Featherstone, "Rigid Body Dynamics Algorithms", 2008), for impulses. A joint with
 * several freedoms is so many joints of one, all at its anchor. */
#include "joint_lanes.h"

/* Against a link's own inertia. Rounding may leave a freedom with none, or with less. */
static const double least_mass = 1e-14;

GZ_INLINE spatial apply_inertia(const spatial_inertia *inertia, spatial motion) {
    return (spatial){gz_add3(gz_apply3(inertia->turning, motion.angular),
                             gz_apply3(inertia->mixed, motion.linear)),
                     gz_add3(combine3(inertia->mixed, motion.angular),
                             gz_apply3(inertia->sliding, motion.linear))};
}

GZ_INLINE void start_inertia(link_lanes *link) {
    const gz_lanes mass = link->mass + link->added_mass, zero = gz_splat(0);
    const gz_lanes3 moments = gz_add3(link->moments, link->added_moments);
    const gz_lanes3 r = link->arm, mr = gz_scale3(r, mass), *axes = link->axes;
    const gz_lanes3 x = mul3((gz_lanes3){axes[0].x, axes[1].x, axes[2].x}, moments);
    const gz_lanes3 y = mul3((gz_lanes3){axes[0].y, axes[1].y, axes[2].y}, moments);
    const gz_lanes3 z = {axes[0].z, axes[1].z, axes[2].z}, top = combine3(axes, x);
    const gz_lanes3 squares = mul3(mr, r);
    const gz_lanes xy = top.y - mr.x * r.y, xz = top.z - mr.x * r.z,
                   yz = gz_dot3(y, z) - mr.y * r.z;
    const gz_lanes yy = gz_dot3(y, (gz_lanes3){axes[0].y, axes[1].y, axes[2].y}),
                   zz = gz_dot3(mul3(z, moments), z);
    spatial_inertia *own = &link->articulated;
    own->turning[0] = (gz_lanes3){top.x + (squares.y + squares.z), xy, xz};
    own->turning[1] = (gz_lanes3){xy, yy + (squares.x + squares.z), yz};
    own->turning[2] = (gz_lanes3){xz, yz, zz + (squares.x + squares.y)};
    own->mixed[0] = (gz_lanes3){zero, -mr.z, mr.y};
    own->mixed[1] = (gz_lanes3){mr.z, zero, -mr.x};
    own->mixed[2] = (gz_lanes3){-mr.y, mr.x, zero};
    own->sliding[0] = (gz_lanes3){mass, zero, zero};
    own->sliding[1] = (gz_lanes3){zero, mass, zero};
    own->sliding[2] = (gz_lanes3){zero, zero, mass};
}

GZ_INLINE void take_outer(gz_lanes3 rows[3], gz_lanes3 a, gz_lanes3 b) {
    rows[0] = gz_sub3(rows[0], gz_scale3(b, a.x));
    rows[1] = gz_sub3(rows[1], gz_scale3(b, a.y));
    rows[2] = gz_sub3(rows[2], gz_scale3(b, a.z));
}

/* The parent feels none of the inertia along a freedom that is not held. */
GZ_INLINE void eliminate(link_lanes *link, const joint_lanes *joint, row_lanes *row,
                         uint32_t direction, bool has_law, bool struck) {
    spatial_inertia *inertia = &link->articulated;
    const gz_lanes3 axis = joint->axes[direction];
    const spatial column = row->column =
        direction < 3
            ? (spatial){gz_apply3(inertia->turning, axis), combine3(inertia->mixed, axis)}
            : (spatial){gz_apply3(inertia->mixed, axis), gz_apply3(inertia->sliding, axis)};
    row->mass = gz_lanes_max(along(joint, direction, &column),
                             least_mass * (direction < 3 ? link->moments.x : link->mass));
    if (has_law && !struck && gz_mask_bits(row->law.held) == (1 << GZ_LANES) - 1) {
        row->yield = gz_splat(0);
        return;
    }
    if (has_law && struck) {
        row->yield = gz_select(row->law.low == row->law.high, gz_splat(0), 1 / row->mass);
    } else if (has_law) {
        row->yield = gz_select(row->law.held, gz_splat(0), 1 / (row->mass + row->law.slope));
    } else {
        row->yield = 1 / row->mass;
    }
    const spatial scaled = scale_spatial(column, row->yield);
    take_outer(inertia->turning, scaled.angular, column.angular);
    take_outer(inertia->mixed, scaled.angular, column.linear);
    take_outer(inertia->sliding, scaled.linear, column.linear);
}

GZ_INLINE void hand_up(const spatial_inertia *child, gz_lanes3 d, spatial_inertia *parent) {
    const gz_lanes3 *c = child->sliding, *b = child->mixed;
    const gz_lanes3 mixed[3] = {gz_add3(b[0], gz_sub3(gz_scale3(c[2], d.y), gz_scale3(c[1], d.z))),
                                gz_add3(b[1], gz_sub3(gz_scale3(c[0], d.z), gz_scale3(c[2], d.x))),
                                gz_add3(b[2], gz_sub3(gz_scale3(c[1], d.x), gz_scale3(c[0], d.y)))};
    const gz_lanes3 before[3] = {gz_cross3(b[0], d), gz_cross3(b[1], d), gz_cross3(b[2], d)};
    GZ_UNROLLED
    for (int i = 0; i < 3; i++) {
        const gz_lanes3 column = {gz_axis3(before[0], i), gz_axis3(before[1], i),
                                  gz_axis3(before[2], i)};
        parent->turning[i] =
            gz_add3(parent->turning[i],
                    gz_sub3(child->turning[i], gz_add3(column, gz_cross3(mixed[i], d))));
        parent->mixed[i] = gz_add3(parent->mixed[i], mixed[i]);
        parent->sliding[i] = gz_add3(parent->sliding[i], c[i]);
    }
}

GZ_INLINE uint32_t parent_of(const joint_layout *layout) {
    return layout->ends[!layout->child];
}

/* Speeds and impulses are body2's, and the algorithm's are the child's. */
GZ_INLINE gz_lanes of_child(const joint_layout *layout, gz_lanes value) {
    return layout->child ? value : -value;
}

void GZ_KERNEL(factor_tree)(batch *own) {
    const uint32_t count = shape_of(own)->moving;
    for (uint32_t i = 0; i < count; i++) {
        start_inertia(&own->links[i]);
    }
    for (uint32_t i = count; i-- > 0;) {
        const joint_layout *layout = &own->layouts[i];
        link_lanes *link = &own->links[i];
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            eliminate(link, &own->joints[i], row, d, layout->laws >> d & 1, own->struck);
        }
        if (parent_of(layout) < count) {
            hand_up(&link->articulated, link->offset, &own->links[parent_of(layout)].articulated);
        }
    }
    own->factored = true;
}

/* From the leaves: the speed that each freedom would have if the parent did not change. */
GZ_INLINE void gather(batch *own, bool driven) {
    for (uint32_t i = shape_of(own)->moving; i-- > 0;) {
        const joint_layout *layout = &own->layouts[i];
        const joint_lanes *joint = &own->joints[i];
        link_lanes *link = &own->links[i];
        spatial bias = link->bias;
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            const gz_lanes push = along(joint, d, &bias);
            row->free_speed = row->yield * push;
            if (driven && (layout->laws >> d & 1)) {
                const law_lanes *law = &row->law;
                row->bias = push;
                row->free_speed = gz_select(
                    law->held, of_child(layout, law->to),
                    row->yield *
                        (push + of_child(layout, law->stair + law->spring - row->applied)));
            }
            bias = add_spatial(bias, scale_spatial(row->column, -row->free_speed));
        }
        if (driven) {
            const spatial taken = apply_inertia(&link->articulated, joint->lag);
            link->bias = bias =
                (spatial){gz_sub3(bias.angular, taken.angular), gz_sub3(bias.linear, taken.linear)};
        }
        link_lanes *parent = &own->links[parent_of(layout)];
        parent->bias = add_spatial(parent->bias, impulse_from(bias, link->offset));
    }
}

/* From the root. A link that is not dynamic never changes. */
GZ_INLINE void spread(batch *own, bool driven) {
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        const joint_layout *layout = &own->layouts[i];
        const joint_lanes *joint = &own->joints[i];
        link_lanes *link = &own->links[i];
        spatial change = motion_at(own->links[parent_of(layout)].change, link->offset);
        change = driven ? add_spatial(change, joint->lag) : change;
        row_lanes *row = own->rows + layout->first_row + __builtin_popcount(layout->rows);
        for (uint32_t left = layout->rows; left;) {
            const uint32_t d = 31 - (uint32_t)__builtin_clz(left);
            left ^= 1U << d;
            row--;
            const gz_lanes drag = dot_spatial(&row->column, &change);
            const gz_lanes speed = row->free_speed - row->yield * drag;
            if (driven && (layout->laws >> d & 1)) {
                row->speed = of_child(layout, speed);
                row->impulse =
                    row->applied + of_child(layout, drag + row->mass * speed - row->bias);
            }
            add_along(joint, d, speed, &change);
        }
        link->change = change;
    }
}

void GZ_KERNEL(solve_tree)(batch *own) {
    gather(own, true);
    spread(own, true);
}

void GZ_KERNEL(respond_tree)(batch *own) {
    gather(own, false);
    spread(own, false);
}

void GZ_KERNEL(apply_tree)(batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        const joint_layout *layout = &own->layouts[i];
        joint_lanes *joint = &own->joints[i];
        link_lanes *link = &own->links[i];
        const spatial carried = apply_inertia(
            &link->articulated, motion_at(own->links[parent_of(layout)].change, link->offset));
        const spatial on_child = {gz_sub3(carried.angular, link->bias.angular),
                                  gz_sub3(carried.linear, link->bias.linear)};
        joint->impulse =
            add_spatial(joint->impulse, scale_spatial(on_child, of_child(layout, gz_splat(1))));
        link->velocity = add_spatial(link->velocity, motion_at(link->change, link->arm));
        link->impulse = (spatial){zero3(), zero3()};
        FOR_ROWS(own, i, layout->laws, row, d) {
            row->applied = row->impulse;
        }
    }
}
