/* Projected Gauss-Seidel on inelastic impacts with Coulomb friction. */
#include "impulses.h"

enum {
    FIRST_ITERATIONS = 96,
    LATER_ITERATIONS = 8,
};

/* Iterations end when no row changes by more than this share of the first one's largest change. */
static const double converged = 1e-3;

/* An impact whose weights on movable particles square to less than this would fling them away. */
#define LEAST_LEVERAGE 1e-4

void impulses_reset(impulse_solver *self) {
    self->rows.count = self->terms.count = 0;
}

void impulses_free(impulse_solver *self) {
    gz_array_free(&self->rows);
    gz_array_free(&self->terms);
}

static gz_vec3 shift_of(const impulse_solver *self, const particle *all, const impulse_row *row) {
    gz_vec3 sum = {0, 0, 0};
    for (size_t i = row->first; i < row->end; i++) {
        const influence term = self->terms.items[i];
        sum = gz_add_scaled(sum, all[term.particle].shift, term.weight);
    }
    return sum;
}

/* One term for each particle. */
static bool add_term(influence_list *terms, size_t first, influence added) {
    for (size_t i = first; i < terms->count; i++) {
        if (terms->items[i].particle == added.particle) {
            terms->items[i].weight += added.weight;
            return true;
        }
    }
    return gz_array_push(terms, added);
}

/* False if the row cannot move anything. */
static bool weigh_row(const impulse_solver *self, const particle *all, impulse_row *row) {
    double leverage = 0;
    for (size_t i = row->first; i < row->end; i++) {
        const influence term = self->terms.items[i];
        const gz_vec3 inverse_mass = all[term.particle].inverse_mass;
        const double most = gz_max(inverse_mass.x, gz_max(inverse_mass.y, inverse_mass.z));
        const double along = gz_dot(row->normal, gz_mul_each(inverse_mass, row->normal));
        row->normal_compliance += term.weight * term.weight * along;
        row->tangent_compliance += term.weight * term.weight * most;
        leverage += most > 0 ? term.weight * term.weight * along / most : 0;
    }
    return leverage > LEAST_LEVERAGE;
}

static graze_status add_row(impulse_solver *self, const particle_set *particles,
                            const impact *hit) {
    impulse_row row = {
        .first = self->terms.count, .normal = hit->normal, .friction = hit->friction, .hit = *hit};
    for (int k = 0; k < 4; k++) {
        const size_t *range = particles->first + hit->vertex[k];
        for (size_t i = range[0]; i < range[1] && hit->weight[k] != 0; i++) {
            const influence on = particles->influences.items[i];
            GZ_NEED(add_term(&self->terms, row.first,
                             (influence){on.particle, on.weight * hit->weight[k]}));
        }
    }
    row.end = self->terms.count;
    const gz_vec3 so_far = shift_of(self, particles->all.items, &row);
    row.needed = hit->shortfall + gz_dot(so_far, row.normal);
    row.slip = gz_sub(hit->slip, so_far);
    GZ_NEED(!weigh_row(self, particles->all.items, &row) || gz_array_push(&self->rows, row));
    return GRAZE_OK;
}

/* The friction that would stop the sliding, cut down to Coulomb's limit. */
static gz_vec3 next_friction(const impulse_row *row, gz_vec3 shift) {
    const gz_vec3 slip = gz_add(row->slip, shift);
    const gz_vec3 sliding = gz_add_scaled(slip, row->normal, -gz_dot(slip, row->normal));
    const gz_vec3 friction_impulse =
        gz_add_scaled(row->friction_impulse, sliding, -1 / row->tangent_compliance);
    const double size = gz_length(friction_impulse), limit = row->friction * row->normal_impulse;
    return size > limit ? gz_scale(friction_impulse, limit / size) : friction_impulse;
}

/* Returns the square of the change in the row's offset, roughly. */
static double relax(const impulse_solver *self, particle *all, impulse_row *row) {
    const gz_vec3 shift = shift_of(self, all, row);
    const double before = row->normal_impulse;
    row->normal_impulse =
        gz_max(0, before + (row->needed - gz_dot(shift, row->normal)) / row->normal_compliance);
    if (before == 0 && row->normal_impulse == 0) {
        return 0;
    }
    gz_vec3 change = gz_scale(row->normal, row->normal_impulse - before);
    if (row->friction > 0) {
        const gz_vec3 friction_impulse = next_friction(row, shift);
        change = gz_add(change, gz_sub(friction_impulse, row->friction_impulse));
        row->friction_impulse = friction_impulse;
    }
    for (size_t i = row->first; i < row->end; i++) {
        const influence term = self->terms.items[i];
        particle *moved = &all[term.particle];
        moved->shift =
            gz_add_scaled(moved->shift, gz_mul_each(moved->inverse_mass, change), term.weight);
    }
    return gz_length_squared(change) * row->tangent_compliance * row->tangent_compliance;
}

graze_status impulses_solve(impulse_solver *self, particle_set *particles,
                            const impact_list *impacts) {
    const int iterations = self->rows.count ? LATER_ITERATIONS : FIRST_ITERATIONS;
    for (size_t i = 0; i < impacts->count; i++) {
        GZ_TRY(add_row(self, particles, &impacts->items[i]));
    }
    double first = 0;
    for (int pass = 0; pass < iterations; pass++) {
        double largest = 0;
        for (size_t i = 0; i < self->rows.count; i++) {
            largest = gz_max(largest, relax(self, particles->all.items, &self->rows.items[i]));
        }
        first = pass ? first : largest;
        if (largest <= converged * converged * first) {
            break;
        }
    }
    return GRAZE_OK;
}
