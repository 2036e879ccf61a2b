/* The contacts of deformable models as rows: Signorini's condition on the gap at the end of the
 * step, with Coulomb friction. */
#include "impulse_response.h"

#include "collision/index.h"
#include "step/contact_row.h"
#include "world/element.h"

/* Of a model's size: for the motion that elastic forces start within a step. */
static const double margin_share = 0.1;
/* A step undoes this share of an overlap, but at most the second share of the model's size. */
static const double recovery_share = 0.3, deepest_recovery = 0.02;

static double mean_size(const gz_model *model) {
    double sum = 0;
    for (uint32_t i = 0; i < model->element_count; i++) {
        gz_vec3 corners[3];
        const uint32_t count = gz_is_mesh(model) ? gz_element_corners(model, i, corners) : 0;
        for (uint32_t k = 0; k < count; k++) {
            sum += gz_length(gz_sub(corners[k], corners[(k + 1) % count])) / count;
        }
        sum += count ? 0 : 2 * gz_model_shape(model, i).size.x;
    }
    if (sum > 0 || !model->element_count) {
        return sum / gz_max(model->element_count, 1);
    }
    /* Points have no size, so it is their spacing if they lay on a square. */
    gz_aabb box = GZ_EMPTY_AABB;
    for (uint32_t i = 0; i < model->state->size; i++) {
        box = gz_aabb_with(box, gz_state_point(model->state, i));
    }
    return gz_length(gz_sub(box.max, box.min)) / sqrt(model->state->size);
}

graze_status note_soft_model(impulse_response *self, const gz_model *model) {
    while (self->models.count <= model->index) {
        GZ_NEED(gz_array_push(&self->models, (soft_model){0}));
    }
    self->models.items[model->index] = (soft_model){.size = mean_size(model), .used = true};
    return GRAZE_OK;
}

static double foreseen_travel(const gz_world *world, const gz_model *model) {
    const gz_state *state = model->state;
    double speed = 0, spin = 0, reach = 0;
    for (uint32_t i = 0; i < state->size; i++) {
        const double *v = state->v + i * gz_velocity_width(state);
        speed = gz_max(speed, gz_length_squared(gz_load3(v)));
        if (state->kind == GZ_RIGID3 && model->shapes && i < model->element_count) {
            spin = gz_max(spin, gz_length_squared(gz_load3(v + 3)));
            reach = gz_max(reach, gz_shape_radius(&model->shapes[i]));
        }
    }
    return (sqrt(speed) + sqrt(spin) * reach + gz_length(*state->gravity) * world->dt) * world->dt;
}

/* The rigid solver leaves the first part of a body's look-ahead to the alarm distance, which may be
 * far more than a small and slow body needs. */
double travel_of(const impulse_response *self, const gz_model *model, gz_vec3 point) {
    const gz_state *state = model->state;
    if (!state || !state->body) {
        return model->speculative;
    }
    if (model->speculative > 0) {
        return model->speculative + self->engine->intersection->alarm_distance / 2;
    }
    const double dt = self->engine->world.dt;
    const gz_vec3 arm = gz_sub(point, gz_state_center(state, 0));
    const gz_vec3 velocity = gz_add(gz_load3(state->v), gz_cross(gz_load3(state->v + 3), arm));
    return (gz_length(velocity) + gz_length(*state->gravity) * dt) * dt;
}

/* What pressed on a model in the last step may drive it on. */
static void follow_partner(impulse_response *self, uint32_t slot, uint32_t partner) {
    const gz_world *world = &self->engine->world;
    const soft_model *own = soft_model_in(self, slot), *other = soft_model_in(self, partner);
    if (own) {
        gz_model *model = gz_model_at(world, slot);
        const gz_model *pusher = gz_model_at(world, partner);
        const double travel = other ? other->travel
                              : pusher->state
                                  ? travel_of(self, pusher, gz_state_center(pusher->state, 0))
                                  : 0;
        model->speculative = gz_max(model->speculative, travel + margin_share * own->size);
    }
}

void look_ahead(impulse_response *self) {
    const gz_world *world = &self->engine->world;
    for (uint32_t i = 0; i < self->models.count; i++) {
        soft_model *own = &self->models.items[i];
        if (soft_model_in(self, i)) {
            own->travel = foreseen_travel(world, gz_model_at(world, i));
            gz_model_at(world, i)->speculative = own->travel + margin_share * own->size;
        }
    }
    for (size_t i = 0; i < self->cache.touches.count; i++) {
        const gz_touch touch = self->cache.touches.items[i];
        follow_partner(self, touch.a, touch.b);
        follow_partner(self, touch.b, touch.a);
    }
}

double size_of_pair(const impulse_response *self, graze_pair models) {
    const soft_model *a = soft_model_in(self, models.a), *b = soft_model_in(self, models.b);
    return a && b ? gz_min(a->size, b->size) : a ? a->size : b->size;
}

static bool is_sheet(const impulse_response *self, const gz_model *model) {
    if (model->kind != GZ_TRIANGLE || !soft_model_in(self, model->index)) {
        return false;
    }
    const gz_topology *topology = model->mesh->topology;
    return !(topology && (topology->mesh.tetrahedra.count || topology->mesh.hexahedra.count)) &&
           gz_index_mesh(self->engine->index, model->index)->adjacency.surface.outwards == 0;
}

double rest_gap(const impulse_response *self, const gz_model *a, const gz_model *b) {
    const gz_engine *engine = self->engine;
    const double given = gz_resting_gap(engine->intersection, a, b);
    const bool has_skin = (gz_is_mesh(a) && gz_is_mesh(b)) || engine->cloth_solver ||
                          is_sheet(self, a) || is_sheet(self, b);
    return gz_max(
        given, has_skin ? GZ_SKIN_SHARE * size_of_pair(self, (graze_pair){a->index, b->index}) : 0);
}

static uint64_t key_of(const gz_constraint_row *row) {
    return gz_touch_key((gz_touch){.a = row->models.a, .b = row->models.b});
}

static gz_vec3 last_impulse(const impulse_response *self, const gz_constraint_row *row) {
    const size_t at = gz_first_touch_from(&self->cache.touches, key_of(row));
    if (at == self->cache.touches.count ||
        gz_touch_key(self->cache.touches.items[at]) != key_of(row)) {
        return gz_v3(0, 0, 0);
    }
    const gz_touch touch = self->cache.touches.items[at];
    const cached_impulse *entries = self->cache.contacts.items + touch.first;
    uint32_t low = 0, high = touch.count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (entries[middle].id < row->id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < touch.count && entries[low].id == row->id ? entries[low].impulse : gz_v3(0, 0, 0);
}

static gz_vec3 surface_velocity(const gz_model *model) {
    if (!model->traction) {
        return gz_v3(0, 0, 0);
    }
    const gz_vec3 velocity = gz_rotate(model->traction->axes, model->traction->velocity);
    return model->state ? gz_rotate(gz_load_pose(model->state->x).rotation, velocity) : velocity;
}

graze_status constrain_soft_rows(impulse_response *self, gz_constraint_set *set) {
    const gz_world *world = set->world;
    for (size_t i = 0; i < self->rows.count; i++) {
        const gz_constraint_row *row = &self->rows.items[i];
        const gz_mat3 axes = gz_contact_axes(row->normal);
        const double gap = gz_row_gap(world, row), size = size_of_pair(self, row->models);
        const double deepest = size > 0 ? deepest_recovery * size : INFINITY;
        const double offset = gap > 0 ? gap : gz_max(recovery_share * gap, -deepest);
        const gz_model *a = gz_model_at(world, row->models.a),
                       *b = gz_model_at(world, row->models.b);
        const gz_vec3 belt = gz_mat3_apply(axes, gz_sub(surface_velocity(b), surface_velocity(a)));
        const gz_vec3 rate = gz_add(gz_mat3_apply(axes, gz_free_approach(set, &row->a, &row->b)),
                                    gz_v3(0, belt.y, belt.z));
        const gz_constraint_block block = {.law = GZ_COULOMB,
                                           .rows = 3,
                                           .violation =
                                               gz_violation(set, gz_v3(offset, 0, 0), rate),
                                           .impulse = gz_mat3_apply(axes, last_impulse(self, row)),
                                           .friction = sqrt((double)a->friction * b->friction)};
        GZ_NEED(gz_constrain_pair(set, &row->a, &row->b, axes, block));
    }
    return GRAZE_OK;
}

gz_vec3 force_of_row(const gz_constraint_row *row, const gz_constraint_block *block) {
    return gz_mat3_apply_transposed(gz_contact_axes(row->normal),
                                    gz_scale(block->impulse, block->to_newtons));
}

/* `first` to `end` are the rows of one touch. */
static void cache_touch(impulse_response *self, const gz_constraint_block *blocks, uint32_t first,
                        uint32_t end) {
    const gz_constraint_row *rows = self->rows.items;
    gz_keyed *acting = self->order.items;
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++) {
        acting[count] = (gz_keyed){rows[i].id, i};
        count += blocks[i].impulse.x > 0;
    }
    gz_sort_by_key(acting, acting + count, count);
    self->cache.touches.items[self->cache.touches.count] = (gz_touch){
        rows[first].models.a, rows[first].models.b, (uint32_t)self->cache.contacts.count, count};
    self->cache.touches.count += count > 0;
    for (uint32_t k = 0; k < count; k++) {
        const gz_constraint_row *row = &rows[acting[k].index];
        const gz_constraint_block *block = &blocks[acting[k].index];
        self->engine->world.found.forces.items[row->contact] = force_of_row(row, block);
        self->cache.contacts.items[self->cache.contacts.count++] = (cached_impulse){
            row->id, gz_mat3_apply_transposed(gz_contact_axes(row->normal), block->impulse)};
    }
}

graze_status keep_soft_rows(impulse_response *self, const gz_constraint_block *blocks) {
    const uint32_t count = (uint32_t)self->rows.count;
    self->cache.touches.count = self->cache.contacts.count = 0;
    GZ_NEED(!count || (gz_array_reserve(&self->order, 2 * (size_t)count) &&
                       gz_array_reserve(&self->cache.touches, count) &&
                       gz_array_reserve(&self->cache.contacts, count)));
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && key_of(&self->rows.items[end]) == key_of(&self->rows.items[first])) {
            end++;
        }
        cache_touch(self, blocks, first, end);
    }
    return GRAZE_OK;
}
