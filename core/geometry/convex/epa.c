/* The depth of overlapping cores: a polytope grows inside their difference, always at the face
 * nearest the origin (van den Bergen, Proximity queries and penetration depth computation on 3D
 * game objects, 2001). */
#include "geometry/convex/difference.h"
#include "geometry/convex/simplex.h"

enum {
    MOST_CORNERS = 256,
    MOST_FACES = 2 * MOST_CORNERS,
};

/* Of the smaller shape's radius: two ways out that differ by less may be taken for each other. */
static const double close_share = 2e-5;

typedef struct face {
    gz_vec3 normal;
    double height;  /* Of its plane above the origin. */
    int corners[3]; /* Anticlockwise from outside. */
    int across[3];  /* The face beyond the edge that starts at each corner. */
    bool removed;
} face;

typedef struct rim_edge {
    int from, to, outer;
} rim_edge;

/* A face's height with its index in the lowest bits, so that one search for a minimum finds both.
 */
typedef union key {
    double height;
    uint64_t bits;
} key;

typedef struct polytope {
    const gz_difference *pair;
    gz_support corners[MOST_CORNERS];
    face faces[MOST_FACES];
    key keys[MOST_FACES + 4];
    int corner_count, face_count;
    /* What the newest corner sees: the faces that go, and the edges round them, in order. */
    int holes[MOST_FACES];
    rim_edge rim[MOST_CORNERS];
    int hole_count, rim_count;
} polytope;

/* Works out the plane of a face that has its corners. False if it has no area. */
static inline bool set_plane(polytope *self, int index) {
    face *side = &self->faces[index];
    const gz_vec3 first = self->corners[side->corners[0]].point;
    const gz_vec3 normal = gz_cross(gz_sub(self->corners[side->corners[1]].point, first),
                                    gz_sub(self->corners[side->corners[2]].point, first));
    const double squared = gz_length_squared(normal), scale = 1 / sqrt(squared);
    side->normal = gz_scale(normal, scale);
    side->height = gz_dot(normal, first) * scale;
    side->removed = false;
    /* The offset keeps a height of zero from becoming a slow subnormal number. */
    const key height = {side->height + 1e-300};
    self->keys[index].bits = (height.bits & ~(uint64_t)(MOST_FACES - 1)) | (uint64_t)index;
    return squared > 0 && squared < INFINITY;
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
        self->faces[k] = faces[k];
        sound = set_plane(self, k) && sound;
    }
    return sound;
}

static int lowest_face(polytope *self) {
    key *keys = self->keys;
    for (int k = 0; k < 3; k++) {
        keys[self->face_count + k].height = INFINITY;
    }
    double least[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (int i = 0; i < self->face_count; i += 4) {
        least[0] = gz_min(least[0], keys[i].height);
        least[1] = gz_min(least[1], keys[i + 1].height);
        least[2] = gz_min(least[2], keys[i + 2].height);
        least[3] = gz_min(least[3], keys[i + 3].height);
    }
    const key lowest = {gz_min(gz_min(least[0], least[1]), gz_min(least[2], least[3]))};
    return (int)(lowest.bits & (MOST_FACES - 1));
}

static inline int edge_from(const face *side, int corner) {
    return side->corners[2] == corner ? 2 : side->corners[1] == corner;
}

static void remove_face(polytope *self, int index) {
    self->faces[index].removed = true;
    self->holes[self->hole_count++] = index;
}

/* Removes the faces that `point` sees, depth first from one of them, so the rim comes in order. */
static void carve(polytope *self, int seen, gz_vec3 point) {
    static const int after[4] = {1, 2, 0, 1};
    rim_edge pending[MOST_FACES + 3];
    int count = 0;
    const face *first = &self->faces[seen];
    for (int k = 2; k >= 0; k--) {
        pending[count++] =
            (rim_edge){first->corners[k], first->corners[after[k]], first->across[k]};
    }
    self->hole_count = self->rim_count = 0;
    remove_face(self, seen);
    while (count > 0) {
        const rim_edge crossed = pending[--count];
        const face *outer = &self->faces[crossed.outer];
        if (outer->removed) {
            continue;
        }
        if (gz_dot(outer->normal, point) - outer->height <= 0.5 * self->pair->noise) {
            self->rim[(unsigned)self->rim_count++ % MOST_CORNERS] = crossed;
            continue;
        }
        remove_face(self, crossed.outer);
        const int entry = edge_from(outer, crossed.to), next = after[entry],
                  last = after[entry + 1];
        pending[count++] = (rim_edge){outer->corners[last], crossed.to, outer->across[last]};
        pending[count++] = (rim_edge){crossed.from, outer->corners[last], outer->across[next]};
    }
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
    const int apex = self->corner_count++;
    self->corners[apex] = *next;
    carve(self, seen, next->point);
    if (!rim_is_one_loop(self)) {
        return false;
    }
    const int count = self->rim_count;
    for (int i = count; i < self->hole_count; i++) {
        self->keys[self->holes[i]].height = INFINITY;
    }
    while (self->hole_count < count) {
        self->holes[self->hole_count++] = self->face_count++;
    }
    bool sound = true;
    for (int i = 0; i < count; i++) {
        const rim_edge edge = self->rim[i];
        face *side = &self->faces[self->holes[i]];
        side->corners[0] = edge.from;
        side->corners[1] = edge.to;
        side->corners[2] = apex;
        side->across[0] = edge.outer;
        side->across[1] = self->holes[i + 1 < count ? i + 1 : 0];
        side->across[2] = self->holes[i > 0 ? i - 1 : count - 1];
        face *outer = &self->faces[edge.outer];
        outer->across[edge_from(outer, edge.to)] = self->holes[i];
        sound = set_plane(self, self->holes[i]) && sound;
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
static void take_lowest(const polytope *self, int lowest, gz_simplex *simplex) {
    simplex->normal = self->faces[lowest].normal;
    simplex->distance = -self->faces[lowest].height;
    const double noise = self->pair->noise,
                 limit = self->faces[lowest].height + self->pair->tolerance;
    double least = take_face(self, lowest, simplex);
    for (int i = 0; i < self->face_count && least > noise * noise; i++) {
        if (self->keys[i].height <= limit && i != lowest) {
            gz_simplex other = *simplex;
            const double missed_by = take_face(self, i, &other);
            if (missed_by < least) {
                least = missed_by;
                *simplex = other;
            }
        }
    }
}

/* A sharpened answer is only locally the best, so it must be as good as the best yet seen. */
static bool try_shortcut(const polytope *self, int lowest, gz_simplex *simplex) {
    gz_simplex trial;
    take_lowest(self, lowest, &trial);
    if (!gz_sharpen(self->pair, simplex->distance - self->pair->noise, &trial)) {
        return false;
    }
    *simplex = trial;
    return true;
}

bool gz_epa(const gz_difference *pair, gz_simplex *simplex) {
    if (!inflate(pair, simplex)) {
        gz_locate_on_a(simplex);
        return true;
    }
    polytope self;
    self.pair = pair;
    simplex->distance =
        -gz_dot(simplex->normal, gz_difference_support(pair, simplex->normal).point);
    double rough = pair->curved ? close_share * pair->size : 0;
    for (bool sound = start(&self, simplex); sound && self.corner_count < MOST_CORNERS;) {
        const int lowest = lowest_face(&self);
        const gz_vec3 normal = self.faces[lowest].normal;
        const gz_support next = gz_difference_support(pair, normal);
        const double depth = gz_dot(normal, next.point), error = depth - self.faces[lowest].height;
        if (error <= pair->tolerance) {
            take_lowest(&self, lowest, simplex);
            gz_conclude_search(pair, simplex);
            return true;
        }
        if (-depth > simplex->distance) {
            simplex->distance = -depth;
            simplex->normal = normal;
        }
        if (error <= rough) {
            if (try_shortcut(&self, lowest, simplex)) {
                return true;
            }
            rough = 0.05 * error;
        }
        sound = expand(&self, lowest, &next);
    }
    return false;
}
