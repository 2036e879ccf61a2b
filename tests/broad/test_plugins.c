/* Every bundled broad phase against a plain double loop, on awkward boxes that keep changing. */
#include "support/testing.h"

#include "base/cpu.h"
#include "collision/broad/driver.h"
#include "host/attribute.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_BOXES = 9000,
};

typedef struct scene {
    uint64_t seed;
    graze_box boxes[MOST_BOXES];
    size_t count;
    uint32_t next_id;
    bool gaps; /* In the ids. */
    void (*shape)(struct scene *self, size_t index, double low[3], double size[3]);
} scene;

static double draw(scene *self, double low, double high) {
    return random_between(&self->seed, low, high);
}

static void cloud(scene *self, size_t index, double low[3], double size[3]) {
    (void)index;
    const double side = cbrt(3.0 * (double)self->count);
    for (int k = 0; k < 3; k++) {
        low[k] = draw(self, -side / 2, side / 2);
        size[k] = draw(self, 0.5, 1.5);
    }
}

static void dense(scene *self, size_t index, double low[3], double size[3]) {
    cloud(self, index, low, size);
    for (int k = 0; k < 3; k++) {
        low[k] *= 0.6;
    }
}

static void line(scene *self, size_t index, double low[3], double size[3]) {
    (void)index;
    low[1] = draw(self, 0, (double)self->count);
    size[1] = 1;
}

static void plane(scene *self, size_t index, double low[3], double size[3]) {
    cloud(self, index, low, size);
    low[0] *= 2;
    low[1] *= 2;
    low[2] = index % 2 ? 0.0 : -0.0;
    size[2] = 0;
}

static void rods(scene *self, size_t index, double low[3], double size[3]) {
    for (size_t k = 0; k < 3; k++) {
        low[k] = k == index % 3 ? 0 : draw(self, 0, 100);
        size[k] = k == index % 3 ? 100 : 0.2;
    }
}

static void lattice(scene *self, size_t index, double low[3], double size[3]) {
    (void)self;
    for (int k = 0; k < 3; k++, index /= 9) {
        low[k] = (double)(k < 2 ? index % 9 : index) - 4;
        size[k] = 1;
    }
}

static void points(scene *self, size_t index, double low[3], double size[3]) {
    cloud(self, index, low, size);
    for (int k = 0; k < 3; k++) {
        low[k] = floor(low[k]);
        size[k] = 0;
    }
}

static void every_scale(scene *self, size_t index, double low[3], double size[3]) {
    (void)index;
    const double scale = pow(10, floor(draw(self, -42, 37)));
    for (int k = 0; k < 3; k++) {
        low[k] = scale * draw(self, 1, 2) * (k == 1 ? -1 : 1);
        size[k] = scale * draw(self, 0, 0.5);
    }
}

static void giants(scene *self, size_t index, double low[3], double size[3]) {
    cloud(self, index, low, size);
    for (size_t k = 0; k < 3; k++) {
        if (index % 101 == k || index % 257 == 5) {
            low[k] = -FLT_MAX;
            size[k] = 2.0 * FLT_MAX;
        } else if (index % 7 == 0) {
            size[k] *= 5;
        }
    }
}

static void far_apart(scene *self, size_t index, double low[3], double size[3]) {
    cloud(self, index, low, size);
    for (int k = 0; k < 3; k++) {
        low[k] += index % 2 ? 8e6 : -3e5;
    }
}

/* Seven clouds, far apart on every axis, so that space is folded. */
static void clusters(scene *self, size_t index, double low[3], double size[3]) {
    cloud(self, index, low, size);
    for (size_t k = 0; k < 3; k++) {
        low[k] = 0.6 * low[k] + 977.0 * (double)((index % 7 + 1) * (k + 2) % 7) - 2000;
        size[k] *= index % 97 == k ? 60 : 1; /* Across several folds. */
    }
}

static void strays(scene *self, size_t index, double low[3], double size[3]) {
    cloud(self, index, low, size);
    for (int k = 0; k < 3 && index % 20 < 2; k++) {
        low[k] = (k == 1 ? -1 : 1) * pow(1.3, (double)(index / 20 % 90)) + draw(self, 0, 1);
    }
}

/* A cloud within a cloud within a cloud, each of boxes ten times smaller. */
static void nested(scene *self, size_t index, double low[3], double size[3]) {
    cloud(self, index, low, size);
    for (int k = 0; k < 3; k++) {
        low[k] *= 0.6 * pow(10, (double)(index % 4));
        size[k] *= pow(10, (double)(index % 4));
    }
}

static void place(scene *self, size_t index) {
    double low[3] = {0}, size[3] = {0};
    self->shape(self, index, low, size);
    for (int k = 0; k < 3; k++) {
        self->boxes[index].min[k] = (float)low[k];
        self->boxes[index].max[k] = (float)(low[k] + size[k]);
    }
}

static void add_box(scene *self, size_t index) {
    self->next_id += self->gaps && self->next_id > 100 && draw(self, 0, 1) < 0.1 ? 2U : 1U;
    self->boxes[index] = (graze_box){.id = self->next_id - 1};
    place(self, index);
}

static void shift_box(graze_box *box, int axis, double distance) {
    box->min[axis] += (float)distance;
    box->max[axis] += (float)distance;
}

/* The events in which a box does what it did in the pass before. */
static void keep_moving(scene *self, char event, size_t index) {
    graze_box *box = &self->boxes[index];
    const int axis = (int)(index / 7 % 3);
    const double way = index / 3 % 2 ? 1 : -1;
    const float size = fminf(box->max[axis] - box->min[axis], 1e30F);
    if (strchr("swEN", event) || (event == 'p' && index % 5 == 0)) {
        shift_box(box, axis, draw(self, -0.003, 0.003));
    }
    if (strchr("qQzen", event) && index % 9 == 2) {
        shift_box(box, axis, way * (event == 'z' ? 0.02 : draw(self, -0.002, 0.002)) * size);
    }
    if (event == 'Q' && draw(self, 0, 1) < 0.002) {
        box->max[axis] -= size / 2; /* Its old bounds still hold it. */
    }
    if (event == 'c') {
        shift_box(box, axis, 0.005 * way);
    }
    if ((event == 'w' && index % 300 == 9) || (event == 'o' && index == 11) ||
        (event == 'b' && (index % 70 == 3 || draw(self, 0, 1) < 0.001))) {
        shift_box(box, axis, 0.3 * way);
    }
}

/* Each letter of a script is one pass: what happens to the boxes before it. */
static void change(scene *self, char event) {
    for (size_t i = 0; i < self->count; i++) {
        graze_box *box = &self->boxes[i];
        const double chance = draw(self, 0, 1);
        const double step = event == 't' ? 0.003 : 0.2;
        if (event == 'J' || (event == 'j' && chance < 0.04)) {
            place(self, i);
        } else if (event == 'M' || event == 't' || (event == 'm' && chance < 0.04) ||
                   (event == 'h' && chance < 0.4)) {
            const int k = (int)draw(self, 0, 3);
            shift_box(box, k, draw(self, -step, step) * (chance < 0.01 ? 50 : 1));
        } else if (event == 'F' || (event == 'f' && chance < 0.04)) {
            box->flags = (draw(self, 0, 1) < 0.3 ? GRAZE_BOX_STATIC : 0) |
                         (uint32_t)draw(self, 0, 3) << GRAZE_BOX_SET_SHIFT;
        } else if (event == 'r' && chance < 0.03) {
            add_box(self, i);
        } else if ((event == 'd' && chance < 0.03) || (event == 'D' && chance < 0.7)) {
            *box = self->boxes[--self->count];
        } else {
            keep_moving(self, event, i);
        }
    }
    if (event == 'e' || event == 'E') {
        self->boxes[(size_t)draw(self, 0, (double)self->count - 1)] = self->boxes[self->count - 1];
        self->count--;
    }
    for (size_t i = 0; i < (event == 'a' ? 20U : event == 'n' || event == 'N' ? 3U : 0U); i++) {
        add_box(self, self->count++);
    }
    self->count = event == '0' ? 0 : self->count - (event == 'x' ? 13 : 0);
}

static bool is_owed(const graze_box *a, const graze_box *b) {
    for (int k = 0; k < 3; k++) {
        if (a->min[k] > b->max[k] || b->min[k] > a->max[k]) {
            return false;
        }
    }
    const uint32_t set = a->flags >> GRAZE_BOX_SET_SHIFT;
    return !(a->flags & b->flags & GRAZE_BOX_STATIC) &&
           !(set && set == b->flags >> GRAZE_BOX_SET_SHIFT);
}

static int by_ids(const void *first, const void *second) {
    const graze_pair *p = first, *q = second;
    return p->a != q->a ? (p->a > q->a) - (p->a < q->a) : (p->b > q->b) - (p->b < q->b);
}

static int by_start(const void *first, const void *second) {
    const graze_box *p = first, *q = second;
    return (p->min[0] > q->min[0]) - (p->min[0] < q->min[0]);
}

typedef GZ_ARRAY(graze_pair) pair_list;

static void find_owed(const scene *self, pair_list *owed) {
    static graze_box boxes[MOST_BOXES];
    memcpy(boxes, self->boxes, self->count * sizeof *boxes);
    qsort(boxes, self->count, sizeof *boxes, by_start);
    assert_true(gz_array_resize(owed, 0));
    for (const graze_box *a = boxes, *end = boxes + self->count; a < end; a++) {
        for (const graze_box *b = a + 1; b < end && b->min[0] <= a->max[0]; b++) {
            if (is_owed(a, b)) {
                const graze_pair pair = {a->id < b->id ? a->id : b->id,
                                         a->id < b->id ? b->id : a->id};
                assert_true(gz_array_push(owed, pair));
            }
        }
    }
    qsort(owed->items, owed->count, sizeof *owed->items, by_ids);
}

typedef struct entrant {
    const char *name, *attribute, *value;
    gz_runtime runtime;
    gz_broad_driver *driver;
} entrant;

static void open_entrant(entrant *self, trial *setting, uint32_t threads, graze_simd simd) {
    const gz_class *class;
    assert_ok(graze_context_set_threads(setting->context, threads));
    assert_ok(gz_runtime_open(&self->runtime, setting->context));
    self->runtime.simd = simd < self->runtime.simd ? simd : self->runtime.simd;
    assert_ok(gz_find_class(setting->context->registry, &self->runtime.report, self->name, &class));
    if (!class) {
        assert_string_equal(self->name, "BulletCollisionDetection"); /* It alone is optional. */
        return;
    }
    void *attributes = gz_alloc(1, class->about.instance_size);
    memcpy(attributes, class->defaults, class->about.instance_size);
    if (self->attribute) {
        gz_parsing parsing = {0};
        assert_ok(gz_parse_attribute(gz_find_attribute(&class->about, self->attribute), self->value,
                                     attributes, &parsing));
    }
    assert_ok(gz_broad_driver_create(&self->runtime, class, attributes, &self->driver));
    gz_free(attributes);
}

static void check_entrant(const entrant *self, const scene *now, const pair_list *owed,
                          const char *when) {
    const graze_pair *pairs;
    size_t count;
    assert_ok(gz_broad_driver_find_pairs(self->driver, now->boxes, now->count, &pairs, &count));
    if (count != owed->count || memcmp(pairs, owed->items, count * sizeof *pairs) != 0) {
        fail_msg("%s at SIMD level %u found %zu pairs of %zu among %zu boxes, with \"%s\" to go",
                 self->name, self->runtime.simd, count, owed->count, now->count, when);
    }
}

static const entrant bundled[] = {
    {.name = "AutoBroadPhase"},
    {.name = "TreeBroadPhase"},
    {.name = "SweepBroadPhase"},
    {.name = "SpatialHashBroadPhase"},
    {.name = "ParallelBruteForceBroadPhase"},
    {.name = "BruteForceDetection"},
    {.name = "DirectSAP"},
    {.name = "IncrSAP", .attribute = "axis", .value = "z"},
    {.name = "THMPGSpatialHashing"},
    {.name = "BulletCollisionDetection"},
    {.name = "BulletCollisionDetection", .attribute = "useSAP", .value = "1"},
    {.name = "BulletCollisionDetection", .attribute = "useSimpleBroadPhase", .value = "1"},
};

enum {
    ALGORITHMS = 5, /* The first so many run at every SIMD level. */
    ALL_NAMES = GZ_COUNT(bundled),
};

static void play(void *shape, size_t count, const char *script, size_t names, uint32_t threads) {
    static scene now;
    now = (scene){
        .seed = count + strlen(script), .count = count, .gaps = strlen(script) % 2, .shape = shape};
    for (size_t i = 0; i < count; i++) {
        add_box(&now, i);
    }
    trial *setting = open_trial();
    entrant entrants[ALL_NAMES + 2 * ALGORITHMS];
    size_t total = 0;
    for (size_t i = 0; i < names; i++) {
        for (graze_simd simd = i < ALGORITHMS ? 0 : 2; simd <= 2; simd++) {
            entrants[total] = bundled[i];
            open_entrant(&entrants[total++], setting, threads, simd);
        }
    }
    pair_list owed = {0};
    for (; *script; script++) {
        change(&now, *script);
        find_owed(&now, &owed);
        for (size_t i = 0; i < total; i++) {
            if (entrants[i].driver) {
                check_entrant(&entrants[i], &now, &owed, script);
            }
        }
    }
    for (size_t i = 0; i < total; i++) {
        gz_broad_driver_free(entrants[i].driver);
        gz_runtime_close(&entrants[i].runtime);
    }
    gz_array_free(&owed);
    close_trial(setting);
}

static void pairs_are_exact_on(void **shape) {
    play(*shape, 300, ".MMm.jdarFfmhJDa0aaaam", ALL_NAMES, 1);
    play(*shape, 1100, ".ttttmjjmtMJfdhttt", ALGORITHMS - 1, 1);
    play(*shape, 1600, ".mtttMMjmMMfrhtttMm", 1, 1);
}

static void pairs_are_exact_at_every_count_around_a_vector_or_a_node(void **state) {
    (void)state;
    const size_t counts[] = {0, 1, 2, 7, 8, 15, 16, 17, 31, 33, 48, 49, 64, 65, 255, 256, 257};
    for (size_t i = 0; i < GZ_COUNT(counts); i++) {
        play(dense, counts[i], ".Mmjda", ALGORITHMS, 1);
    }
}

static void pairs_are_exact_on_several_threads(void **state) {
    (void)state;
    play(dense, 8500, ".ttMmjF", ALGORITHMS - 1, 3);
    play(giants, 4200, ".JM", ALGORITHMS, 2);
    play(rods, 4200, ".MF", 2, 2);
    play(clusters, 8500, ".jmdjMMMhj", 1, 2);
}

static void pairs_stay_exact_while_a_few_boxes_jump_for_long(void **state) {
    (void)state;
    play(cloud, 2100, ".jjrrddaajjjjjjjjjjjjjjjjjjjjM", 1, 1);
    play(cloud, 400, ".jjjjjjjjjjjjjjrrrrrrrrddddaaaajjjjjjjjjjjjjjjjjjjjM", 2, 1);
    play(giants, 2200, ".jjmmfjrjdjajjjjjjjjjjjMMMj.jj", 1, 1);
    play(clusters, 2200, ".jjmmfjrjdjajjjjjjjjjjjMMMj.jj", 1, 1);
}

static void pairs_stay_exact_while_a_pile_trembles_for_long(void **state) {
    (void)state;
    play(dense, 900, ".ttttttttttttttttttttttttttttmtttjtttftttattttttttttttttttttttttMtttt", 1, 1);
}

/* A script of odd length has gaps in its ids. */
static void pairs_stay_exact_while_boxes_move_slowly(void **state) {
    (void)state;
    const char *script = "..ssssssssswwwwfswpppppsccccccccccccccccccccccccwwwoopppppppppMsss";
    for (size_t skipped = 0; skipped < 2; skipped++) {
        play(cloud, 701, script + skipped, 1, 1);
        play(dense, 900, script + skipped, 1, 1);
    }
    play(dense, 900, ".ssssEsssNsssssENsssss", 1, 1);
    play(plane, 700, script, 1, 1);
    play(far_apart, 700, script, 1, 1);
    play(dense, 8501, ".sswpp", 1, 2);
}

static void pairs_stay_exact_while_the_same_few_boxes_move(void **state) {
    (void)state;
    const char *script = "..oooo.ooobbbbbbbbdbbrbabbfbobbb.bMoobb";
    play(dense, 900, script, 3, 1);
    play(giants, 900, script + 1, 1, 1);
    play(dense, 8500, ".bbob", 1, 3);
}

/* So many pairs rest that the host replaces the mover's where they stand. */
static void pairs_stay_exact_while_one_box_crosses_a_sleeping_pile(void **state) {
    (void)state;
    const char *script = "..oooooooooooo.oooxoooaooojoooMoooo";
    play(dense, 2500, script, 2, 1);
    play(dense, 3100, script + 1, 1, 2);
}

static void pairs_stay_exact_while_some_boxes_tremble_among_sleepers(void **state) {
    (void)state;
    const char *script = "..qqqqqQeQnzzzeennzzzzxzzQfqoqqsqqqaqrqdqpppQpqqq";
    play(nested, 2301, script, 1, 1);
    play(nested, 600, script + 1, 1, 1);
    play(cloud, 2200, script + 1, 1, 1);
    play(nested, 8193, ".qqqQzenf", 1, 2);
}

static void pairs_stay_exact_while_the_last_boxes_come_and_go(void **state) {
    (void)state;
    const char *script = "..xxbxoxaaxabxdxraaab";
    for (size_t skipped = 0; skipped < 2; skipped++) {
        play(dense, 520, script + skipped, 2, 1);
        play(dense, 2070, script + skipped, 2, 1);
    }
    play(dense, 2300, ".jxxoxdo.dodxxaxdd.oxxxMxo", 2, 1);
    play(dense, 8800, ".xbxmx", 1, 3);
}

#define ON(shape)                                                                                  \
    { "pairs_are_exact_on_" #shape, pairs_are_exact_on, NULL, NULL, (void *)(shape) }

int main(void) {
    const struct CMUnitTest tests[] = {
        ON(cloud),
        ON(dense),
        ON(line),
        ON(plane),
        ON(rods),
        ON(lattice),
        ON(points),
        ON(every_scale),
        ON(giants),
        ON(far_apart),
        ON(clusters),
        ON(strays),
        ON(nested),
        cmocka_unit_test(pairs_are_exact_at_every_count_around_a_vector_or_a_node),
        cmocka_unit_test(pairs_are_exact_on_several_threads),
        cmocka_unit_test(pairs_stay_exact_while_a_few_boxes_jump_for_long),
        cmocka_unit_test(pairs_stay_exact_while_a_pile_trembles_for_long),
        cmocka_unit_test(pairs_stay_exact_while_boxes_move_slowly),
        cmocka_unit_test(pairs_stay_exact_while_the_same_few_boxes_move),
        cmocka_unit_test(pairs_stay_exact_while_one_box_crosses_a_sleeping_pile),
        cmocka_unit_test(pairs_stay_exact_while_some_boxes_tremble_among_sleepers),
        cmocka_unit_test(pairs_stay_exact_while_the_last_boxes_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
