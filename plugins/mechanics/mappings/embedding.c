/* A point belongs to the element that holds it most deeply, or else to the one whose centre is
 * nearest, with weights that extrapolate. As in SOFA, a dynamic topology uses one kind of element,
 * and looks only nearby for the nearest. */
#include "embedding.h"

#include "base/memory.h"
#include "sorted_points.h"
#include "world/element_size.h"

/* A face holds the points this near, in units of its normal: the cross product of two edges. */
#define FACE_THICKNESS 0.01

typedef struct cell {
    gz_vec3 centre, origin;
    gz_vec3 low, high; /* Bounds; if dynamic, in lattice steps. */
    gz_mat3 to_local;
    const uint32_t *corners;
    gz_cell_kind kind;
} cell;

typedef struct cell_finder {
    cell *cells;
    sorted_points sorted;
    double
        window; /* Along the sorted axis, from a cell's centre to the farthest point it may take. */
    double spacing; /* Of a dynamic topology's lattice, else 0. */
} cell_finder;

static bool is_used(const embedding *how, gz_cell_kind kind) {
    const gz_mesh *mesh = &how->topology->mesh;
    for (int higher = (int)kind + 1; higher < GZ_CELL_KINDS; higher++) {
        const bool same_dimension = (higher + 1) / 2 == ((int)kind + 1) / 2;
        if (mesh->cells[higher].count && (how->topology->dynamic || !same_dimension)) {
            return false;
        }
    }
    return mesh->cells[kind].count;
}

uint32_t embedding_width(const embedding *how) {
    for (int kind = GZ_CELL_KINDS; kind--;) {
        if (is_used(how, (gz_cell_kind)kind)) {
            return gz_corner_count((gz_cell_kind)kind);
        }
    }
    return 0;
}

static gz_vec3 vertex(const embedding *how, uint32_t index) {
    return gz_load3(how->vertices + 3 * (size_t)index);
}

static void set_weights(const embedding *how, size_t point, gz_cell_kind kind,
                        const uint32_t *corners, gz_vec3 at) {
    gz_corner_weights(kind, at, how->weights + point * how->width);
    for (uint32_t k = 0; k < gz_corner_count(kind); k++) {
        how->parents[point * how->width + k] = corners[k];
    }
}

/* The first edge that the point lies beside, or else the last. */
static void embed_in_edges(const embedding *how, size_t index, gz_vec3 point) {
    const graze_indices edges = how->topology->mesh.edges;
    for (const uint32_t *ends = edges.values; ends < edges.values + edges.count; ends += 2) {
        const gz_vec3 start = vertex(how, ends[0]), edge = gz_sub(vertex(how, ends[1]), start);
        const double length = gz_length_squared(edge);
        const double along = length > 0 ? gz_dot(gz_sub(point, start), edge) / length : 0;
        set_weights(how, index, GZ_EDGES, ends, gz_v3(along, 0, 0));
        if (length > 0 && along >= 0 && along <= 1) {
            return;
        }
    }
}

static gz_vec3 lattice_step(gz_vec3 point, double spacing) {
    const gz_vec3 steps = gz_scale(point, 1 / spacing);
    return gz_v3(floor(steps.x), floor(steps.y), floor(steps.z));
}

static cell make_cell(const embedding *how, gz_cell_kind kind, const uint32_t *corners) {
    const uint32_t count = gz_corner_count(kind);
    const bool boxy = kind == GZ_QUADS || kind == GZ_HEXAHEDRA, flat = kind < GZ_TETRAHEDRA;
    const gz_vec3 origin = vertex(how, corners[0]);
    cell made = {.origin = origin, .low = origin, .high = origin, .corners = corners, .kind = kind};
    gz_mat3 edges = {{gz_sub(vertex(how, corners[1]), origin),
                      gz_sub(vertex(how, corners[boxy ? 3 : 2]), origin)}};
    edges.row[2] = flat ? gz_cross(edges.row[0], edges.row[1])
                        : gz_sub(vertex(how, corners[boxy ? 4 : 3]), origin);
    made.to_local = gz_mat3_inverse(gz_mat3_transpose(edges));
    for (uint32_t k = 0; k < count; k++) {
        made.centre = gz_add_scaled(made.centre, vertex(how, corners[k]), 1.0 / count);
        made.low = gz_min_each(made.low, vertex(how, corners[k]));
        made.high = gz_max_each(made.high, vertex(how, corners[k]));
    }
    if (!how->topology->dynamic) {
        /* Room for the thickness of a face, and for a box that is no parallelepiped. */
        const gz_vec3 margin =
            gz_add_scaled(gz_scale(gz_sub(made.high, made.low), boxy ? 0.5 : 1e-9),
                          gz_abs_each(edges.row[2]), flat ? FACE_THICKNESS : 0);
        made.low = gz_sub(made.low, margin);
        made.high = gz_add(made.high, margin);
    }
    return made;
}

static gz_vec3 coordinates(const cell *in, gz_vec3 point) {
    return gz_mat3_apply(in->to_local, gz_sub(point, in->origin));
}

/* Not positive inside the cell, and lower the deeper; outside, the squared way to its centre. */
static double distance_to(const cell *in, gz_vec3 point) {
    const gz_vec3 at = coordinates(in, point);
    const bool flat = in->kind < GZ_TETRAHEDRA,
               boxy = in->kind == GZ_QUADS || in->kind == GZ_HEXAHEDRA;
    const double z = flat ? 0 : at.z;
    const double before = gz_max(gz_max(-at.x, -at.y), flat ? fabs(at.z) - FACE_THICKNESS : -z);
    const double beyond = (boxy ? gz_max(gz_max(at.x, at.y), z) : at.x + at.y + z) - 1;
    const bool degenerate = gz_length_squared(in->to_local.row[0]) == 0;
    return gz_max(before, beyond) > 0 || degenerate ? gz_length_squared(gz_sub(point, in->centre))
                                                    : gz_max(before, beyond);
}

/* The least remote of the cells whose bounds come within `slack` of the point, or null. */
static const cell *best_nearby(const cell_finder *finder, gz_vec3 point, double slack,
                               double *least) {
    const sorted_points *sorted = &finder->sorted;
    const double key = gz_axis(point, sorted->axis);
    const gz_vec3 at = finder->spacing > 0 ? lattice_step(point, finder->spacing) : point;
    const cell *best = NULL;
    *least = INFINITY;
    for (size_t i = first_point_from(sorted, key - finder->window);
         i < sorted->count && sorted->points[i].key <= key + finder->window; i++) {
        const cell *other = &finder->cells[sorted->points[i].index];
        const gz_vec3 gap = gz_max_each(gz_sub(other->low, at), gz_sub(at, other->high));
        if (gap.x <= slack && gap.y <= slack && gap.z <= slack) {
            const double distance = distance_to(other, point);
            if (distance < *least || (best && distance == *least && other < best)) {
                best = other;
                *least = distance;
            }
        }
    }
    return best;
}

static const cell *find_cell(const cell_finder *finder, gz_vec3 point) {
    double least;
    const cell *best = best_nearby(finder, point, 0, &least);
    if (best && finder->spacing > 0) {
        return fabs(least) > finder->spacing / 2 ? best_nearby(finder, point, 1, &least) : best;
    }
    return best && least <= 0 ? best : &finder->cells[nearest_point(&finder->sorted, point)->index];
}

static double mean_edge_length(const embedding *how) {
    const graze_indices edges = how->topology->mesh.edges;
    double sum = 0;
    for (size_t i = 0; i < edges.count; i += 2) {
        sum += gz_length(gz_sub(vertex(how, edges.values[i]), vertex(how, edges.values[i + 1])));
    }
    return edges.count ? 2 * sum / (double)edges.count : 0;
}

static bool index_cells(const embedding *how, cell_finder *finder) {
    const gz_mesh *mesh = &how->topology->mesh;
    size_t count = 0;
    for (gz_cell_kind kind = GZ_TRIANGLES; kind < GZ_CELL_KINDS; kind++) {
        count += is_used(how, kind) ? gz_cell_count(mesh, kind) : 0;
    }
    cell *next = finder->cells = gz_alloc(count, sizeof *next);
    for (gz_cell_kind kind = GZ_TRIANGLES; next && kind < GZ_CELL_KINDS; kind++) {
        for (size_t i = 0; is_used(how, kind) && i < gz_cell_count(mesh, kind); i++) {
            *next++ = make_cell(how, kind, mesh->cells[kind].values + i * gz_corner_count(kind));
        }
    }
    if (!next || !sort_points(&finder->cells->centre.x, sizeof(cell) / sizeof(double), count,
                              &finder->sorted)) {
        return false;
    }
    finder->spacing = how->topology->dynamic ? mean_edge_length(how) : 0;
    for (cell *each = finder->cells; each < next; each++) {
        const double size = gz_axis(gz_sub(each->high, each->low), finder->sorted.axis);
        finder->window = gz_max(finder->window, size + 2 * finder->spacing);
        if (finder->spacing > 0) {
            each->low = lattice_step(each->low, finder->spacing);
            each->high = lattice_step(each->high, finder->spacing);
        }
    }
    return true;
}

static bool embed_in_grid(const embedding *how, const double *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gz_vec3 at;
        const uint32_t box = gz_locate_in_grid(how->topology->grid, gz_load3(points + 3 * i), &at);
        if (box == GZ_NONE) {
            return false;
        }
        set_weights(how, i, GZ_HEXAHEDRA, how->topology->mesh.hexahedra.values + 8 * (size_t)box,
                    at);
    }
    return true;
}

graze_status embed_points(const embedding *how, const double *points, size_t count) {
    if (how->topology->grid && how->width == 8 && embed_in_grid(how, points, count)) {
        return GRAZE_OK;
    }
    if (is_used(how, GZ_EDGES)) {
        for (size_t i = 0; i < count; i++) {
            embed_in_edges(how, i, gz_load3(points + 3 * i));
        }
        return GRAZE_OK;
    }
    cell_finder finder = {0};
    const bool indexed = index_cells(how, &finder);
    for (size_t i = 0; indexed && i < count; i++) {
        const gz_vec3 point = gz_load3(points + 3 * i);
        const cell *found = find_cell(&finder, point);
        set_weights(how, i, found->kind, found->corners, coordinates(found, point));
    }
    gz_free(finder.cells);
    gz_free(finder.sorted.points);
    return indexed ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}
