#include "output/player/surface.h"

#include "base/hash.h"
#include "base/sort.h"

/* The area vectors of a closed surface sum to none of its area; of a hemisphere, to half. */
static const double most_open_share = 0.25;

typedef struct cell_faces {
    uint32_t corners, count, width;
    uint8_t faces[6][4];
} cell_faces;

static const cell_faces of_tetrahedron = {4, 4, 3, {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {0, 3, 2}}};
static const cell_faces of_hexahedron = {
    8, 6, 4, {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}}};

static uint32_t corner_of(graze_indices cells, const cell_faces *kind, size_t face, uint32_t k) {
    return cells.values[face / kind->count * kind->corners + kind->faces[face % kind->count][k]];
}

static graze_status add_lone_faces(graze_indices cells, const cell_faces *kind,
                                   gz_surface *surface) {
    const size_t count = cells.count / kind->corners * kind->count;
    gz_keyed *faces = gz_alloc(2 * count + 1, sizeof *faces);
    GZ_NEED(faces);
    for (size_t i = 0; i < count; i++) {
        faces[i].index = (uint32_t)i;
        for (uint32_t k = 0; k < kind->width; k++) {
            faces[i].key += gz_splitmix64(corner_of(cells, kind, i, k));
        }
    }
    gz_sort_by_key(faces, faces + count, count);
    __typeof__(surface->quads) *list = kind->width == 3 ? &surface->triangles : &surface->quads;
    bool added = true;
    for (size_t i = 0; i < count; i++) {
        const bool shared = (i > 0 && faces[i - 1].key == faces[i].key) ||
                            (i + 1 < count && faces[i + 1].key == faces[i].key);
        for (uint32_t k = 0; k < kind->width && !shared; k++) {
            added = added && gz_array_push(list, corner_of(cells, kind, faces[i].index, k));
        }
    }
    gz_free(faces);
    return added ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

graze_status gz_find_surface(gz_mesh mesh, gz_surface *surface) {
    GZ_TRY(add_lone_faces(mesh.tetrahedra, &of_tetrahedron, surface));
    return add_lone_faces(mesh.hexahedra, &of_hexahedron, surface);
}

void gz_surface_free(gz_surface *surface) {
    gz_array_free(&surface->triangles);
    gz_array_free(&surface->quads);
}

bool gz_wraps_a_volume(const gz_model *model) {
    gz_vec3 sum = {0};
    double area = 0;
    for (size_t i = 0; i < model->element_count; i++) {
        const uint32_t *corners = model->mesh->corners + 3 * i;
        const gz_vec3 first = gz_model_vertex(model, corners[0]);
        const gz_vec3 normal = gz_cross(gz_sub(gz_model_vertex(model, corners[1]), first),
                                        gz_sub(gz_model_vertex(model, corners[2]), first));
        sum = gz_add(sum, normal);
        area += gz_length(normal);
    }
    return gz_length(sum) < most_open_share * area;
}
