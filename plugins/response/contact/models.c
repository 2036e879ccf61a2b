/* Following the world's models as they come, change and go. */
#include "manager.h"

#include "dynamics/solver.h"

static void remove_model(contact_manager *self, uint32_t model) {
    model_entry *entry = &self->models.items[model];
    if (entry->own_law) {
        self->law_counts[entry->own_law->kind]--;
    }
    gz_free(entry->own_law);
    gz_free(entry->paths);
    *entry = (model_entry){0};
    for (numbering *each = self->numberings; each < self->numberings + NUMBERINGS; each++) {
        if (each->pairs_met == 1 && (each->first.a == model || each->first.b == model)) {
            each->pairs_met = 0;
        }
    }
}

/* Keeps the items of a list whose two models are both still there. */
#define KEEP_LIVE(list, a, b)                                                                      \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        for (size_t i = 0; i < (list)->count; i++) {                                               \
            (list)->items[kept] = (list)->items[i];                                                \
            kept += is_live(self, (list)->items[i].a) && is_live(self, (list)->items[i].b);        \
        }                                                                                          \
        (list)->count = kept;                                                                      \
    } while (0)

static uint32_t group_at(gz_engine *engine, const gz_node *node) {
    const gz_group *group = gz_group_at(engine, node);
    return group ? group->index : GZ_NONE;
}

static void locate_model(contact_manager *self, const gz_model *model) {
    model_entry *entry = &self->models.items[model->index];
    entry->group = group_at(self->engine, model->source->node);
    entry->node_order = model->source->node->order;
}

static graze_status add_model(contact_manager *self, const gz_model *model) {
    self->models.items[model->index].live = true;
    self->models.items[model->index].has_friction =
        model->friction > 0 && gz_given(model->source, "contactFriction");
    self->watches_frames |= model->state && model->state->kind == GZ_RIGID3;
    locate_model(self, model);
    match_rules(self, model);
    const bool ordered = self->solves_constraints || !(model->flags & GZ_MODEL_PLACED);
    GZ_TRY(ordered ? find_tree_paths(self, model) : GRAZE_OK);
    return read_own_law(self, model);
}

static graze_status add_models(contact_manager *self, const gz_world *world) {
    const gz_slots *added = &world->changes.models.added;
    GZ_NEED(gz_array_reserve(&self->matches, world->models.count * self->rule_count));
    while (self->models.count < world->models.count) {
        GZ_NEED(gz_array_push(&self->models, (model_entry){0}));
    }
    graze_status outcome = GRAZE_OK;
    for (size_t i = 0; i < added->count && outcome != GRAZE_OUT_OF_MEMORY; i++) {
        const graze_status status = add_model(self, gz_model_at(world, added->items[i]));
        outcome = status ? status : outcome; /* It goes on, to report every bad response. */
    }
    return outcome;
}

/* Solver groups have been numbered afresh, or nodes, whose order counts only for constraints. */
static void locate_all(contact_manager *self, gz_engine *engine) {
    for (uint32_t i = 0; i < self->models.count; i++) {
        if (is_live(self, i)) {
            locate_model(self, gz_model_at(&engine->world, i));
        }
    }
    self->pipeline_group = group_at(engine, engine->pipeline->node);
    self->pipeline_order = engine->pipeline->node->order;
}

graze_status follow_changes(contact_manager *self) {
    const gz_world *world = &self->engine->world;
    const gz_slot_changes *models = &world->changes.models;
    for (size_t i = 0; i < models->removed.count; i++) {
        if (is_live(self, models->removed.items[i])) {
            remove_model(self, models->removed.items[i]);
        }
    }
    /* Only where the solvers run before detection do penalties outlast their step. */
    gz_penalties *penalties = gz_penalties_of(self->engine);
    penalties->count = self->solves_constraints ? penalties->count : 0;
    if (models->removed.count || world->changes.mechanics) {
        KEEP_LIVE(&self->cache.touches, a, b);
        KEEP_LIVE(&self->bilaterals, row.models.a, row.models.b);
        KEEP_LIVE(penalties, models.a, models.b);
    }
    for (size_t i = 0; i < models->changed.count; i++) {
        match_rules(self, gz_model_at(world, models->changed.items[i]));
    }
    GZ_TRY(models->added.count ? add_models(self, world) : GRAZE_OK);
    if (world->changes.mechanics || self->solves_constraints) {
        locate_all(self, self->engine);
    }
    for (size_t i = 0; world->changes.mechanics && i < penalties->count; i++) {
        penalties->items[i].group = implicit_group(self, &penalties->items[i]);
    }
    return GRAZE_OK;
}
