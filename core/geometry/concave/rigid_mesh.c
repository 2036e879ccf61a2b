/* Finds the features of a rigid mesh. Each vertex and edge belongs to one triangle, so that a
 * search for triangles meets it once (Curtis, Tamstorf and Manocha, "Fast collision detection for
 * deformable models using representative-triangles", 2008). */
#include "geometry/concave/rigid_mesh.h"

#include "base/elementary.h"
#include "geometry/convex/convex.h"

static gz_vec3 side_vector(const gz_shells *shells, uint32_t side) {
    return gz_sub(gz_side_start(shells, gz_next_side(side)), gz_side_start(shells, side));
}

static void measure_face(const gz_shells *shells, uint32_t triangle, gz_face *face) {
    gz_vec3 corners[3];
    for (uint32_t k = 0; k < 3; k++) {
        const double length = gz_length(side_vector(shells, 3 * triangle + k));
        face->inverse_lengths[k] = length > 0 ? (float)(1 / length) : 0;
        corners[k] = gz_side_start(shells, 3 * triangle + k);
    }
    if (shells->roles[triangle] != GZ_FACE_LEFT_OUT) {
        const gz_convex placed = gz_place_corners(corners, 3);
        face->normal = gz_triangle_normal(&placed);
    }
    face->sheet = shells->roles[triangle] != GZ_FACE_OF_SOLID;
}

static bool has_area(const gz_face *face) {
    return gz_length_squared(face->normal) > 0;
}

/* The side across an edge, past any sliver that fills a T-junction; GZ_NONE at a rim. */
static uint32_t sound_mate(const gz_shells *shells, const gz_face *faces, uint32_t side) {
    enum {
        MOST_SLIVERS = 8
    };
    uint32_t mate = shells->mates[side];
    for (int i = 0; i < MOST_SLIVERS && mate != GZ_NONE && !has_area(&faces[mate / 3]); i++) {
        const uint32_t next = gz_next_side(mate), last = gz_next_side(next);
        const float *inverse = faces[mate / 3].inverse_lengths;
        mate = shells->mates[inverse[next % 3] < inverse[last % 3] ? next : last];
    }
    return mate != GZ_NONE && has_area(&faces[mate / 3]) ? mate : GZ_NONE;
}

static gz_bend bend_at(const gz_shells *shells, const gz_face *faces, uint32_t side,
                       uint32_t mate) {
    if (mate == GZ_NONE) {
        return (gz_bend){-1, 0};
    }
    const gz_vec3 along = side_vector(shells, side), normal = faces[side / 3].normal;
    /* A Moebius strip has an edge at which the windings disagree. */
    const gz_vec3 across =
        gz_scale(faces[mate / 3].normal, gz_dot(along, side_vector(shells, mate)) > 0 ? -1 : 1);
    return (gz_bend){(float)gz_dot(normal, across),
                     (float)(gz_dot(gz_cross(normal, across), along) / gz_length(along))};
}

/* What the triangles round a vertex add up to. */
typedef struct fan {
    gz_vec3 normal;
    bool claimed[2]; /* For each gz_facing. */
} fan;

static void claim_side(gz_face *face, uint32_t k, int facing, fan *const ends[2]) {
    face->sides[facing] |= (uint8_t)(1 << k);
    for (uint32_t end = 0; end < 2; end++) {
        if (!ends[end]->claimed[facing]) {
            face->tips[facing] |= (uint8_t)(1 << (2 * k + end));
            face->corners[facing] |= (uint8_t)(1 << (k + end) % 3);
            ends[end]->claimed[facing] = true;
        }
    }
}

static void add_side(const gz_shells *shells, gz_face *faces, uint32_t side, gz_peak *peaks,
                     fan *fans) {
    gz_face *face = &faces[side / 3];
    const uint32_t mate = sound_mate(shells, faces, side), k = side % 3;
    const uint32_t ends[2] = {shells->corners[side], shells->corners[gz_next_side(side)]};
    const gz_bend bend = face->bends[k] = bend_at(shells, faces, side, mate);
    const bool owned = mate == GZ_NONE || mate != shells->mates[side] || side < mate;
    for (int facing = GZ_OUTWARDS; facing <= GZ_INWARDS && owned; facing++) {
        if (gz_stands_out(bend, face->sheet, (gz_facing)facing)) {
            claim_side(face, k, facing, (fan *[]){&fans[ends[0]], &fans[ends[1]]});
        }
    }
    for (int end = 0; end < 2; end++) {
        peaks[ends[end]].tolerance = fmaxf(peaks[ends[end]].tolerance, gz_bend_tolerance(bend));
    }
    const gz_vec3 leaving = side_vector(shells, side);
    const gz_vec3 arriving = side_vector(shells, gz_next_side(gz_next_side(side)));
    const double angle =
        gz_atan2(gz_length(gz_cross(leaving, arriving)), -gz_dot(leaving, arriving));
    fans[ends[0]].normal = gz_add_scaled(fans[ends[0]].normal, face->normal, angle);
}

static void close_fan(const fan *around, gz_peak *peak) {
    const gz_vec3 normal = gz_unit_or(around->normal, gz_v3(0, 0, 0));
    for (int axis = 0; axis < 3; axis++) {
        peak->normal[axis] = (float)gz_axis(normal, axis);
    }
    peak->stands_out = around->claimed[GZ_OUTWARDS] || around->claimed[GZ_INWARDS];
}

static graze_status find_features(gz_arena *arena, gz_arena *scratch, gz_concave_mesh *self) {
    const gz_shells *shells = &self->shells;
    gz_face *faces = GZ_NEW(arena, gz_face, shells->count);
    gz_peak *peaks = GZ_NEW(arena, gz_peak, shells->vertex_count);
    fan *fans = GZ_NEW(scratch, fan, shells->vertex_count);
    uint32_t *edges = GZ_NEW(scratch, uint32_t, 6 * (size_t)shells->count);
    GZ_NEED((self->faces = faces) && (self->peaks = peaks) && fans && edges);
    for (uint32_t i = 0; i < shells->count; i++) {
        measure_face(shells, i, &faces[i]);
        self->solid_faces += shells->roles[i] == GZ_FACE_OF_SOLID;
        self->sheet_faces += shells->roles[i] == GZ_FACE_OF_SHEET;
    }
    size_t ends = 0;
    for (uint32_t side = 0; side < 3 * shells->count; side++) {
        if (has_area(&faces[side / 3])) {
            add_side(shells, faces, side, peaks, fans);
        }
        if (shells->roles[side / 3] != GZ_FACE_LEFT_OUT && side < shells->mates[side]) {
            edges[ends++] = shells->corners[side];
            edges[ends++] = shells->corners[gz_next_side(side)];
        }
    }
    for (uint32_t i = 0; i < shells->vertex_count; i++) {
        close_fan(&fans[i], &peaks[i]);
    }
    GZ_TRY(gz_list_neighbours(arena, edges, ends, shells->vertex_count, &self->neighbours));
    GZ_TRY(gz_list_ridges(arena, scratch, self));
    GZ_TRY(gz_pack_faces(arena, self));
    return gz_bound_normals(arena, scratch, self);
}

graze_status gz_concave_mesh_build(gz_arena *arena, const gz_triangles *source, const gz_tree *tree,
                                   const gz_concave_mesh **built) {
    gz_concave_mesh *self = GZ_NEW(arena, gz_concave_mesh, 1);
    GZ_NEED(self);
    GZ_TRY(gz_find_shells(arena, source, &self->shells));
    self->tree = *tree;
    self->tree.volume = GZ_VOLUME_AABB;
    self->radius = gz_length(gz_sub(self->shells.box.max, self->shells.box.min)) / 2;
    gz_arena scratch = {0};
    const graze_status status = find_features(arena, &scratch, self);
    gz_arena_free(&scratch);
    GZ_TRY(status);
    gz_measure_walls(self);
    *built = self;
    return GRAZE_OK;
}
