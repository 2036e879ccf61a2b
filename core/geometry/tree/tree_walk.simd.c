/* Walks two trees together, a pack of eight against a pack of eight.
 *
 * All pairs of packs at one stage of the walk are at the same two levels. They are gathered and
 * tested in batches, which keeps the loops long and their branches easy to predict. */
#include "geometry/tree/tree_overlap.h"

#include <float.h>

enum {
    TABLE_SIZE = GZ_TREE_WIDTH * GZ_TREE_WIDTH,
    MEETING_BATCH = 64,
};

#define FIRST_COLUMN 0x0101010101010101U
#define DIAGONAL 0x8040201008040201U
#define ABOVE_DIAGONAL 0x0080C0E0F0F8FCFEU
/* One tree descends alone while the squared size of its nodes is this many times the other's. */
#define LOPSIDED 8.0F

/* Two packs, and the lanes of each that are still in play. */
typedef struct meeting {
    uint32_t a, b;
    uint8_t rows, columns;
} meeting;

typedef struct stage {
    uint32_t level_a, level_b;
    bool shared_out; /* Its meetings have been dealt among the slices. */
} stage;

typedef struct walk {
    gz_overlap_terms terms;
    gz_overlap_terms touching; /* The same with no reach. Set only if there are cones. */
    const gz_tree_search *search;
    const gz_tree *a, *b;
    uint32_t dealt;
    size_t count;
    gz_element_pair results[GZ_MOST_VISITED];
} walk;

static void spread_matrix(gz_lanes3 turn[3], gz_lanes3 width[3], gz_mat3 matrix) {
    for (int i = 0; i < 3; i++) {
        turn[i] = gz_splat3(matrix.row[i]);
        width[i] = gz_abs3(turn[i]);
    }
}

static bool is_aligned(const walk *self) {
    return self->a->volume == GZ_VOLUME_AABB && !self->search->a_in_b;
}

static void set_terms(walk *self) {
    const gz_tree_search *search = self->search;
    gz_overlap_terms *terms = &self->terms;
    /* Rounding keeps the order of aligned boxes, so only the place where they meet matters. */
    double rounding = 4 * (gz_min(self->a->magnitude, self->b->magnitude) + search->reach);
    if (!is_aligned(self)) {
        const gz_pose pose = search->a_in_b ? *search->a_in_b : GZ_POSE_IDENTITY;
        const gz_mat3 turn = gz_quat_matrix(pose.rotation);
        spread_matrix(terms->turn, terms->width, turn);
        spread_matrix(terms->turn_back, terms->width_back, gz_mat3_transpose(turn));
        terms->shift = gz_splat3(pose.position);
        rounding = 32 * (self->a->magnitude + self->b->magnitude + gz_length(pose.position) +
                         search->reach);
    }
    terms->reach = gz_splat((float)(search->reach + FLT_EPSILON * rounding));
    terms->reach_squared = terms->reach * terms->reach + FLT_MIN;
    terms->rounding = gz_splat((float)(FLT_EPSILON * rounding));
    if (search->cones_a) {
        self->touching = *terms;
        self->touching.reach_squared = terms->rounding * terms->rounding + FLT_MIN;
    }
}

static uint32_t rows_of(uint64_t table) {
    table |= table >> 4;
    table |= table >> 2;
    table |= table >> 1;
    /* The product gathers a column's bits in the top byte. */
    return (uint32_t)(((table & FIRST_COLUMN) * 0x0102040810204080U) >> 56);
}

/* Keeps the boxes that face each other or overlap. */
static uint64_t cull_by_cones(const walk *self, uint32_t a, uint32_t b, uint64_t table) {
    const gz_tree_search *search = self->search;
    const gz_box_pack *of_a = &self->a->boxes[a], *of_b = &self->b->boxes[b];
    const uint64_t facing = gz_facing_table(&self->terms, of_a, &search->cones_a[a], rows_of(table),
                                            of_b, &search->cones_b[b], search->two_sided);
    const uint32_t doubtful = rows_of(table & ~facing);
    return doubtful
               ? table & (facing | gz_turned_boxes_table(&self->touching, of_a, doubtful, of_b))
               : table;
}

static uint64_t volumes_table(const walk *self, uint32_t a, uint32_t rows, uint32_t b) {
    switch (self->a->volume) {
    case GZ_VOLUME_OBB:
        return gz_oriented_boxes_table(&self->terms, &self->a->volumes[a], rows,
                                       &self->b->volumes[b]);
    case GZ_VOLUME_SPHERE:
        return gz_spheres_table(&self->terms, &self->a->volumes[a], rows, &self->b->volumes[b]);
    default:
        return gz_turned_boxes_table(&self->terms, &self->a->boxes[a], rows, &self->b->boxes[b]);
    }
}

/* Fills a table for each meeting, and keeps those with a hit. Returns how many are left. */
GZ_INLINE size_t test_each(const walk *self, stage at, meeting *meetings, size_t count,
                           uint64_t *tables, bool aligned) {
    const gz_tree_level levels[] = {self->a->levels[at.level_a], self->b->levels[at.level_b]};
    const gz_tree_level *level_a = levels, *level_b = levels + 1;
    const gz_box_pack *boxes_a = self->a->boxes, *boxes_b = self->b->boxes;
    const bool alone = !self->search->b;
    const uint64_t own_pairs = at.level_a ? ABOVE_DIAGONAL | DIAGONAL : ABOVE_DIAGONAL;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const meeting met = meetings[i];
        const uint32_t a = level_a->first + met.a, b = level_b->first + met.b;
        const uint32_t rows = met.rows & gz_live_lanes(level_a, met.a);
        uint64_t table = aligned || is_aligned(self)
                             ? gz_aligned_boxes_table(&self->terms, boxes_a + a, rows, boxes_b + b)
                             : volumes_table(self, a, rows, b);
        table &= FIRST_COLUMN * (met.columns & gz_live_lanes(level_b, met.b));
        table &= alone && a == b ? own_pairs : UINT64_MAX;
        table =
            !aligned && table && self->search->cones_a ? cull_by_cones(self, a, b, table) : table;
        meetings[kept] = met;
        tables[kept] = table;
        kept += table != 0;
    }
    return kept;
}

/* Apart from the rest of the walk, the loop of aligned boxes keeps its constants in registers. */
static __attribute__((noinline)) size_t test_aligned(const walk *self, stage at, meeting *meetings,
                                                     size_t count, uint64_t *tables) {
    return test_each(self, at, meetings, count, tables, true);
}

static bool flush_results(walk *self) {
    const gz_tree_search *search = self->search;
    const size_t count = self->count;
    self->count = 0;
    if (search->swapped || !search->b) {
        for (size_t i = 0; i < count; i++) {
            const gz_element_pair pair = self->results[i];
            const bool swap = search->b || pair.a > pair.b;
            self->results[i] = (gz_element_pair){swap ? pair.b : pair.a, swap ? pair.a : pair.b};
        }
    }
    return !count || search->visit(search->context, self->results, count);
}

static bool report_elements(walk *self, const meeting *meetings, const uint64_t *tables,
                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t *rows = self->a->order + (size_t)meetings[i].a * GZ_TREE_WIDTH;
        const uint32_t *columns = self->b->order + (size_t)meetings[i].b * GZ_TREE_WIDTH;
        gz_element_pair *next = self->results + self->count;
        for (uint64_t table = tables[i]; table; table &= table - 1) {
            const uint32_t bit = (uint32_t)__builtin_ctzll(table);
            *next++ = (gz_element_pair){rows[bit / GZ_TREE_WIDTH], columns[bit % GZ_TREE_WIDTH]};
        }
        self->count = (size_t)(next - self->results);
        if (self->count + TABLE_SIZE >= GZ_MOST_VISITED && !flush_results(self)) {
            return false;
        }
    }
    return true;
}

static stage stage_after(const walk *self, stage at) {
    const float spread_a = self->a->levels[at.level_a].spread;
    const float spread_b = self->b->levels[at.level_b].spread;
    const bool a_waits = !at.level_a || (at.level_b && spread_b > LOPSIDED * spread_a);
    const bool b_waits = !at.level_b || (at.level_a && spread_a > LOPSIDED * spread_b);
    return (stage){at.level_a - !a_waits, at.level_b - !b_waits, at.shared_out};
}

/* Appends the meetings below this one, and returns the end of the list. */
static meeting *descend(meeting *next, meeting met, uint64_t table, stage at, stage below) {
    const uint32_t first_a = met.a * GZ_TREE_WIDTH, first_b = met.b * GZ_TREE_WIDTH;
    if (below.level_b == at.level_b) {
        for (uint32_t row = 0; row < GZ_TREE_WIDTH; row++, table >>= GZ_TREE_WIDTH) {
            *next = (meeting){first_a + row, met.b, 0xFF, (uint8_t)table};
            next += (uint8_t)table != 0;
        }
    } else if (below.level_a == at.level_a) {
        for (uint32_t column = 0; column < GZ_TREE_WIDTH; column++, table >>= 1) {
            const uint8_t rows = (uint8_t)rows_of(table & FIRST_COLUMN);
            *next = (meeting){met.a, first_b + column, rows, 0xFF};
            next += rows != 0;
        }
    } else {
        for (; table; table &= table - 1) {
            const uint32_t bit = (uint32_t)__builtin_ctzll(table);
            *next++ =
                (meeting){first_a + bit / GZ_TREE_WIDTH, first_b + bit % GZ_TREE_WIDTH, 0xFF, 0xFF};
        }
    }
    return next;
}

/* Keeps this slice's share. Every slice sees the same meetings in the same order up to here. */
static size_t deal(walk *self, meeting *meetings, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        meetings[kept] = meetings[i];
        kept += self->dealt++ % self->search->slices == self->search->slice;
    }
    return kept;
}

static bool visit_stage(walk *self, stage at, meeting *meetings, size_t count) {
    if (!at.shared_out && at.level_a + at.level_b <= 2) {
        count = deal(self, meetings, count);
        at.shared_out = true;
    }
    uint64_t tables[MEETING_BATCH + TABLE_SIZE];
    count = is_aligned(self) && !self->search->cones_a
                ? test_aligned(self, at, meetings, count, tables)
                : test_each(self, at, meetings, count, tables, false);
    if (at.level_a + at.level_b == 0) {
        return report_elements(self, meetings, tables, count);
    }
    const stage below = stage_after(self, at);
    meeting children[MEETING_BATCH + TABLE_SIZE], *next = children;
    for (size_t i = 0; i < count; i++) {
        next = descend(next, meetings[i], tables[i], at, below);
        if (next - children >= MEETING_BATCH || i + 1 == count) {
            if (!visit_stage(self, below, children, (size_t)(next - children))) {
                return false;
            }
            next = children;
        }
    }
    return true;
}

bool GZ_KERNEL(gz_tree_walk)(const gz_tree_search *search) {
    walk self;
    self.search = search;
    self.a = search->a;
    self.b = search->b ? search->b : search->a;
    self.dealt = 0;
    self.count = 0;
    set_terms(&self);
    const stage top = {self.a->depth - 1, self.b->depth - 1, search->slices < 2};
    return visit_stage(&self, top, &(meeting){0, 0, 0xFF, 0xFF}, 1) && flush_results(&self);
}
