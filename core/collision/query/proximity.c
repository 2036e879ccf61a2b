/* The nearest model to a shape or a node, and the models that one overlaps. */
#include "collision/query/target.h"

#include <stdlib.h>

enum {
    /* Up to this many models are each tried, as a tree would mostly offer others. */
    FEW_MODELS = 16
};

typedef struct seeker seeker;
struct seeker {
    const gz_question *question;
    const gz_target *subject;
    const gz_node *within,
        *outside; /* Where an answer must lie, and must not. Either may be null. */
    void (*visit)(seeker *self, const gz_target *target);
    double reach;
    const gz_target *group; /* Whose tree is being searched. */

    graze_distance nearest;
    bool swapped; /* The subject is the second of the answer. */
    gz_overlap_task *task;
    uint32_t number;
};

static void consider(seeker *self, const gz_target *target) {
    if (self->within || self->outside) {
        const gz_node *node = target->model->source->node;
        if ((self->within && !gz_node_within(node, self->within)) ||
            (self->outside && gz_node_within(node, self->outside))) {
            return;
        }
    }
    if (gz_is_asked_for(self->question, target)) {
        self->visit(self, target);
    }
}

static bool visit_box(void *context, uint32_t subject, uint32_t member) {
    (void)subject;
    seeker *self = context;
    consider(self, self->group + member);
    return true;
}

static void search_touching(seeker *self) {
    const gz_query_index *index = self->question->index;
    const gz_aabb box = gz_turned_box(self->subject, gz_own_box(self->subject), NULL);
    for (size_t i = 0; i < GZ_TARGET_GROUPS; i++) {
        if (index->groups[i].count) {
            self->group = index->targets.items + index->groups[i].first;
            GZ_KERNEL_FOR(self->question->simd, gz_tree_find_in_box)
            (&index->groups[i].tree, &box, visit_box, self);
        }
    }
}

static void search_scene(seeker *self) {
    const gz_query_index *index = self->question->index;
    const gz_target *subject = self->subject;
    const bool bounded = subject->placed.kind != GZ_PLANE;
    for (size_t i = bounded ? index->first_plane : 0; i < index->targets.count; i++) {
        consider(self, &index->targets.items[i]);
    }
    if (!bounded) {
        return;
    }
    if (self->reach == 0) {
        search_touching(self);
        return;
    }
    const gz_vec3 *axes = subject->placed.axes;
    gz_nearest_search search = {.box = gz_own_box(subject),
                                .turn = gz_mat3_transpose((gz_mat3){{axes[0], axes[1], axes[2]}}),
                                .shift = subject->placed.center,
                                .rounding = gz_target_rounding(subject),
                                .reach = &self->reach,
                                .visit = visit_box,
                                .context = self};
    for (size_t i = 0; i < GZ_TARGET_GROUPS; i++) {
        if (index->groups[i].count) {
            self->group = index->targets.items + index->groups[i].first;
            search.b = &index->groups[i].tree;
            GZ_KERNEL_FOR(self->question->simd, gz_tree_find_nearest)(&search);
        }
    }
}

static void search_from(seeker *self, gz_subject subject) {
    self->subject = subject.shape;
    if (subject.shape) {
        search_scene(self);
        return;
    }
    self->outside = subject.node;
    for (gz_target_cursor cursor = {.top = subject.node};
         (self->subject = gz_next_target(self->question->index, &cursor));) {
        search_scene(self);
    }
}

static void keep_nearest(seeker *self, const gz_target *target) {
    const gz_target *a = self->swapped ? target : self->subject,
                    *b = self->swapped ? self->subject : target;
    const gz_gap gap = gz_measure(self->question, a, b, self->reach);
    graze_distance *best = &self->nearest;
    const double distance = gap.between.distance;
    if (!gap.found || distance > best->distance ||
        (distance == best->distance &&
         (b->slot != best->models[1] ? b->slot > best->models[1] : a->slot > best->models[0]))) {
        return;
    }
    *best = (graze_distance){.distance = distance + 0.0,
                             .models = {a->slot, b->slot},
                             .elements = {gap.elements[0], gap.elements[1]}};
    gz_store3(best->a, gap.between.on_a);
    gz_store3(best->b, gap.between.on_b);
    gz_store3(best->normal, gz_add(gap.between.normal, gz_v3(0, 0, 0)));
    /* No box bounds the depth inside a mesh, so every model that overlaps is measured. */
    self->reach = gz_max(distance, 0);
}

static seeker seek_nearest(const gz_question *question, double reach) {
    return (seeker){.question = question,
                    .visit = keep_nearest,
                    .reach = reach,
                    .nearest = {.distance = INFINITY, .models = {GRAZE_NO_MODEL, GRAZE_NO_MODEL}}};
}

graze_distance gz_find_nearest(const gz_question *question, const gz_target *shape, double reach) {
    seeker self = seek_nearest(question, reach);
    self.subject = shape;
    search_scene(&self);
    return self.nearest;
}

/* Whether `a` has no more targets than `b`. It counts no further than the fewer. */
static bool has_fewer(const gz_query_index *index, const gz_node *a, const gz_node *b) {
    gz_target_cursor cursors[2] = {{.top = a}, {.top = b}};
    while (gz_next_target(index, &cursors[0])) {
        if (!gz_next_target(index, &cursors[1])) {
            return false;
        }
    }
    return true;
}

graze_distance gz_find_between(const gz_question *question, const gz_node *a, const gz_node *b,
                               double reach) {
    const gz_query_index *index = question->index;
    seeker self = seek_nearest(question, reach);
    self.swapped = gz_node_within(b, a) || (!gz_node_within(a, b) && !has_fewer(index, a, b));
    self.outside = self.swapped ? b : a;
    self.within = self.swapped ? a : b;
    const gz_target *others[FEW_MODELS + 1];
    size_t count = 0;
    for (gz_target_cursor cursor = {.top = self.within};
         count <= FEW_MODELS && (others[count] = gz_next_target(index, &cursor));) {
        count++;
    }
    for (gz_target_cursor cursor = {.top = self.outside};
         (self.subject = gz_next_target(index, &cursor));) {
        if (!gz_is_asked_for(question, self.subject)) {
            continue;
        }
        if (count > FEW_MODELS) {
            search_scene(&self);
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            consider(&self, others[i]);
        }
    }
    return self.nearest;
}

static void keep_overlap(seeker *self, const gz_target *target) {
    if (gz_targets_overlap(self->question, self->subject, target) &&
        !gz_array_push(&self->task->pairs, (graze_pair){self->number, target->slot})) {
        self->task->out_of_memory = true;
    }
}

static int compare_models(const void *left, const void *right) {
    const uint32_t a = ((const graze_pair *)left)->b, b = ((const graze_pair *)right)->b;
    return (a > b) - (a < b);
}

void gz_find_overlaps(const gz_question *question, gz_subject subject, uint32_t number,
                      gz_overlap_task *task) {
    const size_t first = task->pairs.count;
    seeker self = {.question = question, .visit = keep_overlap, .task = task, .number = number};
    search_from(&self, subject);
    if (task->pairs.count < first + 2) {
        return;
    }
    graze_pair *pairs = task->pairs.items;
    qsort(pairs + first, task->pairs.count - first, sizeof *pairs, compare_models);
    size_t kept = first + 1; /* Several models of a node may overlap the same one. */
    for (size_t i = kept; i < task->pairs.count; i++) {
        pairs[kept] = pairs[i];
        kept += pairs[i].b != pairs[kept - 1].b;
    }
    task->pairs.count = kept;
}
