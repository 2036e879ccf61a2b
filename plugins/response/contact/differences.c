/* Warnings of the contacts that SOFA answers otherwise, in the step in which each first counts. */
#include "manager.h"

/* Below this angle in a step, the arc of a point and its tangent agree to rounding. */
static const double LEAST_TURN = 1e-7;

static unsigned long long this_step(const contact_manager *self) {
    return self->engine->world.step + 1;
}

static bool is_turning(const gz_world *world, const gz_anchor *anchor) {
    const gz_state *state = anchor->state == GZ_NONE ? NULL : gz_state_at(world, anchor->state);
    return state && state->kind == GZ_RIGID3 && gz_length_squared(anchor->local) > 0 &&
           gz_length(gz_load3(state->v + 6 * (size_t)anchor->points[0] + 3)) * world->dt >
               LEAST_TURN;
}

static bool slides(const gz_constraint_block *block) {
    const double tangential = gz_length(gz_v3(0, block->impulse.y, block->impulse.z));
    return tangential >= (1 - 1e-9) * block->friction * block->impulse.x;
}

void warn_of_friction(contact_manager *self, const gz_constraint_block *blocks) {
    const gz_engine *engine = self->engine;
    if (engine->rigid_solver || !(self->watches_frames || self->law_counts[LAW_AUGMENTED])) {
        return;
    }
    for (size_t i = 0; i < self->friction_rows.count; i++) {
        const gz_constraint_row *row = &self->friction_rows.items[i];
        if (!(blocks[i].impulse.x > 0)) {
            continue;
        }
        if (blocks[i].law == GZ_AUGMENTED && slides(&blocks[i])) {
            gz_warn_once(self->source,
                         "in step %llu a contact of %s slides, with its friction on the cone; in "
                         "SOFA it leaves the cone",
                         this_step(self), law_name(LAW_AUGMENTED));
        }
        if (self->watches_frames &&
            (is_turning(&engine->world, &row->a) || is_turning(&engine->world, &row->b))) {
            gz_warn_once(
                self->source,
                "in step %llu a frame turns on a contact, whose point keeps to its "
                "tangent; SOFA's follows the arc, so a rolling sphere sinks a little there",
                this_step(self));
            self->watches_frames = false;
        }
    }
}

void warn_of_stick_springs(const contact_manager *self, const gz_touch *touch) {
    if (!self->engine->rigid_solver &&
        (self->models.items[touch->a].has_friction || self->models.items[touch->b].has_friction)) {
        gz_warn_once(self->source,
                     "from step %llu %s holds a model that has \"contactFriction\", which damps "
                     "the springs in SOFA and not here",
                     this_step(self), law_name(LAW_STICK_SPRINGS));
    }
}

void warn_of_stick_rows(const contact_manager *self, const gz_constraint_set *set) {
    if (!self->engine->rigid_solver && (set->on_velocities || set->contact_friction >= 0)) {
        gz_warn_once(
            self->source, "from step %llu %s holds a contact, which in SOFA fails under %s",
            this_step(self), law_name(LAW_STICK),
            set->on_velocities ? "\"solveVelocityConstraintFirst\"" : "LCPConstraintSolver");
    }
}
