/* The forces of springs, and their stiffness times a vector. */
#include "springs.h"

#include "base/point_lanes.h"

/* One end of the springs. Its points are `slots` times three numbers apart in a vector. */
typedef struct spring_end {
    const double *x, *v;
    double *f;
    size_t width, slots;
} spring_end;

GZ_INLINE spring_end end_on(const gz_state *state, double *f, bool frames) {
    return (spring_end){state->x, state->v, f + state->offset, frames ? 7 : 3, frames ? 2 : 1};
}

/* What a vector of lanes needs of its points. */
typedef struct end_points {
    uint32_t index[GZ_LANES];
    gz_lanes3 x, v;
} end_points;

GZ_INLINE end_points read_end(spring_end end, const uint32_t *fourfold) {
    end_points points;
    GZ_UNROLLED for (size_t lane = 0; lane < GZ_LANES; lane++) {
        points.index[lane] = fourfold[lane] / 4;
    }
    points.x = gz_gather_points(end.x, end.width, points.index, 1);
    points.v = gz_gather_points(end.v, 3 * end.slots, points.index, 1);
    return points;
}

GZ_INLINE void push_end(spring_end end, const uint32_t *fourfold, gz_lanes3 force) {
    gz_four each[GZ_LANES];
    gz_split_points(force, each);
    GZ_UNROLLED for (size_t lane = 0; lane < GZ_LANES; lane++) {
        gz_accumulate_first3(end.f + 3 * end.slots * (fourfold[lane] / 4), each[lane]);
    }
}

/* A vector of springs, as far as their root and quotient. Those take so long that the processor
 * must have others to work on meanwhile: so a slice's springs are all measured first. */
typedef struct measured {
    gz_lanes3 span, rate;
    gz_lanes length, inverse;
} measured;

GZ_INLINE measured measure(const end_points *a, const end_points *b) {
    const gz_lanes3 span = gz_sub3(b->x, a->x);
    const gz_lanes length = gz_lanes_sqrt(gz_dot3(span, span));
    return (measured){span, gz_sub3(b->v, a->v), length, 1 / length};
}

/* Returns the forces on the second ends, and keeps the tangents. */
GZ_INLINE gz_lanes3 stretch(const spring_batch *batch, spring_tangents *tangents, size_t lane,
                            const measured *now) {
    const gz_lanes length = now->length, zero = {0};
    const gz_mask taut = length > gz_load(batch->slack + lane);
    const gz_lanes inverse = gz_select(taut, now->inverse, zero);
    const gz_lanes stiffness = gz_select(taut, gz_load(batch->stiffness + lane), zero);
    const gz_lanes3 u = gz_scale3(now->span, inverse);
    const gz_lanes tension = stiffness * (length - gz_load(batch->length + lane)) +
                             gz_load(batch->damping + lane) * gz_dot3(u, now->rate);
    const gz_lanes lateral = tension * inverse;
    gz_store(tangents->u[0] + lane, u.x);
    gz_store(tangents->u[1] + lane, u.y);
    gz_store(tangents->u[2] + lane, u.z);
    gz_store(tangents->axial + lane, stiffness - lateral);
    gz_store(tangents->lateral + lane, lateral);
    return gz_scale3(u, -tension);
}

GZ_INLINE void add_forces(const spring_job *job, size_t run, bool frames) {
    const spring_set *set = job->set;
    const spring_end near = end_on(set->force.state, job->out, frames);
    const spring_end far = end_on(far_state(set), job->out, frames);
    for (size_t i = set->first_slice[run]; i < set->first_slice[run + 1]; i++) {
        const spring_slice slice = set->slices[i];
        measured springs[LONGEST_ROW][GZ_VECTORS_TO_EIGHT];
        gz_lanes3 total[GZ_VECTORS_TO_EIGHT];
        GZ_EACH_PART(part) {
            const end_points a = read_end(near, slice.a + part * GZ_LANES);
            total[part] = (gz_lanes3){0};
            for (size_t k = slice.first_batch; k < slice.end_batch; k++) {
                const end_points b = read_end(far, set->b[k] + part * GZ_LANES);
                springs[k - slice.first_batch][part] = measure(&a, &b);
            }
        }
        for (size_t k = slice.first_batch; k < slice.end_batch; k++) {
            GZ_EACH_PART(part) {
                const gz_lanes3 pull = stretch(set->batches + k, set->tangents + k, part * GZ_LANES,
                                               &springs[k - slice.first_batch][part]);
                total[part] = gz_sub3(total[part], pull);
                push_end(far, set->b[k] + part * GZ_LANES, pull);
            }
        }
        GZ_EACH_PART(part) {
            push_end(near, slice.a + part * GZ_LANES, total[part]);
        }
    }
}

void GZ_KERNEL(add_spring_forces)(const spring_job *job, size_t run) {
    if (job->set->force.state->kind == GZ_RIGID3) {
        add_forces(job, run, true);
    } else {
        add_forces(job, run, false);
    }
}

enum {
    BATCHES_IN_CACHE = GZ_LANES == 8 ? 2048 : 8192, /* More are fetched ahead. */
    BATCHES_AHEAD = 12
};

GZ_INLINE void fetch_tangents(const spring_tangents *tangents) {
    GZ_UNROLLED for (size_t line = 0; line < sizeof *tangents; line += 64) {
        __builtin_prefetch((const char *)tangents + line);
    }
}

GZ_INLINE gz_lanes3 pull_of(const spring_tangents *t, size_t lane, double factor, gz_lanes3 shift) {
    const gz_lanes3 u = {gz_load(t->u[0] + lane), gz_load(t->u[1] + lane), gz_load(t->u[2] + lane)};
    const gz_lanes along = gz_load(t->axial + lane) * factor * gz_dot3(u, shift);
    return gz_add3(gz_scale3(u, along), gz_scale3(shift, gz_load(t->lateral + lane) * factor));
}

/* A batch's way from its points to its sums is longer than the processor looks ahead. So each turn
 * gathers for the next batch, works on this one, and adds up what the last one left. */
static void multiply_overlapped(const spring_job *job, size_t run) {
    const spring_set *set = job->set;
    const spring_slice *slice = set->slices + set->first_slice[run];
    const spring_slice *const end = set->slices + set->first_slice[run + 1];
    const spring_tangents *const tangents = set->tangents;
    const uint32_t *const far = (const uint32_t *)set->b;
    const double *p = job->p, factor = job->factor;
    double *sums = job->out;
    const size_t fetched = set->batch_count > BATCHES_IN_CACHE ? set->batch_count : 0;
    for (; slice < end; slice++) {
        gz_lanes3 own[GZ_VECTORS_TO_EIGHT], total[GZ_VECTORS_TO_EIGHT];
        gz_lanes3 pull[GZ_VECTORS_TO_EIGHT], shift[GZ_VECTORS_TO_EIGHT];
        size_t k = slice->first_batch;
        const size_t last = slice->end_batch - 1;
        GZ_EACH_PART(part) {
            const size_t lane = part * GZ_LANES;
            own[part] = gz_gather_points(p, 1, slice->a + lane, 1);
            const gz_lanes3 first =
                gz_sub3(own[part], gz_gather_points(p, 1, far + k * SPRING_LANES + lane, 1));
            shift[part] = gz_sub3(
                own[part], gz_gather_points(p, 1, far + (k + (k < last)) * SPRING_LANES + lane, 1));
            pull[part] = pull_of(tangents + k, lane, factor, first);
            total[part] = gz_sub3((gz_lanes3){0}, pull[part]);
        }
        for (; k < last; k++) {
            if (k + BATCHES_AHEAD < fetched) {
                fetch_tangents(tangents + k + BATCHES_AHEAD);
            }
            GZ_EACH_PART(part) {
                const size_t lane = part * GZ_LANES;
                const gz_lanes3 now = pull_of(tangents + k + 1, lane, factor, shift[part]);
                if (k + 2 <= last) {
                    shift[part] = gz_sub3(
                        own[part], gz_gather_points(p, 1, far + (k + 2) * SPRING_LANES + lane, 1));
                }
                gz_add_to_fours(sums, far + k * SPRING_LANES + lane, pull[part]);
                pull[part] = now;
                total[part] = gz_sub3(total[part], now);
            }
        }
        if (k + BATCHES_AHEAD < fetched) {
            fetch_tangents(tangents + k + BATCHES_AHEAD);
        }
        GZ_EACH_PART(part) {
            gz_add_to_fours(sums, far + k * SPRING_LANES + part * GZ_LANES, pull[part]);
        }
        GZ_EACH_PART(part) {
            gz_add_to_fours(sums, slice->a + part * GZ_LANES, total[part]);
        }
    }
}

/* Sixteen registers spill batches that overlap, which pays only where memory is the limit. So here
 * a slice's points are all gathered first. The sums keep their order. */
static void multiply_in_passes(const spring_job *job, size_t run) {
    const spring_set *set = job->set;
    const spring_slice *slice = set->slices + set->first_slice[run];
    const spring_slice *const end = set->slices + set->first_slice[run + 1];
    const double *p = job->p, factor = job->factor;
    double *sums = job->out;
    for (; slice < end; slice++) {
        const size_t count = slice->end_batch - slice->first_batch;
        const spring_tangents *tangents = set->tangents + slice->first_batch;
        const uint32_t *far = (const uint32_t *)(set->b + slice->first_batch);
        gz_lanes3 shifts[LONGEST_ROW][GZ_VECTORS_TO_EIGHT], total[GZ_VECTORS_TO_EIGHT];
        GZ_EACH_PART(part) {
            const size_t lane = part * GZ_LANES;
            const gz_lanes3 own = gz_gather_points(p, 1, slice->a + lane, 1);
            total[part] = (gz_lanes3){0};
            for (size_t k = 0; k < count; k++) {
                shifts[k][part] =
                    gz_sub3(own, gz_gather_points(p, 1, far + k * SPRING_LANES + lane, 1));
            }
        }
        for (size_t k = 0; k < count; k++) {
            GZ_EACH_PART(part) {
                const size_t lane = part * GZ_LANES;
                const gz_lanes3 pull = pull_of(tangents + k, lane, factor, shifts[k][part]);
                total[part] = gz_sub3(total[part], pull);
                gz_add_to_fours(sums, far + k * SPRING_LANES + lane, pull);
            }
        }
        GZ_EACH_PART(part) {
            gz_add_to_fours(sums, slice->a + part * GZ_LANES, total[part]);
        }
    }
}

void GZ_KERNEL(multiply_springs)(const spring_job *job, size_t run) {
    const bool in_passes = GZ_LANES < 8 && job->set->batch_count <= BATCHES_IN_CACHE;
    (in_passes ? multiply_in_passes : multiply_overlapped)(job, run);
}
