/* A rigid triangle mesh, made ready for contact: which of its vertices and edges stand out, and in
 * which directions each can push. It is built once, and shared by the mesh's instances. */
#pragma once

#include "geometry/concave/shells.h"
#include "geometry/tree/tree.h"

/* Sets of a triangle's corners name its features: one bit a vertex, two an edge, three the face. */
enum {
    GZ_WHOLE_FACE = 7
};

/* The side of a surface that pushes. A closed mesh is a room to what is inside it. */
typedef enum gz_facing {
    GZ_OUTWARDS,
    GZ_INWARDS,
} gz_facing;

/* How the surface turns at an edge: the sine is positive at a ridge, seen from the face's front. A
 * rim turns right back. */
typedef struct gz_bend {
    float cosine, sine;
} gz_bend;

typedef struct gz_face {
    gz_vec3 normal; /* Unit; zero if it has no area or is left out. */
    gz_bend bends[3];
    float inverse_lengths[3];
    /* For each gz_facing, bit k: corner k, or side k, stands out and belongs to this triangle. */
    uint8_t corners[2], sides[2];
    uint8_t tips[2]; /* Those corners again, each as an end of one of those sides: bit 2k + end. */
    bool sheet;
} gz_face;

/* Eight faces, as the lanes of their tree have them. The masks have a bit for each lane. */
typedef struct gz_face_pack {
    /* A unit normal and an offset for each side, facing away, and then for the face. */
    _Alignas(32) float planes[4][4][GZ_TREE_WIDTH];
    /* For each side: where its middle is along it, half its length, and its gz_bend. */
    float middles[3][GZ_TREE_WIDTH], halves[3][GZ_TREE_WIDTH];
    float cosines[3][GZ_TREE_WIDTH], sines[3][GZ_TREE_WIDTH];
    float leans[3][GZ_TREE_WIDTH];   /* See gz_bend_tolerance. */
    uint8_t tipped[3];               /* A vertex belongs to that side, for either facing. */
    uint8_t sides[2][3], valleys[2]; /* For each gz_facing. */
    uint8_t sheets, acute;
} gz_face_pack;

typedef struct gz_peak {
    float normal[3]; /* Weighted by angle (Baerentzen and Aanaes, 2005). */
    float tolerance; /* See gz_bend_tolerance. */
    bool stands_out; /* To either side. */
} gz_peak;

typedef struct gz_concave_mesh {
    gz_shells shells;
    const gz_face *faces;
    const gz_peak *peaks;  /* For each vertex. */
    gz_buckets neighbours; /* Of each vertex. */
    gz_tree tree;          /* A view of the boxes of the tree that it was given. */
    gz_tree pack_tree;     /* The same without its lowest level: its elements are its packs. */
    const gz_face_pack *face_packs;
    gz_tree ridge_tree;     /* Of the edges that stand outwards, by lane. It may have no depth. */
    const uint32_t *ridges; /* The side in each of its lanes. */
    const gz_cone_pack *cones, *ridge_cones; /* Like the trees' boxes; null for a coarse mesh. */
    uint32_t solid_faces, sheet_faces;
    double radius;    /* Half the diagonal of its box. */
    double thickness; /* Of its thinner walls; 0 for a sheet. */
    double bulk;      /* Its mean thickness: twice its volume over its area. */
    gz_vec3 inner;    /* A point in its material, or on it if it is a sheet. */
} gz_concave_mesh;

/* `tree` bounds the triangles, and must outlive the result, which is put in `arena`. */
graze_status gz_concave_mesh_build(gz_arena *arena, const gz_triangles *source, const gz_tree *tree,
                                   const gz_concave_mesh **built);
/* Parts of that. */
graze_status gz_list_ridges(gz_arena *arena, gz_arena *scratch, gz_concave_mesh *mesh);
graze_status gz_pack_faces(gz_arena *arena, gz_concave_mesh *mesh);
graze_status gz_bound_normals(gz_arena *arena, gz_arena *scratch, gz_concave_mesh *mesh);
void gz_measure_walls(gz_concave_mesh *mesh);

/* Whether the point, in the mesh's frame, is in its material. */
bool gz_mesh_holds(const gz_concave_mesh *mesh, gz_vec3 point);

static inline gz_vec3 gz_mesh_corner(const gz_concave_mesh *mesh, uint32_t triangle, uint32_t k) {
    return gz_side_start(&mesh->shells, 3 * triangle + k);
}

static inline gz_vec3 gz_peak_normal(const gz_concave_mesh *mesh, uint32_t vertex) {
    const float *normal = mesh->peaks[vertex].normal;
    return gz_v3(normal[0], normal[1], normal[2]);
}

/* A sine of a bend that rounding can explain. */
#define GZ_FLAT 1e-6F

static inline bool gz_stands_out(gz_bend bend, bool sheet, gz_facing facing) {
    const bool turns_back = bend.cosine < 0 && fabsf(bend.sine) <= GZ_FLAT;
    return turns_back || (sheet ? fabsf(bend.sine) : facing ? -bend.sine : bend.sine) > GZ_FLAT;
}

/* A feature that leans a little out of its normal cone still gets a contact, as it may land within
 * the step. This is the sine of that lean: up to 25 degrees at a sharp edge, and 3 on a smooth
 * surface, whose many vertices stand in for each other. */
#define GZ_MOST_LEAN 0.42F
static inline float gz_bend_tolerance(gz_bend bend) {
    const float most = GZ_MOST_LEAN, least = 0.05F, sine = fabsf(bend.sine);
    return bend.cosine < 0 || sine > most ? most : sine > least ? sine : least;
}

/* Whether some edge from the vertex rises along the unit `direction` by more than this sine. */
static inline bool gz_rises_from(const gz_concave_mesh *mesh, uint32_t vertex, gz_vec3 direction,
                                 double sine) {
    const double *vertices = mesh->shells.vertices;
    const gz_vec3 from = gz_load3(vertices + 3 * (size_t)vertex);
    for (uint32_t i = mesh->neighbours.first[vertex]; i < mesh->neighbours.first[vertex + 1]; i++) {
        const gz_vec3 edge =
            gz_sub(gz_load3(vertices + 3 * (size_t)mesh->neighbours.items[i]), from);
        const double rise = gz_dot(edge, direction);
        if (rise > 0 && rise * rise > sine * sine * gz_length_squared(edge)) {
            return true;
        }
    }
    return false;
}

/* Whether a vertex can push along the unit `direction`, in the mesh's frame. `front` is 1 if the
 * front of the surface must face that way, -1 for the back, and 0 for either. */
static inline bool gz_vertex_pushes(const gz_concave_mesh *mesh, uint32_t vertex, gz_vec3 direction,
                                    double front, double tolerance) {
    return front * gz_dot(gz_peak_normal(mesh, vertex), direction) >= 0 &&
           !gz_rises_from(mesh, vertex, direction, tolerance);
}

/* The same for an edge that stands out, given the parts of the direction along its face's normal
 * and, in that face, away from it. */
static inline bool gz_edge_pushes(gz_bend bend, double up, double out, double tolerance) {
    const double along_bisector = up * (1 + bend.cosine) + out * bend.sine;
    return out >= -tolerance && out * bend.cosine - up * bend.sine <= tolerance &&
           (bend.cosine < 0 || along_bisector * bend.sine > 0);
}
