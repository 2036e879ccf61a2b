#include "lattice.h"

#include <string.h>

enum {
    MOST_POINTS = 20000000
};

static bool all_given(const gz_component *component, const char *const *names, size_t count) {
    size_t given = 0;
    for (size_t i = 0; i < count; i++) {
        given += gz_written(component, names[i]) != NULL;
    }
    if (given && given < count) {
        gz_warn(component, "\"%s\" and its kin count only when all %zu are given", names[0], count);
    }
    return given == count;
}

void apply_shorthands(lattice_settings *settings, const gz_component *component) {
    static const char *const counts[] = {"nx", "ny", "nz"};
    static const char *const bounds[] = {"xmin", "ymin", "zmin", "xmax", "ymax", "zmax"};
    if (all_given(component, counts, GZ_COUNT(counts))) {
        memcpy(settings->n, settings->each_n, sizeof settings->n);
    }
    if (all_given(component, bounds, GZ_COUNT(bounds))) {
        gz_store3(settings->min, gz_scale(gz_load3(settings->each_min), settings->scale));
        gz_store3(settings->max, gz_scale(gz_load3(settings->each_max), settings->scale));
    }
}

graze_status lay_out_lattice(lattice_settings *settings, const gz_component *component,
                             uint32_t halvings, gz_grid *grid) {
    double origin[3], spacing[3], total = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double size = settings->max[axis] - settings->min[axis];
        const double coarse = settings->cell_width > 0 ? ceil(fabs(size) / settings->cell_width)
                                                       : settings->n[axis] - 1;
        const double cells = ldexp(coarse, (int)halvings);
        total *= cells + 1;
        if (!(total <= MOST_POINTS) || !isfinite(size)) {
            return gz_refuse(component, "its grid is past the limit of 20 million points");
        }
        settings->n[axis] = (int32_t)coarse + 1;
        grid->points[axis] = (uint32_t)cells + 1;
        spacing[axis] = cells > 0 ? size / cells : size;
        const bool centred = cells == 0 && axis < 2;
        origin[axis] =
            centred ? (settings->max[axis] + settings->min[axis]) / 2 : settings->min[axis];
    }
    grid->origin = gz_load3(origin);
    grid->spacing = gz_load3(spacing);
    return GRAZE_OK;
}
