/* The passes over a net: a link or a joint to a lane. */
#include "joint_net.h"
#include "transpose.h"

#include "quat_lanes.h"

/* Of the sum of a joint's mobilities. With it added to each, rounding leaves them all positive. */
static const float least_mobility = 2e-6F;
/* Its square is the least normal float. */
static const float least_length = 1e-19F;

/* The groups of a solver_body, and those of a link_turn. */
enum {
    VELOCITY,
    SPIN,
    MOVED
};

enum {
    TURN,
    INERTIA,
    MORE_INERTIA,
    WOBBLE
};

typedef struct end_lanes {
    gz_lanes3 velocity, spin;
    gz_lanes inverse_mass, kept; /* The latter shares the spin's group. */
    gz_lanes3 inertia[3];        /* Inverse. */
    gz_lanes3 arm, travel;       /* To its anchor, and how far that has come. */
} end_lanes;

GZ_INLINE void find_records(const solver *self, const uint32_t *indices, float4 **bodies,
                            float4 **turns) {
    GZ_UNROLLED
    for (int i = 0; i < GZ_LANES; i++) {
        bodies[i] = (float4 *)&self->bodies[indices[i]];
        turns[i] = (float4 *)&self->joints->turns.items[indices[i]];
    }
}

GZ_INLINE void turn_links(const solver *self, const link_block *own, size_t at) {
    float4 *bodies[GZ_LANES], *turns[GZ_LANES];
    find_records(self, own->bodies + at, bodies, turns);
    gz_lanes3 spin, axes[3];
    gz_lanes unused;
    quat_lanes turn;
    gather(bodies, SPIN, &spin, &unused);
    gather(turns, TURN, &turn.v, &turn.w);
    const quat_lanes start = {get3(own->start, at), get(own->start + 3, at)};
    const quat_lanes before = quat_mul(turn, start);
    const gz_lanes3 own_spin = rotate(quat_inverse(before), spin);
    gz_lanes3 next_spin = own_spin;
    quat_lanes step = free_turn(&next_spin, get3(own->coupling, at), get(&own->substep, at));
    /* Only differences are turned to the world's axes, so a steady spin gains no rounding. */
    const gz_lanes3 change = gz_sub3(next_spin, own_spin);
    const gz_lanes3 swept = gz_cross3(step.v, change);
    const gz_lanes3 wobble = rotate(before, gz_add3(change, swept));
    step.v = rotate(before, step.v);
    turn = quat_unit(quat_mul(step, turn));
    find_axes(quat_mul(turn, start), axes);
    const gz_lanes3 inverse = get3(own->inverse_moments, at);
    const gz_lanes3 x = {axes[0].x, axes[1].x, axes[2].x}, y = {axes[0].y, axes[1].y, axes[2].y},
                    z = {axes[0].z, axes[1].z, axes[2].z};
    const gz_lanes3 top = combine3(axes, mul3(x, inverse)), middle = mul3(y, inverse);
    scatter(turns, TURN, turn.v, turn.w);
    scatter(turns, INERTIA, (gz_lanes3){top.x, gz_dot3(middle, y), gz_dot3(mul3(z, inverse), z)},
            top.y);
    scatter(turns, MORE_INERTIA, (gz_lanes3){top.z, gz_dot3(middle, z), gz_splat(0)}, gz_splat(0));
    scatter(turns, WOBBLE, wobble, gz_splat(0));
}

void GZ_KERNEL(turn_net_links)(solver *self, const void *no, size_t first, size_t end) {
    (void)no;
    for (const link_block *own = batches_of(self)->nets.links + first; first < end;
         first++, own++) {
        for (size_t at = 0; at < own->count; at += GZ_LANES) {
            turn_links(self, own, at);
        }
    }
}

GZ_INLINE end_lanes load_end(const solver *self, const joint_block *own, size_t at, int side) {
    float4 *bodies[GZ_LANES], *turns[GZ_LANES];
    find_records(self, own->bodies[side] + at, bodies, turns);
    end_lanes end;
    gz_lanes3 moved, diagonal, more;
    gz_lanes xy, unused;
    quat_lanes turn;
    gather(bodies, VELOCITY, &end.velocity, &end.inverse_mass);
    gather(bodies, SPIN, &end.spin, &end.kept);
    gather(bodies, MOVED, &moved, &unused);
    gather(turns, TURN, &turn.v, &turn.w);
    gather(turns, INERTIA, &diagonal, &xy);
    gather(turns, MORE_INERTIA, &more, &unused);
    end.inertia[0] = (gz_lanes3){diagonal.x, xy, more.x};
    end.inertia[1] = (gz_lanes3){xy, diagonal.y, more.y};
    end.inertia[2] = (gz_lanes3){more.x, more.y, diagonal.z};
    const gz_lanes3 arm = get3(own->arms[side], at), half = gz_cross3(turn.v, arm);
    const gz_lanes3 twice = gz_add3(half, half);
    const gz_lanes3 swing = add_scaled3(gz_cross3(turn.v, twice), twice, turn.w);
    end.arm = gz_add3(arm, swing);
    end.travel = add_scaled3(swing, moved, get(&own->substep, at));
    return end;
}

/* Other threads may be reading a body that is not dynamic, so its lanes are written aside. */
GZ_INLINE void push_end(solver *self, const uint32_t *indices, const end_lanes *end,
                        gz_lanes3 impulse) {
    solver_body aside;
    float4 *records[GZ_LANES];
    GZ_UNROLLED
    for (int i = 0; i < GZ_LANES; i++) {
        solver_body *own = &self->bodies[indices[i]];
        records[i] = (float4 *)(own->dynamic ? own : &aside);
    }
    scatter(records, VELOCITY, add_scaled3(end->velocity, impulse, end->inverse_mass),
            end->inverse_mass);
    scatter(records, SPIN,
            gz_add3(end->spin, gz_apply3(end->inertia, gz_cross3(end->arm, impulse))), end->kept);
}

/* Adds to the upper triangle what its turning does to the anchor, for a unit impulse there. */
GZ_INLINE void add_mobility(const end_lanes *end, gz_lanes3 rows[3]) {
    const gz_lanes3 r = end->arm, *inertia = end->inertia;
    const gz_lanes3 x = gz_sub3(gz_scale3(inertia[1], r.z), gz_scale3(inertia[2], r.y));
    const gz_lanes3 y = gz_sub3(gz_scale3(inertia[2], r.x), gz_scale3(inertia[0], r.z));
    const gz_lanes3 z = gz_sub3(gz_scale3(inertia[0], r.y), gz_scale3(inertia[1], r.x));
    rows[0] = gz_add3(rows[0], gz_cross3(x, r));
    rows[1] = gz_add3(rows[1], gz_cross3(y, r));
    rows[2] = gz_add3(rows[2], gz_cross3(z, r));
}

/* The impulse that changes the relative velocity so, by a factorisation L D L'. */
GZ_INLINE gz_lanes3 impulse_at_point(const end_lanes *a, const end_lanes *b, gz_lanes3 change) {
    gz_lanes3 k[3] = {zero3(), zero3(), zero3()};
    add_mobility(a, k);
    add_mobility(b, k);
    const gz_lanes linear =
        a->inverse_mass + b->inverse_mass + least_mobility * (k[0].x + k[1].y + k[2].z);
    const gz_lanes first = 1 / (k[0].x + linear), xy = k[0].y * first, xz = k[0].z * first;
    const gz_lanes second = 1 / (k[1].y + linear - xy * k[0].y), across = k[1].z - xy * k[0].z;
    const gz_lanes yz = across * second, rest = change.y - xy * change.x;
    const gz_lanes z =
        (change.z - xz * change.x - yz * rest) / (k[2].z + linear - xz * k[0].z - yz * across);
    const gz_lanes y = rest * second - yz * z;
    return (gz_lanes3){change.x * first - xy * y - xz * z, y, z};
}

/* A gap may close within the substep, but no more; what is beyond a limit is pushed back. */
GZ_INLINE gz_lanes3 impulse_along(const joint_block *own, size_t at, const end_lanes *a,
                                  const end_lanes *b, gz_lanes3 apart, gz_lanes3 velocity,
                                  gz_lanes slack) {
    const gz_lanes length = gz_lanes_sqrt(gz_dot3(apart, apart));
    const gz_lanes3 n = gz_scale3(apart, 1 / gz_lanes_max(length, gz_splat(least_length)));
    const gz_lanes3 lever_a = gz_cross3(a->arm, n), lever_b = gz_cross3(b->arm, n);
    const gz_lanes mobility = a->inverse_mass + b->inverse_mass +
                              gz_dot3(lever_a, gz_apply3(a->inertia, lever_a)) +
                              gz_dot3(lever_b, gz_apply3(b->inertia, lever_b));
    const gz_lanes speed = gz_dot3(velocity, n), slope = get(&own->slope, at);
    const gz_lanes sprung =
        (get(&own->spring, at) * (get(&own->rest, at) - length) - slope * speed) /
        (1 + slope * mobility);
    const gz_lanes low = get(&own->low, at), high = get(&own->high, at);
    const gz_lanes down = low - length + slack, up = high - length + slack;
    const gz_lanes push = get(&own->push_rate, at);
    const gz_lanes rate = gz_select(low == high, push, 1 / get(&own->substep, at));
    const gz_lanes wanted = speed + mobility * sprung;
    const gz_lanes allowed = clamp_lanes(wanted, down * gz_select(down > 0, push, rate),
                                         up * gz_select(up < 0, push, rate));
    return gz_scale3(n, sprung + (allowed - wanted) / mobility);
}

GZ_INLINE void measure(joint_block *own, size_t at, gz_lanes3 apart, gz_lanes3 slack) {
    if (own->distance) {
        const gz_lanes length = gz_lanes_sqrt(gz_dot3(apart, apart)) - slack.x;
        const gz_lanes within = clamp_lanes(length, get(&own->low, at), get(&own->high, at));
        put3(own->strain, at, (gz_lanes3){length - within, gz_splat(0), gz_splat(0)});
    } else {
        put3(own->strain, at, gz_sub3(apart, slack));
    }
}

GZ_INLINE void run_slice(solver *self, joint_block *own, size_t at, float taken, bool solving) {
    const end_lanes a = load_end(self, own, at, 0), b = load_end(self, own, at, 1);
    const gz_lanes3 apart = gz_add3(get3(own->apart, at), gz_sub3(b.travel, a.travel));
    const gz_lanes3 slack =
        add_scaled3(get3(own->slack, at), get3(own->closing, at), gz_splat(-taken));
    if (!solving) {
        measure(own, at, apart, slack);
        return;
    }
    const gz_lanes3 velocity = gz_sub3(gz_add3(b.velocity, gz_cross3(b.spin, b.arm)),
                                       gz_add3(a.velocity, gz_cross3(a.spin, a.arm)));
    const gz_lanes3 wanted = gz_scale3(gz_sub3(slack, apart), get(&own->push_rate, at));
    const gz_lanes3 impulse = own->distance
                                  ? impulse_along(own, at, &a, &b, apart, velocity, slack.x)
                                  : impulse_at_point(&a, &b, gz_sub3(wanted, velocity));
    put3(own->total, at, gz_add3(get3(own->total, at), impulse));
    push_end(self, own->bodies[0] + at, &a, gz_scale3(impulse, gz_splat(-1)));
    push_end(self, own->bodies[1] + at, &b, impulse);
}

GZ_INLINE void run(solver *self, const uint32_t *taken, size_t first, size_t end, bool solving) {
    for (joint_block *own = batches_of(self)->nets.joints + first; first < end; first++, own++) {
        for (size_t at = 0; at < own->count; at += GZ_LANES) {
            run_slice(self, own, at, (float)*taken, solving);
        }
    }
}

void GZ_KERNEL(solve_net)(solver *self, const void *taken, size_t first, size_t end) {
    run(self, taken, first, end, true);
}

void GZ_KERNEL(measure_net)(solver *self, const void *taken, size_t first, size_t end) {
    run(self, taken, first, end, false);
}
