/* The contact constraints, a manifold to a lane. Only arms and impulses are stored, and the rest is
 * worked out again in each pass: a large pile is bound by memory, not by arithmetic. */
#include "kernels.h"
#include "transpose.h"

/* Its square is the least normal float. It keeps a friction of zero from dividing by zero. */
static const float least_impulse = 1e-19F;

enum {
    ROWS_AHEAD = 48,       /* The processor's own prefetch stops at each page. */
    BODIES_IN_CACHE = 8192 /* About a second-level cache of them. More are fetched ahead. */
};

typedef struct body_lanes {
    gz_lanes3 velocity, spin, moved, turned;
    gz_lanes inverse_mass, xx, yy, zz, xy, xz, yz;
} body_lanes;

/* One register's worth of a block. */
typedef struct slice {
    block_data *data;
    size_t at;
    uint32_t points;
    extra_rows *extra; /* Or null. */
    uint32_t substep;
    gz_lanes3 normal;
    body_lanes a, b;
    bool eager;  /* It skips nothing. */
    bool pushed; /* An impulse has changed. */
} slice;

/* Most points of thin or concave bodies are open and bear nothing, and what would add zero in every
 * lane is skipped. The bits are the same at any width so long as no zero has a sign, which joints
 * may give it. */
GZ_INLINE gz_lanes3 without_negative_zero(gz_lanes3 a) {
    return gz_add3(a, (gz_lanes3){gz_splat(0), gz_splat(0), gz_splat(0)});
}

GZ_INLINE body_lanes load_body(solver_body *bodies, const uint32_t *indices) {
    float4 *records[GZ_LANES];
    GZ_UNROLLED
    for (int i = 0; i < GZ_LANES; i++) {
        records[i] = (float4 *)&bodies[indices[i]];
    }
    body_lanes body;
    gz_lanes3 products;
    gz_lanes unused;
    gather(records, 0, &body.velocity, &body.inverse_mass);
    gather(records, 1, &body.spin, &body.xx);
    gather(records, 2, &body.moved, &body.yy);
    gather(records, 3, &body.turned, &body.zz);
    gather(records, 4, &products, &unused);
    body.xy = products.x;
    body.xz = products.y;
    body.yz = products.z;
    return body;
}

/* Other threads may be reading a body that is not dynamic, so its lanes are written aside. */
GZ_INLINE void store_body(solver_body *bodies, const uint32_t *indices, const body_lanes *body) {
    solver_body aside;
    float4 *records[GZ_LANES];
    GZ_UNROLLED
    for (int i = 0; i < GZ_LANES; i++) {
        solver_body *own = &bodies[indices[i]];
        records[i] = (float4 *)(own->dynamic ? own : &aside);
    }
    scatter(records, 0, body->velocity, body->inverse_mass);
    scatter(records, 1, body->spin, body->xx);
}

GZ_INLINE gz_lanes3 spin_from(const body_lanes *body, gz_lanes3 moment) {
    return (gz_lanes3){body->xx * moment.x + body->xy * moment.y + body->xz * moment.z,
                       body->xy * moment.x + body->yy * moment.y + body->yz * moment.z,
                       body->xz * moment.x + body->yz * moment.y + body->zz * moment.z};
}

GZ_INLINE void apply(slice *s, gz_lanes3 arm_a, gz_lanes3 arm_b, gz_lanes3 impulse) {
    s->a.velocity = gz_sub3(s->a.velocity, gz_scale3(impulse, s->a.inverse_mass));
    s->b.velocity = gz_add3(s->b.velocity, gz_scale3(impulse, s->b.inverse_mass));
    s->a.spin = gz_sub3(s->a.spin, spin_from(&s->a, gz_cross3(arm_a, impulse)));
    s->b.spin = gz_add3(s->b.spin, spin_from(&s->b, gz_cross3(arm_b, impulse)));
}

/* The change of relative velocity along `u` from a unit impulse along `v`, by turning alone. */
GZ_INLINE gz_lanes coupling(const slice *s, gz_lanes3 arm_a, gz_lanes3 arm_b, gz_lanes3 u,
                            gz_lanes3 v) {
    return gz_dot3(gz_cross3(arm_a, u), spin_from(&s->a, gz_cross3(arm_a, v))) +
           gz_dot3(gz_cross3(arm_b, u), spin_from(&s->b, gz_cross3(arm_b, v)));
}

GZ_INLINE void apply_torque(slice *s, gz_lanes3 impulse) {
    s->a.spin = gz_sub3(s->a.spin, spin_from(&s->a, impulse));
    s->b.spin = gz_add3(s->b.spin, spin_from(&s->b, impulse));
}

GZ_INLINE gz_lanes turning(const slice *s, gz_lanes3 u, gz_lanes3 v) {
    return gz_dot3(u, gz_add3(spin_from(&s->a, v), spin_from(&s->b, v)));
}

/* The larger eigenvalue of a symmetric matrix of two rows. */
GZ_INLINE gz_lanes most_compliance(gz_lanes uu, gz_lanes vv, gz_lanes uv) {
    const gz_lanes mean = (uu + vv) * 0.5F, skew_a = (uu - vv) * 0.5F / mean, skew_b = uv / mean;
    return mean + mean * gz_lanes_sqrt(skew_a * skew_a + skew_b * skew_b);
}

GZ_INLINE gz_lanes3 friction_arm(const slice *s, const lane_row arm[3], uint32_t point) {
    return s->extra ? gz_add3(get3(arm, s->at), get3(s->extra->points[point].inward, s->at))
                    : get3(arm, s->at);
}

GZ_INLINE void start_torque(slice *s, gz_lanes3 u, gz_lanes3 v) {
    const gz_mask used = s->a.inverse_mass + s->b.inverse_mass > 0;
    const gz_lanes across = most_compliance(turning(s, u, u), turning(s, v, v), turning(s, u, v));
    put(&s->extra->rolling_mass, s->at, gz_select(used, 1 / across, gz_splat(0)));
    put(&s->extra->spinning_mass, s->at,
        gz_select(used, 1 / turning(s, s->normal, s->normal), gz_splat(0)));
    apply_torque(s, get3(s->extra->torque, s->at));
}

/* Friction takes one mass for the whole tangent plane, the least: with a mass for each direction,
 * a sliding contact would not drag straight against its motion. The tangents are those of
 * Duff et al., "Building an orthonormal basis, revisited" (2017). */
GZ_INLINE void start_points(slice *s) {
    const gz_lanes3 n = s->normal;
    const gz_lanes sign = gz_select(n.z < 0, gz_splat(-1), gz_splat(1));
    const gz_lanes p = -1 / (sign + n.z), q = n.x * n.y * p;
    const gz_lanes3 u = {1 + sign * n.x * n.x * p, sign * q, -sign * n.x};
    const gz_lanes3 v = {q, sign + n.y * n.y * p, -n.y};
    const gz_lanes linear = s->a.inverse_mass + s->b.inverse_mass;
    for (uint32_t i = 0; i < s->points; i++) {
        point_rows *point = &s->data->points[i];
        const gz_lanes3 arm_a = get3(point->arm_a, s->at), arm_b = get3(point->arm_b, s->at);
        const gz_lanes3 rub_a = friction_arm(s, point->arm_a, i),
                        rub_b = friction_arm(s, point->arm_b, i);
        const gz_lanes across = most_compliance(linear + coupling(s, rub_a, rub_b, u, u),
                                                linear + coupling(s, rub_a, rub_b, v, v),
                                                coupling(s, rub_a, rub_b, u, v));
        const gz_mask used = get(&point->normal_mass, s->at) > 0;
        put(&point->normal_mass, s->at,
            gz_select(used, 1 / (linear + coupling(s, arm_a, arm_b, n, n)), gz_splat(0)));
        put(&point->friction_mass, s->at, gz_select(used, 1 / across, gz_splat(0)));

        put3(point->total, s->at, (gz_lanes3){gz_splat(0), gz_splat(0), gz_splat(0)});
        const gz_lanes3 last = get3(point->friction, s->at);
        const gz_lanes along = gz_dot3(last, n), impulse = gz_lanes_max(along, gz_splat(0));
        const gz_lanes3 tangential = gz_sub3(last, gz_scale3(n, along));
        put(&point->impulse, s->at, impulse);
        put3(point->friction, s->at, without_negative_zero(tangential));
        apply(s, arm_a, arm_b, gz_add3(tangential, gz_scale3(n, impulse)));
        if (s->extra) {
            apply_torque(s, gz_cross3(get3(s->extra->points[i].inward, s->at), tangential));
        }
    }
    if (s->extra) {
        start_torque(s, u, v);
    }
}

/* Always in one order, the errors would have a sense of rotation, and whirl a stack. So the order
 * turns round after so many substeps. For friction that is two: a change in each would keep a box
 * on a slope shuffling downhill. */
GZ_INLINE uint32_t nth_point(const slice *s, uint32_t n, uint32_t substeps) {
    return s->substep / substeps % 2 ? s->points - 1 - n : n;
}

/* To the middle of this substep. */
GZ_INLINE gz_lanes since_moment(const slice *s) {
    return (float)s->substep + 0.5F - get(&s->extra->moment, s->at);
}

/* A gap may close within the substep, but no more. Overlap is pushed out by a spring, whose speed
 * the relaxing pass takes away again. It gives way as its stiffness says, but comes back no faster
 * than at the longest substep: when an island turns stiffer, its load would be thrown off. The
 * relaxing pass looks a substep further ahead, so it starts no new contact: this would slow a body
 * that is to bounce in the next interval. */
GZ_INLINE void solve_normals(slice *s, bool relaxing) {
    const gz_lanes3 n = s->normal;
    const gz_mask grounded = (s->a.inverse_mass == 0) | (s->b.inverse_mass == 0);
#define SOFT(field) gz_select(grounded, gz_splat(on_ground.field), gz_splat(between_bodies.field))
    const gz_lanes shift = gz_dot3(n, gz_sub3(s->b.moved, s->a.moved));
    const gz_lanes linear = s->a.inverse_mass + s->b.inverse_mass;
    const gz_lanes recovery = gz_lanes_max(get(&s->data->recovery, s->at), gz_splat(0));
    gz_lanes parting = gz_dot3(n, gz_sub3(s->b.velocity, s->a.velocity)), added = gz_splat(0);
    for (uint32_t i = 0; i < s->points; i++) {
        const uint32_t k = nth_point(s, i, 1);
        point_rows *point = &s->data->points[k];
        const gz_lanes3 lever_a = gz_cross3(get3(point->arm_a, s->at), n);
        const gz_lanes3 lever_b = gz_cross3(get3(point->arm_b, s->at), n);
        gz_lanes gap = get(&point->gap, s->at) + shift +
                       (gz_dot3(lever_b, s->b.turned) - gz_dot3(lever_a, s->a.turned));
        gz_lanes speed = parting + (gz_dot3(lever_b, s->b.spin) - gz_dot3(lever_a, s->a.spin));
        if (s->extra) {
            const gz_lanes change = gz_dot3(n, get3(s->extra->points[k].change, s->at));
            const float past = (float)(s->substep + relaxing);
            gap += change * past * (past / 2 - get(&s->extra->moment, s->at));
            speed += change * since_moment(s);
        }
        const gz_lanes mass = get(&point->normal_mass, s->at), before = get(&point->impulse, s->at);
        const gz_mask open = gap > 0;
        gz_lanes impulse;
        if (relaxing) {
            impulse = before - mass * (speed + gz_lanes_max(gap, gz_splat(0)));
            impulse = gz_select(open & (before == 0), gz_splat(0), impulse);
        } else {
            const gz_lanes soft_mass = mass * SOFT(mass_scale);
            const gz_lanes spring =
                -soft_mass * gap * get(&s->data->push_rate, s->at) - before * SOFT(impulse_scale);
            const gz_lanes push =
                gz_lanes_min(spring * recovery, soft_mass * get(&s->data->fastest_push, s->at));
            impulse = before + gz_select(open, -mass * (speed + gap),
                                         gz_lanes_min(spring, push) - soft_mass * speed);
        }
        impulse = gz_lanes_max(impulse, gz_splat(0));
        if (!gz_mask_bits(impulse != before) && !s->eager) {
            continue;
        }
        put(&point->impulse, s->at, impulse);
        s->pushed = true;
        const gz_lanes change = impulse - before;
        added += change;
        parting += change * linear;
        s->a.spin = gz_sub3(s->a.spin, gz_scale3(spin_from(&s->a, lever_a), change));
        s->b.spin = gz_add3(s->b.spin, gz_scale3(spin_from(&s->b, lever_b), change));
    }
    s->a.velocity = gz_sub3(s->a.velocity, gz_scale3(n, added * s->a.inverse_mass));
    s->b.velocity = gz_add3(s->b.velocity, gz_scale3(n, added * s->b.inverse_mass));
}

/* Split impulses: the velocities here are only a
 * shift in each substep, from rest. `total` holds the impulses until the substeps start. */
GZ_INLINE void part_points(slice *s, float share) {
    const gz_lanes3 n = s->normal;
    const gz_lanes recovery = gz_lanes_max(-get(&s->data->recovery, s->at), gz_splat(0));
    for (uint32_t i = 0; i < s->points; i++) {
        point_rows *point = &s->data->points[nth_point(s, i, 1)];
        const gz_lanes3 arm_a = get3(point->arm_a, s->at), arm_b = get3(point->arm_b, s->at);
        const gz_lanes gap = get(&point->gap, s->at);
        const gz_lanes push = gz_lanes_min(-gap * between_bodies.push_rate * recovery,
                                           get(&s->data->fastest_push, s->at));
        const gz_lanes wanted = gz_select(gap > 0, -gap * share, push);
        const gz_lanes speed =
            gz_dot3(n, gz_sub3(gz_add3(s->b.velocity, gz_cross3(s->b.spin, arm_b)),
                               gz_add3(s->a.velocity, gz_cross3(s->a.spin, arm_a))));
        const gz_lanes ease =
            s->a.inverse_mass + s->b.inverse_mass + coupling(s, arm_a, arm_b, n, n);
        const gz_lanes before = s->substep ? get(point->total, s->at) : gz_splat(0);
        const gz_lanes impulse =
            gz_select(get(&point->normal_mass, s->at) > 0,
                      gz_lanes_max(before + (wanted - speed) / ease, gz_splat(0)), gz_splat(0));
        put(point->total, s->at, impulse);
        apply(s, arm_a, arm_b, gz_scale3(n, impulse - before));
    }
}

GZ_INLINE gz_lanes3 at_most(gz_lanes3 wanted, gz_lanes limit) {
    const gz_lanes size =
        gz_lanes_max(gz_lanes_sqrt(gz_dot3(wanted, wanted)), gz_splat(least_impulse));
    return gz_scale3(wanted, limit / gz_lanes_max(size, limit));
}

/* Rolling and spinning friction, under the whole manifold's normal impulse. */
GZ_INLINE void solve_torque(slice *s) {
    const gz_lanes3 n = s->normal, spin = gz_sub3(s->b.spin, s->a.spin);
    const gz_lanes3 before = get3(s->extra->torque, s->at);
    gz_lanes load = gz_splat(0);
    for (uint32_t i = 0; i < s->points; i++) {
        load += get(&s->data->points[i].impulse, s->at);
    }
    const gz_lanes twist = gz_dot3(spin, n), about = gz_dot3(before, n);
    const gz_lanes3 roll = gz_sub3(spin, gz_scale3(n, twist));
    const gz_lanes3 across = at_most(gz_sub3(gz_sub3(before, gz_scale3(n, about)),
                                             gz_scale3(roll, get(&s->extra->rolling_mass, s->at))),
                                     get(&s->extra->rolling, s->at) * load);
    const gz_lanes limit = get(&s->extra->spinning, s->at) * load;
    const gz_lanes wanted = about - twist * get(&s->extra->spinning_mass, s->at);
    const gz_lanes3 torque =
        gz_add3(across, gz_scale3(n, gz_lanes_max(gz_lanes_min(wanted, limit), -limit)));
    put3(s->extra->torque, s->at, torque);
    apply_torque(s, gz_sub3(torque, before));
}

GZ_INLINE void solve_friction(slice *s, bool settled) {
    const gz_lanes3 n = s->normal;
    const gz_lanes friction = get(&s->data->friction, s->at);
    if (s->extra) {
        solve_torque(s);
        s->pushed = true;
    }
    for (uint32_t turn = 0; turn < s->points; turn++) {
        const uint32_t i = nth_point(s, turn, 2);
        point_rows *point = &s->data->points[i];
        const gz_lanes3 before = get3(point->friction, s->at);
        const gz_lanes impulse = get(&point->impulse, s->at);
        const gz_mask bears = (impulse != 0) | (before.x != 0) | (before.y != 0) | (before.z != 0);
        if (!gz_mask_bits(bears) && !s->eager) {
            continue;
        }
        s->pushed = true;
        const gz_lanes3 arm_a = friction_arm(s, point->arm_a, i),
                        arm_b = friction_arm(s, point->arm_b, i);
        gz_lanes3 relative = gz_sub3(gz_add3(s->b.velocity, gz_cross3(s->b.spin, arm_b)),
                                     gz_add3(s->a.velocity, gz_cross3(s->a.spin, arm_a)));
        if (s->extra) {
            relative = gz_add3(relative, get3(s->extra->surface, s->at));
            relative = gz_add3(relative,
                               gz_scale3(get3(s->extra->points[i].change, s->at), since_moment(s)));
        }
        const gz_lanes3 slip = gz_sub3(relative, gz_scale3(n, gz_dot3(relative, n)));
        const gz_lanes3 tangential =
            at_most(gz_sub3(before, gz_scale3(slip, get(&point->friction_mass, s->at))),
                    friction * impulse);
        put3(point->friction, s->at, without_negative_zero(tangential));
        apply(s, arm_a, arm_b, gz_sub3(tangential, before));
        if (settled) {
            put3(point->total, s->at,
                 gz_add3(get3(point->total, s->at), gz_add3(tangential, gz_scale3(n, impulse))));
        }
    }
}

GZ_INLINE void prefetch_block(const solver *self, const block *coming) {
    const block_data *data = data_of(self, coming);
    const lane_row *later = (const lane_row *)data + ROWS_AHEAD;
    for (size_t i = 0; i < block_rows(coming->points, coming->extra); i++) {
        __builtin_prefetch(later + i);
    }
    for (int i = 0; i < LANES; i++) {
        const solver_body *a = &self->bodies[data->a[i]], *b = &self->bodies[data->b[i]];
        __builtin_prefetch(a);
        __builtin_prefetch(&a->dynamic);
        __builtin_prefetch(b);
        __builtin_prefetch(&b->dynamic);
    }
}

typedef enum pass {
    START,
    SOLVE,
    RELAX,
    PART
} pass;

/* With extra rows, friction is also solved before the bodies move: a rider that followed its
 * platform a substep late would drift outwards. */
GZ_INLINE void run_block(solver *self, const substep *step, const block *own, pass kind,
                         bool extra) {
    block_data *data = data_of(self, own);
    solver_body *bodies = self->bodies;
    for (size_t at = 0; at < own->count; at += GZ_LANES) {
        slice s = {data,
                   at,
                   own->points,
                   extra ? extra_of(data, own->points) : NULL,
                   step->number,
                   get3(data->normal, at),
                   load_body(bodies, data->a + at),
                   load_body(bodies, data->b + at),
                   self->joints,
                   kind == START || kind == PART};
        if (kind == START) {
            start_points(&s);
        } else if (kind == PART) {
            part_points(&s, step->share);
        } else {
            solve_normals(&s, kind == RELAX);
        }
        if (kind == RELAX || (kind == SOLVE && (extra || step->iterated))) {
            solve_friction(&s, kind == RELAX && step->settled);
        }
        for (uint32_t i = 0; kind == RELAX && step->sampled && i < s.points; i++) {
            put(&data->points[i].earlier, at, get(&data->points[i].impulse, at));
        }
        if (s.pushed) {
            store_body(bodies, data->a + at, &s.a);
            store_body(bodies, data->b + at, &s.b);
        }
    }
}

GZ_INLINE void run(solver *self, const substep *step, size_t first, size_t end, pass kind) {
    for (const block *next = self->now->blocks.items + first; first < end; first++, next++) {
        if (self->body_count > BODIES_IN_CACHE && first + 1 < end) {
            prefetch_block(self, next + 1);
        }
        if (next->extra && kind != PART) {
            run_block(self, step, next, kind, true);
        } else {
            run_block(self, step, next, kind, false);
        }
    }
}

void GZ_KERNEL(start_blocks)(solver *self, const void *step, size_t first, size_t end) {
    run(self, step, first, end, START);
}

void GZ_KERNEL(solve_blocks)(solver *self, const void *step, size_t first, size_t end) {
    run(self, step, first, end, SOLVE);
}

void GZ_KERNEL(relax_blocks)(solver *self, const void *step, size_t first, size_t end) {
    run(self, step, first, end, RELAX);
}

void GZ_KERNEL(part_blocks)(solver *self, const void *step, size_t first, size_t end) {
    run(self, step, first, end, PART);
}
