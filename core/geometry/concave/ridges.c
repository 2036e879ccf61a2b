/* What the passes of probe.h read: a tree of the edges that stand out, and the faces' planes. */
#include "base/memory.h"
#include "geometry/concave/rigid_mesh.h"
#include "geometry/tree/tree_kernels.h"

static size_t packs_in(const gz_tree *tree) {
    return tree->levels[tree->depth - 1].first + (size_t)1;
}

/* Fits a tree, and moves its boxes into the arena. Then lists the sides in its order. */
static graze_status fit_ridges(gz_arena *arena, const gz_elements *edges, const uint32_t *sides,
                               uint32_t count, gz_concave_mesh *mesh) {
    gz_tree tree;
    uint32_t *ridges = GZ_NEW(arena, uint32_t, count);
    if (gz_tree_create(&tree, count, GZ_VOLUME_AABB) && ridges) {
        gz_tree_fit(&tree, edges, GRAZE_SIMD_SCALAR);
        for (uint32_t lane = 0; lane < count; lane++) {
            ridges[lane] = sides[tree.order[lane]];
        }
        mesh->ridge_tree = tree;
        mesh->ridge_tree.centres = NULL;
        mesh->ridge_tree.order = NULL;
        mesh->ridge_tree.boxes =
            gz_arena_copy(arena, tree.boxes, packs_in(&tree), sizeof *tree.boxes);
    }
    gz_tree_free(&tree);
    mesh->ridges = ridges;
    return mesh->ridge_tree.boxes ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

graze_status gz_list_ridges(gz_arena *arena, gz_arena *scratch, gz_concave_mesh *mesh) {
    const gz_shells *shells = &mesh->shells;
    uint32_t *sides = GZ_NEW(scratch, uint32_t, 3 * (size_t)shells->count), count = 0;
    uint32_t *ends = GZ_NEW(scratch, uint32_t, 6 * (size_t)shells->count);
    float *points = GZ_NEW(scratch, float, 3 * (size_t)shells->vertex_count + 1);
    GZ_NEED(sides && ends && points);
    for (size_t i = 0; i < 3 * (size_t)shells->vertex_count; i++) {
        points[i] = (float)shells->vertices[i];
    }
    for (uint32_t side = 0; side < 3 * shells->count; side++) {
        if (mesh->faces[side / 3].sides[GZ_OUTWARDS] >> side % 3 & 1) {
            ends[2 * (size_t)count] = shells->corners[side];
            ends[2 * (size_t)count + 1] = shells->corners[gz_next_side(side)];
            sides[count++] = side;
        }
    }
    return count ? fit_ridges(arena, &(gz_elements){points, points, ends, 2}, sides, count, mesh)
                 : GRAZE_OK;
}

static void put_plane(float plane[4][GZ_TREE_WIDTH], uint32_t lane, gz_vec3 normal, gz_vec3 point) {
    for (int axis = 0; axis < 3; axis++) {
        plane[axis][lane] = (float)gz_axis(normal, axis);
    }
    /* Everything is far above a face with no area. */
    plane[3][lane] = gz_length_squared(normal) > 0 ? (float)gz_dot(normal, point) : -INFINITY;
}

static void pack_face(const gz_concave_mesh *mesh, uint32_t triangle, gz_face_pack *pack,
                      uint32_t lane) {
    const gz_face *face = &mesh->faces[triangle];
    put_plane(pack->planes[3], lane, face->normal, gz_mesh_corner(mesh, triangle, 0));
    pack->sheets |= (uint8_t)(face->sheet << lane);
    for (uint32_t k = 0; k < 3; k++) {
        const gz_vec3 from = gz_mesh_corner(mesh, triangle, k);
        const gz_vec3 side = gz_sub(gz_mesh_corner(mesh, triangle, (k + 1) % 3), from);
        put_plane(pack->planes[k], lane, gz_unit_or(gz_cross(side, face->normal), gz_v3(0, 0, 0)),
                  from);
        const gz_bend bend = face->bends[k];
        pack->halves[k][lane] = (float)(gz_length(side) / 2);
        pack->middles[k][lane] =
            (float)gz_dot(gz_add_scaled(from, side, 0.5), gz_unit_or(side, gz_v3(0, 0, 0)));
        pack->cosines[k][lane] = bend.cosine;
        pack->sines[k][lane] = bend.sine;
        pack->leans[k][lane] = 1.001F * gz_bend_tolerance(bend);
        const bool tipped = (face->tips[GZ_OUTWARDS] | face->tips[GZ_INWARDS]) >> 2 * k & 3;
        pack->tipped[k] |= (uint8_t)(tipped << lane);
        /* A vertex may be sharp though its edges are not. */
        const bool acute = bend.cosine < -GZ_FLAT || face->tips[GZ_OUTWARDS] >> 2 * k & 3;
        pack->acute |= (uint8_t)(acute << lane);
        for (int facing = GZ_OUTWARDS; facing <= GZ_INWARDS; facing++) {
            const bool valley = gz_stands_out(bend, face->sheet, (gz_facing)!facing);
            pack->valleys[facing] |= (uint8_t)(valley << lane);
            pack->sides[facing][k] |= (uint8_t)((face->sides[facing] >> k & 1) << lane);
        }
    }
}

static graze_status drop_lowest_level(gz_arena *arena, gz_concave_mesh *mesh, uint32_t *numbers) {
    gz_tree *tree = &mesh->pack_tree;
    if (mesh->tree.depth == 1) {
        gz_lone_tree *lone = GZ_NEW(arena, gz_lone_tree, 1);
        GZ_NEED(lone);
        gz_lone_tree_fit(lone, mesh->shells.box, GZ_VOLUME_AABB);
        *tree = lone->tree;
        return GRAZE_OK;
    }
    *tree = mesh->tree;
    tree->order = numbers;
    tree->depth--;
    for (uint32_t depth = 0; depth < tree->depth; depth++) {
        tree->levels[depth] = mesh->tree.levels[depth + 1];
    }
    return GRAZE_OK;
}

graze_status gz_pack_faces(gz_arena *arena, gz_concave_mesh *mesh) {
    const uint32_t count = mesh->shells.count, ridges = mesh->ridge_tree.levels[0].lanes;
    const uint32_t lanes =
        GZ_TREE_WIDTH + (ridges > gz_packs_for(count) ? ridges : gz_packs_for(count));
    gz_face_pack *packs = GZ_NEW(arena, gz_face_pack, gz_packs_for(count));
    uint32_t *numbers = GZ_NEW(arena, uint32_t, lanes);
    GZ_NEED((mesh->face_packs = packs) && numbers);
    for (uint32_t lane = 0; lane < count; lane++) {
        pack_face(mesh, mesh->tree.order[lane], &packs[lane / GZ_TREE_WIDTH], lane % GZ_TREE_WIDTH);
    }
    for (uint32_t lane = 0; lane < lanes; lane++) {
        numbers[lane] = lane;
    }
    mesh->ridge_tree.order = numbers;
    return drop_lowest_level(arena, mesh, numbers);
}
