/* Euler-Bernoulli beams of round section between rigid frames, each in its first frame.
 * Przemieniecki, "Theory of matrix structural analysis", 1968. */
#include "base/elementary.h"
#include "material.h"

/* The stiffness of one beam along its local x axis. */
typedef struct beam {
    gz_pose rest; /* The second frame, as seen from the first. */
    double stretch, twist;
    double sway, coupling,
        bend;     /* 12, 6 and 2 times E I, over the length cubed, squared and plain. */
    gz_mat3 axes; /* Of the first frame, as of the last force. */
} beam;

typedef struct beams {
    gz_force force;
    material material;
    const gz_topology *topology;
    double radius, inner_radius;
    graze_indices chosen;
    beam *each;
} beams;

/* Slots 0 to 3 are the first frame's motion and turn, and then the second's. */
static gz_mat3 local_block(const beam *self, int row, int column) {
    const double sign = row / 2 == column / 2 ? 1 : -1;
    if (row % 2 == 0 && column % 2 == 0) {
        return gz_mat3_diagonal(gz_scale(gz_v3(self->stretch, self->sway, self->sway), sign));
    }
    if (row % 2 && column % 2) {
        const double bend = row == column ? 2 * self->bend : self->bend;
        return gz_mat3_diagonal(gz_v3(sign * self->twist, bend, bend));
    }
    const int moving = row % 2 ? column : row;
    const double lever = (moving == 0) == (row % 2 == 0) ? -self->coupling : self->coupling;
    return gz_cross_matrix(gz_v3(lever, 0, 0));
}

static gz_pose unit_pose(const double *frames, uint32_t index) {
    gz_pose pose = gz_load_pose(frames + 7 * (size_t)index);
    pose.rotation = gz_quat_unit(pose.rotation);
    return pose;
}

static void add_force(gz_force *force, double *f) {
    const beams *self = (const beams *)force;
    for (size_t i = 0; i < force->stencil.count; i++) {
        beam *own = &self->each[i];
        const uint32_t *ends = force->stencil.corners + 2 * i;
        const gz_pose first = unit_pose(force->state->x, ends[0]);
        const gz_pose now = gz_pose_relative(first, unit_pose(force->state->x, ends[1]));
        const gz_vec3 shift = gz_sub(now.position, own->rest.position);
        const gz_vec3 turn =
            gz_quat_rotation_vector(gz_quat_mul(gz_quat_inverse(own->rest.rotation), now.rotation));
        own->axes = gz_quat_matrix(first.rotation);
        for (int slot = 0; slot < 4; slot++) {
            const gz_vec3 load = gz_add(gz_mat3_apply(local_block(own, slot, 2), shift),
                                        gz_mat3_apply(local_block(own, slot, 3), turn));
            gz_accumulate3(f + force->state->offset + 6 * (size_t)ends[slot / 2] +
                               3 * (size_t)(slot % 2),
                           gz_neg(gz_mat3_apply(own->axes, load)));
        }
    }
}

static void add_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    const beams *self = (const beams *)force;
    for (size_t i = 0; i < force->stencil.count; i++) {
        const beam *own = &self->each[i];
        const uint32_t *places = force->stencil.places + 16 * i;
        const gz_mat3 back = gz_mat3_scale(gz_mat3_transpose(own->axes), -factor);
        for (int row = 0; row < 4; row++) {
            for (int column = row; column < 4; column++) {
                const gz_mat3 block =
                    gz_mat3_mul(gz_mat3_mul(own->axes, local_block(own, row, column)), back);
                gz_add_block(blocks + places[4 * row + column], block);
                if (column != row) {
                    gz_add_block(blocks + places[4 * column + row], gz_mat3_transpose(block));
                }
            }
        }
    }
}

static graze_status make_beam(const beams *self, const uint32_t *ends, uint32_t edge, beam *made) {
    const double *rest = self->force.state->rest;
    made->rest = gz_pose_relative(unit_pose(rest, ends[0]), unit_pose(rest, ends[1]));
    const double length = gz_length(made->rest.position);
    if (!(length > 1e-100)) {
        return gz_refuse(self->force.source, "edge %u has no length at rest", edge);
    }
    const double outer = self->radius * self->radius,
                 inner = self->inner_radius * self->inner_radius;
    const double young = value_for(self->material.young, edge);
    const double moment = GZ_PI * (outer * outer - inner * inner) / 4;
    made->stretch = young * GZ_PI * (outer - inner) / length;
    made->twist = shear_modulus_of(&self->material, edge) * 2 * moment / length;
    made->bend = 2 * young * moment / length;
    made->coupling = 3 * made->bend / length;
    made->sway = 2 * made->coupling / length;
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    beams *self = instance;
    GZ_TRY(find_body(&self->material, component, GZ_RIGID3, &self->force, &self->topology));
    self->force.add_force = add_force;
    self->force.add_stiffness = add_stiffness;
    return gz_add_force(engine, &self->force);
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    beams *self = instance;
    const gz_topology *topology = self->topology;
    GZ_TRY(check_material(&self->material, component));
    GZ_TRY(gz_check_points(component, "edges", topology->mesh.edges, self->force.state));
    const size_t edges = gz_cell_count(&topology->mesh, GZ_EDGES);
    const size_t count = self->chosen.count ? self->chosen.count : edges;
    if (!edges || self->inner_radius > self->radius) {
        return gz_refuse(component, edges ? "\"radiusInner\" is greater than \"radius\""
                                          : "its topology has no edges");
    }
    uint32_t *ends = GZ_NEW(&engine->arena, uint32_t, 2 * count);
    GZ_NEED(ends && (self->each = GZ_NEW(&engine->arena, beam, count)));
    for (size_t i = 0; i < count; i++) {
        const uint32_t edge = self->chosen.count ? self->chosen.values[i] : (uint32_t)i;
        if (edge >= edges) {
            return gz_refuse(component, "\"listSegment\" holds %u, but there are %zu edges", edge,
                             edges);
        }
        ends[2 * i] = topology->mesh.edges.values[2 * (size_t)edge];
        ends[2 * i + 1] = topology->mesh.edges.values[2 * (size_t)edge + 1];
        GZ_TRY(make_beam(self, ends + 2 * i, edge, &self->each[i]));
    }
    self->force.stencil = (gz_stencil){ends, (uint32_t)count, .width = 2};
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {
    MATERIAL_ATTRIBUTES(beams, "5000", "0.45"),
    GRAZE_ATTRIBUTE(beams, radius, "radius", GRAZE_REAL, "0.1", "Of the section.", .unit = "m",
                    .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(beams, inner_radius, "radiusInner", GRAZE_REAL, "0", "Of the bore of a tube.",
                    .unit = "m", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(beams, chosen, "listSegment", GRAZE_INDICES, NULL,
                    "The edges that are beams; all by default."),
    GZ_FORCE_ATTRIBUTES(beams, force),
    GZ_INERT("beamsData useSymmetricAssembly"),
};

GZ_COMPONENT(beam_fem, beams, "BeamFEMForceField", NULL,
             "Elastic beams along the edges between rigid frames.", attributes,
             .role = GZ_ROLE_FORCE, .build = build, .derive = derive,
             .changeable = "youngModulus poissonRatio radius radiusInner rayleighStiffness");
