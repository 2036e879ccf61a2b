/* A force's derivatives against finite differences, by the linear motion of some of its points. */
#include "base/buckets.h"
#include "cli/kit/kinds.h"
#include "dynamics/force.h"
#include "graph/graph.h"
#include "step/guest.h"

#include <graze/force.h>

enum {
    MOST_POINTS = 24,
    MARGIN = 8 /* Numbers past the state's own, which must be left alone. */
};

static const double tolerance = 1e-3, relative_step = 1e-6;

typedef struct inspection {
    gz_force *force;
    gz_finding *finding;
    size_t slots, count; /* Of an element; and the numbers of the state's velocities. */
    gz_mat3 *blocks;
    double *below, *here, *above, *column, *row;
} inspection;

/* The vectors start at `offset`, as the adapter adds that. */
static void find_force(const inspection *self, double *f, double before) {
    for (size_t i = 0; i < self->count + MARGIN; i++) {
        f[i] = before;
    }
    self->force->add_force(self->force, f - self->force->state->offset);
}

static size_t slot_of(const inspection *self, size_t element, size_t slot) {
    const gz_stencil *stencil = &self->force->stencil;
    const size_t per_point = gz_slots_per_point(self->force->state);
    const size_t point =
        stencil->corners ? stencil->corners[element * stencil->width + slot / per_point] : element;
    return point * per_point + slot % per_point;
}

/* The matrix's column for one number, and the same by the blocks that mirror those of others. */
static void gather(const inspection *self, size_t slot, int axis) {
    memset(self->column, 0, self->count * sizeof *self->column);
    memset(self->row, 0, self->count * sizeof *self->row);
    const size_t n = self->slots;
    for (size_t block = 0; block < self->force->stencil.count * n * n; block++) {
        const size_t element = block / (n * n), i = slot_of(self, element, block / n % n),
                     j = slot_of(self, element, block % n);
        if (j == slot) {
            gz_accumulate3(self->column + 3 * i, gz_mat3_column(self->blocks[block], axis));
        }
        if (i == slot) {
            gz_accumulate3(self->row + 3 * j, i == j ? gz_mat3_column(self->blocks[block], axis)
                                                     : self->blocks[block].row[axis]);
        }
    }
}

/* At a kink, the difference to either side will do. */
static gz_fault inspect_column(const inspection *self, const char *name, double *number,
                               size_t point, int axis) {
    const double start = *number, step = relative_step * gz_max(fabs(start), 1);
    gather(self, point * gz_slots_per_point(self->force->state), axis);
    *number = start - step;
    find_force(self, self->below, 0);
    *number = start + step;
    find_force(self, self->above, 0);
    *number = start;
    double scale = 0;
    for (size_t i = 0; i < self->count; i++) {
        scale = gz_max(scale, fabs(self->column[i]) + 1e-10 * fabs(self->here[i]) / step);
    }
    for (size_t i = 0; i < self->count; i++, self->finding->checks++) {
        const double forward = (self->above[i] - self->here[i]) / step,
                     backward = (self->here[i] - self->below[i]) / step;
        const double given = self->column[i], slack = tolerance * scale;
        const size_t width = gz_velocity_width(self->force->state);
        if (!(given >= gz_min(forward, backward) - slack &&
              given <= gz_max(forward, backward) + slack)) {
            return gz_blame(
                self->finding, GZ_WRONG_ANSWER,
                "its %s is not the derivative of its force: on point %zu along axis %zu, "
                "by point %zu along axis %d, it gives %g where differences give %g",
                name, i / width, i % width, point, axis, given, (forward + backward) / 2);
        }
        if (fabs(given - self->row[i]) > slack) {
            return gz_blame(self->finding, GZ_WRONG_ANSWER,
                            "its %s between the points %zu and %zu is not symmetric", name,
                            i / width, point);
        }
    }
    return GZ_NO_FAULT;
}

static gz_fault inspect_matrix(const inspection *self, const char *name,
                               void (*add)(gz_force *, gz_mat3 *, double), double *numbers,
                               size_t width) {
    const gz_state *state = self->force->state;
    memset(self->blocks, 0,
           self->force->stencil.count * self->slots * self->slots * sizeof(gz_mat3));
    find_force(self, self->here, 0);
    add(self->force, self->blocks, 1);
    for (size_t point = 0; point < state->size; point += state->size / MOST_POINTS + 1) {
        for (int axis = 0; axis < 3; axis++) {
            GZ_PASS(inspect_column(self, name, numbers + point * width + axis, point, axis));
        }
    }
    return GZ_NO_FAULT;
}

static gz_fault inspect_values(const inspection *self) {
    find_force(self, self->here, 0);
    find_force(self, self->above, 1);
    for (size_t i = 0; i < self->count + MARGIN; i++, self->finding->checks++) {
        const char *flaw =
            !isfinite(self->here[i])                 ? "its force is not finite"
            : i >= self->count && self->here[i] != 0 ? "it writes past the end of `f`"
            : fabs(self->above[i] - 1 - self->here[i]) > 1e-9 * (1 + fabs(self->here[i]))
                ? "it sets `f` and does not add to it, or differs from call to call"
                : NULL;
        if (flaw) {
            return gz_blame(self->finding, GZ_WRONG_ANSWER, "%s, at point %zu", flaw,
                            i / gz_velocity_width(self->force->state));
        }
    }
    return GZ_NO_FAULT;
}

/* The stiffness is taken at rest, since that of a drag is mostly left out. */
static gz_fault inspect_all(const inspection *self, uint32_t traits) {
    gz_force *force = self->force;
    gz_state *state = force->state;
    GZ_PASS(inspect_values(self));
    uint64_t seed = 1;
    for (size_t i = 0; i < self->count; i++) {
        state->v[i] += gz_jitter(&seed);
    }
    GZ_PASS(inspect_values(self));
    if (traits & GRAZE_FORCE_APPROXIMATE) {
        return GZ_NO_FAULT;
    }
    GZ_PASS(force->add_damping ? inspect_matrix(self, "damping", force->add_damping, state->v,
                                                gz_velocity_width(state))
                               : GZ_NO_FAULT);
    memset(state->v, 0, self->count * sizeof *state->v);
    return force->add_stiffness ? inspect_matrix(self, "stiffness", force->add_stiffness, state->x,
                                                 gz_position_width(state))
                                : GZ_NO_FAULT;
}

gz_fault gz_inspect_force(graze_simulation *simulation, gz_component *component,
                          gz_finding *finding) {
    (void)simulation;
    if (gz_role_of(component) != GZ_ROLE_FORCE) {
        return GZ_NO_FAULT; /* On a RigidBody. */
    }
    graze_force functions;
    gz_guest_table(component->class, GRAZE_FORCE_ID, GRAZE_FORCE_VERSION, &functions,
                   sizeof functions);
    gz_force *force = component->product;
    const gz_state *state = force->state;
    inspection self = {force, finding, (size_t)force->stencil.width * gz_slots_per_point(state),
                       .count = state->size * gz_velocity_width(state)};
    const size_t blocks = force->stencil.count * self.slots * self.slots,
                 room = self.count + MARGIN;
    gz_arena arena = {0};
    double *vectors = GZ_NEW(&arena, double, state->offset + 5 * room);
    const uint32_t *own_places = force->stencil.places;
    force->stencil.places = gz_index_range(&arena, 0, (uint32_t)blocks);
    self.blocks = GZ_NEW(&arena, gz_mat3, blocks);
    gz_fault fault = GZ_FAILED_CALL;
    if (vectors && self.blocks && force->stencil.places) {
        self.below = vectors + state->offset;
        self.here = self.below + room;
        self.above = self.here + room;
        self.column = self.above + room;
        self.row = self.column + room;
        fault = inspect_all(&self, functions.traits);
    } else {
        gz_blame(finding, fault, "memory ran out");
    }
    force->stencil.places = own_places;
    gz_arena_free(&arena);
    return fault;
}
