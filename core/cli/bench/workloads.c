/* A workload is a pure function of the box's number and the frame. A typical box is one unit wide.
 */
#include "cli/bench/workloads.h"

#include "base/hash.h"
#include "base/status.h"

#include <math.h>

typedef struct moment {
    uint64_t seed;
    uint32_t index, count;
    double frame;
} moment;

typedef struct extent {
    double centre[3], size[3];
} extent;

/* In [0, 1): the same for the same seed, subject and purpose. */
static double chance_of(const moment *now, uint32_t subject, uint32_t purpose) {
    const uint64_t key = gz_splitmix64((uint64_t)subject << 32 | purpose) + now->seed;
    return (double)(gz_splitmix64(key) >> 11) * 0x1p-53;
}

static double chance(const moment *now, uint32_t purpose) {
    return chance_of(now, now->index, purpose);
}

/* Boxes that fly straight at up to `speed` a frame on each axis, and bounce off a room's walls. */
static extent in_room(const moment *now, double width, double height, double speed) {
    extent box;
    for (uint32_t k = 0; k < 3; k++) {
        const double side = k == 1 ? height : width;
        const double flown =
            side * chance(now, k) + speed * (2 * chance(now, 3 + k) - 1) * now->frame;
        box.centre[k] = fabs(remainder(flown, 2 * side));
        box.size[k] = 0.6 + 0.8 * chance(now, 6 + k);
    }
    return box;
}

static extent gas(const moment *now) {
    const double side = cbrt(7.0 * now->count);
    return in_room(now, side, side, 0.05);
}

/* From grit to boulders, on a floor. */
static extent rubble(const moment *now) {
    const double side = cbrt(30.0 * now->count);
    extent box = in_room(now, side, side / 4, 0.03);
    for (int k = 0; k < 3; k++) {
        box.size[k] *= fmin(0.1 / pow(1 - chance(now, 9), 0.65), side / 5);
    }
    return now->index ? box : (extent){{side / 2, 0, side / 2}, {side, 1, side}};
}

/* Ten layers deep, quivering and slowly settling. Ids are scattered over it. */
static extent pile(const moment *now) {
    const uint32_t row = (uint32_t)ceil(sqrt(now->count / 10.0));
    const uint32_t site = (uint32_t)(now->index * UINT64_C(2654435761) % now->count);
    const uint32_t cell[3] = {site % row, site / row / row, site / row % row};
    extent box;
    for (uint32_t k = 0; k < 3; k++) {
        const double quiver = 0.005 * sin(2.3 * now->frame + 7 * chance(now, 3 + k));
        const double settling = 0.0006 * (chance(now, 9 + k) - 0.5) * now->frame;
        box.centre[k] = 0.96 * cell[k] + 0.4 * chance(now, k) + quiver + settling;
        box.size[k] = 1 + 0.4 * chance(now, 6 + k);
    }
    return box;
}

/* Each box is awake for 25 frames of every 1,250. */
static extent sleepy(const moment *now) {
    moment own = *now;
    const double clock = now->frame + floor(1250 * chance(now, 9));
    own.frame = 25 * floor(clock / 1250) + fmin(fmod(clock, 1250), 25);
    return in_room(&own, sqrt(now->count / 1.5), 5, 0.08);
}

/* Dense swarms of unequal size, far apart. */
static extent swarms(const moment *now) {
    const moment leader = {now->seed + 1, (uint32_t)pow(32, chance(now, 9)), 0, now->frame};
    const double side = cbrt(1000.0 * now->count), spread = cbrt(0.5 * now->count / leader.index);
    const extent core = in_room(&leader, side, side, 0.1);
    extent box = in_room(now, spread, spread, 0.04);
    for (uint32_t k = 0; k < 3; k++) {
        box.centre[k] += core.centre[k] + spread * chance(now, 10 + k);
    }
    return box;
}

/* The triangles of a rolled-up, waving cloth, in mesh order. */
static extent cloth(const moment *now) {
    const uint32_t width = (uint32_t)ceil(sqrt(now->count / 8.0)), quad = now->index / 2;
    const uint32_t corners[3][2] = {{0, 0}, {1, 1}, {now->index % 2, 1 - now->index % 2}};
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < 3; i++) {
        const uint32_t along = quad / width + corners[i][0], across = quad % width + corners[i][1];
        const double angle = sqrt(8.0 * along + 100), wave = sin(0.2 * across + 0.08 * now->frame);
        const double radius = angle / 4 + 0.6 * wave;
        const double point[3] = {radius * cos(angle) + 0.5 * across, radius * sin(angle),
                                 0.87 * across - 0.5 * radius * cos(angle)};
        for (int k = 0; k < 3; k++) {
            low[k] = fmin(low[k], point[k]);
            high[k] = fmax(high[k], point[k]);
        }
    }
    extent box;
    for (int k = 0; k < 3; k++) {
        box.centre[k] = (low[k] + high[k]) / 2;
        box.size[k] = high[k] - low[k];
    }
    return box;
}

static extent teleport(const moment *now) {
    return gas(&(moment){now->seed + (uint64_t)now->frame, now->index, now->count, 0});
}

static extent line(const moment *now) {
    extent box = in_room(now, 1, 2.0 * now->count, 0.05);
    box.centre[0] = box.centre[2] = 0;
    return box;
}

static extent diagonal(const moment *now) {
    extent box = line(now);
    box.centre[0] = box.centre[2] = box.centre[1];
    return box;
}

static extent plane(const moment *now) {
    extent box = in_room(now, sqrt(3.0 * now->count), 1, 0.05);
    box.centre[1] = box.size[1] = 0;
    return box;
}

/* As long as the world, along all three axes. */
static extent rods(const moment *now) {
    const double side = 2.0 * now->count;
    extent box = in_room(now, side, side, 0.05);
    box.centre[now->index % 3] = side / 2;
    box.size[now->index % 3] = side;
    return box;
}

/* Fifty times as long as they are thick, along all three axes. */
static extent straws(const moment *now) {
    const double side = cbrt(2500.0 * now->count);
    extent box = in_room(now, side, side, 0.05);
    box.size[now->index % 3] *= 50;
    return box;
}

/* Cubes that touch exactly, and drift as one. */
static extent lattice(const moment *now) {
    const uint32_t row = (uint32_t)ceil(cbrt(now->count - 0.5)), site = now->index;
    const uint32_t cell[3] = {site % row, site / row % row, site / row / row};
    return (extent){{cell[0] + now->frame / 4, cell[1], cell[2]}, {1, 1, 1}};
}

static extent points(const moment *now) {
    extent box = gas(now);
    memset(box.size, 0, sizeof box.size);
    return box;
}

static extent giant(const moment *now) {
    return now->index ? gas(now) : (extent){.size = {1e9, 1e9, 1e9}};
}

/* Two clouds so far from the origin, and from each other, that floats barely resolve a box. */
static extent distant(const moment *now) {
    extent box = gas(&(moment){now->seed, now->index, (now->count + 1) / 2, now->frame});
    for (int k = 0; k < 3; k++) {
        box.centre[k] += now->index % 2 ? 1e6 : -1e6;
    }
    return box;
}

/* The boxes are dealt into equal groups, which stand anywhere in a cube of this side. */
static extent in_groups(const moment *now, uint32_t groups, extent (*box_at)(const moment *now),
                        double side) {
    const uint32_t group = now->index % groups;
    extent box = box_at(&(moment){now->seed + group, now->index / groups,
                                  (now->count + groups - 1) / groups, now->frame});
    for (uint32_t k = 0; k < 3; k++) {
        box.centre[k] += side * chance_of(now, group, 20 + k);
    }
    return box;
}

/* Twenty clouds, thousands of times their size apart. */
static extent clusters(const moment *now) {
    return in_groups(now, 20, gas, 1e5);
}

/* Piles of forty boxes, scattered over a plain. */
static extent islands(const moment *now) {
    const uint32_t groups = now->count / 40 + 1;
    extent box = in_groups(now, groups, pile, 100 * sqrt(groups));
    box.centre[1] -= 100 * sqrt(groups) * chance_of(now, now->index % groups, 21);
    return box;
}

/* One box in twenty has left the cloud, by anything up to a million units. */
static extent strays(const moment *now) {
    extent box = gas(now);
    const double reach = chance(now, 10) < 0.05 ? pow(1e6, chance(now, 11)) : 0;
    for (uint32_t k = 0; k < 3; k++) {
        box.centre[k] += reach * (2 * chance(now, 12 + k) - 1);
    }
    return box;
}

/* One box in fifty flies through sleepers, by several times its size in a frame. */
static extent bullets(const moment *now) {
    const double side = cbrt(3.0 * now->count);
    return in_room(now, side, side, chance(now, 9) < 0.02 ? 4 : 0);
}

/* A gas that moves fifty times as slowly. */
static extent haze(const moment *now) {
    return gas(&(moment){now->seed, now->index, now->count, now->frame / 50});
}

/* One box wanders through a pile that sleeps. */
static extent visitor(const moment *now) {
    return now->index ? pile(&(moment){now->seed, now->index, now->count, 0})
                      : in_room(now, sqrt(now->count / 10.0), 10, 0.1);
}

/* Clouds within clouds, over four orders of magnitude. A fifth of the boxes tremble. */
static extent tremors(const moment *now) {
    const double side = cbrt(1.5 * now->count), scale = pow(1e4, chance(now, 9));
    const double swing = chance(now, 10) < 0.2 ? 0.002 : 0;
    extent box = in_room(now, side, side, 0);
    for (uint32_t k = 0; k < 3; k++) {
        box.centre[k] += swing * sin(2.3 * now->frame + 7 * chance(now, 11 + k)) - side / 2;
        box.centre[k] *= scale;
        box.size[k] *= scale;
    }
    return box;
}

struct gz_workload {
    const char *name;
    extent (*box_at)(const moment *now);
    double dwindling; /* The share of the boxes that come and go. */
};

static const gz_workload workloads[] = {
    {"gas", gas, 0},           {"rubble", rubble, 0},   {"pile", pile, 0},
    {"sleepy", sleepy, 0},     {"swarms", swarms, 0},   {"cloth", cloth, 0},
    {"teleport", teleport, 0}, {"line", line, 0},       {"diagonal", diagonal, 0},
    {"plane", plane, 0},       {"rods", rods, 0},       {"straws", straws, 0},
    {"lattice", lattice, 0},   {"points", points, 0},   {"giant", giant, 0},
    {"distant", distant, 0},   {"tide", gas, 0.6},      {"trickle", sleepy, 0.02},
    {"clusters", clusters, 0}, {"islands", islands, 0}, {"strays", strays, 0},
    {"bullets", bullets, 0},   {"haze", haze, 0},       {"visitor", visitor, 0},
    {"tremors", tremors, 0},
};

const char *gz_workload_name(size_t index) {
    return index < GZ_COUNT(workloads) ? workloads[index].name : NULL;
}

const gz_workload *gz_find_workload(const char *name) {
    for (size_t i = 0; i < GZ_COUNT(workloads); i++) {
        if (strcmp(name, workloads[i].name) == 0) {
            return &workloads[i];
        }
    }
    return NULL;
}

size_t gz_make_frame(const gz_recipe *recipe, uint32_t frame, graze_box *boxes) {
    const gz_workload *kind = recipe->workload;
    moment now = {recipe->seed << 32 | recipe->seed >> 32, 0, recipe->boxes, frame};
    const size_t count = (size_t)(now.count * (1 - kind->dwindling * fabs(sin(0.2 * frame))));
    for (; now.index < count; now.index++) {
        const extent box = kind->box_at(&now);
        graze_box *made = &boxes[now.index];
        *made = (graze_box){.id = now.index};
        for (int k = 0; k < 3; k++) {
            made->min[k] = (float)(box.centre[k] - box.size[k] / 2);
            made->max[k] = (float)(box.centre[k] + box.size[k] / 2);
        }
    }
    return count;
}
