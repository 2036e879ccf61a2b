/* Bounds the directions in which each node of a mesh's tree can push (Johnson and Cohen,
 * "Spatialized normal cone hierarchies", 2001). */
#include "geometry/concave/rigid_mesh.h"
#include "geometry/tree/tree_kernels.h"

enum {
    /* A coarser mesh has such wide cones that testing them does not pay. */
    FEWEST_FACES = 512
};

/* Less than a right angle wide, or else it has no axis and holds every direction. */
typedef struct cone {
    gz_vec3 axis;
    double cosine;
} cone;

static const cone everything = {{0, 0, 0}, 0};

static double sine_of(double cosine) {
    return sqrt(gz_max(1 - cosine * cosine, 0));
}

static double cosine_of_sum(double a, double b) {
    return a > 0 && b > 0 ? gz_max(a * b - sine_of(a) * sine_of(b), 0) : 0;
}

static cone widened_to(cone own, gz_vec3 axis, double cosine) {
    own.cosine = gz_min(own.cosine, cosine_of_sum(gz_dot(own.axis, axis), cosine));
    return own.cosine > 0 ? own : everything;
}

/* For each vertex, the cosine of a cone about its normal that holds those of its faces. */
static void spread_at_vertices(const gz_concave_mesh *mesh, double *cosines) {
    for (uint32_t i = 0; i < mesh->shells.vertex_count; i++) {
        cosines[i] = 1;
    }
    for (uint32_t side = 0; side < 3 * mesh->shells.count; side++) {
        const gz_face *face = &mesh->faces[side / 3];
        const uint32_t vertex = mesh->shells.corners[side];
        if (gz_length_squared(face->normal) > 0) {
            const bool rim = face->bends[side % 3].cosine < 0;
            cosines[vertex] = gz_min(cosines[vertex],
                                     rim ? 0 : gz_dot(face->normal, gz_peak_normal(mesh, vertex)));
        }
    }
}

/* Widens a cone to hold those of a side's edge, and of the vertices that belong to it. */
static cone with_side(cone own, const gz_concave_mesh *mesh, const double *cosines, uint32_t side) {
    const gz_face *face = &mesh->faces[side / 3];
    const gz_bend bend = face->bends[side % 3];
    const double lean = sine_of(gz_bend_tolerance(bend));
    own = widened_to(own, face->normal, cosine_of_sum(bend.cosine, lean));
    for (uint32_t end = 0; end < 2; end++) {
        const uint32_t vertex = mesh->shells.corners[end ? gz_next_side(side) : side];
        if (face->tips[GZ_OUTWARDS] >> (2 * (side % 3) + end) & 1) {
            own =
                widened_to(own, gz_peak_normal(mesh, vertex),
                           cosine_of_sum(cosines[vertex], sine_of(mesh->peaks[vertex].tolerance)));
        }
    }
    return own;
}

static cone cone_of_face(const gz_concave_mesh *mesh, const double *cosines, uint32_t lane) {
    const uint32_t triangle = mesh->tree.order[lane];
    const gz_face *face = &mesh->faces[triangle];
    cone own = {face->normal, gz_length_squared(face->normal) > 0};
    for (uint32_t left = face->sides[GZ_OUTWARDS]; left; left &= left - 1) {
        own = with_side(own, mesh, cosines, 3 * triangle + (uint32_t)__builtin_ctz(left));
    }
    return own;
}

static cone cone_of_ridge(const gz_concave_mesh *mesh, const double *cosines, uint32_t lane) {
    const uint32_t side = mesh->ridges[lane];
    return with_side((cone){mesh->faces[side / 3].normal, 1}, mesh, cosines, side);
}

static cone cone_in(const gz_cone_pack *pack, uint32_t lane) {
    return (cone){{pack->axis[0][lane], pack->axis[1][lane], pack->axis[2][lane]},
                  pack->cosine[lane]};
}

static cone cone_of_pack(const gz_cone_pack *pack, uint32_t live) {
    gz_vec3 sum = {0, 0, 0};
    for (uint32_t lane = 0; live >> lane; lane++) {
        sum = gz_add(sum, cone_in(pack, lane).axis);
    }
    cone own = {gz_unit_or(sum, everything.axis), 1};
    for (uint32_t lane = 0; live >> lane; lane++) {
        own = widened_to(own, cone_in(pack, lane).axis, pack->cosine[lane]);
    }
    return own;
}

static void put_cone(gz_cone_pack *packs, uint32_t lane, cone own) {
    const double rounding = 1e-5;
    gz_cone_pack *pack = &packs[lane / GZ_TREE_WIDTH];
    own = widened_to(own, own.axis, own.cosine - rounding);
    for (int axis = 0; axis < 3; axis++) {
        pack->axis[axis][lane % GZ_TREE_WIDTH] = (float)gz_axis(own.axis, axis);
    }
    pack->cosine[lane % GZ_TREE_WIDTH] = (float)own.cosine;
    pack->sine[lane % GZ_TREE_WIDTH] = (float)sine_of(own.cosine);
}

/* Null if memory runs out. */
static const gz_cone_pack *bound_tree(gz_arena *arena, const gz_concave_mesh *mesh,
                                      const double *cosines, const gz_tree *tree) {
    gz_cone_pack *packs = GZ_NEW(arena, gz_cone_pack, tree->levels[tree->depth - 1].first + 1);
    for (uint32_t lane = 0; packs && lane < tree->levels[0].lanes; lane++) {
        put_cone(packs, lane,
                 (tree == &mesh->tree ? cone_of_face : cone_of_ridge)(mesh, cosines, lane));
    }
    for (uint32_t depth = 1; packs && depth < tree->depth; depth++) {
        const gz_tree_level *level = &tree->levels[depth], *below = level - 1;
        for (uint32_t lane = 0; lane < level->lanes; lane++) {
            put_cone(packs + level->first, lane,
                     cone_of_pack(&packs[below->first + lane], gz_live_lanes(below, lane)));
        }
    }
    return packs;
}

graze_status gz_bound_normals(gz_arena *arena, gz_arena *scratch, gz_concave_mesh *mesh) {
    if (mesh->shells.count < FEWEST_FACES || !mesh->ridges) {
        return GRAZE_OK;
    }
    double *cosines = GZ_NEW(scratch, double, mesh->shells.vertex_count);
    GZ_NEED(cosines);
    spread_at_vertices(mesh, cosines);
    GZ_NEED((mesh->cones = bound_tree(arena, mesh, cosines, &mesh->tree)) &&
            (mesh->ridge_cones = bound_tree(arena, mesh, cosines, &mesh->ridge_tree)));
    return GRAZE_OK;
}
