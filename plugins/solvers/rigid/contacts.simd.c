/* The contact constraints, a manifold to a lane. Only arms and impulses are stored, and the rest is
 * worked out again in each pass: a large pile is bound by memory, not by arithmetic. */
#include "kernels.h"
#include "wide.h"

static const float fastest_push_out = 3; /* m/s */

enum {
    BODIES_IN_CACHE = 8192
};

typedef struct wide_body {
    wide3 velocity, spin, moved, turned;
    wide inverse_mass, xx, yy, zz, xy, xz, yz;
} wide_body;

/* One register's worth of a block. */
typedef struct slice {
    block_data *data;
    size_t at;
    uint32_t points;
    wide3 normal;
    wide_body a, b;
} slice;

INLINE wide_body load_body(solver_body *bodies, const uint32_t *indices) {
    quad *records[WIDTH];
#pragma GCC unroll 16
    for (int i = 0; i < WIDTH; i++) {
        records[i] = (quad *)&bodies[indices[i]];
    }
    wide_body body;
    wide3 products;
    wide unused;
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
INLINE void store_body(solver_body *bodies, const uint32_t *indices, const wide_body *body) {
    solver_body aside;
    quad *records[WIDTH];
#pragma GCC unroll 16
    for (int i = 0; i < WIDTH; i++) {
        solver_body *own = &bodies[indices[i]];
        records[i] = (quad *)(own->dynamic ? own : &aside);
    }
    scatter(records, 0, body->velocity, body->inverse_mass);
    scatter(records, 1, body->spin, body->xx);
}

INLINE wide3 spin_from(const wide_body *body, wide3 moment) {
    return (wide3){body->xx * moment.x + body->xy * moment.y + body->xz * moment.z,
                   body->xy * moment.x + body->yy * moment.y + body->yz * moment.z,
                   body->xz * moment.x + body->yz * moment.y + body->zz * moment.z};
}

INLINE void apply(slice *s, wide3 arm_a, wide3 arm_b, wide3 impulse) {
    s->a.velocity = sub(s->a.velocity, scale(impulse, s->a.inverse_mass));
    s->b.velocity = add(s->b.velocity, scale(impulse, s->b.inverse_mass));
    s->a.spin = sub(s->a.spin, spin_from(&s->a, cross(arm_a, impulse)));
    s->b.spin = add(s->b.spin, spin_from(&s->b, cross(arm_b, impulse)));
}

/* The change of relative velocity along `u` from a unit impulse along `v`, by turning alone. */
INLINE wide coupling(const slice *s, wide3 arm_a, wide3 arm_b, wide3 u, wide3 v) {
    return dot(cross(arm_a, u), spin_from(&s->a, cross(arm_a, v))) +
           dot(cross(arm_b, u), spin_from(&s->b, cross(arm_b, v)));
}

/* Friction takes one mass for the whole tangent plane, the least: with a mass for each direction,
 * a sliding contact would not drag straight against its motion. The tangents are those of Duff et
 * al., "Building an orthonormal basis, revisited" (2017). */
INLINE void start_points(slice *s, float h) {
    const wide3 n = s->normal;
    const wide sign = choose(n.z < 0, splat(-1), splat(1));
    const wide p = -1 / (sign + n.z), q = n.x * n.y * p;
    const wide3 u = {1 + sign * n.x * n.x * p, sign * q, -sign * n.x};
    const wide3 v = {q, sign + n.y * n.y * p, -n.y};
    const wide linear = s->a.inverse_mass + s->b.inverse_mass;
    for (uint32_t i = 0; i < s->points; i++) {
        point_rows *point = &s->data->points[i];
        const wide3 arm_a = get3(point->arm_a, s->at), arm_b = get3(point->arm_b, s->at);
        const wide uu = coupling(s, arm_a, arm_b, u, u), vv = coupling(s, arm_a, arm_b, v, v);
        const wide uv = coupling(s, arm_a, arm_b, u, v), half = (uu - vv) * 0.5F;
        const wide mean = linear + (uu + vv) * 0.5F;
        const wide skew_a = half / mean, skew_b = uv / mean;
        const wide_mask used = get(&point->normal_mass, s->at) > 0;
        put(&point->normal_mass, s->at,
            choose(used, 1 / (linear + coupling(s, arm_a, arm_b, n, n)), splat(0)));
        put(&point->friction_mass, s->at,
            choose(used, 1 / (mean + mean * root(skew_a * skew_a + skew_b * skew_b)), splat(0)));

        put3(point->total, s->at, (wide3){splat(0), splat(0), splat(0)});
        const wide3 last = scale(get3(point->drag, s->at), splat(h));
        const wide along = dot(last, n), push = larger(along, splat(0));
        const wide3 drag = sub(last, scale(n, along));
        put(&point->push, s->at, push);
        put3(point->drag, s->at, drag);
        apply(s, arm_a, arm_b, add(drag, scale(n, push)));
    }
}

/* A gap may close within the substep, but no more. Overlap is pushed out by a spring, whose speed
 * the relaxing pass takes away again. That pass looks a substep further ahead, so it starts no new
 * contact: this would slow a body that is to bounce in the next step. */
INLINE void solve_normals(slice *s, const substep *step, bool relaxing) {
    const wide3 n = s->normal;
    const wide_mask grounded = (s->a.inverse_mass == 0) | (s->b.inverse_mass == 0);
#define SOFT(field) choose(grounded, splat(step->soft_on_ground.field), splat(step->soft.field))
    const wide shift = dot(n, sub(s->b.moved, s->a.moved));
    const wide linear = s->a.inverse_mass + s->b.inverse_mass;
    const float rate = 1 / step->h;
    wide parting = dot(n, sub(s->b.velocity, s->a.velocity)), added = splat(0);
    for (uint32_t i = 0; i < s->points; i++) {
        point_rows *point = &s->data->points[i];
        const wide3 lever_a = cross(get3(point->arm_a, s->at), n);
        const wide3 lever_b = cross(get3(point->arm_b, s->at), n);
        const wide gap = get(&point->gap, s->at) + shift +
                         (dot(lever_b, s->b.turned) - dot(lever_a, s->a.turned));
        const wide speed = parting + (dot(lever_b, s->b.spin) - dot(lever_a, s->a.spin));
        const wide mass = get(&point->normal_mass, s->at), before = get(&point->push, s->at);
        const wide_mask open = gap > 0;
        wide push;
        if (relaxing) {
            push = before - mass * (speed + larger(gap, splat(0)) * rate);
            push = choose(open & (before == 0), splat(0), push);
        } else {
            const wide bias =
                choose(open, gap * rate, larger(gap * SOFT(bias_rate), splat(-fastest_push_out)));
            push = before * choose(open, splat(1), 1 - SOFT(impulse_scale)) -
                   mass * choose(open, splat(1), SOFT(mass_scale)) * (speed + bias);
        }
        push = larger(push, splat(0));
        put(&point->push, s->at, push);
        const wide change = push - before;
        added += change;
        parting += change * linear;
        s->a.spin = sub(s->a.spin, scale(spin_from(&s->a, lever_a), change));
        s->b.spin = add(s->b.spin, scale(spin_from(&s->b, lever_b), change));
    }
    s->a.velocity = sub(s->a.velocity, scale(n, added * s->a.inverse_mass));
    s->b.velocity = add(s->b.velocity, scale(n, added * s->b.inverse_mass));
}

INLINE void solve_friction(slice *s) {
    const wide3 n = s->normal;
    const wide friction = get(&s->data->friction, s->at);
    for (uint32_t i = 0; i < s->points; i++) {
        point_rows *point = &s->data->points[i];
        const wide3 arm_a = get3(point->arm_a, s->at), arm_b = get3(point->arm_b, s->at);
        const wide3 relative = sub(add(s->b.velocity, cross(s->b.spin, arm_b)),
                                   add(s->a.velocity, cross(s->a.spin, arm_a)));
        const wide3 slip = sub(relative, scale(n, dot(relative, n)));
        const wide3 before = get3(point->drag, s->at);
        const wide3 wanted = sub(before, scale(slip, get(&point->friction_mass, s->at)));
        const wide push = get(&point->push, s->at), limit = friction * push;
        const wide size = larger(root(dot(wanted, wanted)), splat(1e-19F));
        const wide3 drag = scale(wanted, limit / larger(size, limit));
        put3(point->drag, s->at, drag);
        apply(s, arm_a, arm_b, sub(drag, before));
        put3(point->total, s->at, add(get3(point->total, s->at), add(drag, scale(n, push))));
    }
}

INLINE void prefetch_bodies(const solver *self, const block *coming) {
    const block_data *data = data_of(self, coming);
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
    PUSH,
    RELAX
} pass;

INLINE void run(solver *self, const substep *step, size_t first, size_t end, pass kind) {
    for (const block *next = self->blocks.items + first; first < end; first++, next++) {
        block_data *data = data_of(self, next);
        if (self->fixed > BODIES_IN_CACHE && first + 1 < end) {
            prefetch_bodies(self, next + 1);
        }
        for (size_t at = 0; at < next->count; at += WIDTH) {
            slice s = {data,
                       at,
                       next->points,
                       get3(data->normal, at),
                       load_body(self->bodies, data->a + at),
                       load_body(self->bodies, data->b + at)};
            if (kind == START) {
                start_points(&s, step->h);
            } else {
                solve_normals(&s, step, kind == RELAX);
            }
            if (kind == RELAX) {
                solve_friction(&s);
            }
            store_body(self->bodies, data->a + at, &s.a);
            store_body(self->bodies, data->b + at, &s.b);
        }
    }
}

void GZ_KERNEL(start_blocks)(solver *self, const void *step, size_t first, size_t end) {
    run(self, step, first, end, START);
}

void GZ_KERNEL(push_blocks)(solver *self, const void *step, size_t first, size_t end) {
    run(self, step, first, end, PUSH);
}

void GZ_KERNEL(relax_blocks)(solver *self, const void *step, size_t first, size_t end) {
    run(self, step, first, end, RELAX);
}
