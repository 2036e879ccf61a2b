/* Welds a mesh's vertices, and finds the triangles across each edge. */
#include "base/sort.h"
#include "geometry/concave/shells.h"

/* Of the diagonal. Files in single precision put one vertex at places this far apart. */
static const double weld_distance = 1e-6;

enum {
    /* These bound the work on a mesh that is heaped on one point or one edge. */
    WELD_LOOK_BACK = 64,
    MOST_AT_AN_EDGE = 16,
};

/* Vertices that are near each other are so along any line, and sorted along one they meet. */
static graze_status weld(gz_arena *scratch, const gz_triangles *mesh, gz_shells *shells) {
    const uint32_t count = mesh->vertex_count;
    gz_keyed *order = GZ_NEW(scratch, gz_keyed, 2 * (size_t)count);
    uint32_t *leaders = GZ_NEW(scratch, uint32_t, count);
    GZ_NEED(order && leaders);
    const gz_vec3 *points = (const gz_vec3 *)mesh->vertices;
    const double near = weld_distance * gz_length(gz_sub(shells->box.max, shells->box.min));
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (gz_keyed){gz_key_of_number(gz_dot(points[i], GZ_ASKEW)), i};
    }
    gz_sort_by_key(order, order + count, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t vertex = order[i].index;
        leaders[vertex] = vertex;
        for (uint32_t j = i; j-- && i - j <= WELD_LOOK_BACK;) {
            const uint32_t other = leaders[order[j].index];
            if (gz_length_squared(gz_sub(points[vertex], points[other])) <= near * near) {
                leaders[vertex] = other;
                break;
            }
            if (gz_dot(gz_sub(points[vertex], points[order[j].index]), GZ_ASKEW) > near) {
                break;
            }
        }
    }
    for (size_t side = 0; side < 3 * (size_t)mesh->count; side++) {
        shells->corners[side] = leaders[mesh->corners[side]];
    }
    return GRAZE_OK;
}

static uint64_t edge_key(const gz_shells *shells, uint32_t side) {
    const uint64_t from = shells->corners[side], to = shells->corners[gz_next_side(side)];
    return from < to ? from * shells->vertex_count + to : to * shells->vertex_count + from;
}

static uint32_t far_corner(const gz_shells *shells, uint32_t side) {
    return shells->corners[gz_next_side(gz_next_side(side))];
}

static size_t end_of_edge(const gz_keyed *sides, size_t first, size_t count) {
    size_t end = first + 1;
    while (end < count && sides[end].key == sides[first].key) {
        end++;
    }
    return end;
}

/* A copy that is wound the other way stays: it may be the face of a part that lies flush. */
static void leave_out_copies(gz_shells *shells, const gz_keyed *sides, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const uint32_t side = sides[i].index;
        for (size_t j = i; j-- && sides[j].key == sides[i].key && i - j < MOST_AT_AN_EDGE;) {
            const uint32_t other = sides[j].index;
            if (shells->corners[side] == shells->corners[other] &&
                far_corner(shells, side) == far_corner(shells, other)) {
                shells->roles[side / 3] = GZ_FACE_LEFT_OUT;
            }
        }
    }
}

graze_status gz_join_triangles(gz_arena *scratch, const gz_triangles *mesh, gz_shells *shells,
                               gz_sides *crowded) {
    GZ_TRY(weld(scratch, mesh, shells));
    const uint32_t side_count = 3 * mesh->count;
    gz_keyed *sides = GZ_NEW(scratch, gz_keyed, 2 * (size_t)side_count);
    GZ_NEED(sides);
    for (uint32_t side = 0; side < side_count; side++) {
        sides[side] = (gz_keyed){edge_key(shells, side), side};
        shells->mates[side] = GZ_NONE;
        if (shells->corners[side] == shells->corners[gz_next_side(side)]) {
            shells->roles[side / 3] = GZ_FACE_LEFT_OUT;
        }
    }
    gz_sort_by_key(sides, sides + side_count, side_count);
    leave_out_copies(shells, sides, side_count);
    size_t count = 0;
    for (size_t i = 0; i < side_count; i++) {
        sides[count] = sides[i];
        count += shells->roles[sides[i].index / 3] != GZ_FACE_LEFT_OUT;
    }
    *crowded = (gz_sides){(uint32_t *)(sides + side_count), 0};
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_edge(sides, first, count);
        if (end - first == 2) {
            shells->mates[sides[first].index] = sides[first + 1].index;
            shells->mates[sides[first + 1].index] = sides[first].index;
        }
        for (size_t i = first; i < end && end - first > 2 && end - first <= MOST_AT_AN_EDGE; i++) {
            crowded->items[crowded->count++] = sides[i].index;
        }
    }
    return GRAZE_OK;
}

/* Mates the two free sides, running opposite ways, across which the surface bends least. */
static bool mate_flattest(gz_shells *shells, const uint32_t *sides, size_t count) {
    const gz_vec3 none = {0, 0, 0};
    uint32_t best[2] = {GZ_NONE, GZ_NONE};
    double most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i && shells->mates[sides[i]] == GZ_NONE; j++) {
            if (shells->mates[sides[j]] != GZ_NONE ||
                shells->corners[sides[i]] == shells->corners[sides[j]]) {
                continue;
            }
            const double cosine = gz_dot(gz_unit_or(gz_face_cross(shells, sides[i] / 3), none),
                                         gz_unit_or(gz_face_cross(shells, sides[j] / 3), none));
            if (cosine > most) {
                most = cosine;
                best[0] = sides[i];
                best[1] = sides[j];
            }
        }
    }
    if (best[0] != GZ_NONE) {
        shells->mates[best[0]] = best[1];
        shells->mates[best[1]] = best[0];
    }
    return best[0] != GZ_NONE;
}

void gz_mate_crowded_sides(gz_shells *shells, gz_sides crowded) {
    for (size_t first = 0, end = 0; first < crowded.count; first = end) {
        while (end < crowded.count &&
               edge_key(shells, crowded.items[end]) == edge_key(shells, crowded.items[first])) {
            end++;
        }
        while (mate_flattest(shells, crowded.items + first, end - first)) {
        }
    }
}
