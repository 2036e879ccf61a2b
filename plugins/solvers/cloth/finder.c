/* Searches the trees of paths, and tests the pairs of features that they give. */
#include "finder.h"

#include "world/pair_filter.h"

#include <string.h>

/* With fewer faces of cloth, a round takes less than it does to wake a thread. */
enum {
    FACES_WORTH_THREADS = 256
};

typedef struct pairing {
    party side_a;
    feature_kind kind_a;
    party side_b;
    feature_kind kind_b;
    bool (*test)(const impact_terms *terms, impact *found);
} pairing;

static const pairing pairings[] = {
    {CLOTH, VERTICES, OTHERS, PLANES, solid_impact},
    {CLOTH, FACES, OTHERS, SOLIDS, solid_impact},
    {CLOTH, VERTICES, OTHERS, FACES, vertex_face_impact},
    {OTHERS, VERTICES, CLOTH, FACES, vertex_face_impact},
    {CLOTH, EDGES, OTHERS, EDGES, edge_edge_impact},
    {CLOTH, VERTICES, CLOTH, FACES, vertex_face_impact},
    {CLOTH, EDGES, CLOTH, EDGES, edge_edge_impact},
};

/* An impact's key holds its pairing, then its two features. */
enum {
    FEATURE_BITS = 30
};

typedef struct pair_search {
    const pairing *kinds;
    const feature_set *a, *b;
    impact_terms terms;
    impact_list *found;
    uint32_t plane; /* The one being searched, which a search calls 0; else 0. */
    /* The last two models, and what holds between them. */
    const swept_model *model_a, *model_b;
    bool may_collide;
    double friction;
} pair_search;

static bool may_collide(pair_search *self, uint32_t vertex_a, uint32_t vertex_b) {
    const swept_model *a = owner_of_vertex(self->terms.paths, vertex_a);
    const swept_model *b = owner_of_vertex(self->terms.paths, vertex_b);
    if (a != self->model_a || b != self->model_b) {
        self->model_a = a;
        self->model_b = b;
        self->may_collide = (a == b || a->model->object != b->model->object) &&
                            gz_judge_pair(a->model, b->model) == GZ_PAIR_KEPT;
        self->terms.clearance = gz_min(a->clearance, b->clearance);
        self->friction = sqrt(gz_max(a->model->friction * b->model->friction, 0));
    }
    return self->may_collide;
}

typedef struct candidate {
    uint32_t vertex[4];
    gz_element_pair features;
} candidate;

/* Keeps the pairs that have a suspect vertex and share none. Constant widths unroll it. */
static inline __attribute__((always_inline)) size_t
filter_by_width(const pair_search *self, const gz_element_pair *pairs, size_t count,
                candidate *kept, uint32_t width_a, uint32_t width_b) {
    const bool *suspects = self->terms.paths->suspect;
    const uint32_t *of_a = self->a->vertices.items, *of_b = self->b->vertices.items;
    const uint32_t first_of_b = 4 - width_b, plane = self->plane;
    candidate *next = kept;
    for (size_t i = 0; i < count; i++) {
        const gz_element_pair pair = {pairs[i].a, pairs[i].b + plane};
        const uint32_t *a = of_a + (size_t)pair.a * width_a, *b = of_b + (size_t)pair.b * width_b;
        bool suspect = false, shared = false;
#pragma GCC unroll 4
        for (uint32_t k = 0; k < 4; k++) {
            const uint32_t vertex = k >= first_of_b ? b[k - first_of_b] : a[k < width_a ? k : 0];
            suspect |= suspects[vertex];
            shared |= k >= first_of_b && (vertex == a[0]) | (vertex == a[width_a - 1]);
            next->vertex[k] = vertex;
        }
        next->features = pair;
        next += suspect & !shared;
    }
    return (size_t)(next - kept);
}

static size_t filter_pairs(const pair_search *self, const gz_element_pair *pairs, size_t count,
                           candidate *kept) {
    switch (self->kinds->kind_b) {
    case EDGES:
        return filter_by_width(self, pairs, count, kept, 2, 2);
    case FACES:
        return filter_by_width(self, pairs, count, kept, 1, 3);
    case SOLIDS:
        return filter_by_width(self, pairs, count, kept, 3, 1);
    default:
        return filter_by_width(self, pairs, count, kept, 1, 1);
    }
}

static bool test_pairs(void *context, const gz_element_pair *pairs, size_t count) {
    pair_search *self = context;
    candidate kept[GZ_MOST_VISITED];
    count = filter_pairs(self, pairs, count, kept);
    for (const candidate *next = kept; next < kept + count; next++) {
        impact found;
        memcpy(found.vertex, next->vertex, sizeof found.vertex);
        if (!may_collide(self, found.vertex[0], found.vertex[3]) ||
            !self->kinds->test(&self->terms, &found)) {
            continue;
        }
        const uint64_t kind = (uint64_t)(self->kinds - pairings);
        found.key = (kind << FEATURE_BITS | next->features.a) << FEATURE_BITS | next->features.b;
        found.element[0] = self->a->elements.items[next->features.a];
        found.element[1] = self->b->elements.items[next->features.b];
        found.friction = self->friction;
        if (!gz_array_push(self->found, found)) {
            return false;
        }
    }
    return true;
}

static bool search_planes(pair_search *self, gz_tree_search search) {
    const path_set *paths = self->terms.paths;
    search.b = &self->a->tree;
    search.swapped = true;
    for (self->plane = search.slice; self->plane < self->b->count; self->plane += search.slices) {
        const uint32_t origin = self->b->vertices.items[self->plane];
        const gz_pose pose = {paths->end[origin], owner_of_vertex(paths, origin)->turns[1]};
        search.a_in_b = &pose;
        if (!gz_tree_find_below(&search)) {
            return false;
        }
    }
    return true;
}

static bool search_pairing(const impact_finder *self, const pairing *kinds, uint32_t slice,
                           impact_list *found) {
    const path_set *paths = self->paths;
    pair_search state = {kinds,
                         &paths->features[kinds->side_a][kinds->kind_a],
                         &paths->features[kinds->side_b][kinds->kind_b],
                         {.paths = paths, .closeness = self->closeness},
                         .found = found};
    const bool among_cloth = kinds->side_a == kinds->side_b;
    if (!state.a->count || !state.b->count || (among_cloth && !paths->cloth_meets_cloth)) {
        return true;
    }
    const gz_tree_search search = {.a = &state.a->tree,
                                   .b = state.a == state.b ? NULL : &state.b->tree,
                                   .reach = widened(&state.terms, paths->widest_clearance),
                                   .slice = slice,
                                   .slices = self->threads,
                                   .visit = test_pairs,
                                   .context = &state};
    return kinds->kind_b == PLANES ? search_planes(&state, search)
                                   : gz_tree_find_pairs(&search, paths->simd);
}

static void search_slice(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const impact_finder *self = context;
    finder_worker *output = &self->workers[task];
    output->found.count = 0;
    output->out_of_memory = false;
    for (size_t i = 0; i < GZ_COUNT(pairings); i++) {
        output->out_of_memory |=
            !search_pairing(self, &pairings[i], (uint32_t)task, &output->found);
    }
}

graze_status finder_create(impact_finder *self, gz_engine *engine, path_set *paths) {
    const uint32_t threads = paths->features[CLOTH][FACES].count >= FACES_WORTH_THREADS
                                 ? gz_pool_threads(engine->runtime.pool)
                                 : 1;
    self->paths = paths;
    self->pool = engine->runtime.pool;
    GZ_NEED(self->workers = gz_alloc_aligned(threads, sizeof *self->workers));
    memset(self->workers, 0, threads * sizeof *self->workers);
    self->threads = threads;
    return GRAZE_OK;
}

void finder_free(impact_finder *self) {
    for (uint32_t i = 0; i < self->threads; i++) {
        gz_array_free(&self->workers[i].found);
    }
    gz_free(self->workers);
    gz_array_free(&self->unsorted);
    gz_array_free(&self->found);
    gz_array_free(&self->keys);
}

static graze_status join_in_order(impact_finder *self) {
    self->unsorted.count = 0;
    for (uint32_t i = 0; i < self->threads; i++) {
        const finder_worker *output = &self->workers[i];
        GZ_NEED(!output->out_of_memory);
        for (size_t k = 0; k < output->found.count; k++) {
            GZ_NEED(gz_array_push(&self->unsorted, output->found.items[k]));
        }
    }
    const size_t count = self->unsorted.count;
    GZ_NEED(count <= UINT32_MAX && gz_array_reserve(&self->keys, 2 * count) &&
            gz_array_resize(&self->found, count));
    for (uint32_t i = 0; i < count; i++) {
        self->keys.items[i] = (gz_keyed){self->unsorted.items[i].key, i};
    }
    gz_sort_by_key(self->keys.items, self->keys.items + count, count);
    for (size_t i = 0; i < count; i++) {
        self->found.items[i] = self->unsorted.items[self->keys.items[i].index];
    }
    return GRAZE_OK;
}

graze_status finder_run(impact_finder *self, double closeness) {
    self->closeness = closeness;
    gz_parallel_for(self->pool, self->threads, search_slice, self);
    GZ_TRY(join_in_order(self));
    path_set *paths = self->paths;
    memset(paths->suspect, 0, paths->vertex_count * sizeof *paths->suspect);
    for (size_t i = 0; i < self->found.count; i++) {
        const uint32_t *vertex = self->found.items[i].vertex;
        paths->suspect[vertex[owner_of_vertex(paths, vertex[0])->side == CLOTH ? 0 : 3]] = true;
    }
    return GRAZE_OK;
}
