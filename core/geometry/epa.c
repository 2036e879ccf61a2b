/* The depth of overlapping cores: a polytope grows inside their difference, always at the face
 * nearest the origin (van den Bergen, Proximity queries and penetration depth computation on 3D
 * game objects, 2001). */
#include "geometry/difference.h"
#include "geometry/simplex.h"

enum {
    MOST_CORNERS = 256,
    MOST_FACES = 2 * MOST_CORNERS,
};

typedef struct face {
    gz_vec3 normal;
    uint16_t corners[3]; /* Anticlockwise from outside. */
    uint16_t across[3];  /* The face beyond the edge that starts at each corner. */
    bool removed;
} face;

typedef struct rim_edge {
    uint16_t from, to, outer;
} rim_edge;

typedef struct polytope {
    const gz_difference *pair;
    gz_support corners[MOST_CORNERS];
    face faces[MOST_FACES];
    double heights[MOST_FACES]; /* Of each face's plane above the origin. */
    int corner_count, face_count;
    /* What the newest corner sees: the faces that go, and the edges round them, in order. */
    uint16_t holes[MOST_FACES];
    rim_edge rim[MOST_CORNERS];
    int hole_count, rim_count;
} polytope;

static bool set_face(polytope *self, int index, face next) {
    const gz_vec3 first = self->corners[next.corners[0]].point;
    const gz_vec3 normal = gz_cross(gz_sub(self->corners[next.corners[1]].point, first),
                                    gz_sub(self->corners[next.corners[2]].point, first));
    const double length = gz_length(normal);
    next.normal = gz_scale(normal, 1 / length);
    self->faces[index] = next;
    self->heights[index] = gz_dot(next.normal, first);
    return length > 0;
}

/* Unit vectors at right angles to each other and to the simplex. Returns how many. */
static int free_directions(const gz_simplex *simplex, gz_vec3 directions[3]) {
    directions[0] = simplex->normal;
    if (simplex->count > 1) {
        const gz_vec3 first = simplex->corners[0].point;
        const gz_vec3 edge = gz_unit_or(gz_sub(simplex->corners[1].point, first), simplex->normal);
        directions[0] = gz_perpendicular(edge);
        if (simplex->count == 3) {
            const gz_vec3 other = gz_sub(simplex->corners[2].point, first);
            directions[0] = gz_unit_or(gz_cross(edge, other), directions[0]);
        }
        directions[1] = gz_cross(edge, directions[0]);
    } else {
        directions[1] = gz_perpendicular(directions[0]);
        directions[2] = gz_cross(directions[0], directions[1]);
    }
    return 4 - simplex->count;
}

/* Adds corners up to a tetrahedron. False, with the normal set, if the difference is flat. */
static bool inflate(const gz_difference *pair, gz_simplex *simplex) {
    while (simplex->count < 4) {
        gz_vec3 directions[3];
        const int count = free_directions(simplex, directions);
        double most = pair->noise;
        for (int k = 0; k < 2 * count; k++) {
            const gz_vec3 direction = gz_scale(directions[k / 2], k % 2 ? -1 : 1);
            const gz_support next = gz_difference_support(pair, direction);
            const double height = gz_dot(direction, gz_sub(next.point, simplex->corners[0].point));
            if (height > most) {
                most = height;
                simplex->corners[simplex->count] = next;
            }
        }
        if (most <= pair->noise) {
            simplex->normal = directions[0];
            simplex->distance = -gz_dot(directions[0], simplex->corners[0].point);
            return false;
        }
        simplex->weights[simplex->count++] = 0;
    }
    return true;
}

static bool start(polytope *self, const gz_simplex *simplex) {
    static const face faces[4] = {{.corners = {0, 1, 2}, .across = {1, 3, 2}},
                                  {.corners = {0, 3, 1}, .across = {2, 3, 0}},
                                  {.corners = {0, 2, 3}, .across = {0, 3, 1}},
                                  {.corners = {1, 3, 2}, .across = {1, 2, 0}}};
    const gz_support *given = simplex->corners;
    const gz_mat3 edges = {{gz_sub(given[1].point, given[0].point),
                            gz_sub(given[2].point, given[0].point),
                            gz_sub(given[3].point, given[0].point)}};
    const int mirrored = gz_mat3_determinant(edges) > 0;
    for (int k = 0; k < 4; k++) {
        self->corners[k] = given[k < 2 ? k ^ mirrored : k];
    }
    self->corner_count = self->face_count = 4;
    bool sound = true;
    for (int k = 0; k < 4; k++) {
        sound = set_face(self, k, faces[k]) && sound;
    }
    return sound;
}

static int lowest_face(const polytope *self) {
    int lowest = 0;
    double least = self->heights[0];
    for (int i = 1; i < self->face_count; i++) {
        if (self->heights[i] < least) {
            least = self->heights[i];
            lowest = i;
        }
    }
    return lowest;
}

static int edge_from(const face *side, uint16_t corner) {
    return side->corners[0] == corner ? 0 : side->corners[1] == corner ? 1 : 2;
}

static void remove_face(polytope *self, int index) {
    self->faces[index].removed = true;
    self->holes[self->hole_count++] = (uint16_t)index;
}

/* Crosses an edge of a removed face, and goes on through the faces that `point` sees. */
static void carve(polytope *self, const face *inner, int edge, gz_vec3 point) {
    const rim_edge crossed = {inner->corners[edge], inner->corners[(edge + 1) % 3],
                              inner->across[edge]};
    const face *outer = &self->faces[crossed.outer];
    if (outer->removed) {
        return;
    }
    if (gz_dot(outer->normal, point) - self->heights[crossed.outer] <= 0.5 * self->pair->noise) {
        self->rim[self->rim_count % MOST_CORNERS] = crossed;
        self->rim_count++;
        return;
    }
    remove_face(self, crossed.outer);
    const int entry = edge_from(outer, crossed.to);
    carve(self, outer, (entry + 1) % 3, point);
    carve(self, outer, (entry + 2) % 3, point);
}

static bool rim_is_one_loop(const polytope *self) {
    if (self->rim_count < 3 || self->rim_count > self->hole_count + 2 ||
        self->rim_count > MOST_CORNERS) {
        return false;
    }
    for (int i = 0; i < self->rim_count; i++) {
        if (self->rim[i].to != self->rim[i + 1 < self->rim_count ? i + 1 : 0].from) {
            return false;
        }
    }
    return true;
}

/* False if rounding has left no convex way to add the corner. */
static bool expand(polytope *self, int seen, const gz_support *next) {
    const uint16_t apex = (uint16_t)self->corner_count++;
    self->corners[apex] = *next;
    self->hole_count = self->rim_count = 0;
    remove_face(self, seen);
    for (int edge = 0; edge < 3; edge++) {
        carve(self, &self->faces[seen], edge, next->point);
    }
    if (!rim_is_one_loop(self)) {
        return false;
    }
    const int count = self->rim_count;
    for (int i = count; i < self->hole_count; i++) {
        self->heights[self->holes[i]] = INFINITY;
    }
    while (self->hole_count < count) {
        self->holes[self->hole_count++] = (uint16_t)self->face_count++;
    }
    bool sound = true;
    for (int i = 0; i < count; i++) {
        const rim_edge edge = self->rim[i];
        const face side = {.corners = {edge.from, edge.to, apex},
                           .across = {edge.outer, self->holes[i + 1 < count ? i + 1 : 0],
                                      self->holes[i > 0 ? i - 1 : count - 1]}};
        face *outer = &self->faces[edge.outer];
        outer->across[edge_from(outer, edge.to)] = self->holes[i];
        sound = set_face(self, self->holes[i], side) && sound;
    }
    return sound;
}

/* Makes the simplex this face. Returns the square of how far the origin's foot misses it. */
static double take_face(const polytope *self, int index, gz_simplex *simplex) {
    gz_support *corners = simplex->corners;
    for (int k = 0; k < 3; k++) {
        corners[k] = self->corners[self->faces[index].corners[k]];
    }
    const gz_vec3 foot = gz_scale(simplex->normal, -simplex->distance);
    const gz_nearest nearest =
        gz_nearest_on_triangle(gz_sub(corners[0].point, foot), gz_sub(corners[1].point, foot),
                               gz_sub(corners[2].point, foot));
    for (int k = 0; k < 3; k++) {
        simplex->weights[k] = nearest.weights[k];
    }
    simplex->count = 3;
    return gz_length_squared(nearest.point);
}

/* Several faces may share the lowest plane, and only one has the origin's foot in it. */
static void conclude(const polytope *self, int lowest, gz_simplex *simplex) {
    simplex->normal = self->faces[lowest].normal;
    simplex->distance = -self->heights[lowest];
    const double noise = self->pair->noise, limit = self->heights[lowest] + self->pair->tolerance;
    double least = take_face(self, lowest, simplex);
    for (int i = 0; i < self->face_count && least > noise * noise; i++) {
        if (self->heights[i] <= limit && i != lowest) {
            gz_simplex other = *simplex;
            const double missed_by = take_face(self, i, &other);
            if (missed_by < least) {
                least = missed_by;
                *simplex = other;
            }
        }
    }
}

bool gz_epa(const gz_difference *pair, gz_simplex *simplex) {
    if (!inflate(pair, simplex)) {
        return true;
    }
    polytope self;
    self.pair = pair;
    simplex->distance =
        -gz_dot(simplex->normal, gz_difference_support(pair, simplex->normal).point);
    for (bool sound = start(&self, simplex); sound && self.corner_count < MOST_CORNERS;) {
        const int lowest = lowest_face(&self);
        const gz_vec3 normal = self.faces[lowest].normal;
        const gz_support next = gz_difference_support(pair, normal);
        const double depth = gz_dot(normal, next.point);
        if (depth - self.heights[lowest] <= pair->tolerance) {
            conclude(&self, lowest, simplex);
            return true;
        }
        if (-depth > simplex->distance) {
            simplex->distance = -depth;
            simplex->normal = normal;
        }
        sound = expand(&self, lowest, &next);
    }
    return false;
}
