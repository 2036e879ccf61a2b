/* Each island's next interval and its substeps, from what its links demand. */
#include "solver.h"

#include <inttypes.h>

/* An island of more bodies is treated more leniently, by the root of their number. */
static const double few = 8;
/* How far contacts may give way on average, over their thickness. One body stands on anything, a
 * tower buckles unless it is stiff, and a heap of many may be softer again. */
static const double give_alone = 0.01, give_of_tower = 0.0015, give_of_heap = 0.03, tallest = 50;
/* One contact may give this many times the average, but no more than `crushed`. */
static const double unevenness = 10, crushed = 0.4;
static const double well_within = 0.8;
/* The mean strain in a column, for each body that it has, over that of one body on the ground. */
static const double column_strain = 2;
/* Deep overlaps to a body, from which a large island counts as jammed. */
static const double jam = 0.1;
/* A blow at this many times an interval's length may fall within it, by rounding. */
static const double late = 1.01;
/* Among more than a few, an interval of this many times the usual substeps needs no iterations. */
static const double substeps_will_do = 2;
/* An interval leaves at least this part of the step's rest, or none: a sliver would be wasted. */
static const double least_rest = 0.2;
/* No interval is shorter than this part of the step, so that each makes progress. */
static const double shortest = 1e-7;

/* A blow to a link is shared by all its mechanism, and each limb strikes at a time of its own. So
 * a link counts as this many bodies. */
static const double bodies_to_link = 24;

static double crowd_of(const island_pace *pace) {
    return pace->bodies + bodies_to_link * pace->links;
}

void tell_shortfall(solver *self, shortfall kind, uint32_t body) {
    static const char *const wording[SHORTFALLS][2] = {
        [TOO_FAST] = {"it moves or turns too fast for the substeps allowed, so it may pass through "
                      "things or gain energy",
                      "raise \"maxSubsteps\" on RigidSolver, or lower dt"},
        [TOO_HEAVY] = {"its load is too great for the substeps allowed, so it may be pressed "
                       "through what it touches",
                       "on RigidSolver raise \"maxSubsteps\", and \"substeps\" if it is given; or "
                       "lower dt"},
        [THROWN_TOO_FAR] = {"a chain of blows threw it further than contacts were sought, so it "
                            "may have passed through something",
                            "lower dt"},
    };
    if (!self->told[kind]) {
        self->told[kind] = true;
        gz_warn(state_of(self, body)->source, "at step %" PRIu64 " %s" GZ_HINT "%s",
                self->world->step + 1, wording[kind][0], wording[kind][1]);
    }
}

/* The thinner of its dynamic bodies. */
static uint32_t body_to_name(const solver *self, const touch_link *link) {
    const bool b_is_thinner = self->notes[link->b].thickness < self->notes[link->a].thickness;
    return b_is_thinner && is_dynamic(self, link->b) ? link->b : dynamic_end(self, link);
}

static void gather_demands(solver *self, uint32_t first) {
    for (uint32_t i = first; i < first + self->demands.count; i++) {
        const link_demand demand = self->demands.items[i - first];
        if (demand.pace == GZ_NONE) {
            continue;
        }
        island_pace *pace = &self->paces.items[demand.pace];
        if (demand.span < pace->wish && self->stage.continuous) {
            pace->wish = demand.span;
            pace->hasty = i;
        }
        if (demand.strain > pace->strain_most) {
            pace->strain_most = demand.strain;
            pace->most_laden = i;
        }
        pace->arrival = demand.arrival < pace->arrival ? demand.arrival : pace->arrival;
        pace->strain_sum += demand.strain;
        pace->deep += demand.deep;
        pace->driven |= demand.driven;
        pace->faceted |= pace->bodies == 1 && self->now->links.items[i].manifolds > 1;
        pace->loaded += demand.strain > 0;
    }
}

static bool is_crushed(const solver *self, const touch_link *link) {
    const double limit = rest_gap_of(self, link) - crushed * thickness_of(self, link);
    bool any = false;
    for (uint32_t i = 0; i < link->touch.count; i++) {
        any |= self->now->contacts[link->touch.first + i].distance < limit;
    }
    return any;
}

/* Where joints resist a contact, a firmer one only pushes harder, and would ask for more again. */
static uint32_t most_firmness(const island_pace *pace) {
    const uint32_t most = !pace->jointed                   ? UINT8_MAX
                          : pace->links > 2 * SMALL_ISLAND ? 2
                                                           : FINEST_LEVEL;
    return most > pace->least_firmness ? most : pace->least_firmness;
}

/* A stack that has just been set down bears no force yet, and only its feet tell a load. It would
 * sink in that step and take seconds to come back, so each foot is taken to carry a column, or its
 * share of the heaviest body. */
static double mean_strain(const island_pace *pace) {
    if (!pace->loaded) {
        return 0;
    }
    const double mean = pace->strain_sum / (double)pace->loaded;
    const bool set_down = !pace->pressed && !pace->jointed && !(pace->arrival < pace->left);
    const double carried =
        gz_max((double)pace->bodies / pace->loaded - 1, (double)pace->mass_ratio / pace->bodies);
    return set_down ? mean * gz_max(column_strain * carried, 1) : mean;
}

/* A contact gives way by its load times the square of the substep. A firmness is given up only when
 * it has been well beyond need for a while, as each change lets the pile settle anew. */
static void choose_firmness(solver *self, island_pace *pace) {
    const double bodies = pace->bodies, first = self->world->dt / self->substeps;
    const bool collapses =
        pace->bodies > SMALL_ISLAND && pace->arrival < pace->left; /* No tower. */
    const double give = collapses
                            ? give_of_heap
                            : gz_clamp(give_of_tower * bodies / tallest,
                                       gz_max(give_alone / bodies, give_of_tower), give_of_heap);
    const double mean = mean_strain(pace);
    double excess =
        first * first * gz_max(mean / give, pace->strain_most / gz_min(unevenness * give, crushed));
    uint8_t firmness = 0;
    while (firmness < (self->adapts ? most_firmness(pace) : pace->least_firmness) &&
           (double)self->substeps * (4 << firmness) <= self->most_substeps) {
        const bool held = firmness < pace->held / HOLD;
        if (firmness < pace->least_firmness || excess > (held ? well_within : 1)) {
            const uint32_t renewed = (firmness + 2U) * HOLD - 1;
            pace->held = pace->held > renewed ? pace->held : renewed;
        } else if (!held) {
            break;
        }
        firmness++;
        excess /= 4;
    }
    pace->firmness = firmness;
    pace->nominal = (float)(first / (1 << firmness));
    if (excess > 1 && pace->strain_most * pace->nominal * pace->nominal > crushed) {
        const touch_link *link = &self->now->links.items[pace->most_laden];
        if (is_crushed(self, link)) {
            tell_shortfall(self, TOO_HEAVY, body_to_name(self, link));
        }
    }
}

/* With half its substeps spent, an island spreads the others evenly over the rest of the step. */
static double least_span(const solver *self, const island_pace *pace) {
    const double spare = (double)self->most_substeps - pace->substeps;
    if (spare >= self->most_substeps / 2.0 && spare >= 4.0 * self->substeps) {
        return shortest * self->world->dt;
    }
    return pace->left / gz_max(floor(spare / self->substeps), 1);
}

static double without_sliver(double span, double left) {
    return span >= left * (1 - shortest) ? left : gz_min(span, (1 - least_rest) * left);
}

static void choose_span(solver *self, island_pace *pace) {
    const double least = least_span(self, pace);
    const double firm = self->world->dt / (1 << pace->firmness); /* At level 0. */
    double span = gz_min(gz_min(pace->wish, pace->planned), firm * (1 << FINEST_LEVEL));
    const bool iterates = crowd_of(pace) <= SMALL_ISLAND;
    pace->jammed = !pace->jointed && pace->deep > (iterates ? 0 : jam * pace->bodies);
    if (iterates && pace->arrival <= late * span &&
        (crowd_of(pace) <= few || span <= substeps_will_do * firm)) {
        span = gz_min(span, firm);
    }
    pace->span = gz_min(gz_max(without_sliver(span, pace->left), least), pace->left);
    pace->struck = pace->arrival <= late * pace->span;
    if (pace->span > 2 * pace->wish) {
        tell_shortfall(self, TOO_FAST, body_to_name(self, &self->now->links.items[pace->hasty]));
    }
    pace->level = 0;
    while (pace->level < FINEST_LEVEL && firm * (1 << pace->level) < pace->span * (1 - shortest)) {
        pace->level++;
    }
    if (iterates && pace->struck && pace->level == 0) {
        pace->level = ITERATED_LEVEL;
    }
    pace->divided |= pace->span < pace->left;
}

/* In a large island the scaling sees a blow only if that stands out from all else. */
static bool may_overshoot(const island_pace *pace) {
    if (pace->jointed) { /* Any link may be the light body, and its mechanism the heavy one. */
        return pace->bodies - pace->links <= SMALL_ISLAND && !pace->driven &&
               (pace->struck || pace->divided || pace->firmness > 0);
    }
    const bool struck = pace->bodies <= SMALL_ISLAND
                            ? pace->struck || pace->divided || pace->least_firmness > 0
                            : has_lone_mover(pace);
    return struck && (pace->bodies > 1 || pace->faceted) && !pace->driven;
}

/* Of the whole step, only the islands that take it whole. */
static graze_status list_members(solver *self) {
    interval *now = self->now;
    uint32_t counts[LEVELS] = {0}, total = 0;
    for (uint32_t level = 0; level < LEVELS; level++) {
        now->levels[level].jammed = false;
    }
    for (size_t i = 0; i < now->moving.count; i++) {
        body_notes *notes = &self->notes[now->moving.items[i]];
        const island_pace *pace = &self->paces.items[notes->pace];
        notes->divided = pace->divided;
        notes->solved &= !pace->divided || now == &self->part;
        notes->held = (uint16_t)pace->held;
        notes->level = pace->level;
        notes->substep = (float)(pace->span / substeps_of(self, pace->level));
        counts[pace->level] += notes->solved;
        now->levels[pace->level].jammed |= notes->solved && pace->jammed;
    }
    for (uint32_t level = 0; level < LEVELS; total += counts[level++]) {
        now->levels[level].first_member = now->levels[level].member_end = total;
    }
    GZ_NEED(gz_array_resize(&now->members, total));
    for (size_t i = 0; i < now->moving.count; i++) {
        const body_notes *notes = &self->notes[now->moving.items[i]];
        if (notes->solved) {
            now->members.items[now->levels[notes->level].member_end++] = now->moving.items[i];
        }
    }
    return GRAZE_OK;
}

static island_pace *nth_pace(const solver *self, size_t n) {
    return &self->paces.items[self->now == &self->whole ? n : self->unfinished.items[n]];
}

graze_status choose_paces(solver *self) {
    const size_t count = self->now == &self->whole ? self->paces.count : self->unfinished.count;
    for (size_t i = 0; i < count; i++) {
        island_pace *pace = nth_pace(self, i);
        pace->leniency = (float)sqrt(gz_max(crowd_of(pace) / few, 1));
        if (self->now == &self->whole) {
            const uint32_t mean = pace->held / pace->bodies, lapse = (uint32_t)pace->leniency;
            pace->held = mean > lapse ? mean - lapse : 0;
        }
        pace->wish = pace->arrival = INFINITY;
        pace->burden = pace->most_energy = pace->stir = pace->strain_sum = pace->strain_most = 0;
        pace->loaded = pace->deep = 0;
        pace->fastest = 0;
        pace->again = pace->pressed = pace->faceted = pace->driven = false;
    }
    weigh_bodies(self);
    for (uint32_t first = 0; first < self->now->links.count; first += LINK_WAVE) {
        GZ_TRY(judge_links(self, first));
        gather_demands(self, first);
    }
    self->any_watched = self->any_shockable = false;
    for (size_t i = 0; i < count; i++) {
        island_pace *pace = nth_pace(self, i);
        choose_firmness(self, pace);
        choose_span(self, pace);
        self->any_watched |= pace->watched = may_overshoot(pace);
        self->any_shockable |= pace->shockable = may_have_shock(self, pace);
    }
    return list_members(self);
}
