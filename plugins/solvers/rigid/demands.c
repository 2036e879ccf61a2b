/* How long an interval each link allows. Within one, a contact is a plane with fixed arms. That
 * serves for as long as the two cannot touch (conservative advancement: Mirtich, 1996), or else for
 * as long as they turn and slide little. A blow gets a short interval of its own, so it falls where
 * the shapes really meet, and a plane never stops a body that would pass by.
 *
 * Every tolerance is a part of the bodies' own sizes. They widen with the island's `leniency`: in a
 * pile the errors cancel, and one body's haste would be paid for by all. */
#include "body_point.h"

/* The way that the two may make in the interval of a blow: a part of the smaller radius, and at
 * most of the thickness, so that no middle gets through. */
static const double blow_way = 0.02, longest_blow_way = 0.8;
/* Between two dynamic bodies, both of which are at least that thick, the limits are this wider. */
static const double two_bodies = 2;
/* Of the thickness: in a large island, a shorter way is not checked for a near miss. */
static const double worth_a_sweep = 0.2;
/* Of that way: a smaller gap is closed. */
static const double closed = 0.05;
/* The squared cosine between a normal and an approach that cannot miss. */
static const double head_on = 0.99;
/* Turns in an interval, in radians. A thin body turns by no more than its thickness over its
 * length, times up to `most_dip`, as an end could dip that far before it has a contact. */
static const double usual_turn = 0.1, least_turn = 0.03, most_turn = 0.6, most_dip = 3;
/* Radians of its swing that a rocking body may take in an interval. From 2 it would be unstable. */
static const double usual_swing = 0.6, most_swing = 1.4;
/* How many times its island's burden a link may be thought to bear. */
static const double leverage = 4;
/* A blow stands out in a large island if no more bodies than the first share its energy, and it is
 * the second times what the weights give in a substep. */
static const double few_blows = 16, stands_out = 3;
/* A contact with the ground gives way by this part of what one between bodies does. */
static const double ground_give = 0.4;
/* Of the thickness: an approach by less in a step is no blow. */
static const double least_blow = 1e-4;
/* A turn in a step, in radians, below which a patch does not twist, nor a platform turn. */
static const double least_twist = 1e-3;
/* However short the step, it does from this part of the rate at which its weight topples it. */
static const double slow_twist = 0.02;
/* The same, below which a travelling contact takes too little energy to notice. */
static const double least_rock = 5e-3;

typedef struct meeting {
    solver *self;
    touch_link *link;
    const island_pace *pace;
    const collider *a, *b;
    gz_vec3 velocity, pull; /* Of b's centre, as seen from a's. */
    double rims;            /* What their spins add to the speed of any two points, at most. */
    double speed;           /* Of any two points, at most. */
    double thickness, radius, way;
    double width; /* Of the limits. */
} meeting;

/* When a gap closes that does so at this speed and acceleration; infinite if never. */
static double time_to_close(double gap, double speed, double acceleration) {
    if (gap <= 0) {
        return speed > 0 || (speed == 0 && acceleration > 0) ? 0 : INFINITY;
    }
    const double squared = speed * speed + 2 * acceleration * gap;
    const double sum = squared > 0 ? speed + sqrt(squared) : 0;
    return sum > 0 ? 2 * gap / sum : INFINITY;
}

static inline double turning_time(const meeting *m, uint32_t body, double lenient) {
    const double spin = m->self->outlooks[body].spin;
    if (!(spin * m->pace->left > least_turn)) {
        return INFINITY;
    }
    const double slim = gz_max(m->thickness / m->self->notes[body].spin_radius, least_turn);
    return gz_min(gz_min(usual_turn * lenient, most_turn * m->width),
                  slim * gz_min(lenient, most_dip)) /
           spin;
}

/* A flat body rocks on a round one, and a round one whose weight is off its centre on anything. */
static double rocking_time(const meeting *m, uint32_t body, const collider *own,
                           const collider *other) {
    const solver_body *solved = &m->self->bodies[body];
    const bool has_straight_side = own->kind != GZ_SPHERE && own->kind != GZ_ELLIPSOID;
    const double lever =
        own->rocking +
        (has_straight_side && other->curvature > own->curvature ? other->curvature : 0);
    if (!solved->dynamic || lever == 0) {
        return INFINITY;
    }
    const double ease = (solved->xx + solved->yy + solved->zz) / (2.0 * solved->inverse_mass);
    const double rate = sqrt(gz_length(m->self->world->gravity) * lever * ease);
    return gz_min(usual_swing * m->pace->leniency, most_swing) / rate;
}

/* For how long the contacts stay what they are. */
static double steady_time(const meeting *m, gz_vec3 normal, double turning) {
    const touch_link *link = m->link;
    double time = turning;
    if (m->a->kind != GZ_PLANE && m->b->kind != GZ_PLANE) {
        const gz_vec3 slide = gz_add_scaled(m->velocity, normal, -gz_dot(m->velocity, normal));
        time = gz_min(
            time, time_to_close(m->radius, gz_length(slide), gz_length(gz_cross(m->pull, normal))));
    }
    if ((link->flags & LINK_PRESSED) && link->points <= 2) {
        time = gz_min(time, gz_min(rocking_time(m, link->a, m->a, m->b),
                                   rocking_time(m, link->b, m->b, m->a)));
    }
    return time;
}

/* Between convex shapes the plane of the nearest points parts them, however they slide. */
static double clear_time(const meeting *m, gz_vec3 normal, double gap) {
    if (gap <= 0) {
        return 0;
    }
    return m->a->convex && m->b->convex ? time_to_close(gap, m->rims - gz_dot(normal, m->velocity),
                                                        gz_max(-gz_dot(normal, m->pull), 0))
                                        : time_to_close(gap, m->speed, gz_length(m->pull));
}

/* The interval ends shortly before a blow, and the next has the blow in its middle. Returns when
 * the contact closes. */
static double foresee_blow(const meeting *m, const gz_contact *contact, double gap,
                           link_demand *demand, double *load) {
    const solver *self = m->self;
    const gz_vec3 relative = gz_sub(point_velocity(point_of(self, m->link->b, contact->on_b)),
                                    point_velocity(point_of(self, m->link->a, contact->on_a)));
    const double closing = -gz_dot(contact->normal, relative);
    const double pull = -gz_dot(contact->normal, m->pull);
    const double time = time_to_close(gap, closing, pull), dt = self->world->dt;
    if (gap <= 0 || time < m->pace->left) {
        *load = gz_max(*load, pull);
    }
    if (time < INFINITY) {
        const double blow = closing + pull * time;
        const double speed = gap > closed * m->way ? m->speed + gz_length(m->pull) * time : blow;
        /* A pin that enters its bore passes the rim aslant, and closer than the way of a blow. */
        const bool may_pass = !(m->a->convex && m->b->convex) &&
                              (m->pace->bodies <= SMALL_ISLAND || has_lone_mover(m->pace)) &&
                              gap > closed * m->way &&
                              closing * closing < head_on * gz_length_squared(relative);
        const double brief = (may_pass ? gz_min(m->way, gap) : m->way) / gz_max(speed, 0);
        demand->span = (float)gz_min(demand->span, gz_max(time - brief / 2, brief));
        /* What its weight gives a body in a substep is the stir of a pile at rest. */
        const double stir = gz_length(self->world->gravity) * dt / self->substeps;
        if (blow > stir + least_blow * m->thickness / dt) {
            demand->arrival = (float)gz_min(demand->arrival, time);
        }
    }
    return time;
}

/* A link that is dismissed keeps its demand, so that another blow cannot send it far astray. */
static bool is_near_miss(const meeting *m, const gz_contact *nearest, double gap, double time) {
    const double leeway = m->rims * time + gz_length(m->pull) * time * time / 8; /* For the arc. */
    const double slight = closed * blow_way * m->radius;
    const gz_vec3 way = gz_scale(gz_add_scaled(m->velocity, m->pull, time / 2), time);
    return m->pace->leniency > 1 && !(m->link->flags & LINK_PRESSED) && gap > leeway + slight &&
           gz_length_squared(gz_cross(way, nearest->normal)) > slight * slight &&
           passes_by(m->self, m->link, nearest, way, leeway);
}

/* Returns whether the two touch. */
static bool judge_closely(const meeting *m, double turning, link_demand *demand, double *load) {
    const interval *now = m->self->now;
    const gz_touch touch = m->link->touch;
    const double rest_gap = rest_gap_of(m->self, m->link);
    const gz_contact *nearest = NULL;
    double first = INFINITY;
    for (uint32_t i = touch.first; i < touch.first + touch.count; i++) {
        const gz_contact *contact = &now->contacts[i];
        if (now->manifold_of.items[i] != UNUSED) {
            nearest = !nearest || contact->distance < nearest->distance ? contact : nearest;
            first =
                gz_min(first, foresee_blow(m, contact, contact->distance - rest_gap, demand, load));
        }
    }
    if (nearest) {
        const double gap = nearest->distance - rest_gap;
        const double valid =
            gz_max(clear_time(m, nearest->normal, gap), steady_time(m, nearest->normal, turning));
        demand->span = (float)gz_min(demand->span, valid);
        const double time = gz_min(demand->span, m->pace->left);
        if (first < time && is_near_miss(m, nearest, gap, time)) {
            m->link->manifolds = 0;
            demand->arrival = INFINITY;
        }
    }
    return nearest && nearest->distance < rest_gap;
}

/* What only a small island pays for, and a large one where it meets the ground. */
static uint16_t refinements(const meeting *m, bool closely) {
    const solver *self = m->self;
    const touch_link *link = m->link;
    const gz_vec3 spin_a = from_floats(self->bodies[link->a].spin);
    const gz_vec3 spin_b = from_floats(self->bodies[link->b].spin);
    const double topple = sqrt(gz_length(self->world->gravity) / m->radius);
    const double least =
        gz_min(least_twist / self->world->dt, topple > 0 ? slow_twist * topple : INFINITY);
    const double radius_a = self->notes[link->a].radius, radius_b = self->notes[link->b].radius;
    const bool carried = (radius_a > 2 * radius_b && gz_length_squared(spin_a) > least * least) ||
                         (radius_b > 2 * radius_a && gz_length_squared(spin_b) > least * least);
    const gz_vec3 normal = self->now->contacts[link->touch.first].normal;
    const bool pushed = self->notes[dynamic_end(self, link)].disturbed && self->world->applied;
    const bool twists = link->manifolds == 1 && link->points > 1 &&
                        (pushed || fabs(gz_dot(gz_sub(spin_b, spin_a), normal)) > least);
    const double turn =
        (self->outlooks[link->a].spin + self->outlooks[link->b].spin) * self->world->dt;
    const bool rocks = closely && turn > least_rock;
    return LINK_MIDWAY | (carried || rocks ? LINK_EXTRA : 0) |
           (twists ? LINK_EXTRA | LINK_TWISTS : 0);
}

/* A wedge that friction has locked presses with a force that grows with the stiffness, and so would
 * raise that without end. Until a link has sunk, its load is what its island can account for. */
static inline double load_of(const touch_link *link, const island_pace *pace) {
    return link->ease *
           (link->flags & LINK_SUNK ? link->force : gz_min(link->force, leverage * pace->burden));
}

static inline bool is_spinner(const solver *self, uint32_t body) {
    return is_dynamic(self, body) && is_followed_closely(self, body);
}

static link_demand judge_link(solver *self, touch_link *link, uint32_t pace) {
    const body_outlook *a = &self->outlooks[link->a], *b = &self->outlooks[link->b];
    meeting m = {self,
                 link,
                 &self->paces.items[pace],
                 &self->colliders.items[link->touch.a],
                 &self->colliders.items[link->touch.b],
                 gz_sub(from_floats(b->velocity), from_floats(a->velocity)),
                 gz_sub(from_floats(b->pull), from_floats(a->pull)),
                 .rims = a->rim + b->rim,
                 .thickness = thickness_of(self, link),
                 .radius = radius_of(self, link)};
    const double lenient = m.pace->leniency, left = m.pace->left;
    const bool small = m.pace->bodies <= SMALL_ISLAND, pressed = link->flags & LINK_PRESSED;
    const bool grounded = !is_dynamic(self, link->a) || !is_dynamic(self, link->b);
    m.speed = gz_length(m.velocity) + m.rims;
    m.width = grounded ? 1 : two_bodies;
    m.way =
        gz_min(blow_way * lenient * lenient * m.radius, longest_blow_way * m.width * m.thickness);
    const double turning =
        gz_min(turning_time(&m, link->a, lenient), turning_time(&m, link->b, lenient));
    link_demand demand = {pace, INFINITY, INFINITY, 0, .deep = link->flags & LINK_DEEP};
    /* Its manifolds share the load, which makes up for a part of their softness. */
    double load = load_of(link, m.pace) / (small ? sqrtf(stiffness_of(self, link)) : 1);
    const double room =
        (pressed ? m.way : gz_min(m.way, worth_a_sweep * m.thickness)) - m.speed * left;
    bool touches = false;
    if (small || turning < left || room < 0 ||
        gz_length_squared(m.pull) * left * left * left * left > room * room) {
        touches = judge_closely(&m, turning, &demand, &load);
    }
    demand.strain = (float)(load * (grounded ? ground_give : 1) / m.thickness);
    const bool closely = small || (pressed && turning < INFINITY &&
                                   (is_spinner(self, link->a) || is_spinner(self, link->b)));
    if (closely ? pressed || touches : pressed && grounded) {
        link->flags |= refinements(&m, closely);
    }
    return demand;
}

static inline bool is_moved(const solver *self, uint32_t body) {
    return self->notes[body].motion == GZ_KINEMATIC && has_velocity(state_of(self, body));
}

/* Most links of a pile ask for nothing but stiffness. */
static void judge_range(solver *self, const void *context, size_t first, size_t end) {
    const size_t *wave = context;
    for (size_t i = first; i < end; i++) {
        touch_link *link = &self->now->links.items[i];
        const body_notes *a = &self->notes[link->a], *b = &self->notes[link->b];
        const body_notes *own = a->motion == GZ_DYNAMIC ? a : b;
        link_demand *demand = &self->demands.items[i - *wave];
        if (!link->manifolds || !own->solved) {
            demand->pace = GZ_NONE;
        } else if (a->slow && b->slow &&
                   2 * gz_min(a->thickness, b->thickness) >= gz_max(a->thickness, b->thickness)) {
            const double strain =
                load_of(link, &self->paces.items[own->pace]) / thickness_of(self, link);
            *demand = (link_demand){own->pace, INFINITY, INFINITY, (float)strain,
                                    .deep = link->flags & LINK_DEEP};
        } else {
            *demand = judge_link(self, link, own->pace);
        }
        demand->driven =
            (link->flags & LINK_DRIVEN) || is_moved(self, link->a) || is_moved(self, link->b);
    }
}

/* Two slow bodies, of which one may be twice as thick, together make no way worth a close look. */
void weigh_bodies(solver *self) {
    const double gravity = gz_length(self->world->gravity), dt = self->world->dt;
    for (size_t i = 0; i < self->now->moving.count; i++) {
        const uint32_t body = self->now->moving.items[i];
        const body_outlook *outlook = &self->outlooks[body];
        body_notes *notes = &self->notes[body];
        island_pace *pace = &self->paces.items[notes->pace];
        const double pull = gz_length(from_floats(outlook->pull));
        const double speed = gz_length(from_floats(outlook->velocity)) + outlook->rim;
        const double way =
            gz_min(blow_way * pace->leniency * pace->leniency, worth_a_sweep) * notes->thickness;
        pace->pressed |= notes->pressed;
        pace->burden += (float)(notes->mass * (gravity + pull + speed / dt));
        const double stir = stands_out * gravity * dt / self->substeps;
        const double energy = notes->mass * speed * speed;
        pace->fastest = (float)gz_max(pace->fastest, speed);
        pace->most_energy = (float)gz_max(pace->most_energy, energy);
        pace->stir += (float)(energy / few_blows + notes->mass * stir * stir);
        notes->slow =
            pace->bodies > SMALL_ISLAND && 3 * (speed + pull * pace->left) * pace->left < way;
    }
}

graze_status judge_links(solver *self, size_t first) {
    const size_t left = self->now->links.count - first;
    GZ_NEED(gz_array_resize(&self->demands, left < LINK_WAVE ? left : LINK_WAVE));
    for_ranges(self, first, first + self->demands.count, LINK_GRAIN, judge_range, &first);
    return GRAZE_OK;
}
