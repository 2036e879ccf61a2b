/* The constraint correction in which each point or frame yields on its own. */
#include "solver.h"

#include "dynamics/mass.h"
#include "joint.h"

#include <float.h>

typedef struct uncoupled {
    gz_correction correction;
    graze_reals compliance;
    double default_compliance, velocity_factor, position_factor;
    bool use_solver_factors;
} uncoupled;

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    uncoupled *self = instance;
    return gz_require_state(component, NULL, &self->correction.state);
}

static const gz_mass *mass_of(const gz_state *state) {
    const gz_component *found = gz_peek(state->source->node, GZ_ROLE_MASS, GZ_IN_NODE);
    const gz_mass *mass = found ? found->product : NULL;
    return mass && mass->state == state ? mass : NULL;
}

static double point_compliance(const uncoupled *self, const gz_component *component, size_t point) {
    const graze_reals list = self->compliance;
    if (list.count == self->correction.state->size) {
        return list.values[point];
    }
    return list.count && !gz_given(component, "defaultCompliance") ? list.values[0]
                                                                   : self->default_compliance;
}

/* How far a unit of impulse moves a point in a step, if the state has an
 * UncoupledConstraintCorrection that says so; 0 if it has no correction, and else infinity. */
static double uncoupled_compliance(const gz_state *state, double dt) {
    const gz_component *found = gz_peek(state->source->node, GZ_ROLE_CORRECTION, GZ_AT_OR_ABOVE);
    if (!found || found->builder->build != build) {
        return found ? INFINITY : 0;
    }
    const uncoupled *self = found->instance;
    if (self->correction.state->kind == GZ_RIGID3 && !self->compliance.count &&
        !gz_given(found, "defaultCompliance")) {
        return INFINITY;
    }
    return point_compliance(self, found, 0) * (self->use_solver_factors ? dt : 1);
}

/* SOFA does not invert a block whose determinant is below the precision of a double. */
void warn_if_sofa_lets_go(const joint *held, const gz_component *component, double dt) {
    const double compliance = uncoupled_compliance(held->first, dt) +
                              (held->second ? uncoupled_compliance(held->second, dt) : 0);
    if (compliance > 0 && compliance * compliance * compliance <= DBL_EPSILON) {
        gz_warn_once(
            component,
            "its points have so small a compliance that in SOFA it would not hold them" GZ_HINT
            "give the corrections a defaultCompliance of 1 / the mass of a point");
    }
}

/* `scale` turns an inverse mass into a compliance. */
static graze_status frame_compliance(const uncoupled *self, const gz_component *component,
                                     size_t frame, double scale, gz_mat3 slots[2]) {
    const gz_state *state = self->correction.state;
    const gz_mass *mass = mass_of(state);
    if (self->compliance.count == 7 || self->compliance.count == 7 * (size_t)state->size) {
        const double *c = self->compliance.values + (self->compliance.count == 7 ? 0 : 7 * frame);
        slots[0] = gz_mat3_scale(GZ_MAT3_IDENTITY, c[0]);
        slots[1] = (gz_mat3){{{c[1], c[2], c[3]}, {c[2], c[4], c[5]}, {c[3], c[5], c[6]}}};
    } else if (gz_given(component, "defaultCompliance")) {
        slots[0] = gz_mat3_scale(GZ_MAT3_IDENTITY, self->default_compliance);
        slots[1] = gz_mat3_scale(GZ_MAT3_IDENTITY, scale);
    } else if (mass && mass->inertia) {
        const double inverse = mass->lumped[frame] > 0 ? scale / mass->lumped[frame] : 0;
        slots[0] = gz_mat3_scale(GZ_MAT3_IDENTITY, inverse);
        slots[1] = gz_mat3_scale(gz_mat3_inverse(gz_inertia_of(mass, frame)), inverse);
    } else {
        return gz_refuse(component, "its frames have no mass to take a compliance from" GZ_HINT
                                    "add a UniformMass, or give \"defaultCompliance\"");
    }
    return GRAZE_OK;
}

static graze_status fill_compliances(uncoupled *self, const gz_component *component,
                                     gz_engine *engine, double scale) {
    const gz_state *state = self->correction.state;
    const gz_mass *mass = mass_of(state);
    const size_t width = gz_slots_per_point(state);
    gz_mat3 *slots = GZ_NEW(gz_derived_arena(engine), gz_mat3, width * state->size);
    double *masses = GZ_NEW(gz_derived_arena(engine), double, width * state->size);
    GZ_NEED(slots && masses);
    for (size_t i = 0; i < state->size; i++) {
        if (state->kind == GZ_RIGID3) {
            GZ_TRY(frame_compliance(self, component, i, scale, slots + 2 * i));
        } else {
            slots[i] = gz_mat3_scale(GZ_MAT3_IDENTITY, point_compliance(self, component, i));
        }
        if (slots[width * i].row[0].x < 0) {
            return gz_refuse(component, "the compliance of point %zu is negative", i);
        }
        masses[width * i] = mass ? mass->lumped[i] : 0;
    }
    self->correction.slot_compliance = slots;
    self->correction.slot_mass = mass ? masses : NULL;
    return GRAZE_OK;
}

/* SOFA gives all frames one compliance: that of seven numbers, of "defaultCompliance", or of a
 * UniformMass. */
static bool has_frames_of_their_own(const uncoupled *self, const gz_component *component) {
    const gz_state *state = self->correction.state;
    if (state->kind != GZ_RIGID3 || self->compliance.count == 7) {
        return false;
    }
    if (self->compliance.count == 7 * (size_t)state->size) {
        return state->size > 0;
    }
    const gz_mass *mass = gz_given(component, "defaultCompliance") ? NULL : mass_of(state);
    bool differ = mass && mass->inertia_for_each;
    for (size_t i = 1; mass && i < state->size; i++) {
        differ |= mass->lumped[i] != mass->lumped[0];
    }
    return differ;
}

static void warn_of_differences(const uncoupled *self, const gz_component *component,
                                const gz_ode_solver *solver) {
    if (has_frames_of_their_own(self, component)) {
        gz_warn_once(component, "each frame has its own compliance; in SOFA all share one, from "
                                "seven numbers or from a UniformMass");
    }
    if (solver && solver->in_stages && self->use_solver_factors) {
        gz_warn_once(component,
                     "under a Runge-Kutta solver it lets constraints move its points, "
                     "which SOFA's does not" GZ_HINT "set useOdeSolverIntegrationFactors=\"0\"");
    }
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    uncoupled *self = instance;
    gz_correction *correction = &self->correction;
    correction->group = correction->state->group;
    const double dt = engine->world.dt;
    /* As in SOFA it is the nearest solver that counts, even if one above it does the work. */
    const gz_component *nearest = gz_peek(component->node, GZ_ROLE_ODE_SOLVER, GZ_AT_OR_ABOVE);
    const gz_ode_solver *solver = nearest ? nearest->product : NULL;
    if (solver && self->use_solver_factors) {
        const double position = solver->position_factor, velocity = solver->velocity_factor;
        correction->on_positions = (gz_correction_factors){position, position, velocity};
        correction->on_velocities = (gz_correction_factors){velocity, 0, velocity};
    } else {
        correction->on_positions =
            (gz_correction_factors){1, self->position_factor, self->velocity_factor / dt};
        correction->on_velocities = (gz_correction_factors){1, 0, self->velocity_factor};
    }
    const bool per_force = solver && !self->use_solver_factors;
    GZ_TRY(fill_compliances(self, component, engine, per_force ? dt * dt : 1));
    component->product = correction;
    const bool is_pushed =
        engine->response || gz_peek(engine->root, GZ_ROLE_CONSTRAINT, GZ_AT_OR_BELOW);
    if (is_pushed && engine->loop->solves_constraints && !engine->rigid_solver) {
        warn_of_differences(self, component, solver);
    }
    return GRAZE_OK;
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    (void)component;
    uncoupled *self = instance;
    const gz_index_map *points = gz_point_map(remesh, self->correction.state);
    const size_t width = self->correction.state->kind == GZ_RIGID3 ? 7 : 1;
    return points && self->compliance.count == width * points->old_count
               ? gz_remap_values(&engine->arena, points, width, 0, &self->compliance)
               : GRAZE_OK;
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(uncoupled, compliance, "compliance", GRAZE_REALS, NULL,
                    "One for each point; or for frames seven: the translation's, then the upper "
                    "triangle of the rotation's. Frames take it from their mass by default.",
                    .unit = "1/kg"),
    GRAZE_ATTRIBUTE(uncoupled, default_compliance, "defaultCompliance", GRAZE_REAL, "1e-5",
                    "The same for all points.", .unit = "1/kg", .flags = GRAZE_POSITIVE),
    GRAZE_ATTRIBUTE(uncoupled, use_solver_factors, "useOdeSolverIntegrationFactors", GRAZE_BOOL,
                    "1", "If false, a compliance is a displacement for each unit of force."),
    GRAZE_ATTRIBUTE(uncoupled, velocity_factor, "correctionVelocityFactor", GRAZE_REAL, "1",
                    "Scales the change of velocity, without the solver's factors."),
    GRAZE_ATTRIBUTE(uncoupled, position_factor, "correctionPositionFactor", GRAZE_REAL, "1",
                    "Scales the change of position, without the solver's factors."),
    GZ_INERT("verbose topology handleTopologyChange constraintSolvers mstate"),
};

GZ_COMPONENT(
    uncoupled_correction, uncoupled, "UncoupledConstraintCorrection", NULL,
    "Lets constraints move each point or frame of its node's state on its own.", attributes,
    .role = GZ_ROLE_CORRECTION, .build = build, .remesh = remesh, .prepare = prepare,
    .changeable = "compliance defaultCompliance correctionVelocityFactor correctionPositionFactor");
