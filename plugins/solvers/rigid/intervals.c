/* A divided step. In each round, every island that has time left takes one interval of its own
 * length: the step finds its candidates' contacts afresh, the solver runs as it does for a whole
 * step, and the states move. Islands cannot meet within the step, so their clocks may differ. */
#include "solver.h"

enum {
    /* A blow may throw a body further than it looked ahead. The interval or the step is then taken
     * again, and each time the blow can pass through one more gap. */
    MOST_TRIES = 12,
    /* A step of few bodies may be tried more often: up to this many times, and bodies in all. */
    MOST_CHEAP_TRIES = 256,
    CHEAP_BODY_TRIES = 16384,
};

/* How many times longer than the last an interval may be, and than one with a blow in it. */
static const double growth = 2, growth_after_blow = 8;

bool may_try_again(solver *self, uint32_t body) {
    const bool cheap = self->attempts < MOST_CHEAP_TRIES &&
                       (size_t)self->attempts * self->whole.moving.count < CHEAP_BODY_TRIES;
    const bool may = self->attempts < MOST_TRIES || cheap;
    if (!may) {
        tell_shortfall(self, THROWN_TOO_FAR, body);
    }
    return may;
}

static graze_status save_body(solver *self, uint32_t body) {
    const gz_state *state = state_of(self, body);
    saved_body saved = {body, self->notes[body].look_ahead, .frame = gz_load_pose(state->x),
                        .center = self->centers[body]};
    memcpy(saved.v, state->v, sizeof saved.v);
    GZ_NEED(
        gz_array_push(&self->saved, saved) &&
        gz_array_push(is_dynamic(self, body) ? &self->part.moving : &self->part.kinematic, body));
    return GRAZE_OK;
}

/* A kinematic body can be in one place only, so all that such bodies move keep one clock. */
static graze_status carry(solver *self, uint32_t kinematic, uint32_t body, uint32_t *shared) {
    body_notes *notes = &self->notes[kinematic];
    if (notes->motion != GZ_KINEMATIC || !has_velocity(state_of(self, kinematic))) {
        return GRAZE_OK;
    }
    island_pace *own = pace_of(self, body);
    *shared = *shared == GZ_NONE ? self->notes[body].pace : *shared;
    island_pace *all = &self->paces.items[*shared];
    if (!own->carried && own != all) {
        all->bodies += own->bodies;
        all->links += own->links;
        all->jointed |= own->jointed;
        all->span = gz_min(all->span, own->span);
        all->held = own->held > all->held ? own->held : all->held;
        all->least_firmness =
            own->least_firmness > all->least_firmness ? own->least_firmness : all->least_firmness;
    }
    own->carried = true;
    if (notes->divided) {
        return GRAZE_OK;
    }
    notes->divided = true;
    notes->pace = *shared;
    return save_body(self, kinematic);
}

static graze_status carry_tied(solver *self, uint32_t link, uint32_t other, void *shared) {
    return self->notes[link].divided ? carry(self, other, link, shared) : GRAZE_OK;
}

static graze_status list_candidates(solver *self, uint32_t *shared) {
    self->candidates.count = 0;
    for (uint32_t i = 0; i < self->whole.links.count; i++) {
        touch_link *link = &self->whole.links.items[i];
        const uint32_t body = dynamic_end(self, link);
        if (!(link->flags & LINK_NEAR) || !self->notes[body].divided) {
            continue;
        }
        link->flags |= LINK_DIVIDED;
        const bool bounded = self->colliders.items[link->touch.a].kind != GZ_PLANE &&
                             self->colliders.items[link->touch.b].kind != GZ_PLANE;
        const double reach =
            rest_gap_of(self, link) + self->notes[link->a].radius + self->notes[link->b].radius;
        GZ_NEED(gz_array_push(&self->candidates,
                              (candidate){i, link->a, link->b, bounded ? (float)reach : INFINITY,
                                          link->flags & LINK_PRESSED}));
        memset(self->world->found.forces.items + link->touch.first, 0,
               link->touch.count * sizeof(gz_vec3));
        GZ_TRY(carry(self, link->a + link->b - body, body, shared));
    }
    return GRAZE_OK;
}

/* An island that takes its interval again keeps the look-ahead that it has. */
static void look_ahead(solver *self, const index_list *bodies) {
    for (size_t i = 0; i < bodies->count; i++) {
        const island_pace *pace = pace_of(self, bodies->items[i]);
        if (!pace->again) {
            look_ahead_for(self, bodies->items[i], pace->planned);
        }
    }
}

static graze_status ask_for_pairs(solver *self, gz_detection *needed) {
    look_ahead(self, &self->part.moving);
    look_ahead(self, &self->part.kinematic);
    GZ_NEED(gz_array_reserve(&self->stage.pairs, self->candidates.count));
    self->stage.pairs.count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < self->candidates.count; i++) {
        const candidate own = self->candidates.items[kept] = self->candidates.items[i];
        if (pace_of(self, is_dynamic(self, own.a) ? own.a : own.b)->left == 0) {
            continue;
        }
        kept++;
        const double reach =
            own.reach + self->notes[own.a].look_ahead + self->notes[own.b].look_ahead;
        if (gz_length_squared(gz_sub(self->centers[own.a], self->centers[own.b])) <=
            reach * reach) {
            const gz_touch touch = self->whole.links.items[own.link].touch;
            self->stage.pairs.items[self->stage.pairs.count++] =
                touch.a < touch.b ? (graze_pair){touch.a, touch.b} : (graze_pair){touch.b, touch.a};
        }
    }
    self->candidates.count = kept;
    *needed = GZ_DETECT_PAIRS;
    return GRAZE_OK;
}

graze_status begin_division(solver *self, gz_detection *needed) {
    self->part.moving.count = self->part.kinematic.count = self->unfinished.count = 0;
    for (size_t i = 0; i < self->whole.moving.count; i++) {
        const uint32_t body = self->whole.moving.items[i];
        GZ_TRY(self->notes[body].divided ? save_body(self, body) : GRAZE_OK);
    }
    if (!self->saved.count) {
        return GRAZE_OK;
    }
    uint32_t shared = GZ_NONE;
    GZ_TRY(list_candidates(self, &shared));
    GZ_TRY(visit_ties(self, carry_tied, &shared));
    for (size_t i = 0; i < self->part.moving.count; i++) {
        body_notes *notes = &self->notes[self->part.moving.items[i]];
        notes->pace = self->paces.items[notes->pace].carried ? shared : notes->pace;
    }
    for (uint32_t i = 0; i < self->paces.count; i++) {
        island_pace *pace = &self->paces.items[i];
        pace->planned = pace->span;
        GZ_NEED(!pace->divided || (pace->carried && i != shared) ||
                gz_array_push(&self->unfinished, i));
    }
    self->now = &self->part;
    return ask_for_pairs(self, needed);
}

static void recall_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (size_t i = first; i < end; i++) {
        const touch_link *link = &self->part.links.items[i];
        const uint32_t home = self->candidates.items[link->cached].link;
        recall_link(self, link, self->whole.links.items[home].touch);
        if (self->any_traction) {
            self->part.torques.items[i] = self->whole.torques.items[home];
        }
    }
}

/* The fresh touches are in the order of the candidates. */
graze_status list_fresh_links(solver *self) {
    const gz_contact_set *fresh = &self->stage.fresh;
    interval *part = &self->part;
    part->contacts = fresh->contacts.items;
    part->contact_count = fresh->contacts.count;
    GZ_NEED(gz_array_resize(&part->links, fresh->touches.count) &&
            gz_array_resize(&part->warm_forces, part->contact_count) &&
            gz_array_resize(&part->torques, self->any_traction ? fresh->touches.count : 0));
    for (uint32_t i = 0, next = 0; i < fresh->touches.count; i++, next++) {
        const gz_touch touch = fresh->touches.items[i];
        while (gz_touch_key(self->whole.links.items[self->candidates.items[next].link].touch) !=
               gz_touch_key(touch)) {
            next++;
        }
        const candidate *own = &self->candidates.items[next];
        part->links.items[i] = (touch_link){touch, own->a, own->b, .cached = next};
    }
    for_ranges(self, 0, part->links.count, LINK_GRAIN, recall_range, NULL);
    return GRAZE_OK;
}

static void mark_coupled(solver *self, uint32_t body, double load, bool restless) {
    (void)restless;
    body_notes *notes = &self->notes[body];
    notes->solved |= notes->divided;
    notes->pressed |= load > 0;
}

void mark_constrained(solver *self) {
    for (size_t i = 0; i < self->part.moving.count; i++) {
        body_notes *notes = &self->notes[self->part.moving.items[i]];
        notes->solved = notes->jointed;
        notes->pressed = false;
    }
    visit_coupled(self, mark_coupled);
    for (size_t i = 0; i < self->part.links.count; i++) {
        const touch_link *link = &self->part.links.items[i];
        for (int end = 0; end < 2 && link->manifolds; end++) {
            body_notes *notes = &self->notes[end ? link->b : link->a];
            notes->solved |= notes->motion == GZ_DYNAMIC;
            notes->pressed |= notes->motion == GZ_DYNAMIC && (link->flags & LINK_PRESSED);
        }
    }
}

static void move_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (saved_body *saved = self->saved.items + first; first < end; first++, saved++) {
        const island_pace *pace = pace_of(self, saved->body);
        if (pace->left == 0 || pace->again) {
            continue;
        }
        move_body(self, saved->body, pace->span);
        const gz_state *state = state_of(self, saved->body);
        const gz_vec3 center = self->centers[saved->body] = gz_body_pose(state).position;
        const gz_quat turn =
            gz_quat_mul(gz_load_pose(state->x).rotation, gz_quat_inverse(saved->frame.rotation));
        const double chord = 2 * gz_length(gz_v3(turn.x, turn.y, turn.z));
        saved->farthest = gz_max(saved->farthest, gz_length(gz_sub(center, saved->center)) +
                                                      chord * self->notes[saved->body].spin_radius);
    }
}

static void drop_finished(const solver *self, index_list *bodies) {
    size_t kept = 0;
    for (size_t i = 0; i < bodies->count; i++) {
        bodies->items[kept] = bodies->items[i];
        kept += pace_of(self, bodies->items[i])->left > 0;
    }
    bodies->count = kept;
}

static void advance_clocks(solver *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->unfinished.count; i++) {
        const uint32_t index = self->unfinished.items[kept] = self->unfinished.items[i];
        island_pace *pace = &self->paces.items[index];
        pace->tries = pace->again ? pace->tries + 1 : 0;
        pace->planned = pace->span;
        if (!pace->again) {
            pace->substeps += substeps_of(self, pace->level);
            pace->left -= pace->span;
            pace->planned =
                gz_min(pace->left, pace->span * (pace->struck ? growth_after_blow : growth));
        }
        kept += pace->left > 0;
    }
    self->unfinished.count = kept;
    drop_finished(self, &self->part.moving);
    drop_finished(self, &self->part.kinematic);
}

static void put_back(solver *self, const saved_body *saved) {
    const gz_state *state = state_of(self, saved->body);
    gz_store_pose(state->x, saved->frame);
    memcpy(state->v, saved->v, sizeof saved->v);
    self->notes[saved->body].divided = false;
}

/* Kinematic bodies go back in any case, to take the step whole as they would alone. */
static void end_division(solver *self, gz_detection *needed) {
    uint32_t outrunner = GROUND;
    self->now = &self->whole;
    for (size_t i = self->saved.count; i--;) {
        const saved_body *saved = &self->saved.items[i];
        set_look_ahead(self, saved->body, saved->look_ahead);
        if (is_dynamic(self, saved->body) &&
            outran(self, saved->body, saved->look_ahead, saved->farthest)) {
            outrunner = saved->body;
            look_beyond(self, outrunner, saved->farthest);
        }
    }
    const bool again = outrunner != GROUND && may_try_again(self, outrunner);
    for (size_t i = 0; i < self->saved.count; i++) {
        const saved_body *saved = &self->saved.items[i];
        if (again || !is_dynamic(self, saved->body)) {
            put_back(self, saved);
        } else {
            track_rest(self, saved->body, saved->frame);
        }
    }
    for (size_t i = 0; again && i < self->whole.links.count; i++) {
        const touch_link *link = &self->whole.links.items[i];
        if (link->flags & LINK_DIVIDED) {
            cache_forces(self, link);
        }
    }
    *needed = again ? GZ_DETECT_ALL : GZ_DETECT_NOTHING;
}

graze_status end_interval(solver *self, gz_detection *needed) {
    const uint32_t outrunner = find_outrunner(self);
    for (size_t i = 0; outrunner != GROUND && i < self->unfinished.count; i++) {
        island_pace *pace = &self->paces.items[self->unfinished.items[i]];
        if (pace->again && pace->tries == MOST_TRIES) {
            pace->again = false;
            tell_shortfall(self, THROWN_TOO_FAR, outrunner);
        }
    }
    keep_interval_forces(self);
    for_ranges(self, 0, self->saved.count, BODY_GRAIN, move_range, NULL);
    advance_clocks(self);
    if (self->unfinished.count && !will_outrun(self)) {
        return ask_for_pairs(self, needed);
    }
    end_division(self, needed);
    return GRAZE_OK;
}
