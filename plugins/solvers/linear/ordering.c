/* Approximate minimum degree (Amestoy, Davis and Duff 1996), if it pays after one cut in half. */
#include "ordering.h"

#ifdef HAS_SUITESPARSE
#include <amd.h>
#include <camd.h>
#include <ldl.h>
#include <string.h>

/* Minimum degree tends to give one long chain, which threads cannot share. Two halves are worth
 * this much more work, in a matrix that has at least so much. */
static const double worth_of_halves = 1.2, least_halved_work = 2e4;

typedef struct graph {
    int count;
    int *starts, *neighbours;
} graph;

static graze_status start_ordering(gz_arena *arena, graph rows, ordering *self) {
    const size_t count = (size_t)rows.count;
    GZ_NEED(self->order = GZ_NEW(arena, int, 6 * count + 1));
    self->parent = self->order + count;
    self->below = self->parent + count;
    GZ_NEED(gz_allocation_allowed()); /* For SuiteSparse's own. */
    return GRAZE_OK;
}

static void find_tree(graph rows, ordering *self) {
    int *flags = self->below + rows.count, *inverse = flags + rows.count;
    ldl_symbolic(rows.count, rows.starts, rows.neighbours, inverse + rows.count, self->parent,
                 self->below, flags, self->order, inverse);
    self->work = 0;
    for (int j = 0; j < rows.count; j++) {
        self->work += (double)self->below[j] * self->below[j];
    }
}

/* Lists the rows that `start` reaches, nearest first, with levels from 1. Returns how many. */
static int breadth_first(graph rows, int start, int *queue, int *levels) {
    memset(levels, 0, (size_t)rows.count * sizeof *levels);
    int count = 0;
    queue[count++] = start;
    levels[start] = 1;
    for (int i = 0; i < count; i++) {
        for (int e = rows.starts[queue[i]]; e < rows.starts[queue[i] + 1]; e++) {
            if (!levels[rows.neighbours[e]]) {
                levels[rows.neighbours[e]] = levels[queue[i]] + 1;
                queue[count++] = rows.neighbours[e];
            }
        }
    }
    return count;
}

/* The middle level, as seen from an end of the graph, goes last (George and Liu 1978). */
static graze_status order_in_halves(graph rows, int start, ordering *self) {
    int *queue = self->parent, *levels = self->below;
    int count = breadth_first(rows, start, queue, levels);
    count = breadth_first(rows, queue[count - 1], queue, levels);
    const int middle = levels[queue[count / 2]];
    for (int row = 0; row < rows.count; row++) {
        levels[row] = levels[row] == middle;
    }
    GZ_NEED(camd_order(rows.count, rows.starts, rows.neighbours, self->order, NULL, NULL, levels) >=
            CAMD_OK);
    find_tree(rows, self);
    return GRAZE_OK;
}

graze_status require_ordering(const gz_component *component) {
    (void)component;
    return GRAZE_OK;
}

graze_status choose_ordering(gz_arena *arena, const gz_block_matrix *matrix, ordering *chosen) {
    GZ_NEED(matrix->starts[matrix->rows] < INT32_MAX / 2);
    const graph rows = {(int)matrix->rows, (int *)matrix->starts, (int *)matrix->columns};
    GZ_TRY(start_ordering(arena, rows, chosen));
    GZ_NEED(amd_order(rows.count, rows.starts, rows.neighbours, chosen->order, NULL, NULL) >=
            AMD_OK);
    find_tree(rows, chosen);
    if (chosen->work < least_halved_work) {
        return GRAZE_OK;
    }
    ordering halved;
    GZ_TRY(start_ordering(arena, rows, &halved));
    GZ_TRY(order_in_halves(rows, chosen->order[rows.count - 1], &halved));
    if (halved.work <= worth_of_halves * chosen->work) {
        *chosen = halved;
    }
    return GRAZE_OK;
}
#else
graze_status require_ordering(const gz_component *component) {
    return gz_refuse(component, "it needs SuiteSparse, which this Graze was built without" GZ_HINT
                                "CGLinearSolver and UncoupledConstraintCorrection do not");
}

graze_status choose_ordering(gz_arena *arena, const gz_block_matrix *matrix, ordering *chosen) {
    (void)arena, (void)matrix, (void)chosen;
    return GRAZE_BAD_INPUT;
}
#endif
