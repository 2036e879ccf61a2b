/* Makes a force field of a guest with the interface of graze/force.h. The mechanics know no
 * RigidBody, so on one of those it becomes a controller. */
#include "dynamics/force.h"
#include "dynamics/solver.h"
#include "step/guest.h"
#include "step/stages.h"
#include "step/views.h"

#include <graze/force.h>

_Static_assert(sizeof(graze_mat3) == sizeof(gz_mat3), "a guest adds to the core's own blocks");

typedef struct hosted_force {
    gz_force force;
    gz_controller on_body;
    gz_component *linked_state;
    gz_guest guest;
    graze_force functions;
    bool lopsided; /* It has left an asymmetric block for a direct solver. */
} hosted_force;

static graze_state_view view_of(const hosted_force *self) {
    return gz_view_state(&self->guest.engine->world, self->force.state);
}

static void add_force(gz_force *force, double *f) {
    const hosted_force *self = (hosted_force *)force;
    const graze_state_view view = view_of(self);
    self->functions.add_force(self->guest.self, &view, f + force->state->offset);
}

static graze_blocks blocks_of(const gz_force *force, gz_mat3 *blocks, double factor) {
    return (graze_blocks){sizeof(graze_blocks),
                          force->stencil.width * gz_slots_per_point(force->state),
                          (graze_mat3 *)blocks, force->stencil.places, factor};
}

static void add_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    const hosted_force *self = (hosted_force *)force;
    const graze_state_view view = view_of(self);
    const graze_blocks matrix = blocks_of(force, blocks, factor);
    self->functions.add_stiffness(self->guest.self, &view, &matrix);
}

static void add_approximate_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    hosted_force *self = (hosted_force *)force;
    add_stiffness(force, blocks, factor);
    const gz_group *group = force->state->group;
    const size_t slots = (size_t)force->stencil.width * gz_slots_per_point(force->state);
    for (size_t i = 0; group && group->linear_solver && group->linear_solver->direct &&
                       !self->lopsided && i < force->stencil.count;
         i++) {
        const gz_vec3 *row = blocks[force->stencil.places[i * slots * slots]].row;
        self->lopsided =
            fabs(row[0].y - row[1].x) + fabs(row[0].z - row[2].x) + fabs(row[1].z - row[2].y) >
            1e-9 * (fabs(row[0].x) + fabs(row[1].y) + fabs(row[2].z));
    }
}

static void warn_once_lopsided(gz_force *force) {
    if (((const hosted_force *)force)->lopsided) {
        gz_warn_once(
            force->source,
            "its stiffness is not symmetric, and SOFA's direct solvers take other terms of it");
    }
}

static void add_damping(gz_force *force, gz_mat3 *blocks, double factor) {
    const hosted_force *self = (hosted_force *)force;
    const graze_state_view view = view_of(self);
    const graze_blocks matrix = blocks_of(force, blocks, factor);
    self->functions.add_damping(self->guest.self, &view, &matrix);
}

/* A force of zero lets the body sleep. */
static graze_status push_body(gz_controller *stage, gz_engine *engine) {
    const hosted_force *self = (hosted_force *)((char *)stage - offsetof(hosted_force, on_body));
    const graze_state_view view = view_of(self);
    double f[6] = {0}, *applied = gz_applied_forces(engine);
    GZ_NEED(applied);
    self->functions.add_force(self->guest.self, &view, f);
    for (size_t k = 0; k < GZ_COUNT(f) && view.mass > 0; k++) {
        applied[self->force.state->offset + k] += f[k];
        self->force.state->asleep &= f[k] == 0;
    }
    return GRAZE_OK;
}

static bool has_list(const gz_component *component) {
    const graze_component *about = &component->class->about;
    for (size_t i = 0; i < about->attribute_count; i++) {
        const graze_attribute *row = &about->attributes[i];
        if ((row->type == GRAZE_REALS || row->type == GRAZE_INDICES) &&
            ((const graze_reals *)((const char *)component->instance + row->offset))->count) {
            return true;
        }
    }
    return false;
}

static graze_status check_stencil(const hosted_force *self, const graze_stencil *stencil) {
    const gz_state *state = self->force.state;
    if (stencil->corners && stencil->width) {
        const graze_indices corners = {stencil->corners, (size_t)stencil->count * stencil->width};
        return gz_check_points(self->guest.source, "its stencil", corners, state);
    }
    return stencil->count == 0 || (stencil->width == 1 && stencil->count <= state->size)
               ? GRAZE_OK
               : gz_refuse(self->guest.source, "its stencil has no corners");
}

static bool has_sofa_tag(const gz_component *component) {
    return component->class->about.flags & GRAZE_SOFA_TAG;
}

/* SOFA fills an empty list of "indices" from the nearest topology, even another state's. */
static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    const hosted_force *self = instance;
    if (!has_sofa_tag(component) || !gz_find_attribute(&component->class->about, "indices") ||
        gz_given(component, "indices") || gz_written(component, "topology")) {
        return GRAZE_OK;
    }
    const gz_component *nearest = gz_peek(component->node, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE);
    const gz_topology *topology = nearest ? nearest->product : NULL;
    if (topology && nearest->node != self->force.state->source->node &&
        topology->point_count != self->force.state->size) {
        gz_warn_once(
            component,
            "it acts on the %u points of its state; SOFA counts the %u of the topology above" GZ_HINT
            "give \"indices\"",
            self->force.state->size, topology->point_count);
    }
    return GRAZE_OK;
}

static const gz_builder on_body, on_fixed_topology;

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    hosted_force *self = instance;
    const graze_state_view view = view_of(self);
    graze_stencil stencil = {.size = sizeof stencil, .count = view.count, .width = 1};
    if (self->functions.prepare) {
        gz_enter_guest(&self->guest, true);
        GZ_TRY(gz_leave_guest(&self->guest, "prepare",
                              self->functions.prepare(self->guest.self, &view, &stencil)));
    }
    GZ_TRY(check_stencil(self, &stencil));
    gz_stencil *own = &self->force.stencil;
    if (own->corners != stencil.corners || own->count != stencil.count ||
        own->width != stencil.width) {
        *own = (gz_stencil){stencil.corners, stencil.count, .width = stencil.width};
    }
    self->force.add_stiffness = self->functions.add_stiffness ? add_stiffness : NULL;
    if (self->functions.add_stiffness && self->functions.traits & GRAZE_FORCE_APPROXIMATE &&
        has_sofa_tag(component)) {
        self->force.add_stiffness = add_approximate_stiffness;
        self->force.after_step = warn_once_lopsided;
    }
    self->force.add_damping = self->functions.add_damping && !stencil.undamped ? add_damping : NULL;
    if (!view.is_body && !self->functions.renumber && (stencil.corners || has_list(component))) {
        component->builder = &on_fixed_topology;
    }
    return GRAZE_OK;
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    (void)component, (void)engine;
    hosted_force *self = instance;
    const gz_index_map *map = gz_point_map(remesh, self->force.state);
    if (!map || !self->functions.renumber) {
        return GRAZE_OK;
    }
    const graze_state_view view = view_of(self);
    const graze_renumbering points = {sizeof points, map->old_count, map->count, map->now,
                                      map->before};
    gz_enter_guest(&self->guest, true);
    *remesh->errors_only = false; /* The load has not given these warnings. */
    const graze_status status = self->functions.renumber(self->guest.self, &view, &points);
    *remesh->errors_only = true;
    return gz_leave_guest(&self->guest, "renumber", status);
}

static graze_status find_state(hosted_force *self, const gz_component *component) {
    void *found;
    GZ_TRY(gz_require(component, self->linked_state, GZ_ROLE_STATE, GZ_AT_OR_ABOVE, &found));
    const gz_state *state = self->force.state = found;
    const uint32_t traits = self->functions.traits;
    const bool on_frames = traits & GRAZE_FORCE_ON_FRAMES;
    if ((state->kind == GZ_RIGID3 && !on_frames) ||
        ((state->axes || state->kind == GZ_VEC6) && !(traits & GRAZE_FORCE_ON_ANY_AXES))) {
        return gz_refuse(
            component, "it is supported on Vec3%s states only, which the one at line %llu is not",
            on_frames ? " and Rigid3" : "", (unsigned long long)state->source->place.line);
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    hosted_force *self = instance;
    gz_guest_table(component->class, GRAZE_FORCE_ID, GRAZE_FORCE_VERSION, &self->functions,
                   sizeof self->functions);
    self->force.source = component;
    self->force.add_force = add_force;
    self->on_body.control = push_body;
    GZ_TRY(find_state(self, component));
    GZ_TRY(gz_create_guest(&self->guest, component, engine,
                           self->functions.add_force ? NULL : "add_force"));
    if (!self->force.state->body) {
        return gz_add_force(engine, &self->force);
    }
    component->builder = &on_body;
    component->product = &self->on_body;
    return GRAZE_OK;
}

static void release(void *instance) {
    gz_destroy_guest(&((hosted_force *)instance)->guest);
}

#define COMMON                                                                                     \
    .build = build, .derive = derive, .release = release, .changeable = "rayleighStiffness"

static const gz_builder on_body = {.role = GZ_ROLE_CONTROLLER, COMMON};
static const gz_builder on_fixed_topology = {.role = GZ_ROLE_FORCE, COMMON, .prepare = prepare};

static const graze_attribute attributes[] = {GZ_FORCE_ATTRIBUTES(hosted_force, force),
                                             GZ_STATE_LINK(hosted_force, linked_state)};

GZ_ADAPTER_COMPONENT(force_adapter, hosted_force, GRAZE_FORCE_ID, attributes, .role = GZ_ROLE_FORCE,
                     COMMON, .prepare = prepare, .remesh = remesh);
