/* A cheap bound on the gap between two meshes, by stepping from each to the other's nearest point
 * (Cheney and Goldstein, "Proximity maps for convex sets", 1959). */
#include "geometry/concave/meeting.h"
#include "geometry/convex/simplex.h"
#include "geometry/tree/tree_kernels.h"

enum {
    STEPS = 4
};

typedef struct descent {
    const gz_concave_mesh *mesh;
    gz_vec3 from, offset;
    double squared; /* Of that offset, to the nearest point so far. */
} descent;

static double squared_to_box(gz_vec3 from, const gz_box_pack *pack, uint32_t lane) {
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double at = gz_axis(from, axis);
        const double gap =
            gz_max(gz_max(pack->min[axis][lane] - at, at - pack->max[axis][lane]), 0);
        squared += gap * gap;
    }
    return squared;
}

static void try_face(descent *self, uint32_t triangle) {
    const gz_concave_mesh *mesh = self->mesh;
    const gz_vec3 offset =
        gz_nearest_on_triangle(gz_sub(gz_mesh_corner(mesh, triangle, 0), self->from),
                               gz_sub(gz_mesh_corner(mesh, triangle, 1), self->from),
                               gz_sub(gz_mesh_corner(mesh, triangle, 2), self->from))
            .point;
    if (gz_length_squared(offset) < self->squared &&
        gz_length_squared(mesh->faces[triangle].normal) > 0) {
        self->squared = gz_length_squared(offset);
        self->offset = offset;
    }
}

/* Nearer boxes first. One that could gain under a twentieth is passed over. */
static void descend(descent *self, uint32_t depth, uint32_t pack) {
    const gz_tree *tree = &self->mesh->tree;
    const gz_tree_level *level = &tree->levels[depth];
    const uint32_t count = (uint32_t)__builtin_popcount(gz_live_lanes(level, pack));
    double squares[GZ_TREE_WIDTH];
    for (uint32_t lane = 0; lane < GZ_TREE_WIDTH; lane++) {
        squares[lane] = lane < count
                            ? squared_to_box(self->from, &tree->boxes[level->first + pack], lane)
                            : INFINITY;
    }
    for (;;) {
        uint32_t best = 0;
        for (uint32_t lane = 1; lane < GZ_TREE_WIDTH; lane++) {
            best = squares[lane] < squares[best] ? lane : best;
        }
        if (!(squares[best] < 0.9 * self->squared)) {
            return;
        }
        squares[best] = INFINITY;
        if (depth) {
            descend(self, depth - 1, pack * GZ_TREE_WIDTH + best);
        } else {
            try_face(self, tree->order[pack * GZ_TREE_WIDTH + best]);
        }
    }
}

double gz_bound_gap(const gz_meeting *self) {
    int who = self->meshes[GZ_HOST]->radius < self->meshes[GZ_GUEST]->radius ? GZ_GUEST : GZ_HOST;
    gz_vec3 point =
        gz_lerp(self->meshes[!who]->shells.box.min, self->meshes[!who]->shells.box.max, 0.5);
    double squared = INFINITY;
    for (int step = 0; step < STEPS; step++, who = !who) {
        const gz_vec3 from =
            who == GZ_HOST ? gz_to_world(self->pose, point) : gz_to_local(self->pose, point);
        descent search = {self->meshes[who], from, {0, 0, 0}, step > 1 ? squared : INFINITY};
        descend(&search, search.mesh->tree.depth - 1, 0);
        if (step > 1 && search.squared == squared) {
            break;
        }
        squared = search.squared;
        point = gz_add(from, search.offset);
    }
    return sqrt(squared);
}
