/* Builds a hull of any dimension, and finds its farthest vertex along a direction. */
#include "geometry/convex/hull.h"

#include "base/sort.h"
#include "geometry/convex/quickhull.h"
#include "geometry/fit/outline.h"

/* Shares of the hull's length. Faces merge across the rounding of a single-precision file. */
static const double flatness = 1e-12, merging = 1e-6;

enum {
    MOST_POINTS = 1 << 28,
    MOST_TO_SCAN = 32, /* Above this many vertices, climbing along edges is quicker. */
};

typedef struct builder {
    gz_arena *arena, scratch;
    const double *points;
    size_t count;
    /* The points' own frame: along their length, width and height. */
    gz_vec3 origin, axes[3];
    double extents[3];

    gz_hull *hull;
    gz_vec3 *vertices;
    gz_hull_face *faces;
    uint32_t *corners, corner_count;
    uint32_t *links, link_count; /* Each two are the ends of an edge. */
    gz_flat_point *flat, *outline;
} builder;

static gz_vec3 point_at(const builder *self, size_t index) {
    return gz_load3(self->points + 3 * index);
}

/* What is left of `offset` at right angles to the first `count` axes. */
static gz_vec3 beyond_axes(const builder *self, uint32_t count, gz_vec3 offset) {
    for (uint32_t k = 0; k < count; k++) {
        offset = gz_add_scaled(offset, self->axes[k], -gz_dot(offset, self->axes[k]));
    }
    return offset;
}

static gz_vec3 farthest_beyond_axes(const builder *self, uint32_t count) {
    gz_vec3 best = self->origin;
    double most = 0;
    for (size_t i = 0; i < self->count; i++) {
        const gz_vec3 point = point_at(self, i);
        const double squared =
            gz_length_squared(beyond_axes(self, count, gz_sub(point, self->origin)));
        if (squared > most) {
            most = squared;
            best = point;
        }
    }
    return best;
}

/* Returns the dimension. */
static uint32_t find_frame(builder *self) {
    self->origin = point_at(self, 0);
    self->origin = farthest_beyond_axes(self, 0);
    for (uint32_t k = 0; k < 3; k++) {
        const gz_vec3 offset = gz_sub(farthest_beyond_axes(self, k), self->origin);
        /* Twice, as the first pass leaves rounding errors as large as a thin hull. */
        const gz_vec3 rest = beyond_axes(self, k, beyond_axes(self, k, offset));
        self->extents[k] = gz_length(rest);
        if (self->extents[k] <= flatness * self->extents[0] + 1e-70) {
            return k;
        }
        self->axes[k] = gz_scale(rest, 1 / self->extents[k]);
    }
    return 3;
}

static graze_status allocate(builder *self, size_t vertices, size_t faces, size_t corners) {
    self->vertices = GZ_NEW(self->arena, gz_vec3, vertices);
    self->faces = GZ_NEW(self->arena, gz_hull_face, faces);
    self->corners = GZ_NEW(self->arena, uint32_t, corners);
    self->links = GZ_NEW(&self->scratch, uint32_t, 2 * corners);
    GZ_NEED(self->vertices && self->faces && self->corners && self->links);
    return GRAZE_OK;
}

static graze_status allocate_outline(builder *self, size_t count) {
    self->flat = GZ_NEW(&self->scratch, gz_flat_point, count);
    self->outline = GZ_NEW(&self->scratch, gz_flat_point, 2 * count);
    GZ_NEED(self->flat && self->outline);
    return GRAZE_OK;
}

static void link_vertices(builder *self, uint32_t a, uint32_t b) {
    self->links[self->link_count++] = a;
    self->links[self->link_count++] = b;
}

static gz_flat_point flatten(const builder *self, gz_vec3 normal, gz_vec3 point, uint32_t index) {
    const gz_vec3 across = gz_perpendicular(normal), offset = gz_sub(point, self->origin);
    return (gz_flat_point){gz_dot(offset, across), gz_dot(offset, gz_cross(normal, across)), index};
}

/* Adds the face round the first `count` of `flat`, which index vertices. */
static void add_face(builder *self, gz_vec3 normal, size_t count) {
    const size_t length = gz_outline(self->flat, count, self->outline);
    if (length < 3) {
        return;
    }
    gz_hull_face face = {normal, -INFINITY, self->corner_count, (uint32_t)length};
    for (size_t i = 0; i < length; i++) {
        const uint32_t vertex = self->outline[i].index;
        self->corners[self->corner_count++] = vertex;
        face.offset = gz_max(face.offset, gz_dot(normal, self->vertices[vertex]));
    }
    self->faces[self->hull->face_count++] = face;
}

static graze_status build_segment(builder *self) {
    GZ_TRY(allocate(self, 2, 0, 1));
    self->vertices[0] = self->origin;
    self->vertices[1] = farthest_beyond_axes(self, 0);
    self->hull->vertex_count = self->hull->dimension + 1;
    link_vertices(self, 0, self->hull->dimension);
    return GRAZE_OK;
}

static graze_status build_polygon(builder *self) {
    const gz_vec3 normal = gz_cross(self->axes[0], self->axes[1]);
    GZ_TRY(allocate_outline(self, self->count));
    for (uint32_t i = 0; i < self->count; i++) {
        self->flat[i] = flatten(self, normal, point_at(self, i), i);
    }
    const uint32_t count = (uint32_t)gz_outline(self->flat, self->count, self->outline);
    GZ_TRY(allocate(self, count, 2, 2 * count));
    self->hull->vertex_count = count;
    for (uint32_t i = 0; i < count; i++) {
        self->vertices[i] = point_at(self, self->outline[i].index);
        link_vertices(self, i, i + 1 < count ? i + 1 : 0);
    }
    for (int side = 0; side < 2; side++) {
        const gz_vec3 outwards = side ? gz_neg(normal) : normal;
        for (uint32_t i = 0; i < count; i++) {
            self->flat[i] = flatten(self, outwards, self->vertices[i], i);
        }
        add_face(self, outwards, count);
    }
    return GRAZE_OK;
}

typedef struct merger {
    const gz_hull_triangle *triangles;
    bool *taken;
    uint32_t *queue;
} merger;

static bool lies_in_plane(const builder *self, const merger *merge, uint32_t triangle,
                          gz_vec3 normal, gz_vec3 point) {
    const double tolerance = gz_min(merging * self->extents[0], 0.01 * self->extents[2]);
    for (int k = 0; k < 3; k++) {
        const gz_vec3 corner = self->vertices[merge->triangles[triangle].corners[k]];
        if (fabs(gz_dot(normal, gz_sub(corner, point))) > tolerance) {
            return false;
        }
    }
    return true;
}

/* Floods from a triangle over those in its plane, and makes one face of them. */
static void grow_face(builder *self, merger *merge, uint32_t start, gz_vec3 normal) {
    const gz_vec3 point = self->vertices[merge->triangles[start].corners[0]];
    size_t queued = 1, gathered = 0;
    merge->queue[0] = start;
    merge->taken[start] = true;
    for (size_t next = 0; next < queued; next++) {
        const gz_hull_triangle *triangle = &merge->triangles[merge->queue[next]];
        for (int k = 0; k < 3; k++) {
            const uint32_t vertex = triangle->corners[k], other = triangle->neighbours[k];
            self->flat[gathered++] = flatten(self, normal, self->vertices[vertex], vertex);
            if (!merge->taken[other] && lies_in_plane(self, merge, other, normal, point)) {
                merge->taken[other] = true;
                merge->queue[queued++] = other;
            }
        }
    }
    add_face(self, normal, gathered);
}

static gz_vec3 mean_of(const gz_vec3 *points, uint32_t count) {
    gz_vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        sum = gz_add(sum, gz_sub(points[i], points[0]));
    }
    return gz_add_scaled(points[0], sum, 1.0 / count);
}

/* Large triangles go first, as their normals are the most accurate. */
static graze_status merge_faces(builder *self, const gz_hull_triangle *triangles, uint32_t count) {
    merger merge = {triangles, GZ_NEW(&self->scratch, bool, count),
                    GZ_NEW(&self->scratch, uint32_t, count)};
    gz_vec3 *normals = GZ_NEW(&self->scratch, gz_vec3, count); /* Twice as long as the areas. */
    gz_keyed *order = GZ_NEW(&self->scratch, gz_keyed, 2 * (size_t)count);
    GZ_NEED(merge.taken && merge.queue && normals && order);
    GZ_TRY(allocate_outline(self, 3 * (size_t)count));
    const gz_vec3 inside = mean_of(self->vertices, self->hull->vertex_count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *corners = triangles[i].corners;
        const gz_vec3 first = self->vertices[corners[0]];
        const gz_vec3 normal = gz_cross(gz_sub(self->vertices[corners[1]], first),
                                        gz_sub(self->vertices[corners[2]], first));
        normals[i] = gz_dot(normal, gz_sub(first, inside)) < 0 ? gz_neg(normal) : normal;
        order[i] = (gz_keyed){gz_key_of_number(-gz_length_squared(normal)), i};
    }
    gz_sort_by_key(order, order + count, count);
    for (uint32_t i = 0; i < count; i++) {
        const double length = gz_length(normals[order[i].index]);
        if (!merge.taken[order[i].index] && length > 0) {
            grow_face(self, &merge, order[i].index, gz_scale(normals[order[i].index], 1 / length));
        }
    }
    return GRAZE_OK;
}

/* Makes vertices of the points that the triangles use, and has the triangles index those. */
static graze_status take_vertices(builder *self, gz_hull_triangle *triangles, uint32_t count) {
    uint32_t *number = GZ_NEW(&self->scratch, uint32_t, self->count); /* From 1. */
    GZ_NEED(number);
    uint32_t used = 0;
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t *slot = &number[triangles[i / 3].corners[i % 3]];
        *slot = *slot ? *slot : ++used;
    }
    GZ_TRY(allocate(self, used, count, 3 * (size_t)count));
    self->hull->vertex_count = used;
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t *corner = &triangles[i / 3].corners[i % 3];
        self->vertices[number[*corner] - 1] = point_at(self, *corner);
        *corner = number[*corner] - 1;
    }
    for (uint32_t i = 0; i < 3 * count; i++) {
        const gz_hull_triangle *triangle = &triangles[i / 3];
        if (triangle->neighbours[i % 3] > i / 3) { /* It lies opposite the corner. */
            link_vertices(self, triangle->corners[(i + 1) % 3], triangle->corners[(i + 2) % 3]);
        }
    }
    return GRAZE_OK;
}

/* Stretching changes no hull, and spares qhull the thin ones that it finds hard. */
static graze_status build_solid(builder *self) {
    double *stretched = GZ_NEW(&self->scratch, double, 3 * self->count);
    GZ_NEED(stretched);
    for (size_t i = 0; i < 3 * self->count; i++) {
        const gz_vec3 offset = gz_sub(point_at(self, i / 3), self->origin);
        stretched[i] = gz_dot(offset, self->axes[i % 3]) / self->extents[i % 3];
    }
    gz_hull_triangle *triangles = NULL;
    uint32_t count = 0;
    GZ_TRY(gz_quickhull(&self->scratch, stretched, self->count, &triangles, &count));
    GZ_TRY(take_vertices(self, triangles, count));
    return merge_faces(self, triangles, count);
}

static graze_status connect(builder *self) {
    gz_hull *hull = self->hull;
    uint32_t *face_of = GZ_NEW(&self->scratch, uint32_t, self->corner_count);
    GZ_NEED(face_of);
    for (uint32_t face = 0; face < hull->face_count; face++) {
        for (uint32_t k = 0; k < self->faces[face].count; k++) {
            face_of[self->faces[face].first + k] = face;
        }
    }
    GZ_TRY(gz_bucket_by_key(self->arena, self->corners, self->corner_count, 1, hull->vertex_count,
                            &hull->faces_at));
    uint32_t *faces = (uint32_t *)hull->faces_at.items;
    for (uint32_t i = 0; i < self->corner_count; i++) {
        faces[i] = face_of[faces[i]];
    }
    return gz_list_neighbours(self->arena, self->links, self->link_count, hull->vertex_count,
                              &hull->neighbours);
}

static uint32_t scan(const gz_hull *hull, gz_vec3 direction) {
    uint32_t best = 0;
    double most = gz_dot(direction, hull->vertices[0]);
    for (uint32_t i = 1; i < hull->vertex_count; i++) {
        const double height = gz_dot(direction, hull->vertices[i]);
        best = height > most ? i : best;
        most = gz_max(height, most);
    }
    return best;
}

static graze_status build(builder *self) {
    gz_hull *hull = self->hull = GZ_NEW(self->arena, gz_hull, 1);
    GZ_NEED(hull);
    hull->dimension = find_frame(self);
    GZ_TRY(hull->dimension == 3   ? build_solid(self)
           : hull->dimension == 2 ? build_polygon(self)
                                  : build_segment(self));
    hull->vertices = self->vertices;
    hull->faces = self->faces;
    hull->corners = self->corners;
    hull->middle = mean_of(hull->vertices, hull->vertex_count);
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        hull->radius = gz_max(hull->radius, gz_length(hull->vertices[i]));
    }
    for (int octant = 0; octant < 8; octant++) {
        hull->starts[octant] =
            scan(hull, gz_v3(octant & 1 ? 1 : -1, octant & 2 ? 1 : -1, octant & 4 ? 1 : -1));
    }
    return connect(self);
}

graze_status gz_hull_build(gz_arena *arena, const double *points, size_t count,
                           const gz_hull **hull) {
    if (count == 0 || count > MOST_POINTS) {
        return GRAZE_BAD_INPUT;
    }
    for (size_t i = 0; i < 3 * count; i++) {
        if (!(fabs(points[i]) <= GZ_LARGEST_COORDINATE)) {
            return GRAZE_BAD_INPUT;
        }
    }
    builder self = {.arena = arena, .points = points, .count = count};
    const graze_status status = build(&self);
    gz_arena_free(&self.scratch);
    *hull = status == GRAZE_OK ? self.hull : NULL;
    return status;
}

uint32_t gz_hull_support(const gz_hull *hull, gz_vec3 direction) {
    if (hull->vertex_count <= MOST_TO_SCAN) {
        return scan(hull, direction);
    }
    uint32_t best =
        hull->starts[(direction.x > 0) | (direction.y > 0) << 1 | (direction.z > 0) << 2];
    double most = gz_dot(direction, hull->vertices[best]);
    double second = -INFINITY;
    for (uint32_t from = GZ_NONE; from != best;) {
        from = best;
        second = -INFINITY;
        for (uint32_t i = hull->neighbours.first[from]; i < hull->neighbours.first[from + 1]; i++) {
            const uint32_t vertex = hull->neighbours.items[i];
            const double height = gz_dot(direction, hull->vertices[vertex]);
            best = height > most ? vertex : best;
            most = gz_max(height, most);
            second = gz_max(height, second);
        }
    }
    /* Level ground may be no summit: two vertices that all but coincide are level on any slope. */
    const double rounding =
        10 * flatness * hull->radius * gz_dot(gz_abs_each(direction), gz_v3(1, 1, 1));
    return most - second > rounding ? best : scan(hull, direction);
}
