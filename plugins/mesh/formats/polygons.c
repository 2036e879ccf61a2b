/* Polygons are gathered as quads and fans. Once all the points are known, those that would fold
 * over themselves are cut again, by clipping ears (Meisters, "Polygons have ears", 1975). */
#include "parser.h"

enum {
    /* The work grows with the square of the corners. */
    MOST_CONCAVE_CORNERS = 20000
};

typedef struct corner {
    double x, y; /* In the polygon's plane, where it runs anticlockwise. */
    uint32_t vertex, before, after;
} corner;

static double turn(const corner *a, const corner *b, const corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static uint32_t vertex_of(const uint32_t *cells, polygon given, uint32_t k) {
    return given.kind == GZ_QUADS || k < 3 ? cells[k] : cells[3 * (size_t)(k - 2) + 2];
}

/* Projects it along its area vector, and returns twice its area. */
static double flatten(const parser *in, const uint32_t *cells, polygon given, corner *corners) {
    const gz_vec3 *points = (const gz_vec3 *)in->points.items, origin = points[cells[0]];
    gz_vec3 area = {0, 0, 0};
    for (uint32_t k = 2; k < given.count; k++) {
        area = gz_add(area, gz_cross(gz_sub(points[vertex_of(cells, given, k - 1)], origin),
                                     gz_sub(points[vertex_of(cells, given, k)], origin)));
    }
    const gz_vec3 normal = gz_unit_or(area, gz_v3(0, 0, 1));
    const gz_vec3 x = gz_perpendicular(normal), y = gz_cross(normal, x);
    for (uint32_t k = 0; k < given.count; k++) {
        const uint32_t vertex = vertex_of(cells, given, k);
        const gz_vec3 offset = gz_sub(points[vertex], origin);
        corners[k] = (corner){gz_dot(offset, x), gz_dot(offset, y), vertex,
                              (k ? k : given.count) - 1, (k + 1) % given.count};
    }
    return gz_length(area);
}

static bool fan_folds(const corner *corners, uint32_t count, double rounding) {
    bool folds = false;
    for (uint32_t k = 2; k < count; k++) {
        folds |= turn(corners, &corners[k - 1], &corners[k]) < -rounding;
    }
    return folds;
}

static bool same_place(const corner *a, const corner *b) {
    return a->x == b->x && a->y == b->y;
}

/* An outline that is bridged to a hole passes through some places twice. */
static bool is_ear(const corner *corners, const corner *tip, double rounding, int64_t *patience) {
    const corner *a = &corners[tip->before], *c = &corners[tip->after];
    const double area = turn(a, tip, c);
    if (area <= rounding) {
        /* A spike or a repeated corner has no area to lose; one on a straight side can wait. */
        return area >= -rounding &&
               (tip->x - a->x) * (c->x - tip->x) + (tip->y - a->y) * (c->y - tip->y) <= 0;
    }
    for (const corner *other = &corners[c->after]; other != a; other = &corners[other->after]) {
        --*patience;
        if (turn(c, a, other) >= -rounding && turn(a, tip, other) >= -rounding &&
            turn(tip, c, other) >= -rounding && !same_place(other, a) && !same_place(other, tip) &&
            !same_place(other, c)) {
            return false;
        }
    }
    return true;
}

/* False if it finds no way, as when the outline crosses itself. */
static bool clip_ears(corner *corners, uint32_t count, double rounding, uint32_t *triangles) {
    const corner *tip = corners;
    int64_t patience = 4 * (int64_t)count * count + MOST_CONCAVE_CORNERS;
    for (uint32_t passed = 0; count > 2; tip = &corners[tip->after]) {
        if (passed++ > count || patience < 0) {
            return false;
        }
        if (is_ear(corners, tip, rounding, &patience) ||
            (count == 3 && turn(&corners[tip->before], tip, &corners[tip->after]) >= -rounding)) {
            *triangles++ = corners[tip->before].vertex;
            *triangles++ = tip->vertex;
            *triangles++ = corners[tip->after].vertex;
            corners[tip->before].after = tip->after;
            corners[tip->after].before = tip->before;
            tip = &corners[tip->after]; /* Or the ears would form a fan of slivers. */
            passed = 0;
            count--;
        }
    }
    return true;
}

static void go_to(parser *in, polygon given) {
    if (!in->fixed_line && given.offset <= (size_t)(in->end - in->start)) {
        in->at = in->start + given.offset;
    }
}

/* False if it stays folded. */
static bool cut_polygon(parser *in, polygon given, corner *corners) {
    uint32_t *cells = in->cells[given.kind].items + given.first;
    const double area = flatten(in, cells, given, corners), rounding = 1e-12 * area;
    if (!(area > 0 && fan_folds(corners, given.count, rounding))) {
        return true;
    }
    go_to(in, given);
    warn_unlike_sofa(
        in,
        "this concave face is cut within its outline; SOFA cuts it from its first corner, so that it folds over");
    if (given.kind == GZ_QUADS) {
        /* A quad is cut from its first corner, so a dart must start on its axis. */
        const bool dart = turn(&corners[1], &corners[2], &corners[3]) >= -rounding &&
                          turn(&corners[1], &corners[3], &corners[0]) >= -rounding;
        for (uint32_t k = 0; k < 4; k++) {
            cells[k] = corners[(k + dart) % 4].vertex;
        }
        return dart;
    }
    if (given.count > MOST_CONCAVE_CORNERS) {
        reject(in,
               "a concave face has %u corners, and at most %d can be cut" GZ_HINT
               "export the mesh as triangles",
               given.count, MOST_CONCAVE_CORNERS);
        return true;
    }
    const bool clipped = clip_ears(corners, given.count, rounding, cells);
    for (uint32_t k = 2; k < given.count && !clipped; k++) {
        *cells++ = corners[0].vertex;
        *cells++ = corners[k - 1].vertex;
        *cells++ = corners[k].vertex;
    }
    return clipped;
}

void cut_concave_polygons(parser *in) {
    GZ_ARRAY(corner) corners = {0};
    bool warned = false;
    for (size_t i = 0; i < in->polygons.count && parse_ok(in); i++) {
        const polygon given = in->polygons.items[i];
        if (allocated(in, gz_array_resize(&corners, given.count)) &&
            !cut_polygon(in, given, corners.items) && !warned) {
            warn_here(in,
                      "a face seems to cross itself, and is cut into triangles that overlap" GZ_HINT
                      "mend the face, or export the mesh as triangles");
            warned = true;
        }
    }
    gz_array_free(&corners);
}
