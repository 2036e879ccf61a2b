/* Force fields that resist folding across the edges that two faces share. */
#include "springs.h"

/* The tags' variants. The first three use only the edges with exactly two faces. */
enum {
    TRIANGULAR,
    QUADULAR,
    LINEAR,
    TRIANGLE,
    QUAD
};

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
    double stiffness, damping, least_span;
    hinge_law *laws;
} bending;

/* The hinges of a mesh, while building. */
typedef struct hinge_list {
    gz_cell_set edges;
    GZ_ARRAY(side) first_sides;
    GZ_ARRAY(uint32_t) face_counts;
    GZ_ARRAY(hinge) hinges;
} hinge_list;

/* Each later face on an edge makes a hinge with the first. */
static graze_status add_faces(hinge_list *self, graze_indices faces, uint32_t width) {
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

static graze_status find_hinges(hinge_list *self, gz_mesh mesh, int variant, gz_arena *arena) {
    const gz_cell_kind kind = variant == QUADULAR || variant == QUAD ? GZ_QUADS : GZ_TRIANGLES;
    if (variant == TRIANGLE) {
        GZ_TRY(gz_triangulate(arena, &mesh));
    }
    GZ_TRY(add_faces(self, mesh.cells[kind], gz_corner_count(kind)));
    size_t kept = 0;
    for (size_t i = 0; i < self->hinges.count; i++) {
        const hinge each = self->hinges.items[i];
        if (variant > LINEAR ||
            self->face_counts.items[gz_cell_set_find(&self->edges, each.first.ends)] == 2) {
            self->hinges.items[kept++] = each;
        }
    }
    self->hinges.count = kept;
    return GRAZE_OK;
}

/* Its stiffness and damping are left to derive_springs. */
static graze_status add_spring(spring_set *set, uint32_t a, uint32_t b, int variant) {
    const gz_state *state = set->force.state;
    const double length =
        variant < LINEAR ? rest_distance(set, a, b)
                         : gz_length(gz_sub(gz_state_point(state, a), gz_state_point(state, b)));
    bool is_new = true;
    if (variant == QUAD) {
        GZ_TRY(is_new_pair(set, a, b, &is_new));
    }
    GZ_NEED(!is_new || gz_array_push(&set->springs, (spring){a, b, .length = length}));
    return GRAZE_OK;
}

static graze_status span_hinges(spring_set *set, const hinge_list *list, int variant) {
    set->shortest = variant < LINEAR ? 1e-4 : set->shortest;
    for (size_t i = 0; i < list->hinges.count; i++) {
        const side *first = &list->hinges.items[i].first, *other = &list->hinges.items[i].other;
        /* But for QUAD, the two faces are taken to run against each other along the edge. */
        const bool opposed = variant != QUAD || first->ends[0] != other->ends[0];
        for (int end = 0; end < (variant == QUADULAR || variant == QUAD ? 2 : 1); end++) {
            const int own = variant == QUAD && opposed ? !end : end;
            GZ_TRY(
                add_spring(set, first->beside[own], other->beside[opposed ? !own : own], variant));
        }
    }
    return GRAZE_OK;
}

static graze_status derive_springs(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    bending *self = instance;
    const size_t count = self->set.batch_count;
    GZ_TRY(gz_remember(engine, self->set.batches, count * sizeof(spring_batch)));
    for (size_t i = 0; i < count * SPRING_LANES; i++) {
        self->set.batches[i / SPRING_LANES].stiffness[i % SPRING_LANES] = self->stiffness;
        self->set.batches[i / SPRING_LANES].damping[i % SPRING_LANES] = self->damping;
    }
    return GRAZE_OK;
}

/* Volino and Magnenat-Thalmann, "Simple linear bending stiffness in particle systems" (2006). The
 * corners are the two far ones, then the ends of the edge. */
static hinge_law make_law(const double *rest, const uint32_t *corners, const bending *self) {
    const gz_vec3 a = gz_load3(rest + 3 * (size_t)corners[0]),
                  b = gz_load3(rest + 3 * (size_t)corners[1]);
    const gz_vec3 c = gz_load3(rest + 3 * (size_t)corners[2]),
                  d = gz_load3(rest + 3 * (size_t)corners[3]);
    const double na = gz_length(gz_cross(gz_sub(a, c), gz_sub(a, d)));
    const double nb = gz_length(gz_cross(gz_sub(b, d), gz_sub(b, c)));
    const double nc = gz_length(gz_cross(gz_sub(c, b), gz_sub(c, a)));
    const double nd = gz_length(gz_cross(gz_sub(d, a), gz_sub(d, b)));
    if (!(na > 0 && nb > 0 && nc + nd > 0) ||
        gz_min(gz_length(gz_sub(a, b)), gz_length(gz_sub(c, d))) <= self->least_span) {
        return (hinge_law){0};
    }
    const double length = gz_length(gz_sub(c, d)), ha = na / length, hb = nb / length;
    return (hinge_law){{nb / (na + nb), na / (na + nb), -nd / (nc + nd), -nc / (nc + nd)},
                       2. / 3 * (ha + hb) / (ha * ha * hb * hb) * length * self->stiffness};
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

static graze_status couple_hinges(gz_force *force, const hinge_list *list, gz_arena *arena) {
    uint32_t *corners = GZ_NEW(arena, uint32_t, 4 * list->hinges.count);
    GZ_NEED(corners);
    force->stencil = (gz_stencil){corners, (uint32_t)list->hinges.count, .width = 4};
    for (size_t i = 0; i < list->hinges.count; i++, corners += 4) {
        const hinge *each = &list->hinges.items[i];
        corners[0] = each->first.beside[0];
        corners[1] = each->other.beside[0];
        corners[2] = each->first.ends[0];
        corners[3] = each->first.ends[1];
    }
    force->add_force = add_linear_forces;
    force->add_stiffness = add_linear_stiffness;
    return GRAZE_OK;
}

static graze_status derive_linear(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    bending *self = instance;
    const gz_force *force = &self->set.force;
    GZ_NEED(self->laws = GZ_NEW(&engine->arena, hinge_law, force->stencil.count));
    for (size_t i = 0; i < force->stencil.count; i++) {
        self->laws[i] = make_law(force->state->rest, force->stencil.corners + 4 * i, self);
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    spring_set *set = instance;
    const int variant = component->builder->variant;
    if (variant == LINEAR) {
        GZ_TRY(gz_require_state_of(component, set->first, GZ_VEC3, &set->force.state));
    }
    GZ_TRY(build_mesh_springs(set, component, engine));
    hinge_list list = {.edges.width = 2};
    graze_status status = find_hinges(&list, set->topology->mesh, variant, &engine->arena);
    if (status == GRAZE_OK) {
        status = variant == LINEAR ? couple_hinges(&set->force, &list, &engine->arena)
                                   : finish_springs(set, engine, span_hinges(set, &list, variant));
    }
    gz_cell_set_free(&list.edges);
    gz_array_free(&list.first_sides);
    gz_array_free(&list.face_counts);
    gz_array_free(&list.hinges);
    return status;
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *change) {
    bending *self = instance;
    const gz_index_map *faces = gz_cell_map(change, self->set.topology, GZ_TRIANGLES);
    size_t added = 0;
    for (uint32_t i = 0; component->builder->variant == TRIANGULAR && faces && i < faces->count;
         i++) {
        added += faces->before[i] == GZ_NONE;
    }
    if (added && faces->count < faces->old_count + added) {
        gz_warn_in_remesh(change, component,
                          "every edge with two triangles has a spring; SOFA has others where "
                          "triangles come and go at once");
    }
    return gz_build_again(instance, component, engine, change);
}

#define ROW(...) GRAZE_ATTRIBUTE(bending, __VA_ARGS__)
#define BENDING_ATTRIBUTES(stiffness_default, damping_default)                                     \
    SPRING_ATTRIBUTES(bending), GZ_TOPOLOGY_LINK(bending, set.topology_link),                      \
        ROW(stiffness, "stiffness", GRAZE_REAL, stiffness_default, "Of each spring.",              \
            .unit = "N/m"),                                                                        \
        ROW(damping, "damping", GRAZE_REAL, damping_default, "Of each spring.", .unit = "N s/m")

static const graze_attribute from_rest[] = {BENDING_ATTRIBUTES("100000", "1"),
                                            GZ_INERT("edgeInfo")};
static const graze_attribute from_start[] = {BENDING_ATTRIBUTES("100", "5"),
                                             GZ_LACKING("localRange", "-1 -1")};
static const graze_attribute linear[] = {
    SPRING_ATTRIBUTES(bending),
    GZ_TOPOLOGY_LINK(bending, set.topology_link),
    ROW(stiffness, "bendingStiffness", GRAZE_REAL, "1", "Of the material.", .unit = "N m"),
    ROW(least_span, "minDistValidity", GRAZE_REAL, "1e-6",
        "A hinge that is no longer or no wider than this is left out.", .unit = "m",
        .flags = GZ_ADDED_LATER),
    GZ_INERT("edgeInfo"),
};

#define BENDING(symbol, name, summary, table, kind)                                                \
    GZ_COMPONENT(symbol, bending, name, NULL, summary, table, .role = GZ_ROLE_FORCE,               \
                 .changeable = "stiffness damping bendingStiffness rayleighStiffness",             \
                 .variant = (kind), .build = build, .remesh = (kind) <= LINEAR ? remesh : NULL,    \
                 .prepare = (kind) == LINEAR ? warn_if_assembled : NULL,                           \
                 .derive = (kind) == LINEAR ? derive_linear : derive_springs)
BENDING(triangular_bending, "TriangularBendingSprings",
        "A spring across each edge with two triangles, slack in the rest shape.", from_rest,
        TRIANGULAR);
BENDING(quadular_bending, "QuadularBendingSprings",
        "Two springs across each edge with two quads, slack in the rest shape.", from_rest,
        QUADULAR);
BENDING(triangle_bending, "TriangleBendingSprings",
        "A spring across each inner edge of triangles and split quads, slack at the start.",
        from_start, TRIANGLE);
BENDING(quad_bending, "QuadBendingSprings",
        "Two springs across each inner edge of quads, slack at the start.", from_start, QUAD);
BENDING(linear_bending, "FastTriangularBendingSprings",
        "A linear bending force that flattens each pair of triangles.", linear, LINEAR);
