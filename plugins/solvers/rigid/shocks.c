/* Blows that run through a row of touching bodies. The substeps pass a blow on by about a body in
 * each, as a wave, so a long row would take it like a spring and give it back. Here each island's
 * hardest blow is followed through the contacts that lie along it. If they are many, it is stopped
 * before the substeps, with no bounce. */
#include "shock.h"

enum {
    LEAST_DEPTH = 4, /* The substeps cope with a shorter row. */
    LEAST_STACK = 3,
    LEAST_BREADTH = 8,  /* Blows at once, in a block that lands as a whole. */
    MOST_FIRMING = 3,   /* Doublings of the substeps, behind a ram. */
    MOST_BODIES = 2048, /* A larger island is a heap, and is not searched. */
    MOST_WORK = 1 << 20 /* Points times depth. */
};

/* The cosine between the blow and a normal that lies along it. */
static const double in_line = 0.99;
/* Of the thinner body's thickness: gaps that count as touching, and that are taken to be none. */
static const double touching = 0.02, closed = 1e-3;
/* A blow is faster than a fall by this part of the thickness, along its normal; and than this many
 * times what gravity gives in a substep, which is the stir of bodies at rest. */
static const double least_fall = 0.05, least_stir = 3;
/* It covers this part of the thickness in a step, and is this part of the bodies' own speed. */
static const double least_blow = 2e-5, least_share = 1e-3;

/* Those blows have this part of the hardest's speed. */
static const double like_blow = 0.5;
/* The parts of a large island that the blow must reach, in a stack and in a block. */
static const double stack_reach = 0.03, block_reach = 0.25;

/* In units of the speed that gravity gives in a substep. */
static const double surge_per_depth = 4;

typedef struct island_blow {
    gz_vec3 direction;
    double speed, pull;
    double time; /* Of the first of its blows. */
    bool rammed; /* By a kinematic body, at most of its speed. */
} island_blow;

/* How many touching contacts lie between a body and a blow, plus one; 0 if none reaches it. */
typedef struct body_depth {
    uint16_t ahead, behind;
} body_depth;

typedef struct shock_room {
    GZ_ARRAY(island_blow) blows;  /* By pace. */
    GZ_ARRAY(gz_keyed) manifolds; /* Of the struck islands, by pace. */
    GZ_ARRAY(gz_keyed) in_line;   /* Of one, along its blow. */
    GZ_ARRAY(body_depth) depths;  /* By body. */
    uint32_t struck, reached;     /* Its manifolds with a blow, and the bodies that they reach. */
    shock shock;
} shock_room;

/* What the points of a manifold do in this interval. */
typedef struct approach {
    gz_vec3 normal, point;
    double gap;         /* The least. */
    double speed, time; /* Of the hardest blow, or 0; and of the first. */
} approach;

static const touch_link *link_of(const solver *self, uint32_t manifold) {
    return &self->now->links.items[self->now->manifolds.items[manifold].link];
}

static double stir_of(const solver *self, const island_pace *pace) {
    return least_stir * gz_length(self->world->gravity) * pace->nominal;
}

bool may_have_shock(const solver *self, const island_pace *pace) {
    return pace->bodies >= LEAST_DEPTH && pace->bodies <= MOST_BODIES && !pace->jointed &&
           (pace->driven || 2 * pace->fastest > stir_of(self, pace));
}

static double least_speed(const solver *self, const touch_link *link, gz_vec3 normal) {
    const gz_vec3 gravity = self->world->gravity;
    const double thickness = thickness_of(self, link);
    return sqrt(2 * fabs(gz_dot(gravity, normal)) * least_fall * thickness) +
           stir_of(self, pace_of(self, dynamic_end(self, link))) +
           least_blow * thickness / self->world->dt +
           least_share * gz_length(from_floats(self->bodies[link->a].velocity));
}

static approach approach_of(const solver *self, uint32_t manifold) {
    const manifold_ref which = self->now->manifolds.items[manifold];
    const touch_link *link = link_of(self, manifold);
    const uint32_t body = dynamic_end(self, link);
    const impact_moment moment = {.substep = self->notes[body].substep};
    uint32_t contacts[MANIFOLD_POINTS] = {link->touch.first};
    const uint32_t count = manifold_contacts(self, which, contacts);
    const gz_contact *first = &self->now->contacts[contacts[0]];
    const double least = least_speed(self, link, first->normal), span = pace_of(self, body)->span;
    approach found = {first->normal, first->on_a, INFINITY, 0, INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        const impact_point point = point_at(self, &moment, which.link, contacts[i]);
        found.gap = gz_min(found.gap, point.gap);
        if (-point.speed > least && point.gap < -point.speed * span) {
            found.speed = gz_max(found.speed, -point.speed);
            found.time = gz_min(found.time, gz_max(point.gap, 0) / -point.speed);
        }
    }
    return found;
}

/* Most links are told from a blow by their bodies alone. */
static bool may_be_blow(const solver *self, const touch_link *link) {
    const solver_body *a = &self->bodies[link->a], *b = &self->bodies[link->b];
    const gz_vec3 normal = self->now->contacts[link->touch.first].normal;
    const gz_vec3 velocity = gz_sub(from_floats(b->velocity), from_floats(a->velocity));
    const double closing = link->manifolds > 1 ? gz_length(velocity) : -gz_dot(velocity, normal);
    return closing > 0 && closing > least_speed(self, link, normal);
}

static graze_status find_blows(solver *self, bool *any) {
    for (uint32_t i = 0; i < self->now->manifolds.count; i++) {
        const touch_link *link = link_of(self, i);
        const uint32_t pace = self->notes[dynamic_end(self, link)].pace;
        if (!self->paces.items[pace].shockable || !may_be_blow(self, link)) {
            continue;
        }
        const approach own = approach_of(self, i);
        if (own.speed > 0 && !*any) {
            GZ_NEED((self->shocks || (self->shocks = gz_alloc(1, sizeof *self->shocks))) &&
                    gz_array_resize(&self->shocks->blows, self->paces.count));
            memset(self->shocks->blows.items, 0, self->paces.count * sizeof(island_blow));
            *any = true;
        }
        if (own.speed > 0 && own.speed > self->shocks->blows.items[pace].speed) {
            const uint32_t other = link->a + link->b - dynamic_end(self, link);
            const double ram =
                is_dynamic(self, other) ? 0 : gz_length(from_floats(self->bodies[other].velocity));
            const gz_vec3 pull = gz_sub(from_floats(self->outlooks[link->a].pull),
                                        from_floats(self->outlooks[link->b].pull));
            self->shocks->blows.items[pace] =
                (island_blow){own.normal, own.speed, gz_max(gz_dot(pull, own.normal), 0), own.time,
                              ram > 0 && own.speed > like_blow * ram};
        }
    }
    return GRAZE_OK;
}

enum {
    FROM_A = 1, /* Body a is the rearward one. */
    STRUCK = 2,
    TOUCHING = 4,
    MARKS = 7
};

/* The manifolds that may carry the blow. A key is a place along it, and then some marks. */
static graze_status list_in_line(solver *self, const gz_keyed *manifolds, size_t count,
                                 island_blow *blow) {
    shock_room *room = self->shocks;
    GZ_NEED(gz_array_reserve(&room->in_line, 2 * count));
    const uint32_t any = dynamic_end(self, link_of(self, manifolds->index));
    size_t listed = 0;
    room->struck = room->reached = 0;
    for (size_t i = 0; i < count; i++) {
        const touch_link *link = link_of(self, manifolds[i].index);
        room->depths.items[link->a] = room->depths.items[link->b] = (body_depth){0};
        const gz_vec3 normal = self->now->contacts[link->touch.first].normal;
        if (link->manifolds == 1 && fabs(gz_dot(normal, blow->direction)) < in_line) {
            continue;
        }
        const approach own = approach_of(self, manifolds[i].index);
        const double cosine = gz_dot(own.normal, blow->direction);
        const bool touches = own.gap <= touching * thickness_of(self, link);
        if (fabs(cosine) >= in_line &&
            (touches || own.gap < blow->speed * pace_of(self, any)->span)) {
            const double place = gz_dot(gz_sub(own.point, self->centers[any]), blow->direction);
            const uint32_t marks =
                (cosine > 0 ? FROM_A : 0) | (own.speed > 0 ? STRUCK : 0) | (touches ? TOUCHING : 0);
            room->in_line.items[listed++] = (gz_keyed){
                (gz_key_of_number(place) & ~(uint64_t)MARKS) | marks, manifolds[i].index};
            room->struck += own.speed >= like_blow * blow->speed;
            blow->time = gz_min(blow->time, own.time);
        }
    }
    room->in_line.count = listed;
    gz_sort_by_key(room->in_line.items, room->in_line.items + listed, listed);
    return GRAZE_OK;
}

/* Marks the bodies that a blow reaches in one direction, and returns the greatest depth. */
static uint32_t follow(solver *self, bool ahead) {
    shock_room *room = self->shocks;
    const size_t count = room->in_line.count;
    uint32_t deepest = 0;
    for (size_t i = 0; i < count; i++) {
        const gz_keyed item = room->in_line.items[ahead ? i : count - 1 - i];
        const touch_link *link = link_of(self, item.index);
        const uint32_t from = (bool)(item.key & FROM_A) == ahead ? link->a : link->b;
        const uint32_t to = link->a + link->b - from;
        body_depth *source = &room->depths.items[from], *target = &room->depths.items[to];
        const uint32_t reached = ahead ? source->ahead : source->behind;
        const uint32_t depth = reached ? reached + !!(item.key & TOUCHING) : !!(item.key & STRUCK);
        uint16_t *mark = ahead ? &target->ahead : &target->behind;
        if (is_dynamic(self, to) && depth > *mark) {
            room->reached += !target->ahead && !target->behind;
            *mark = (uint16_t)depth;
        }
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static bool is_reached(const solver *self, uint32_t body) {
    const body_depth depth = self->shocks->depths.items[body];
    return depth.ahead || depth.behind;
}

/* A gap that is open at the blow may close by the end of the interval, but no more. */
static graze_status add_patch(solver *self, uint32_t manifold) {
    const manifold_ref which = self->now->manifolds.items[manifold];
    const touch_link *link = link_of(self, manifold);
    shock *own = &self->shocks->shock;
    const double rest = pace_of(self, dynamic_end(self, link))->span - own->moment.time;
    shock_patch patch = {.first = (uint32_t)own->points.count};
    uint32_t contacts[MANIFOLD_POINTS];
    const uint32_t count = manifold_contacts(self, which, contacts);
    for (uint32_t i = 0; i < count; i++) {
        impact_point point = point_at(self, &own->moment, which.link, contacts[i]);
        const double gap = point.gap + point.speed * own->moment.time;
        point.target = gap > closed * thickness_of(self, link) ? -gap / rest : 0;
        if (point.target > gz_min(point.speed, 0) - 2 * own->speed) {
            weigh_point(self, &own->moment, &point);
            GZ_NEED(gz_array_push(&own->points,
                                  (shock_point){point, .approach = relative_velocity(&point)}));
            patch.count++;
        }
    }
    GZ_NEED(!patch.count || gz_array_push(&own->patches, patch));
    return GRAZE_OK;
}

/* Every contact of a body that the blow reaches takes part, whatever its direction. */
static graze_status gather_shock(solver *self, const gz_keyed *manifolds, size_t count,
                                 gz_vec3 direction) {
    shock_room *room = self->shocks;
    const gz_vec3 origin = self->centers[dynamic_end(self, link_of(self, manifolds->index))];
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        const touch_link *link = link_of(self, manifolds[i].index);
        if (is_reached(self, link->a) || is_reached(self, link->b)) {
            const gz_vec3 point = gz_sub(self->now->contacts[link->touch.first].on_a, origin);
            room->in_line.items[listed++] =
                (gz_keyed){gz_key_of_number(gz_dot(point, direction)), manifolds[i].index};
        }
    }
    gz_sort_by_key(room->in_line.items, room->in_line.items + listed, listed);
    room->shock.points.count = room->shock.patches.count = 0;
    for (size_t i = 0; i < listed; i++) {
        GZ_TRY(add_patch(self, room->in_line.items[i].index));
    }
    return GRAZE_OK;
}

static bool is_row(const shock *own, const island_pace *pace) {
    return own->depth >= LEAST_DEPTH && own->depth * own->depth >= pace->bodies;
}

/* In an island that is wider than the row is long, the blow spreads and friction takes it. But in a
 * large one that is not watched for overshoot, even a short stack or a layer would bounce. */
static bool is_worth_solving(const solver *self, const island_pace *pace) {
    const shock_room *room = self->shocks;
    const uint32_t depth = room->shock.depth;
    if (is_row(&room->shock, pace)) {
        return true;
    }
    const bool stack =
        !pace->watched && depth >= LEAST_STACK && room->reached >= stack_reach * pace->bodies;
    const bool whole = room->struck >= LEAST_BREADTH && room->reached >= block_reach * pace->bodies;
    return pace->bodies > SMALL_ISLAND && (stack || whole);
}

/* A row that a ram has set going is then braked by the ground, and its end learns of that late. It
 * would surge to and fro, so for a while it takes substeps in which the news comes soon enough. */
static void firm_up(solver *self, const gz_keyed *manifolds, size_t count, island_pace *pace) {
    const shock *own = &self->shocks->shock;
    double surge = surge_per_depth * own->depth * gz_length(self->world->gravity) * pace->nominal;
    uint32_t more = 0;
    for (; surge > own->speed && more < MOST_FIRMING; more++) {
        surge /= 2;
    }
    const uint32_t held = (pace->firmness + more + 1) * HOLD - 1;
    pace->held = pace->held > held ? pace->held : held;
    for (size_t i = 0; i < count; i++) {
        const touch_link *link = link_of(self, manifolds[i].index);
        self->notes[dynamic_end(self, link)].held = (uint16_t)pace->held;
        self->notes[is_dynamic(self, link->b) ? link->b : link->a].held = (uint16_t)pace->held;
    }
}

static graze_status pass_shock(solver *self, const gz_keyed *manifolds, size_t count) {
    island_blow *blow = &self->shocks->blows.items[manifolds->key];
    shock *own = &self->shocks->shock;
    GZ_TRY(list_in_line(self, manifolds, count, blow));
    const uint32_t both_ways = follow(self, true) + follow(self, false);
    const uint32_t body = dynamic_end(self, link_of(self, manifolds->index));
    own->depth = both_ways ? both_ways - 1 : 0;
    if (!is_worth_solving(self, pace_of(self, body))) {
        return GRAZE_OK;
    }
    own->moment = (impact_moment){.substep = self->notes[body].substep, .time = blow->time};
    own->speed = blow->speed;
    own->pull = blow->pull;
    if (blow->rammed && is_row(own, pace_of(self, body))) {
        firm_up(self, manifolds, count, pace_of(self, body));
    }
    GZ_TRY(gather_shock(self, manifolds, count, blow->direction));
    return own->points.count * own->depth <= MOST_WORK ? absorb_shock(self, own) : GRAZE_OK;
}

static graze_status list_struck(solver *self) {
    shock_room *room = self->shocks;
    room->manifolds.count = 0;
    for (uint32_t i = 0; i < self->now->manifolds.count; i++) {
        const uint32_t pace = self->notes[dynamic_end(self, link_of(self, i))].pace;
        GZ_NEED(!(room->blows.items[pace].speed > 0) ||
                gz_array_push(&room->manifolds, (gz_keyed){pace, i}));
    }
    const size_t count = room->manifolds.count;
    GZ_NEED(gz_array_reserve(&room->manifolds, 2 * count) &&
            gz_array_resize(&room->depths, self->body_count));
    gz_sort_by_key(room->manifolds.items, room->manifolds.items + count, count);
    return GRAZE_OK;
}

graze_status pass_shocks(solver *self) {
    bool any = false;
    GZ_TRY(self->any_shockable ? find_blows(self, &any) : GRAZE_OK);
    if (!any) {
        return GRAZE_OK;
    }
    GZ_TRY(list_struck(self));
    const gz_keyed *first = self->shocks->manifolds.items;
    for (const gz_keyed *const end = first + self->shocks->manifolds.count; first < end;) {
        const gz_keyed *past = first;
        while (past < end && past->key == first->key) {
            past++;
        }
        GZ_TRY(pass_shock(self, first, (size_t)(past - first)));
        first = past;
    }
    return GRAZE_OK;
}

void free_shocks(solver *self) {
    shock_room *room = self->shocks;
    if (room) {
        gz_array_free(&room->blows);
        gz_array_free(&room->manifolds);
        gz_array_free(&room->in_line);
        gz_array_free(&room->depths);
        gz_array_free(&room->shock.points);
        gz_array_free(&room->shock.patches);
        gz_free(room);
    }
}
