#include "cli/kit/cases.h"

#include "base/cpu.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

typedef enum layout {
    SCATTERED,
    LATTICE,
    POINTS,
    IDENTICAL,
    HUGE_BOX,
    MIXED_SIZES,
    RODS,
    ON_A_LINE,
    ON_A_PLANE,
    FAR_AWAY,
    STRAYS,
    TINY,
    EXTREMES,
    LAYOUTS,
} layout;

static const char *const layout_names[LAYOUTS] = {
    "scattered boxes",
    "boxes in a touching lattice",
    "points",
    "copies of a few boxes",
    "boxes, some as big as the world",
    "boxes of very different sizes",
    "long thin rods",
    "boxes on a line",
    "flat boxes on a plane",
    "boxes far from the origin",
    "boxes with a few strays far out",
    "tiny boxes around zero",
    "boxes up to the largest float",
};

typedef enum motion {
    DRIFTING,
    MOSTLY_RESTING,
    JUMPING,
    COUNT_CHANGES,
    FLAGGED,
    MOTIONS
} motion;

static const char *const motion_names[MOTIONS] = {"drifting", "mostly at rest", "new in each frame",
                                                  "with a count that changes",
                                                  "with gaps in the ids, static boxes and sets"};

static const size_t sizes[] = {2, 9, 70, 600, 2500};

/* For indices of 13 and of 16 bits. All but the last come after the three smallest sizes. */
static const struct wide_case {
    size_t size;
    motion how;
    uint32_t id_stride;
} wide_cases[] = {{70, FLAGGED, 1009}, {9000, DRIFTING, 3}, {70000, DRIFTING, 3}};

enum {
    FIRST_WIDE = 3 * LAYOUTS * MOTIONS,
    EARLY_WIDE = GZ_COUNT(wide_cases) - 1,
    FRAMES = 6,
    WIDE_FRAMES = 2
};

typedef struct maker {
    uint32_t id_stride; /* Where ids have gaps. */
    uint64_t seed;
    layout layout;
    size_t size;
    int axis;
} maker;

static float chance(maker *self) {
    self->seed = self->seed * 6364136223846793005U + 1442695040888963407U;
    return (float)(self->seed >> 40) * 0x1p-24F;
}

static float whole_below(maker *self, float limit) {
    return floorf(chance(self) * limit);
}

/* The low end and the length of box `index` on one axis. */
static void span(maker *self, size_t index, int axis, float scale, float *low, float *length) {
    const float side = ceilf(cbrtf((float)self->size));
    const bool main_axis = axis == self->axis, rare = index % 40 == 1;
    *low = (chance(self) - 0.5F) * 1.5F * side;
    *length = chance(self) + 0.25F;
    switch (self->layout) {
    case LATTICE:
    case POINTS:
        *low = whole_below(self, side) - floorf(side / 2);
        *length = self->layout == POINTS ? 0
                  : chance(self) < 0.1F  ? nextafterf(*low + 1, *low) - *low
                                         : 1;
        *low = *low == 0 && index % 2 ? -0.0F : *low;
        break;
    case IDENTICAL:
        *low = (float)(index % (size_t)(2 * side)) * 0.75F;
        *length = 1;
        break;
    case HUGE_BOX:
        *length = rare ? 2 * side * powf(1000, scale) : *length;
        *low = rare ? -*length / 2 : *low;
        break;
    case MIXED_SIZES:
        *length *= 0.001F * powf(3000, scale);
        break;
    case RODS:
        *length = axis == (int)(index % 3) ? 2 * side * *length : 0.1F;
        break;
    case ON_A_LINE:
        *low = main_axis ? chance(self) * (float)self->size : 0;
        break;
    case ON_A_PLANE:
        *low = main_axis ? 3 : *low * sqrtf(side);
        *length = main_axis ? 0 : *length;
        break;
    case FAR_AWAY:
        *low += main_axis ? -3e7F : 1e6F;
        break;
    case STRAYS:
        /* Two by two, on each side of every power of two at which a cell's index overflows. */
        if (index % 8 < 2) {
            const float far = ldexpf(index / 8 % 2 ? -1 : 1, 30 + (int)(index / 8 % 40));
            *low = main_axis || index / 8 % 3 ? far - fabsf(far) * (index % 2 ? 0x1p-22F : 0) : 0;
            *length = *low == 0 ? 1 : fabsf(far) * 0x1p-21F;
        }
        break;
    case TINY:
        *low *= self->axis ? 1e-20F : 1e-40F;
        *length *= self->axis ? 1e-20F : 1e-40F;
        break;
    case EXTREMES:
        *low = index % 3 ? *low / side * FLT_MAX : rare ? -FLT_MAX : *low;
        *length = rare ? INFINITY : index % 3 ? *length / side * (FLT_MAX / 2) : *length;
        break;
    default:
        break;
    }
}

static float finite_float(float value) {
    return fminf(fmaxf(value, -FLT_MAX), FLT_MAX);
}

static graze_box new_box(maker *self, size_t index) {
    graze_box box = {.id = (uint32_t)index};
    const float scale = chance(self);
    for (int axis = 0; axis < 3; axis++) {
        float length;
        span(self, index, axis, scale, &box.min[axis], &length);
        box.max[axis] = finite_float(box.min[axis] + length);
    }
    return box;
}

static void drift(maker *self, graze_box *box, float share) {
    for (int axis = 0; axis < 3; axis++) {
        const float step =
            (chance(self) - 0.5F) * share * (box->max[axis] / 2 - box->min[axis] / 2);
        box->min[axis] = finite_float(box->min[axis] + step);
        box->max[axis] = finite_float(box->max[axis] + step);
    }
}

static void move(maker *self, motion how, size_t frame, graze_box *boxes) {
    for (size_t i = 0; i < self->size; i++) {
        const float luck = chance(self);
        if (frame == 0 || how == JUMPING || luck < 0.01F) {
            boxes[i] = new_box(self, i);
        } else if (how == DRIFTING ? true : luck < (frame == 3 ? 0 : 0.1F)) {
            drift(self, &boxes[i], frame % 2 ? 0.05F : 0.8F);
        }
    }
}

static graze_status add_frame(maker *self, motion how, size_t frame, const graze_box *boxes,
                              gz_case *made) {
    static const size_t eighths[] = {4, 8, 3, 0, 7, 8};
    const size_t count = how == COUNT_CHANGES ? self->size * eighths[frame] / 8 : self->size;
    for (size_t i = 0; i < count; i++) {
        const size_t index = how == FLAGGED && frame > 3 ? count - 1 - i : i;
        graze_box box = boxes[index];
        if (how == FLAGGED) {
            box.id = box.id * self->id_stride + 5;
            box.flags = (index + frame / 3) % 4 == 0 ? GRAZE_BOX_STATIC : 0;
            box.flags |= (uint32_t)(index % 3) << GRAZE_BOX_SET_SHIFT;
        }
        GZ_NEED((how == FLAGGED && chance(self) < 0.05F) || gz_array_push(&made->boxes, box));
    }
    GZ_NEED(gz_array_push(&made->frame_ends, made->boxes.count));
    return GRAZE_OK;
}

size_t gz_case_count(void) {
    return GZ_COUNT(sizes) * LAYOUTS * MOTIONS + GZ_COUNT(wide_cases);
}

size_t gz_timed_case(void) {
    return FIRST_WIDE + EARLY_WIDE - 1;
}

graze_status gz_make_case(size_t number, uint64_t seed, gz_case *made, char *title, size_t room) {
    const struct wide_case *wide = number + 1 == gz_case_count() ? &wide_cases[EARLY_WIDE]
                                   : number - FIRST_WIDE < EARLY_WIDE
                                       ? &wide_cases[number - FIRST_WIDE]
                                       : NULL;
    number -= !wide && number > FIRST_WIDE ? EARLY_WIDE : 0;
    const motion how = wide ? wide->how : (motion)(number / LAYOUTS % MOTIONS);
    maker self = {.id_stride = wide ? wide->id_stride : 3,
                  .seed = seed * 0x9e3779b97f4a7c15U + number,
                  .layout = wide ? SCATTERED : (layout)(number % LAYOUTS),
                  .size = wide ? wide->size : sizes[number / LAYOUTS / MOTIONS]};
    chance(&self);
    self.axis = (int)whole_below(&self, 3);
    made->boxes.count = made->frame_ends.count = 0;
    made->batch = number % 3 ? 0 : 1 + self.size / 5;
    made->threads = number % 2 ? 3 : 1;
    made->simd = (graze_simd)whole_below(&self, (float)gz_widest_simd() + 1);
    snprintf(title, room, "%zu %s, %s", self.size, layout_names[self.layout], motion_names[how]);
    graze_box *boxes = gz_alloc(self.size, sizeof *boxes);
    graze_status status = boxes ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
    for (size_t frame = 0; frame < (wide ? WIDE_FRAMES : FRAMES) && status == GRAZE_OK; frame++) {
        move(&self, how, frame, boxes);
        status = add_frame(&self, how, frame, boxes, made);
    }
    gz_free(boxes);
    return status;
}

void gz_case_free(gz_case *trial) {
    gz_array_free(&trial->boxes);
    gz_array_free(&trial->frame_ends);
}
