/* Measures a sample of the boxes. */
#include "common/survey.h"

#include <math.h>

enum {
    MOST_SAMPLES = 2048,
    OUTLIER_SHARE = 12, /* One sample in this many may be an outlier, at each end of an axis. */
    MOST_OUTLIERS = MOST_SAMPLES / OUTLIER_SHARE + 2,
};

#define LARGEST_SIZE 64.0   /* That counts in the mean, in sizes that few boxes exceed. */
#define SMALLEST_SHARE 1e-6 /* Of the extent: stands in for the size of points. */
#define WORTH_FOLDING 8.0   /* The least factor by which folding must shrink the world. */

typedef struct sample {
    float low[3][MOST_SAMPLES], size[3][MOST_SAMPLES];
    size_t count;
} sample;

/* Keeps the least `kept` of the values offered, in order. */
static void offer(float *least, size_t kept, float value) {
    size_t i = kept - 1;
    if (value < least[i]) {
        for (; i && value < least[i - 1]; i--) {
            least[i] = least[i - 1];
        }
        least[i] = value;
    }
}

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static axis_survey survey_axis(const float *low, const float *size, size_t count) {
    const size_t kept = smaller(count / OUTLIER_SHARE + 2, (count + 1) / 2);
    float first[MOST_OUTLIERS], last[MOST_OUTLIERS], largest[MOST_OUTLIERS];
    for (size_t i = 0; i < MOST_OUTLIERS; i++) {
        first[i] = last[i] = largest[i] = INFINITY;
    }
    for (size_t i = 0; i < count; i++) {
        offer(first, kept, low[i]);
        offer(last, kept, -low[i]);
        offer(largest, kept, -size[i]);
    }
    const double leeway = (-(double)last[kept - 1] - first[kept - 1]) / 2;
    const double start = greater(first[0], first[kept - 1] - leeway);
    const double extent = lesser(-last[0], leeway - last[kept - 1]) - start;
    const double most = lesser(extent, -LARGEST_SIZE * largest[kept - 1]);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += lesser(size[i], most);
    }
    const bool strays = extent > 0 && -(double)last[0] - first[0] > 2 * extent;
    return (axis_survey){start, extent, total / (double)count, strays};
}

/* Shortens the longest axes, as measured in boxes, until the world holds `volume` boxes. */
static void fold_axes(survey *found, double volume) {
    /* Unequal, so that a diagonal is not folded onto itself. */
    static const double skew[3] = {1.0, 1.1317, 0.8836};
    double length[3], whole = 1;
    for (int k = 0; k < 3; k++) {
        const axis_survey *axis = &found->axes[k];
        const double share = axis->extent > 0 ? axis->size / axis->extent : 1;
        whole *= length[k] = 1 / greater(share, SMALLEST_SHARE);
    }
    if (whole < WORTH_FOLDING * volume) {
        return;
    }
    const double shortest = lesser(length[0], lesser(length[1], length[2]));
    const double longest = greater(length[0], greater(length[1], length[2]));
    const double limit =
        greater(cbrt(volume), greater(sqrt(volume / shortest), volume / (whole / longest)));
    for (int k = 0; k < 3; k++) {
        if (length[k] > limit * skew[k]) {
            found->axes[k].extent *= limit * skew[k] / length[k];
            found->axes[k].folded = true;
        }
    }
}

/* Halves the cells along the axis where they hold the most boxes, until there are about as many
 * cells as samples or they are down to a few boxes each way. Returns their number. */
static size_t choose_cells(const survey *found, size_t samples, uint32_t cells[3]) {
    size_t total = 1;
    for (; total < samples && total < MOST_SAMPLES; total *= 2) {
        int best = -1;
        double finest = 0.25;
        for (int k = 0; k < 3; k++) {
            const axis_survey *axis = &found->axes[k];
            const double share = (axis->size / axis->extent + SMALLEST_SHARE) * cells[k];
            if (share < finest) {
                best = k;
                finest = share;
            }
        }
        if (best < 0) {
            break;
        }
        cells[best] *= 2;
    }
    return total;
}

static double measure_clumping(const survey *found, const sample *taken) {
    uint32_t cells[3] = {1, 1, 1};
    const size_t total = choose_cells(found, taken->count, cells);
    uint16_t population[MOST_SAMPLES];
    memset(population, 0, total * sizeof *population);
    double scale[3];
    for (int k = 0; k < 3; k++) {
        scale[k] = cells[k] > 1 ? cells[k] / found->axes[k].extent : 0;
    }
    size_t shared_cells = 0;
    for (size_t i = 0; i < taken->count; i++) {
        uint32_t cell = 0;
        for (int k = 0; k < 3; k++) {
            double along = (taken->low[k][i] - found->axes[k].start) * scale[k];
            if (found->axes[k].folded) {
                along = fabs(along - 2 * cells[k] * rint(along / (2 * cells[k])));
            }
            cell = cell * cells[k] + (uint32_t)greater(lesser(along, cells[k] - 1), 0);
        }
        shared_cells += population[cell]++;
    }
    const double pairs = 0.5 * (double)(taken->count * (taken->count - 1));
    return fmax(1, (double)(shared_cells * total) / fmax(pairs, 1));
}

survey survey_folded(const graze_box *boxes, size_t count, double room) {
    sample taken;
    taken.count = smaller(smaller(count, MOST_SAMPLES), (size_t)(4 * sqrt((double)count)));
    for (size_t i = 0; i < taken.count; i++) {
        const graze_box *box = &boxes[sample_place(i, count)];
        for (int k = 0; k < 3; k++) {
            taken.low[k][i] = box->min[k];
            taken.size[k][i] = box->max[k] - box->min[k];
        }
    }
    survey found;
    for (int k = 0; k < 3; k++) {
        found.axes[k] = survey_axis(taken.low[k], taken.size[k], taken.count);
    }
    fold_axes(&found, room * (double)count);
    found.clumping = measure_clumping(&found, &taken);
    return found;
}

survey survey_boxes(const graze_box *boxes, size_t count) {
    return survey_folded(boxes, count, INFINITY);
}
