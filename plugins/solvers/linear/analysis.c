/* The symbolic phase: the tree of fronts, and where each number lives. */
#include "cholesky.h"

#include "ordering.h"

#include <stdlib.h>

/* Below this many multiplications, threads cost more than they save. */
static const double least_shared_work = 4e6;
/* A branch may have this much more than one thread's share of the work. */
static const double branch_excess = 1.25;

/* The elimination tree, on columns in the chosen order. */
typedef struct column_tree {
    gz_arena arena;
    int count;
    int *order, *parent, *below;
    int *pivots;               /* Of the front that a column ends; 0 if it has been merged. */
    int *owner;                /* The column that ends its front. */
    int *first_child, *next;   /* Among columns, and later among fronts. */
    uint32_t *original, *mark; /* The matrix's row at each final position; and scratch. */
} column_tree;

static graze_status start_tree(column_tree *tree, const gz_block_matrix *matrix) {
    ordering chosen;
    GZ_TRY(choose_ordering(&tree->arena, matrix, &chosen));
    const size_t count = matrix->rows;
    tree->count = (int)count;
    tree->order = chosen.order;
    tree->parent = chosen.parent;
    tree->below = chosen.below;
    GZ_NEED(tree->pivots = GZ_NEW(&tree->arena, int, 4 * (count + 1)));
    tree->owner = tree->pivots + count + 1;
    tree->first_child = tree->owner + count + 1;
    tree->next = tree->first_child + count + 1;
    GZ_NEED(tree->original = GZ_NEW(&tree->arena, uint32_t, 2 * count));
    tree->mark = tree->original + count;
    return GRAZE_OK;
}

/* Links the columns that still end a front to the fronts above them. Roots hang from `count`. */
static void link_children(column_tree *tree) {
    for (int j = 0; j <= tree->count; j++) {
        tree->first_child[j] = -1;
    }
    for (int j = tree->count - 1; j >= 0; j--) {
        if (tree->owner[j] == j) {
            const int parent = tree->parent[j] < 0 ? tree->count : tree->owner[tree->parent[j]];
            tree->parent[j] = parent;
            tree->next[j] = tree->first_child[parent];
            tree->first_child[parent] = j;
        }
    }
}

/* A child joins its parent's front if the zeros that this adds cost less than passing on its
 * update matrix (Ashcraft and Grimes 1989). */
static void try_merging(column_tree *tree, int child, int parent) {
    const double rows = tree->pivots[parent] + tree->below[parent], own = tree->below[child];
    if (tree->pivots[child] && tree->pivots[child] * (rows * rows - own * own) <= own * own + 16) {
        tree->pivots[parent] += tree->pivots[child];
        tree->pivots[child] = 0;
    }
}

static void merge_columns(column_tree *tree) {
    for (int j = 0; j < tree->count; j++) {
        tree->owner[j] = j;
        tree->pivots[j] = 1;
    }
    link_children(tree);
    for (int j = 0; j < tree->count; j++) {
        int tallest = tree->first_child[j];
        for (int child = tallest; child >= 0; child = tree->next[child]) {
            tallest = tree->below[child] > tree->below[tallest] ? child : tallest;
        }
        if (tallest >= 0) {
            try_merging(tree, tallest, j);
        }
        for (int child = tree->first_child[j]; child >= 0; child = tree->next[child]) {
            try_merging(tree, child, j);
        }
    }
    tree->owner[tree->count] = tree->count;
    for (int j = tree->count - 1; j >= 0; j--) {
        tree->owner[j] = tree->pivots[j] ? j : tree->owner[tree->parent[j]];
    }
    link_children(tree);
}

static int deepest_first(const column_tree *tree, int column) {
    while (tree->first_child[column] >= 0) {
        column = tree->first_child[column];
    }
    return column;
}

/* Numbers the fronts in postorder. `mark` takes the front that each column ends. */
static void number_fronts(factor *self, column_tree *tree) {
    uint32_t position = 0;
    int j = deepest_first(tree, tree->count);
    for (uint32_t index = 0; j != tree->count; index++) {
        tree->mark[j] = index;
        front *at = &self->fronts[index];
        *at = (front){.first = position,
                      .below = (uint32_t)tree->below[j],
                      .parent = GZ_NONE,
                      .first_child = GZ_NONE,
                      .next_sibling = GZ_NONE,
                      .first_descendant = index};
        position += (uint32_t)tree->pivots[j];
        uint32_t *link = &at->first_child;
        for (int child = tree->first_child[j]; child >= 0; child = tree->next[child]) {
            *link = tree->mark[child];
            self->fronts[*link].parent = index;
            link = &self->fronts[*link].next_sibling;
        }
        if (at->first_child != GZ_NONE) {
            at->first_descendant = self->fronts[at->first_child].first_descendant;
        }
        j = tree->next[j] >= 0 ? deepest_first(tree, tree->next[j]) : tree->parent[j];
    }
    for (j = 0; j < tree->count; j++) {
        const uint32_t index = tree->mark[tree->owner[j]];
        position = self->fronts[index].first + self->fronts[index].pivots++;
        self->position[tree->order[j]] = position;
        self->front_at[position] = index;
        tree->original[position] = (uint32_t)tree->order[j];
    }
}

static graze_status make_fronts(factor *self, column_tree *tree, const gz_block_matrix *matrix) {
    size_t rows = 0;
    for (int j = 0; j < tree->count; j++) {
        self->front_count += tree->pivots[j] > 0;
        rows += tree->pivots[j] > 0 ? (size_t)tree->below[j] : 0;
    }
    gz_arena *arena = &self->arena;
    GZ_NEED(self->fronts = GZ_NEW(arena, front, self->front_count));
    GZ_NEED(self->position = GZ_NEW(arena, uint32_t, self->size));
    GZ_NEED(self->front_at = GZ_NEW(arena, uint32_t, self->size));
    GZ_NEED(self->rows = GZ_NEW(arena, uint32_t, rows));
    GZ_NEED(self->places = GZ_NEW(arena, uint32_t, rows));
    GZ_NEED(self->carried = GZ_NEW(arena, double, 3 * rows));
    GZ_NEED(self->entries = GZ_NEW(arena, front_entry,
                                   (matrix->starts[self->size] + self->size) / 2 + LOOK_AHEAD));
    number_fronts(self, tree);
    return GRAZE_OK;
}

static int compare_rows(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Adds a row from `end` on, unless it is listed. Returns whether it did. */
static bool note_row(uint32_t *rows, uint32_t count, uint32_t *mark, uint32_t row, uint32_t end) {
    if (row < end || (mark[row] < count && rows[mark[row]] == row)) {
        return false;
    }
    mark[row] = count;
    rows[count] = row;
    return true;
}

/* A front's rows are those of its columns in the matrix, and those of its children. Afterwards
 * `mark` holds the index of each in the front. */
static void list_rows(factor *self, const front *at, column_tree *tree,
                      const gz_block_matrix *matrix) {
    uint32_t *rows = self->rows + at->rows, *mark = tree->mark, count = 0;
    const uint32_t end = at->first + at->pivots;
    for (uint32_t column = at->first; column < end; column++) {
        const uint32_t *span = matrix->starts + tree->original[column];
        for (uint32_t e = span[0]; e < span[1]; e++) {
            count += note_row(rows, count, mark, self->position[matrix->columns[e]], end);
        }
    }
    for (uint32_t c = at->first_child; c != GZ_NONE; c = self->fronts[c].next_sibling) {
        for (uint32_t i = 0; i < self->fronts[c].below; i++) {
            count += note_row(rows, count, mark, self->rows[self->fronts[c].rows + i], end);
        }
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    for (uint32_t i = 0; i < at->pivots + count; i++) {
        mark[i < at->pivots ? at->first + i : rows[i - at->pivots]] = i;
    }
}

static void place_entries(factor *self, front *at, const column_tree *tree,
                          const gz_block_matrix *matrix) {
    for (uint32_t column = 0; column < at->pivots; column++) {
        const uint32_t *span = matrix->starts + tree->original[at->first + column];
        for (uint32_t e = span[0]; e < span[1]; e++) {
            const uint32_t row = self->position[matrix->columns[e]];
            if (row >= at->first + column) {
                self->entries[at->entries + at->entry_count++] = (front_entry){
                    e, 3 * column * at->height + place_in_column(at, tree->mark[row])};
            }
        }
    }
    for (uint32_t c = at->first_child; c != GZ_NONE; c = self->fronts[c].next_sibling) {
        const front *child = &self->fronts[c];
        at->work += child->work;
        for (size_t i = child->rows; i < child->rows + child->below; i++) {
            self->places[i] = tree->mark[self->rows[i]];
        }
    }
}

static graze_status lay_out_fronts(factor *self, column_tree *tree, const gz_block_matrix *matrix) {
    size_t rows = 0, entries = 0, panels = 0;
    for (front *at = self->fronts; at < self->fronts + self->front_count; at++) {
        at->top = padded(3 * at->pivots);
        /* An odd number of cache lines to a column keeps a row from crowding one cache set. */
        at->height = (at->top + padded(3 * at->below)) | ROW_GROUP;
        const size_t size = 3 * (size_t)at->pivots * at->height;
        GZ_NEED(size < UINT32_MAX);
        const double p = at->pivots, q = at->below;
        at->work = 13.5 * p * (q * q + p * q + p * p / 3) + 40 * (p + q) * (p + q);
        at->rows = rows;
        at->entries = entries;
        at->panel = panels;
        list_rows(self, at, tree, matrix);
        place_entries(self, at, tree, matrix);
        rows += at->below;
        entries += at->entry_count;
        panels += size;
        self->scratch_size = size > self->scratch_size ? size : self->scratch_size;
        self->tallest = at->height > self->tallest ? at->height : self->tallest;
    }
    GZ_NEED(self->panels = GZ_NEW(&self->arena, double, panels));
    return GRAZE_OK;
}

/* Moves the heaviest branch from `first` on to the place `to`. */
static void move_heaviest(factor *self, uint32_t first, uint32_t to) {
    uint32_t *branches = self->branches;
    for (uint32_t i = first; i < self->branch_count; i++) {
        if (self->fronts[branches[i]].work > self->fronts[branches[to]].work) {
            const uint32_t lighter = branches[to];
            branches[to] = branches[i];
            branches[i] = lighter;
        }
    }
}

/* Cuts off the largest subtrees that are small enough to share out. */
static graze_status find_branches(factor *self) {
    GZ_NEED(self->branches = GZ_NEW(&self->arena, uint32_t, self->front_count));
    GZ_NEED(self->in_branch = GZ_NEW(&self->arena, bool, self->front_count));
    double total = 0;
    for (uint32_t i = 0; i < self->front_count; i++) {
        total += self->fronts[i].parent == GZ_NONE ? self->fronts[i].work : 0;
    }
    const uint32_t threads = gz_pool_threads(self->pool);
    if (threads == 1 || total < least_shared_work) {
        return GRAZE_OK;
    }
    for (uint32_t i = self->front_count; i-- > 0;) {
        const front *at = &self->fronts[i];
        self->in_branch[i] = at->work <= branch_excess * total / threads;
        if (self->in_branch[i] && (at->parent == GZ_NONE || !self->in_branch[at->parent])) {
            self->branches[self->branch_count++] = i;
        }
    }
    if (self->branch_count > 2) { /* The pool starts on its tasks from both ends. */
        move_heaviest(self, 0, 0);
        move_heaviest(self, 1, self->branch_count - 1);
    }
    return GRAZE_OK;
}

static size_t update_size(const front *at) {
    return 3 * (size_t)at->below * update_height(at);
}

/* Fronts at even and at odd depths keep their updates on two stacks, which grow towards each
 * other. Returns the end of the space that these fronts use from `start`. */
static size_t stack_updates(factor *self, const uint32_t *side, uint32_t first, uint32_t end,
                            bool in_branch, size_t start) {
    size_t used[2] = {0, 0}, space = 0;
    for (uint32_t i = first; i < end; i++) {
        front *at = &self->fronts[i];
        if (self->in_branch[i] != in_branch) {
            continue;
        }
        at->update = used[side[i]];
        used[side[i]] += update_size(at);
        space = used[0] + used[1] > space ? used[0] + used[1] : space;
        for (uint32_t c = at->first_child; c != GZ_NONE; c = self->fronts[c].next_sibling) {
            used[side[c]] -= self->in_branch[c] == in_branch ? update_size(&self->fronts[c]) : 0;
        }
    }
    for (uint32_t i = first; i < end; i++) {
        front *at = &self->fronts[i];
        if (self->in_branch[i] == in_branch) {
            at->update = start + (side[i] ? space - at->update - update_size(at) : at->update);
        }
    }
    return start + space;
}

static graze_status allocate_work(factor *self, uint32_t *side) {
    for (uint32_t i = self->front_count; i-- > 0;) {
        side[i] = self->fronts[i].parent != GZ_NONE && !side[self->fronts[i].parent];
    }
    size_t updates = stack_updates(self, side, 0, self->front_count, false, 0);
    for (uint32_t i = 0; i < self->branch_count; i++) {
        const uint32_t root = self->branches[i];
        updates =
            stack_updates(self, side, self->fronts[root].first_descendant, root + 1, true, updates);
    }
    gz_arena *arena = &self->arena;
    const size_t workers = self->branch_count ? gz_pool_threads(self->pool) : 1;
    const size_t numbers = 3 * (size_t)self->size + ROW_GROUP;
    GZ_NEED(self->updates = GZ_NEW(arena, double, updates + ROW_GROUP));
    GZ_NEED(self->scratch = GZ_NEW(arena, double, workers * self->scratch_size));
    GZ_NEED(self->inverse_pivots = GZ_NEW(arena, double, numbers));
    GZ_NEED(self->vector = GZ_NEW(arena, double, numbers));
    GZ_NEED(self->column = GZ_NEW(arena, double, workers * self->tallest));
    return GRAZE_OK;
}

static graze_status analyse_pattern(factor *self, column_tree *tree,
                                    const gz_block_matrix *matrix) {
    GZ_TRY(start_tree(tree, matrix));
    merge_columns(tree);
    GZ_TRY(make_fronts(self, tree, matrix));
    GZ_TRY(lay_out_fronts(self, tree, matrix));
    GZ_TRY(find_branches(self));
    return allocate_work(self, tree->mark);
}

graze_status analyse(factor *self, const gz_block_matrix *matrix) {
    if (self->pattern == matrix->pattern) {
        return GRAZE_OK;
    }
    gz_arena_free(&self->arena);
    *self = (factor){.size = matrix->rows, .pool = self->pool, .simd = self->simd};
    column_tree tree = {0};
    const graze_status status = analyse_pattern(self, &tree, matrix);
    gz_arena_free(&tree.arena);
    self->pattern = status == GRAZE_OK ? matrix->pattern : 0;
    return status;
}
