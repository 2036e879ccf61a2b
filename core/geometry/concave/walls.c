/* Rays through a rigid mesh: how thick its walls are, and what is inside it. */
#include "base/sort.h"
#include "geometry/concave/rigid_mesh.h"
#include "geometry/tree/tree_kernels.h"

#include <float.h>

typedef struct ray {
    const gz_concave_mesh *mesh;
    gz_vec3 from, direction;
    double start;        /* Nearer hits do not count. */
    double nearest_exit; /* From the material. */
    int winding;         /* Exits less entries. */
} ray;

static bool meets_box(const ray *self, const gz_box_pack *pack, uint32_t lane) {
    const double rounding = FLT_EPSILON * self->mesh->tree.magnitude + 1e-5 * self->mesh->radius;
    double enters = 0, leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const double from = gz_axis(self->from, axis), rate = 1 / gz_axis(self->direction, axis);
        const double low = (pack->min[axis][lane] - rounding - from) * rate;
        const double high = (pack->max[axis][lane] + rounding - from) * rate;
        enters = gz_max(gz_min(low, high), enters);
        leaves = gz_min(gz_max(low, high), leaves);
    }
    return enters <= leaves;
}

static void meet_face(ray *self, uint32_t triangle) {
    const gz_concave_mesh *mesh = self->mesh;
    const double along =
        gz_ray_to_triangle(self->direction, gz_sub(gz_mesh_corner(mesh, triangle, 0), self->from),
                           gz_sub(gz_mesh_corner(mesh, triangle, 1), self->from),
                           gz_sub(gz_mesh_corner(mesh, triangle, 2), self->from));
    if (along > self->start && !mesh->faces[triangle].sheet) {
        const double facing = gz_dot(mesh->faces[triangle].normal, self->direction);
        self->winding += (facing > 0) - (facing < 0);
        self->nearest_exit = facing > 0 ? gz_min(along, self->nearest_exit) : self->nearest_exit;
    }
}

static void cast(ray *self, uint32_t depth, uint32_t pack) {
    const gz_tree *tree = &self->mesh->tree;
    const gz_tree_level *level = &tree->levels[depth];
    for (uint32_t live = gz_live_lanes(level, pack); live; live &= live - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(live), child = pack * GZ_TREE_WIDTH + lane;
        if (!meets_box(self, &tree->boxes[level->first + pack], lane)) {
            continue;
        }
        if (depth) {
            cast(self, depth - 1, child);
        } else {
            meet_face(self, tree->order[child]);
        }
    }
}

bool gz_mesh_holds(const gz_concave_mesh *mesh, gz_vec3 point) {
    const gz_aabb box = mesh->shells.box;
    const gz_vec3 room = gz_min_each(gz_sub(point, box.min), gz_sub(box.max, point));
    if (!mesh->solid_faces || !(room.x > 0 && room.y > 0 && room.z > 0)) {
        return false;
    }
    ray self = {mesh, point, GZ_ASKEW, 0, INFINITY, 0};
    cast(&self, mesh->tree.depth - 1, 0);
    return self.winding > 0;
}

/* Off its middle, which in a symmetric part lies opposite an edge. */
static gz_vec3 point_on(const gz_concave_mesh *mesh, uint32_t triangle) {
    const gz_vec3 on_side =
        gz_lerp(gz_mesh_corner(mesh, triangle, 0), gz_mesh_corner(mesh, triangle, 1), 0.47);
    return gz_lerp(on_side, gz_mesh_corner(mesh, triangle, 2), 0.31);
}

static double mean_thickness(const gz_concave_mesh *mesh) {
    const gz_vec3 middle = gz_lerp(mesh->shells.box.min, mesh->shells.box.max, 0.5);
    double volume = 0, area = 0;
    for (uint32_t i = 0; i < mesh->shells.count; i++) {
        if (!mesh->faces[i].sheet) {
            const gz_vec3 cross = gz_face_cross(&mesh->shells, i);
            volume += gz_dot(cross, gz_sub(gz_mesh_corner(mesh, i, 0), middle)) / 6;
            area += gz_length(cross) / 2;
        }
    }
    return volume > 0 ? 2 * volume / area : 0;
}

/* Sounds a spread of the faces. The thinnest tenth is passed over: it has the tips of wedges. */
void gz_measure_walls(gz_concave_mesh *mesh) {
    enum {
        SOUNDINGS = 128,
        SCATTER = 1000003, /* A prime, so that the faces fall into no step with a mesh's rows. */
    };
    gz_keyed order[2 * SOUNDINGS];
    double depths[SOUNDINGS];
    gz_vec3 middles[SOUNDINGS];
    uint32_t count = 0;
    for (uint64_t i = 0; i < SOUNDINGS && i < mesh->shells.count; i++) {
        const uint32_t triangle = (uint32_t)(i * SCATTER % mesh->shells.count);
        const gz_face *face = &mesh->faces[triangle];
        if (face->sheet || gz_length_squared(face->normal) == 0) {
            continue;
        }
        ray self = {
            mesh, point_on(mesh, triangle), gz_neg(face->normal), 1e-5 * mesh->radius, INFINITY, 0};
        cast(&self, mesh->tree.depth - 1, 0);
        if (self.nearest_exit == INFINITY) {
            continue;
        }
        middles[count] = gz_add_scaled(self.from, self.direction, self.nearest_exit / 2);
        depths[count] = self.nearest_exit;
        order[count] = (gz_keyed){gz_key_of_number(self.nearest_exit), count};
        count++;
    }
    gz_sort_by_key(order, order + SOUNDINGS, count);
    mesh->thickness = count ? depths[order[count / 10].index] : 0;
    mesh->inner = count ? middles[order[count / 10].index] : point_on(mesh, 0);
    mesh->bulk = mean_thickness(mesh);
}
