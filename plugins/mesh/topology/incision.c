/* The path is first made a chain of edges, by splitting each edge that it crosses. Then a point of
 * the chain gets a copy for each part into which the chain cuts its fan of triangles. After
 * Nienhuys and van der Stappen, "A surgery simulation supporting cuts and finite element
 * deformation" (2001), with splits where they move points. */
#include "incision.h"

#include <string.h>

typedef struct triangle {
    uint32_t corners[3], origin;
    bool changed;
} triangle;

typedef struct new_point {
    gz_birth birth;
    gz_vec3 place;
    uint32_t original; /* Itself, unless it is a copy. */
} new_point;

typedef struct surface {
    const incision *how;
    GZ_ARRAY(triangle) triangles;
    GZ_ARRAY(new_point) points;
    GZ_ARRAY(uint32_t) fan;
    gz_cell_set chain;
} surface;

/* Returns the squared distance. Ericson, "Real-time collision detection" (2005), 5.1.5. */
static double nearest_in(const gz_vec3 corners[3], gz_vec3 point, double weights[3]) {
    const gz_vec3 normal = gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0]));
    const double area = gz_length_squared(normal);
    bool inside = area > 0;
    for (int k = 0; inside && k < 3; k++) {
        const gz_vec3 a = gz_sub(corners[(k + 1) % 3], point),
                      b = gz_sub(corners[(k + 2) % 3], point);
        weights[k] = gz_dot(gz_cross(a, b), normal) / area;
        inside = weights[k] >= 0;
    }
    const double height = gz_dot(gz_sub(point, corners[0]), normal);
    double least = inside ? height * height / area : INFINITY;
    for (int k = 0; !inside && k < 3; k++) {
        const gz_vec3 edge = gz_sub(corners[(k + 1) % 3], corners[k]);
        const double length = gz_length_squared(edge);
        const double t =
            length > 0 ? gz_clamp(gz_dot(gz_sub(point, corners[k]), edge) / length, 0, 1) : 0;
        const double distance =
            gz_length_squared(gz_sub(gz_add_scaled(corners[k], edge, t), point));
        if (distance < least || !k) {
            least = distance;
            weights[k] = 1 - t;
            weights[(k + 1) % 3] = t;
            weights[(k + 2) % 3] = 0;
        }
    }
    return least;
}

static const new_point *added_point(const surface *self, uint32_t point) {
    return &self->points.items[point - self->how->point_count];
}

static gz_vec3 place_of(const surface *self, uint32_t point) {
    const incision *how = self->how;
    return point < how->point_count ? gz_load3(how->points + point * how->stride)
                                    : added_point(self, point)->place;
}

/* Among the surface's own triangles, or the given ones if it has none yet. */
static uint32_t search(const surface *self, gz_vec3 point, uint32_t only, double weights[3]) {
    const size_t own = self->triangles.count, count = own ? own : self->how->triangles.count / 3;
    uint32_t nearest = GZ_NONE;
    double least = INFINITY;
    for (uint32_t i = only == GZ_NONE ? 0 : only; i < count && i <= only; i++) {
        const uint32_t *at =
            own ? self->triangles.items[i].corners : self->how->triangles.values + 3 * (size_t)i;
        const gz_vec3 corners[] = {place_of(self, at[0]), place_of(self, at[1]),
                                   place_of(self, at[2])};
        double each[3];
        const double distance = nearest_in(corners, point, each);
        if (distance < least || nearest == GZ_NONE) {
            least = distance;
            nearest = i;
            memcpy(weights, each, sizeof each);
        }
    }
    return nearest;
}

uint32_t nearest_triangle(const incision *how, gz_vec3 point, uint32_t only, double weights[3]) {
    return search(&(surface){.how = how}, point, only, weights);
}

static int corner_of(const triangle *each, uint32_t point) {
    return each->corners[0] == point   ? 0
           : each->corners[1] == point ? 1
           : each->corners[2] == point ? 2
                                       : -1;
}

static graze_status find_fan(surface *self, uint32_t point) {
    self->fan.count = 0;
    for (uint32_t i = 0; i < self->triangles.count; i++) {
        GZ_NEED(corner_of(&self->triangles.items[i], point) < 0 || gz_array_push(&self->fan, i));
    }
    return GRAZE_OK;
}

static size_t count_in_fan(const surface *self, uint32_t point) {
    size_t count = 0;
    for (size_t i = 0; i < self->fan.count; i++) {
        count += corner_of(&self->triangles.items[self->fan.items[i]], point) >= 0;
    }
    return count;
}

/* Of the point whose fan was found last. */
static bool is_on_border(const surface *self) {
    for (size_t i = 0; i < 3 * self->fan.count; i++) {
        if (count_in_fan(self, self->triangles.items[self->fan.items[i / 3]].corners[i % 3]) == 1) {
            return true;
        }
    }
    return false;
}

/* A new point lies in one old triangle, so it never has more than three ancestors. */
static void add_ancestor(gz_birth *birth, uint32_t ancestor, double weight) {
    size_t k = 0;
    while (k + 1 < GZ_MOST_ANCESTORS && birth->weights[k] != 0 && birth->ancestors[k] != ancestor) {
        k++;
    }
    birth->ancestors[k] = ancestor;
    for (birth->weights[k] += weight; k && birth->weights[k] > birth->weights[k - 1]; k--) {
        const double heavier = birth->weights[k];
        birth->weights[k] = birth->weights[k - 1];
        birth->ancestors[k] = birth->ancestors[k - 1];
        birth->weights[k - 1] = heavier;
        birth->ancestors[k - 1] = ancestor;
    }
}

static graze_status add_point(surface *self, const uint32_t *from, const double *weights,
                              size_t count, uint32_t *point) {
    const uint32_t old = self->how->point_count;
    *point = old + (uint32_t)self->points.count;
    new_point made = {.original = count == 1 ? *from : *point};
    for (size_t i = 0; i < count; i++) {
        const gz_birth birth =
            from[i] < old ? (gz_birth){{from[i]}, {1}} : added_point(self, from[i])->birth;
        for (size_t k = 0; k < GZ_MOST_ANCESTORS && birth.weights[k] * weights[i] != 0; k++) {
            add_ancestor(&made.birth, birth.ancestors[k], birth.weights[k] * weights[i]);
        }
        made.place = gz_add_scaled(made.place, place_of(self, from[i]), weights[i]);
    }
    GZ_NEED(gz_array_push(&self->points, made));
    return GRAZE_OK;
}

/* One triangle for each of these corners, with `point` in its place. */
static graze_status split_triangle(surface *self, uint32_t number, const uint32_t *corners,
                                   size_t count, uint32_t point) {
    const triangle whole = self->triangles.items[number];
    for (size_t i = 0; i < count; i++) {
        triangle part = whole;
        part.corners[corner_of(&whole, corners[i])] = point;
        part.changed = true;
        GZ_NEED(!i || gz_array_push(&self->triangles, part));
        self->triangles.items[number] = i ? self->triangles.items[number] : part;
    }
    return GRAZE_OK;
}

static graze_status split_edge(surface *self, uint32_t a, uint32_t b, double t, uint32_t *point) {
    const uint32_t ends[] = {a, b};
    GZ_TRY(add_point(self, ends, (double[]){1 - t, t}, 2, point));
    GZ_TRY(find_fan(self, a));
    for (size_t i = 0; i < self->fan.count; i++) {
        if (corner_of(&self->triangles.items[self->fan.items[i]], b) >= 0) {
            GZ_TRY(split_triangle(self, self->fan.items[i], ends, 2, *point));
        }
    }
    uint32_t number; /* The path may cross itself. */
    GZ_NEED(gz_cell_set_find(&self->chain, ends) == GZ_NONE ||
            (gz_cell_set_add(&self->chain, (uint32_t[]){a, *point}, &number) &&
             gz_cell_set_add(&self->chain, (uint32_t[]){b, *point}, &number)));
    return GRAZE_OK;
}

/* The point of the surface at this place: an old one if that is near enough. */
static graze_status insert_point(surface *self, gz_vec3 place, uint32_t *point) {
    double w[3] = {0};
    const uint32_t number = search(self, place, GZ_NONE, w);
    const triangle at = self->triangles.items[number];
    int most = 0, least = 0;
    for (int k = 1; k < 3; k++) {
        most = w[k] > w[most] ? k : most;
        least = w[k] < w[least] ? k : least;
    }
    const double snap = self->how->snap, wide = gz_max(snap, self->how->border_snap);
    GZ_TRY(find_fan(self, *point = at.corners[most]));
    if (1 - w[most] <= (is_on_border(self) ? wide : snap)) {
        return GRAZE_OK;
    }
    const int other = most == least ? (most + 1) % 3 : 3 - most - least;
    if (w[least] <= (count_in_fan(self, at.corners[other]) == 1 ? wide : snap)) {
        const double t = w[other] / (w[most] + w[other]);
        return t <= snap ? GRAZE_OK
                         : split_edge(self, at.corners[most], at.corners[other], t, point);
    }
    GZ_TRY(add_point(self, at.corners, w, 3, point));
    return split_triangle(self, number, at.corners, 3, *point);
}

/* One edge further from `*at` towards `goal`, in the plane through both that stands on the surface.
 * It stays where it is if no edge across its fan leads on. */
static graze_status advance(surface *self, uint32_t goal, uint32_t *at) {
    GZ_TRY(find_fan(self, *at));
    if (count_in_fan(self, goal)) {
        *at = goal;
        return GRAZE_OK;
    }
    const gz_vec3 here = place_of(self, *at), way = gz_sub(place_of(self, goal), here);
    uint32_t ends[2] = {*at, *at};
    double best = 0, crossing = 0;
    for (size_t i = 0; i < self->fan.count; i++) {
        const triangle *each = &self->triangles.items[self->fan.items[i]];
        const int own = corner_of(each, *at);
        const uint32_t a = each->corners[(own + 1) % 3], b = each->corners[(own + 2) % 3];
        const gz_vec3 to_a = gz_sub(place_of(self, a), here),
                      to_b = gz_sub(place_of(self, b), here);
        const gz_vec3 side = gz_cross(way, gz_cross(to_a, to_b));
        const double from = gz_dot(to_a, side), to = gz_dot(to_b, side);
        /* Where the way passes beside the triangle, its nearer edge is the candidate. */
        const double t = from * to < 0 ? from / (from - to) : fabs(to) < fabs(from);
        const double ahead = gz_dot(gz_unit_or(gz_lerp(to_a, to_b, t), (gz_vec3){0}), way);
        if (ahead > best) {
            best = ahead;
            crossing = t;
            ends[0] = a;
            ends[1] = b;
        }
    }
    *at = ends[crossing > 0.5];
    return gz_min(crossing, 1 - crossing) <= self->how->snap
               ? GRAZE_OK
               : split_edge(self, ends[0], ends[1], crossing, at);
}

static graze_status walk(surface *self, uint32_t from, uint32_t goal, bool *arrived) {
    for (size_t left = self->how->triangles.count; from != goal && left; left--) {
        uint32_t ends[] = {from, from}, number;
        GZ_TRY(advance(self, goal, &ends[1]));
        /* To go back along the chain is to be stuck at a border. */
        const gz_vec3 end = place_of(self, goal);
        if (ends[1] == from || (gz_cell_set_find(&self->chain, ends) != GZ_NONE &&
                                gz_length(gz_sub(place_of(self, ends[1]), end)) >=
                                    gz_length(gz_sub(place_of(self, from), end)))) {
            break;
        }
        GZ_NEED(gz_cell_set_add(&self->chain, ends, &number));
        from = ends[1];
    }
    *arrived = from == goal;
    return GRAZE_OK;
}

static uint32_t original_of(const surface *self, uint32_t point) {
    const uint32_t old = self->how->point_count;
    return point < old ? point : self->points.items[point - old].original;
}

/* Whether the two share an edge at `point` that is no part of the chain. */
static bool hold_together(const surface *self, const triangle *a, const triangle *b,
                          uint32_t point) {
    for (int k = 0; k < 3; k++) {
        const uint32_t ends[] = {point, original_of(self, a->corners[k])};
        if (a->corners[k] != point && corner_of(b, a->corners[k]) >= 0 &&
            gz_cell_set_find(&self->chain, ends) == GZ_NONE) {
            return true;
        }
    }
    return false;
}

/* Gathers one part of the fan after another at its front. Each but the first gets a copy. */
static graze_status part_fan(surface *self, uint32_t point) {
    GZ_TRY(find_fan(self, point));
    uint32_t *fan = self->fan.items;
    triangle *all = self->triangles.items;
    for (size_t first = 0, end; first < self->fan.count; first = end) {
        end = first + 1;
        for (size_t i = first; i < end; i++) {
            for (size_t j = end; j < self->fan.count; j++) {
                if (hold_together(self, &all[fan[i]], &all[fan[j]], point)) {
                    const uint32_t found = fan[j];
                    fan[j] = fan[end];
                    fan[end++] = found;
                }
            }
        }
        uint32_t copy = point;
        GZ_TRY(first ? add_point(self, &point, (double[]){1}, 1, &copy) : GRAZE_OK);
        for (size_t i = first; first && i < end; i++) {
            GZ_TRY(split_triangle(self, fan[i], &point, 1, copy));
        }
    }
    return GRAZE_OK;
}

static graze_status write_edit(const surface *self, gz_arena *arena, gz_mesh_edit *edit) {
    const size_t count = self->triangles.count;
    uint32_t *removed = GZ_NEW(arena, uint32_t, count), *origins = GZ_NEW(arena, uint32_t, count);
    uint32_t *added = GZ_NEW(arena, uint32_t, 3 * count);
    gz_birth *births = GZ_NEW(arena, gz_birth, self->points.count);
    GZ_NEED(removed && origins && added && births);
    *edit = (gz_mesh_edit){GZ_TRIANGLES,        .keeps_points = true,    .removed = {removed, 0},
                           .added = {added, 0}, .origins = {origins, 0}, .births = births};
    for (uint32_t i = 0; i < count; i++) {
        const triangle *each = &self->triangles.items[i];
        if (each->changed) {
            memcpy(added + edit->added.count, each->corners, sizeof each->corners);
            edit->added.count += 3;
            origins[edit->origins.count++] = each->origin;
            removed[edit->removed.count] = i;
            edit->removed.count += each->origin == i;
        }
    }
    for (; edit->birth_count < self->points.count; edit->birth_count++) {
        births[edit->birth_count] = self->points.items[edit->birth_count].birth;
    }
    return GRAZE_OK;
}

static graze_status cut(surface *self, const gz_vec3 *path, size_t count, size_t *reached) {
    const graze_indices given = self->how->triangles;
    GZ_NEED(gz_array_resize(&self->triangles, given.count / 3));
    for (uint32_t i = 0; i < self->triangles.count; i++) {
        const uint32_t *at = given.values + 3 * (size_t)i;
        self->triangles.items[i] = (triangle){{at[0], at[1], at[2]}, .origin = i};
    }
    bool arrived = true;
    for (uint32_t from = 0, to; *reached < count && arrived; from = to) {
        GZ_TRY(insert_point(self, path[*reached], &to));
        GZ_TRY(*reached ? walk(self, from, to, &arrived) : GRAZE_OK);
        *reached += arrived;
    }
    for (size_t i = 0; i < self->chain.corners.count; i++) {
        GZ_TRY(part_fan(self, self->chain.corners.items[i]));
    }
    return GRAZE_OK;
}

graze_status incise(const incision *how, const gz_vec3 *path, size_t count, gz_arena *arena,
                    gz_mesh_edit *edit, size_t *reached) {
    surface self = {.how = how, .chain.width = 2};
    *reached = 0;
    graze_status status = cut(&self, path, count, reached);
    status = status == GRAZE_OK ? write_edit(&self, arena, edit) : status;
    gz_array_free(&self.triangles);
    gz_array_free(&self.points);
    gz_array_free(&self.fan);
    gz_cell_set_free(&self.chain);
    return status;
}
