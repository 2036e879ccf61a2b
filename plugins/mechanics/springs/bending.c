/* Force fields that resist folding across the edges that two faces share. */
#include "springs.h"

/* An edge as one face has it, with the face's corners that are next to each end. */
typedef struct side {
    uint32_t ends[2], beside[2];
} side;

typedef struct hinge {
    side first, other;
} hinge;

typedef struct hinge_law {
    double weights[4], stiffness;
} hinge_law;

typedef struct bending {
    spring_set set;
    double stiffness, damping;
    hinge_law *laws;
    /* While building. */
    gz_cell_set edges;
    GZ_ARRAY(side) first_sides;
    GZ_ARRAY(uint32_t) face_counts;
    GZ_ARRAY(hinge) hinges;
} bending;

static void release(void *instance) {
    bending *self = instance;
    release_springs(&self->set);
    gz_cell_set_free(&self->edges);
    gz_array_free(&self->first_sides);
    gz_array_free(&self->face_counts);
    gz_array_free(&self->hinges);
}

/* Each later face on an edge makes a hinge with the first. */
static graze_status add_faces(bending *self, graze_indices faces, uint32_t width) {
    self->edges.width = 2;
    for (size_t i = 0; i < faces.count; i++) {
        const uint32_t *face = faces.values + i / width * width, k = (uint32_t)(i % width);
        const side each = {{face[k], face[(k + 1) % width]},
                           {face[(k + width - 1) % width], face[(k + 2) % width]}};
        uint32_t edge;
        GZ_NEED(gz_cell_set_add(&self->edges, each.ends, &edge));
        if (edge == self->first_sides.count) {
            GZ_NEED(gz_array_push(&self->first_sides, each) &&
                    gz_array_push(&self->face_counts, 1));
        } else {
            self->face_counts.items[edge]++;
            GZ_NEED(gz_array_push(&self->hinges, (hinge){self->first_sides.items[edge], each}));
        }
    }
    return GRAZE_OK;
}

/* Keeps the hinges of the edges that have exactly two faces. */
static graze_status find_manifold_hinges(bending *self, gz_component *component,
                                         gz_cell_kind kind) {
    const gz_topology *topology;
    GZ_TRY(start_mesh_springs(&self->set, component, &topology));
    GZ_TRY(add_faces(self, topology->mesh.cells[kind], gz_corner_count(kind)));
    size_t kept = 0;
    for (size_t i = 0; i < self->hinges.count; i++) {
        const hinge each = self->hinges.items[i];
        if (self->face_counts.items[gz_cell_set_find(&self->edges, each.first.ends)] == 2) {
            self->hinges.items[kept++] = each;
        }
    }
    self->hinges.count = kept;
    return GRAZE_OK;
}

static bool add_spring(bending *self, uint32_t a, uint32_t b, bool from_rest) {
    const gz_state *state = self->set.force.state;
    const double length =
        from_rest ? rest_distance(&self->set, a, b)
                  : gz_length(gz_sub(gz_state_point(state, a), gz_state_point(state, b)));
    return gz_array_push(&self->set.springs, (spring){a, b, self->stiffness, self->damping, length,
                                                      .tension_only = false});
}

/* The variant is the kind of face. */
static graze_status build_manifold(void *instance, gz_component *component, gz_engine *engine) {
    bending *self = instance;
    const gz_cell_kind kind = (gz_cell_kind)component->builder->variant;
    GZ_TRY(find_manifold_hinges(self, component, kind));
    self->set.shortest = 1e-4;
    for (size_t i = 0; i < self->hinges.count; i++) {
        const hinge *each = &self->hinges.items[i];
        for (int end = 0; end < (kind == GZ_QUADS ? 2 : 1); end++) {
            GZ_NEED(add_spring(self, each->first.beside[end], each->other.beside[!end], true));
        }
    }
    return finish_springs(&self->set, engine);
}

static graze_status build_triangle(void *instance, gz_component *component, gz_engine *engine) {
    bending *self = instance;
    const gz_topology *topology;
    GZ_TRY(start_mesh_springs(&self->set, component, &topology));
    gz_mesh mesh = topology->mesh;
    GZ_TRY(gz_triangulate(&engine->arena, &mesh));
    GZ_TRY(add_faces(self, mesh.triangles, 3));
    for (size_t i = 0; i < self->hinges.count; i++) {
        const hinge *each = &self->hinges.items[i];
        GZ_NEED(add_spring(self, each->other.beside[0], each->first.beside[0], false));
    }
    return finish_springs(&self->set, engine);
}

static graze_status build_quad(void *instance, gz_component *component, gz_engine *engine) {
    bending *self = instance;
    const gz_topology *topology;
    GZ_TRY(start_mesh_springs(&self->set, component, &topology));
    GZ_TRY(add_faces(self, topology->mesh.quads, 4));
    for (size_t i = 0; i < 2 * self->hinges.count; i++) {
        const hinge *each = &self->hinges.items[i / 2];
        const size_t opposed = each->first.ends[0] != each->other.ends[0];
        const uint32_t a = each->other.beside[i % 2], b = each->first.beside[(i + opposed) % 2];
        bool is_new;
        GZ_TRY(is_new_pair(&self->set, a, b, &is_new));
        GZ_NEED(!is_new || add_spring(self, a, b, false));
    }
    return finish_springs(&self->set, engine);
}

/* Volino and Magnenat-Thalmann, "Simple linear bending stiffness in particle systems" (2006). The
 * corners are the two far ones, then the ends of the edge. */
static hinge_law make_law(const double *rest, const uint32_t *corners, double stiffness) {
    const gz_vec3 a = gz_load3(rest + 3 * (size_t)corners[0]),
                  b = gz_load3(rest + 3 * (size_t)corners[1]);
    const gz_vec3 c = gz_load3(rest + 3 * (size_t)corners[2]),
                  d = gz_load3(rest + 3 * (size_t)corners[3]);
    const double na = gz_length(gz_cross(gz_sub(a, c), gz_sub(a, d)));
    const double nb = gz_length(gz_cross(gz_sub(b, d), gz_sub(b, c)));
    const double nc = gz_length(gz_cross(gz_sub(c, b), gz_sub(c, a)));
    const double nd = gz_length(gz_cross(gz_sub(d, a), gz_sub(d, b)));
    if (!(na > 0 && nb > 0 && nc + nd > 0)) {
        return (hinge_law){0};
    }
    const double length = gz_length(gz_sub(c, d)), ha = na / length, hb = nb / length;
    return (hinge_law){{nb / (na + nb), na / (na + nb), -nd / (nc + nd), -nc / (nc + nd)},
                       2. / 3 * (ha + hb) / (ha * ha * hb * hb) * length * stiffness};
}

static void add_linear_forces(gz_force *force, double *f) {
    const hinge_law *each = ((bending *)force)->laws;
    const uint32_t *corners = force->stencil.corners;
    for (uint32_t i = 0; i < force->stencil.count; i++, each++, corners += 4) {
        gz_vec3 bend = {0};
        for (int k = 0; k < 4; k++) {
            bend = gz_add_scaled(bend, gz_state_point(force->state, corners[k]), each->weights[k]);
        }
        for (int k = 0; k < 4; k++) {
            gz_accumulate3(f + force->state->offset + 3 * (size_t)corners[k],
                           gz_scale(bend, -each->stiffness * each->weights[k]));
        }
    }
}

static void add_linear_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    for (size_t i = 0; i < 16 * (size_t)force->stencil.count; i++) {
        const hinge_law *each = &((bending *)force)->laws[i / 16];
        const double k =
            -factor * each->stiffness * each->weights[i / 4 % 4] * each->weights[i % 4];
        gz_add_diagonal(blocks + force->stencil.places[i], gz_v3(k, k, k));
    }
}

static graze_status build_linear(void *instance, gz_component *component, gz_engine *engine) {
    bending *self = instance;
    gz_force *force = &self->set.force;
    GZ_TRY(gz_require_state_of(component, self->set.first, GZ_VEC3, &force->state));
    GZ_TRY(find_manifold_hinges(self, component, GZ_TRIANGLES));
    uint32_t *corners = GZ_NEW(&engine->arena, uint32_t, 4 * self->hinges.count);
    GZ_NEED(corners && (self->laws = GZ_NEW(&engine->arena, hinge_law, self->hinges.count)));
    force->stencil = (gz_stencil){corners, (uint32_t)self->hinges.count, .width = 4};
    for (size_t i = 0; i < self->hinges.count; i++, corners += 4) {
        const hinge *each = &self->hinges.items[i];
        corners[0] = each->first.beside[0];
        corners[1] = each->other.beside[0];
        corners[2] = each->first.ends[0];
        corners[3] = each->first.ends[1];
        self->laws[i] = make_law(force->state->rest, corners, self->stiffness);
    }
    force->add_force = add_linear_forces;
    force->add_stiffness = add_linear_stiffness;
    return gz_add_force(engine, force);
}

#define ROW(...) GRAZE_ATTRIBUTE(bending, __VA_ARGS__)
#define BENDING_ATTRIBUTES(stiffness_default, damping_default)                                     \
    SPRING_ATTRIBUTES(bending), GZ_TOPOLOGY_LINK(bending, set.topology),                           \
        ROW(stiffness, "stiffness", GRAZE_REAL, stiffness_default, "Of each spring.",              \
            .unit = "N/m"),                                                                        \
        ROW(damping, "damping", GRAZE_REAL, damping_default, "Of each spring.", .unit = "N s/m")

static const graze_attribute from_rest[] = {BENDING_ATTRIBUTES("100000", "1"),
                                            GZ_INERT("edgeInfo")};
static const graze_attribute from_start[] = {BENDING_ATTRIBUTES("100", "5"),
                                             GZ_LACKING("localRange", "-1 -1")};
static const graze_attribute linear[] = {
    SPRING_ATTRIBUTES(bending),
    GZ_TOPOLOGY_LINK(bending, set.topology),
    ROW(stiffness, "bendingStiffness", GRAZE_REAL, "1", "Of the material.", .unit = "N m"),
    GZ_INERT("minDistValidity edgeInfo"),
};

#define BENDING(symbol, name, summary, table, ...)                                                 \
    GZ_COMPONENT(symbol, bending, name, NULL, summary, table, .role = GZ_ROLE_FORCE,               \
                 .release = release, .build = __VA_ARGS__)
BENDING(triangular_bending, "TriangularBendingSprings",
        "A spring across each edge with two triangles, slack in the rest shape.", from_rest,
        build_manifold, .variant = GZ_TRIANGLES);
BENDING(quadular_bending, "QuadularBendingSprings",
        "Two springs across each edge with two quads, slack in the rest shape.", from_rest,
        build_manifold, .variant = GZ_QUADS);
BENDING(triangle_bending, "TriangleBendingSprings",
        "A spring across each inner edge of triangles and split quads, slack at the start.",
        from_start, build_triangle);
BENDING(quad_bending, "QuadBendingSprings",
        "Two springs across each inner edge of quads, slack at the start.", from_start, build_quad);
BENDING(linear_bending, "FastTriangularBendingSprings",
        "A linear bending force that flattens each pair of triangles.", linear, build_linear);
