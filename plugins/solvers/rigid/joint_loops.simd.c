/* The joints that close loops: conjugate gradients on their impulses, with a solve of the tree for
 * each product.
 *
 * Where a loop is nearly singular, as a taut chain or a flat net is, its equations cannot all be
 * met, and to try would fling its links. So a row yields a little to any impulse beyond its steady
 * one (the proximal point method), which makes it a stiff, damped spring. Its gap beyond what that
 * load explains closes over a step, and not in a substep. */
#include "joint_lanes.h"

/* Against a row's mobility. A mesh is softer, so that few iterations solve it. */
static const double softness = 1e-4, softness_of_mesh = 0.03;
/* In radians or sizes: a row is firmer if its load would open it further. */
static const double most_strain = 5e-3;
/* A spring that moves its links by less of their speed is left explicit. */
static const double least_slope = 1e-9;
/* Speeds that are left, in sizes of the mechanism a second; and after the first few iterations, the
 * gap that those open in a substep, in sizes. */
static const double fine = 1e-6, coarse = 1e-3, coarse_in_mesh = 2e-2;

enum {
    FINE_ITERATIONS = 12,
    FINE_ITERATIONS_IN_MESH = 1,
    MOST_ITERATIONS = 100,
    MOST_ITERATIONS_IN_MESH = 24
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `i`. */
#define FOR_LOOPS(own, i) for (uint32_t i = shape_of(own)->moving; i < shape_of(own)->joints; i++)

GZ_INLINE void push_ends(batch *own, uint32_t index, spatial impulse) {
    const joint_lanes *joint = &own->joints[index];
    link_lanes *one = &own->links[own->layouts[index].ends[0]],
               *two = &own->links[own->layouts[index].ends[1]];
    one->bias = add_spatial(one->bias,
                            impulse_from(scale_spatial(impulse, gz_splat(-1)), joint->levers[0]));
    two->bias = add_spatial(two->bias, impulse_from(impulse, joint->levers[1]));
}

GZ_INLINE spatial relative_change(const batch *own, uint32_t index) {
    const uint32_t *ends = own->layouts[index].ends;
    const spatial one = motion_at(own->links[ends[0]].change, own->joints[index].levers[0]);
    const spatial two = motion_at(own->links[ends[1]].change, own->joints[index].levers[1]);
    return (spatial){gz_sub3(two.angular, one.angular), gz_sub3(two.linear, one.linear)};
}

GZ_INLINE spatial unapplied(const batch *own, uint32_t index) {
    spatial impulse = {zero3(), zero3()};
    FOR_ROWS(own, index, ALL_ROWS, row, d) {
        add_along(&own->joints[index], d, row->impulse - row->applied, &impulse);
    }
    return impulse;
}

static void solve_with_impulses(batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->links; i++) {
        link_lanes *link = &own->links[i];
        link->bias = impulse_from(link->impulse, link->arm);
    }
    FOR_LOOPS(own, i) {
        push_ends(own, i, unapplied(own, i));
    }
    GZ_KERNEL(solve_tree)(own);
    FOR_LOOPS(own, i) {
        const spatial change = relative_change(own, i);
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            row->speed = own->joints[i].speeds[d] + along(&own->joints[i], d, &change);
        }
    }
}

void GZ_KERNEL(start_loops)(batch *own) {
    /* So the spring is the same at any substep, but in a mesh. */
    const gz_lanes share = gz_lanes_max(softness * own->lanes->lag * own->lanes->rate,
                                        gz_splat(is_mesh(shape_of(own)) ? softness_of_mesh : 0));
    const gz_lanes turning = most_strain / own->lanes->lag, sliding = turning * own->lanes->size;
    FOR_LOOPS(own, i) {
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            row->warm = along(&own->joints[i], d, &own->joints[i].steady);
            row->softness = gz_lanes_min(share * row->mobility,
                                         (d < 3 ? turning : sliding) / gz_lanes_abs(row->warm));
        }
    }
}

/* A law that is neither held nor sprung gives a known impulse, so its row has no weight. */
static void weigh_rows(batch *own) {
    FOR_LOOPS(own, i) {
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            row->compliance = row->softness;
            row->weight = 1 / row->mobility;
            if (own->layouts[i].laws >> d & 1) {
                const law_lanes *law = &row->law;
                const gz_mask unknown = law->held | (law->slope * row->mobility > least_slope);
                row->compliance = gz_select(law->held | ~unknown, row->compliance, 1 / law->slope);
                row->weight =
                    gz_select(unknown, 1 / (row->mobility + row->compliance), gz_splat(0));
                row->impulse = gz_select(unknown, row->impulse, law->stair + law->spring);
            }
        }
    }
}

typedef struct progress {
    gz_lanes energy; /* The residual, squared and weighted. */
    gz_lanes worst;  /* The largest speed that is still to be made up, in sizes a second. */
} progress;

GZ_INLINE void note_residual(const row_lanes *row, uint32_t direction, gz_lanes per_size,
                             progress *sum) {
    const gz_lanes impulse = row->residual * row->weight,
                   speed = gz_lanes_abs(impulse * row->mobility);
    sum->energy += impulse * row->residual;
    sum->worst = gz_lanes_max(sum->worst, speed * (direction < 3 ? gz_splat(1) : per_size));
}

static progress find_residuals(batch *own) {
    const gz_lanes per_size = 1 / own->lanes->size;
    progress sum = {gz_splat(0), gz_splat(0)};
    FOR_LOOPS(own, i) {
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            gz_lanes target = own->joints[i].targets[d],
                     slack = own->relaxing ? row->applied : row->warm;
            if (own->layouts[i].laws >> d & 1) {
                target = gz_select(row->law.held, row->law.to, gz_splat(0));
                slack = gz_select(row->law.held, slack, row->law.stair + row->law.spring);
            }
            row->residual = target - row->speed - row->compliance * (row->impulse - slack);
            row->search = gz_splat(0);
            note_residual(row, d, per_size, &sum);
        }
    }
    return sum;
}

/* Equations that say the same while a loop is closed differ by as much as it is open. To meet them
 * all would stop the mechanism, so so much of its speed is left over. */
static gz_lanes tolerance_of(const batch *own) {
    gz_lanes spin = gz_splat(0), turned = gz_splat(0), slid = gz_splat(0);
    for (uint32_t i = 0; i < shape_of(own)->links; i++) {
        spin = gz_lanes_max(
            spin, gz_dot3(own->links[i].velocity.angular, own->links[i].velocity.angular));
    }
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        const uint32_t locked = ~unlocked_directions(own->layouts[i].kind);
        for (uint32_t d = 0; d < DIRECTIONS; d++) {
            gz_lanes *error = d < 3 ? &turned : &slid;
            *error = locked >> d & 1 ? gz_lanes_max(*error, gz_lanes_abs(own->joints[i].offsets[d]))
                                     : *error;
        }
    }
    const gz_lanes open = gz_lanes_min(turned + slid / own->lanes->size, gz_splat(coarse));
    return fine + gz_lanes_sqrt(spin) * (fine + 4 * open);
}

/* Turns the search direction, and returns its curvature. */
static gz_lanes multiply(batch *own, gz_lanes kept) {
    for (uint32_t i = 0; i < shape_of(own)->links; i++) {
        own->links[i].bias = (spatial){zero3(), zero3()};
    }
    FOR_LOOPS(own, i) {
        spatial impulse = {zero3(), zero3()};
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            row->search = row->weight * row->residual + kept * row->search;
            add_along(&own->joints[i], d, row->search, &impulse);
        }
        push_ends(own, i, impulse);
    }
    GZ_KERNEL(respond_tree)(own);
    gz_lanes curvature = gz_splat(0);
    FOR_LOOPS(own, i) {
        const spatial change = relative_change(own, i);
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            row->product = along(&own->joints[i], d, &change) + row->compliance * row->search;
            curvature += row->search * row->product;
        }
    }
    return curvature;
}

static progress advance(batch *own, gz_lanes length) {
    const gz_lanes per_size = 1 / own->lanes->size;
    progress sum = {gz_splat(0), gz_splat(0)};
    FOR_LOOPS(own, i) {
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            row->impulse += length * row->search;
            row->residual -= length * row->product;
            note_residual(row, d, per_size, &sum);
        }
    }
    return sum;
}

void GZ_KERNEL(solve_loops)(batch *own) {
    weigh_rows(own);
    solve_with_impulses(own);
    if (shape_of(own)->joints == shape_of(own)->moving) {
        return;
    }
    progress now = find_residuals(own);
    gz_lanes tolerance = is_mesh(shape_of(own)) ? gz_splat(fine) : tolerance_of(own),
             kept = gz_splat(0);
    gz_mask going = now.worst > tolerance;
    const bool mesh = is_mesh(shape_of(own));
    int iteration = 0;
    while (gz_mask_bits(going) &&
           iteration++ < (mesh ? MOST_ITERATIONS_IN_MESH : MOST_ITERATIONS)) {
        const gz_lanes curvature = multiply(own, kept), before = now.energy;
        going &= curvature > 0;
        now = advance(own, gz_select(going, before / curvature, gz_splat(0)));
        if (iteration == (mesh ? FINE_ITERATIONS_IN_MESH : FINE_ITERATIONS)) {
            tolerance = gz_lanes_max(tolerance,
                                     (mesh ? coarse_in_mesh : coarse) * own->lanes->closing_rate);
        }
        going &= now.worst > tolerance;
        kept = gz_select(going, now.energy / before, gz_splat(0));
    }
    if (iteration) {
        solve_with_impulses(own);
    }
}

void GZ_KERNEL(apply_loops)(batch *own) {
    FOR_LOOPS(own, i) {
        own->joints[i].impulse = add_spatial(own->joints[i].impulse, unapplied(own, i));
        FOR_ROWS(own, i, ALL_ROWS, row, d) {
            row->applied = row->impulse;
        }
    }
}

void GZ_KERNEL(end_loops)(batch *own) {
    const gz_lanes share = own->lanes->h / own->lanes->lag;
    FOR_LOOPS(own, i) {
        joint_lanes *joint = &own->joints[i];
        joint->steady = add_spatial(scale_spatial(joint->steady, 1 - share),
                                    scale_spatial(joint->impulse, share));
    }
}
