/* A patch is a set of triangles joined by edges that just two of them share; it gets one winding.
 * A shell is a patch with no other edge, or else such patches as share vertices. It is a solid if
 * it has a volume and its holes are small. */
#include "geometry/concave/shells.h"
#include "base/union_find.h"

#include <string.h>

/* Of a shell's area: what its holes may add up to. A crack or a T-junction adds nothing. */
static const double largest_opening = 0.02;
/* Against the area times its root: less volume than this is rounding. */
static const double least_volume = 1e-9;

typedef struct shell {
    uint32_t parent; /* Of a patch: the shell's first. */
    bool solid, reversed;
    double area, volume, opening;
    gz_vec3 origin;
    gz_aabb box;
} shell;

typedef struct survey {
    gz_shells *mesh;
    gz_arena *scratch;
    uint32_t *patch_of; /* For each triangle; GZ_NONE if it is left out. */
    bool *flipped;
    shell *shells;
    uint32_t count;
} survey;

/* Spreads the winding of one triangle, and then lets most of the area have its way. */
static void grow_patch(survey *self, uint32_t seed, uint32_t *queue) {
    const gz_shells *mesh = self->mesh;
    uint32_t count = 1;
    double agreeing = 0;
    queue[0] = seed;
    self->patch_of[seed] = self->count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t face = queue[i];
        agreeing += gz_length(gz_face_cross(mesh, face)) * (self->flipped[face] ? -1 : 1);
        for (uint32_t side = 3 * face; side < 3 * face + 3; side++) {
            const uint32_t mate = mesh->mates[side];
            if (mate != GZ_NONE && self->patch_of[mate / 3] == GZ_NONE) {
                self->patch_of[mate / 3] = self->count;
                self->flipped[mate / 3] =
                    self->flipped[face] != (mesh->corners[side] == mesh->corners[mate]);
                queue[count++] = mate / 3;
            }
        }
    }
    for (uint32_t i = 0; i < count && agreeing < 0; i++) {
        self->flipped[queue[i]] = !self->flipped[queue[i]];
    }
    self->count++;
}

static graze_status find_patches(survey *self) {
    const uint32_t count = self->mesh->count;
    uint32_t *queue = GZ_NEW(self->scratch, uint32_t, count);
    GZ_NEED(queue && (self->patch_of = GZ_NEW(self->scratch, uint32_t, count)) &&
            (self->flipped = GZ_NEW(self->scratch, bool, count)));
    memset(self->patch_of, 0xFF, count * sizeof *self->patch_of);
    for (uint32_t face = 0; face < count; face++) {
        if (self->patch_of[face] == GZ_NONE && self->mesh->roles[face] != GZ_FACE_LEFT_OUT) {
            grow_patch(self, face, queue);
        }
    }
    GZ_NEED(self->shells = GZ_NEW(self->scratch, shell, self->count + 1));
    for (uint32_t i = 0; i < self->count; i++) {
        self->shells[i] = (shell){.parent = i, .box = GZ_EMPTY_AABB};
    }
    return GRAZE_OK;
}

static shell *shell_of(const survey *self, uint32_t face) {
    return &self->shells[gz_find_root(&self->shells->parent, sizeof(shell), self->patch_of[face])];
}

static bool is_border(const survey *self, uint32_t side) {
    return self->mesh->mates[side] == GZ_NONE && self->patch_of[side / 3] != GZ_NONE;
}

/* The vertices of each hole, or of several that touch, form a set. */
typedef struct border_vertex {
    uint32_t parent, face;
    gz_vec3 cross; /* Of a root: twice the hole's area vector. */
} border_vertex;

static graze_status measure_holes(survey *self) {
    const gz_shells *mesh = self->mesh;
    border_vertex *border = GZ_NEW(self->scratch, border_vertex, mesh->vertex_count);
    GZ_NEED(border);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        border[i] = (border_vertex){.parent = i, .face = GZ_NONE};
    }
    for (uint32_t side = 0; side < 3 * mesh->count; side++) {
        for (int end = 0; end < 2 && is_border(self, side); end++) {
            border_vertex *vertex = &border[mesh->corners[end ? gz_next_side(side) : side]];
            if (vertex->face != GZ_NONE) {
                shell_of(self, side / 3)->parent = shell_of(self, vertex->face)->parent;
            }
            vertex->face = side / 3;
            border[gz_find_root(&border->parent, sizeof *border, vertex->parent)].parent =
                gz_find_root(&border->parent, sizeof *border, mesh->corners[side]);
        }
    }
    for (uint32_t side = 0; side < 3 * mesh->count; side++) {
        if (is_border(self, side)) {
            const uint32_t root =
                gz_find_root(&border->parent, sizeof *border, mesh->corners[side]);
            const gz_vec3 origin = gz_load3(mesh->vertices + 3 * (size_t)root);
            const gz_vec3 cross = gz_cross(gz_sub(gz_side_start(mesh, side), origin),
                                           gz_sub(gz_side_start(mesh, gz_next_side(side)), origin));
            border[root].cross =
                gz_add_scaled(border[root].cross, cross, self->flipped[side / 3] ? -1 : 1);
        }
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        if (border[i].face != GZ_NONE) {
            shell_of(self, border[i].face)->opening += gz_length(border[i].cross) / 2;
        }
    }
    return GRAZE_OK;
}

static void measure_shells(survey *self) {
    const gz_shells *mesh = self->mesh;
    for (uint32_t face = 0; face < mesh->count; face++) {
        if (self->patch_of[face] == GZ_NONE) {
            continue;
        }
        shell *own = shell_of(self, face);
        const gz_vec3 corner = gz_side_start(mesh, 3 * face), cross = gz_face_cross(mesh, face);
        own->origin = own->area > 0 ? own->origin : corner;
        own->area += gz_length(cross) / 2;
        own->volume += gz_dot(cross, gz_sub(corner, own->origin)) / (self->flipped[face] ? -6 : 6);
        for (uint32_t side = 3 * face; side < 3 * face + 3; side++) {
            own->box = gz_aabb_with(own->box, gz_side_start(mesh, side));
        }
    }
    for (shell *own = self->shells; own < self->shells + self->count; own++) {
        /* Across its holes, a sheet seems to have a volume up to this. */
        const double doubt = own->opening * gz_length(gz_sub(own->box.max, own->box.min)) / 3;
        own->solid = own->area > 0 && own->opening <= largest_opening * own->area &&
                     fabs(own->volume) > least_volume * own->area * sqrt(own->area) + doubt;
        own->reversed = own->solid && own->volume < 0;
    }
}

static bool box_holds(gz_aabb outer, gz_aabb inner) {
    const gz_vec3 room = gz_min_each(gz_sub(inner.min, outer.min), gz_sub(outer.max, inner.max));
    return room.x > 0 && room.y > 0 && room.z > 0;
}

static bool shell_holds(const survey *self, const uint32_t *faces, size_t count, gz_vec3 point) {
    const gz_shells *mesh = self->mesh;
    bool inside = false;
    for (size_t i = 0; i < count; i++) {
        const uint32_t side = 3 * faces[i];
        inside ^= gz_ray_to_triangle(GZ_ASKEW, gz_sub(gz_side_start(mesh, side), point),
                                     gz_sub(gz_side_start(mesh, side + 1), point),
                                     gz_sub(gz_side_start(mesh, side + 2), point)) > 0;
    }
    return inside;
}

/* By a spread of the inner one's corners. */
static bool encloses(const survey *self, const gz_buckets *faces, uint32_t outer, uint32_t inner) {
    enum {
        SAMPLES = 8
    };
    const size_t count = faces->first[inner + 1] - faces->first[inner];
    bool holds = box_holds(self->shells[outer].box, self->shells[inner].box);
    for (uint32_t k = 0; k < SAMPLES && holds; k++) {
        const uint32_t face = faces->items[faces->first[inner] + k * count / SAMPLES];
        holds = shell_holds(self, faces->items + faces->first[outer],
                            faces->first[outer + 1] - faces->first[outer],
                            gz_side_start(self->mesh, 3 * face + k % 3));
    }
    return holds;
}

/* Every solid has been turned outwards, as a mirrored part must be. But one that is wound against
 * the outermost solid round it is a cavity in that. */
static graze_status find_cavities(survey *self) {
    uint32_t solids = 0, backwards = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        solids += self->shells[i].solid;
        backwards += self->shells[i].reversed;
    }
    if (backwards == 0 || backwards == solids) {
        return GRAZE_OK;
    }
    for (uint32_t face = 0; face < self->mesh->count; face++) {
        if (self->patch_of[face] != GZ_NONE) {
            self->patch_of[face] = shell_of(self, face)->parent;
        }
    }
    gz_buckets faces;
    GZ_TRY(
        gz_bucket_by_key(self->scratch, self->patch_of, self->mesh->count, 1, self->count, &faces));
    for (uint32_t inner = 0; inner < self->count; inner++) {
        shell *own = &self->shells[inner];
        const shell *outermost = own;
        for (uint32_t outer = 0; outer < self->count && own->solid; outer++) {
            const shell *other = &self->shells[outer];
            if (other->solid && fabs(other->volume) > fabs(outermost->volume) &&
                encloses(self, &faces, outer, inner)) {
                outermost = other;
            }
        }
        own->reversed = own->solid && outermost->volume < 0;
    }
    return GRAZE_OK;
}

/* Reversing a triangle exchanges its last two corners, and so its first side and its last. */
static uint32_t side_after(const survey *self, uint32_t side) {
    return side != GZ_NONE && self->flipped[side / 3] ? side / 3 * 3 + 2 - side % 3 : side;
}

static void rewind_faces(survey *self, gz_sides crowded) {
    gz_shells *mesh = self->mesh;
    for (uint32_t face = 0; face < mesh->count; face++) {
        if (self->patch_of[face] != GZ_NONE) {
            const shell *own = shell_of(self, face);
            self->flipped[face] ^= own->reversed;
            mesh->roles[face] = own->solid ? GZ_FACE_OF_SOLID : GZ_FACE_OF_SHEET;
        }
    }
    for (uint32_t face = 0; face < mesh->count; face++) {
        uint32_t *corners = mesh->corners + 3 * (size_t)face,
                 *mates = mesh->mates + 3 * (size_t)face;
        const int flip = self->flipped[face];
        const uint32_t wound[3] = {corners[0], corners[1 + flip], corners[2 - flip]};
        const uint32_t across[3] = {side_after(self, mates[flip ? 2 : 0]),
                                    side_after(self, mates[1]),
                                    side_after(self, mates[flip ? 0 : 2])};
        memcpy(corners, wound, sizeof wound);
        memcpy(mates, across, sizeof across);
        mesh->rewound += (uint32_t)flip;
    }
    for (size_t i = 0; i < crowded.count; i++) {
        crowded.items[i] = side_after(self, crowded.items[i]);
    }
}

static graze_status survey_mesh(survey *self, const gz_triangles *mesh) {
    gz_sides crowded;
    GZ_TRY(gz_join_triangles(self->scratch, mesh, self->mesh, &crowded));
    GZ_TRY(find_patches(self));
    GZ_TRY(measure_holes(self));
    measure_shells(self);
    GZ_TRY(find_cavities(self));
    rewind_faces(self, crowded);
    gz_mate_crowded_sides(self->mesh, crowded);
    return GRAZE_OK;
}

graze_status gz_find_shells(gz_arena *arena, const gz_triangles *mesh, gz_shells *shells) {
    const size_t sides = 3 * (size_t)mesh->count;
    GZ_NEED(sides < GZ_NONE);
    *shells = (gz_shells){.vertices = mesh->vertices,
                          .corners = GZ_NEW(arena, uint32_t, sides),
                          .mates = GZ_NEW(arena, uint32_t, sides),
                          .roles = GZ_NEW(arena, uint8_t, mesh->count),
                          .vertex_count = mesh->vertex_count,
                          .count = mesh->count,
                          .box = GZ_EMPTY_AABB};
    GZ_NEED(shells->corners && shells->mates && shells->roles);
    for (size_t side = 0; side < sides; side++) {
        shells->box =
            gz_aabb_with(shells->box, gz_load3(mesh->vertices + 3 * (size_t)mesh->corners[side]));
    }
    gz_arena scratch = {0};
    const graze_status status = survey_mesh(&(survey){.mesh = shells, .scratch = &scratch}, mesh);
    gz_arena_free(&scratch);
    return status;
}
