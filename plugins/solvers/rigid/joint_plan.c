/* Sorting the joints into mechanisms, and those of each into a spanning tree and loops. The plan
 * depends on the world's slots alone, so a resumed run finds the same. */
#include "joints.h"

#include "base/hash.h"
#include "base/union_find.h"

#include <string.h>

/* The tree takes joints by rank, as the laws of its own are solved exactly. */
enum {
    RANKS = 3
};

/* Lists, threaded through the scratch array. A joint's end is twice its slot, plus its side. */
typedef struct planner {
    solver *self;
    uint32_t *parents;              /* By body: its set. */
    uint32_t *first_end, *next_end; /* The joints' ends on a body, and on the ground of a set. */
    uint32_t *first_grounded;
    uint32_t *link_of; /* By body, within the mechanism at hand; else GZ_NONE. */
    uint32_t *queued;  /* By end: the next in its queue. */
    uint32_t *loops;   /* The slots that the tree has passed over. */
    uint32_t *taken;   /* By slot. */
    uint32_t heads[RANKS], tails[RANKS];
} planner;

static uint8_t laws_of(const gz_joint *joint) {
    const bool limited = isfinite(joint->low);
    if (joint->kind == GZ_BALL_JOINT) {
        return (uint8_t)((limited ? 0x01 : 0) | (isfinite(joint->cone) ? 0x06 : 0));
    }
    const bool any =
        limited || is_sprung(joint) || joint->friction > 0 || joint->motor != GZ_NO_MOTOR;
    return !any ? 0 : joint->kind == GZ_HINGE_JOINT ? 0x01 : 0x08;
}

static bool holds(const gz_joint *joint) {
    return joint->source && !joint->history.broke;
}

static uint32_t body_at(const planner *plan, uint32_t end) {
    return plan->self->joints->notes.items[end / 2].bodies[end % 2];
}

static void enqueue(planner *plan, uint32_t first) {
    for (uint32_t end = first; end != GZ_NONE; end = plan->next_end[end]) {
        const gz_joint *joint = gz_joint_at(plan->self->world, end / 2);
        const int rank = joint->kind == GZ_DISTANCE_JOINT                  ? 2
                         : joint->kind == GZ_FIXED_JOINT || laws_of(joint) ? 0
                                                                           : 1;
        plan->queued[end] = GZ_NONE;
        *(plan->heads[rank] == GZ_NONE ? &plan->heads[rank] : &plan->queued[plan->tails[rank]]) =
            end;
        plan->tails[rank] = end;
    }
}

static uint32_t dequeue(planner *plan) {
    for (int rank = 0; rank < RANKS; rank++) {
        const uint32_t end = plan->heads[rank];
        if (end != GZ_NONE) {
            plan->heads[rank] = plan->queued[end];
            return end;
        }
    }
    return GZ_NONE;
}

static uint32_t add_link(planner *plan, mechanism *own, uint32_t body) {
    joint_solver *joints = plan->self->joints;
    if (plan->link_of[body] == GZ_NONE) {
        joints->links.items[joints->links.count++] = body;
        plan->link_of[body] = own->links++;
    }
    return plan->link_of[body];
}

static void add_joint(planner *plan, mechanism *own, uint32_t slot, uint32_t child) {
    joint_solver *joints = plan->self->joints;
    joints->slots.items[joints->slots.count++] = slot;
    joints->layouts.items[joints->layouts.count++] = (joint_layout){.child = (uint8_t)child};
    own->joints++;
}

/* Breadth first, from all that it hangs on or else from its first body. */
static void grow_tree(planner *plan, mechanism *own, uint32_t root) {
    uint32_t loops = 0;
    if (plan->first_grounded[root] == GZ_NONE) {
        add_link(plan, own, root);
        add_joint(plan, own, GZ_NONE, 1);
    }
    enqueue(plan, own->links ? plan->first_end[root] : plan->first_grounded[root]);
    for (uint32_t end; (end = dequeue(plan)) != GZ_NONE;) {
        const uint32_t far = end ^ 1, body = body_at(plan, far);
        if (plan->taken[end / 2] != GZ_NONE) {
            continue;
        }
        plan->taken[end / 2] = 1;
        if (plan->link_of[body] != GZ_NONE || !is_dynamic(plan->self, body)) {
            plan->loops[loops++] = end / 2;
        } else {
            add_link(plan, own, body);
            add_joint(plan, own, end / 2, far % 2);
            enqueue(plan, plan->first_end[body]);
        }
    }
    own->moving = own->links;
    for (uint32_t i = 0; i < loops; i++) {
        add_joint(plan, own, plan->loops[i], 0);
    }
}

/* A force that pulls at an arm's length is a spring against the link's turning. That of a distance
 * joint is also one against sliding across it. */
static double measure_end(const gz_joint *joint, int side, mechanism *own) {
    const gz_body *body = joint->bodies[side]->body;
    const double arm = gz_length(principal_frame(joint, side).position);
    const gz_vec3 moments = body->moments;
    const gz_vec3 r = principal_frame(joint, side).position, squares = gz_mul_each(r, r);
    own->size = gz_max(own->size, arm);
    const double turning = gz_max(
        gz_max(sqrt(squares.y + squares.z) / moments.x, sqrt(squares.x + squares.z) / moments.y),
        sqrt(squares.x + squares.y) / moments.z);
    const double length = isfinite(joint->high) ? joint->high : fabs(joint->rest);
    if (joint->kind == GZ_DISTANCE_JOINT && length > 0) {
        own->size = gz_max(own->size, length);
        return turning + 2 / (length * body->mass);
    }
    return turning;
}

static void lay_out(planner *plan, mechanism *own) {
    solver *self = plan->self;
    for (uint32_t i = 0; i < own->joints; i++) {
        const uint32_t slot = slots_of(self, own)[i];
        joint_layout *layout = &self->joints->layouts.items[own->first_joint + i];
        layout->kind = FLOATING;
        layout->ends[0] = slot == GZ_NONE ? add_link(plan, own, GROUND) : 0;
        if (slot != GZ_NONE) {
            const gz_joint *joint = gz_joint_at(self->world, slot);
            joint_notes *notes = &self->joints->notes.items[slot];
            layout->kind = (uint8_t)joint->kind;
            layout->laws = laws_of(joint);
            notes->stiffening = 0;
            for (int side = 0; side < 2; side++) {
                layout->ends[side] = add_link(plan, own, notes->bodies[side]);
                if (layout->ends[side] < own->moving) {
                    notes->stiffening = gz_max(notes->stiffening, measure_end(joint, side, own));
                }
            }
        }
        const uint32_t unlocked = unlocked_directions(layout->kind);
        layout->rows =
            (uint8_t)(i < own->moving ? unlocked
                                      : ((TURNING | SLIDING) & ~unlocked) | layout->laws);
        layout->first_row = own->rows;
        own->rows += (uint32_t)__builtin_popcount(layout->rows);
    }
    for (uint32_t i = 0; i < own->links; i++) {
        const uint32_t body = bodies_of(self, own)[i];
        if (i < own->moving) {
            const gz_body *link = state_of(self, body)->body;
            const gz_vec3 moments = link->moments;
            self->notes[body].jointed = true;
            self->notes[body].steps_asleep = 0; /* So its island is active, and found again. */
            self->joints->places.items[body] =
                (link_place){(uint32_t)(own - self->joints->mechanisms.items), i};
            own->size = gz_max(own->size,
                               sqrt(gz_min(gz_min(moments.x, moments.y), moments.z) / link->mass));
        } else {
            plan->link_of[body] = GZ_NONE; /* Other mechanisms may hang on it too. */
        }
    }
    for (uint32_t i = 0; i < own->moving; i++) {
        float *radius = &self->notes[bodies_of(self, own)[i]].radius;
        *radius =
            *radius > 0 ? *radius : (float)own->size; /* To judge the rest of one with no shape. */
    }
}

static uint64_t hash_of(const joint_solver *joints, const mechanism *own) {
    uint64_t hash = own->moving;
    for (uint32_t i = 0; i < own->joints; i++) {
        uint64_t words[2];
        _Static_assert(sizeof words == sizeof(joint_layout), "no padding");
        memcpy(words, &joints->layouts.items[own->first_joint + i], sizeof words);
        hash = (((hash ^ words[0]) * GZ_GOLDEN_RATIO) ^ words[1]) * GZ_GOLDEN_RATIO;
        hash ^= hash >> 32;
    }
    return hash;
}

static void find_shapes(joint_solver *joints) {
    const size_t count = joints->mechanisms.count;
    gz_keyed *keys = joints->keys.items;
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = (gz_keyed){hash_of(joints, &joints->mechanisms.items[i]), i};
    }
    gz_sort_by_key(keys, keys + count, count);
    for (size_t i = 0; i < count; i++) {
        mechanism *own = &joints->mechanisms.items[keys[i].index];
        const mechanism *last = &joints->mechanisms.items[keys[i ? i - 1 : 0].index];
        const bool alike =
            i && own->moving == last->moving && own->joints == last->joints &&
            !memcmp(joints->layouts.items + own->first_joint,
                    joints->layouts.items + last->first_joint, own->joints * sizeof(joint_layout));
        own->shape = alike ? last->shape : keys[i].index;
    }
}

/* Backwards, so that each list rises. */
static void list_ends(planner *plan) {
    solver *self = plan->self;
    const joint_notes *notes = self->joints->notes.items;
    const uint32_t count = (uint32_t)self->joints->notes.count;
    for (uint32_t slot = 0; slot < count; slot++) {
        const gz_joint *joint = gz_joint_at(self->world, slot);
        const uint32_t a = notes[slot].bodies[0], b = notes[slot].bodies[1];
        if (holds(joint) && is_dynamic(self, a) && is_dynamic(self, b)) {
            const uint32_t one = gz_find_root(plan->parents, sizeof(uint32_t), a);
            const uint32_t other = gz_find_root(plan->parents, sizeof(uint32_t), b);
            plan->parents[one > other ? one : other] = one > other ? other : one;
        }
    }
    for (uint32_t end = 2 * count; end-- > 0;) {
        const uint32_t body = body_at(plan, end), other = body_at(plan, end ^ 1);
        uint32_t *first =
            is_dynamic(self, body) ? &plan->first_end[body]
            : is_dynamic(self, other)
                ? &plan->first_grounded[gz_find_root(plan->parents, sizeof(uint32_t), other)]
                : NULL;
        if (first && holds(gz_joint_at(self->world, end / 2))) {
            plan->next_end[end] = *first;
            *first = end;
        }
    }
}

graze_status plan_joints(solver *self) {
    joint_solver *joints = self->joints;
    if (!joints->outdated && joints->restores == self->world->restores) {
        return GRAZE_OK;
    }
    const size_t bodies = self->body_count, slots = joints->notes.count;
    GZ_NEED(gz_array_resize(&joints->scratch, 4 * bodies + 6 * slots) &&
            gz_array_reserve(&joints->mechanisms, slots) &&
            gz_array_reserve(&joints->links, 3 * slots) &&
            gz_array_reserve(&joints->slots, 2 * slots) &&
            gz_array_reserve(&joints->layouts, 2 * slots) &&
            gz_array_reserve(&joints->keys, 2 * slots) && gz_array_resize(&joints->places, bodies));
    uint32_t *by_body =
        memset(joints->scratch.items, 0xff, joints->scratch.count * sizeof(uint32_t));
    uint32_t *by_slot = by_body + 4 * bodies;
    planner plan = {.self = self,
                    .parents = by_body,
                    .first_end = by_body + bodies,
                    .first_grounded = by_body + 2 * bodies,
                    .link_of = by_body + 3 * bodies,
                    .next_end = by_slot,
                    .queued = by_slot + 2 * slots,
                    .loops = by_slot + 4 * slots,
                    .taken = by_slot + 5 * slots,
                    .heads = {GZ_NONE, GZ_NONE, GZ_NONE}};
    for (uint32_t body = 0; body < bodies; body++) {
        plan.parents[body] = body;
        self->notes[body].jointed = false;
    }
    list_ends(&plan);
    joints->mechanisms.count = joints->links.count = joints->slots.count = joints->layouts.count =
        0;
    for (uint32_t body = 0; body < bodies; body++) {
        if (plan.parents[body] == body && plan.first_end[body] != GZ_NONE) {
            mechanism *own = &joints->mechanisms.items[joints->mechanisms.count++];
            *own = (mechanism){(uint32_t)joints->links.count,
                               .first_joint = (uint32_t)joints->slots.count};
            grow_tree(&plan, own, body);
            lay_out(&plan, own);
            plan_net(self, own);
        }
    }
    find_shapes(joints);
    joints->outdated = false;
    joints->restores = self->world->restores;
    return GRAZE_OK;
}
