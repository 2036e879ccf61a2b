/* SpringForceField: springs that the scene lists, within a state or between two. */
#include "base/words.h"
#include "springs.h"

#include <string.h>

typedef struct listed {
    spring_set set;
    graze_reals records, lengths, stiffness, damping;
    graze_indices first_ends, second_ends;
    const char *tension_only, *enabled;
} listed;

static graze_status add_records(listed *self) {
    const gz_component *component = self->set.force.source;
    for (const double *n = self->records.values; n < self->records.values + self->records.count;
         n += 5) {
        if (!(n[0] >= 0 && n[1] >= 0 && n[0] < GZ_NONE && n[1] < GZ_NONE) || floor(n[0]) != n[0] ||
            floor(n[1]) != n[1]) {
            return gz_refuse(component, "a spring joins %g and %g, which are not both indices",
                             n[0], n[1]);
        }
        GZ_NEED(gz_array_push(&self->set.springs, (spring){(uint32_t)n[0], (uint32_t)n[1], n[2],
                                                           n[3], n[4], .tension_only = false}));
    }
    return GRAZE_OK;
}

/* A short list repeats its last value. */
static double value_for(graze_reals list, size_t index) {
    return list.count ? list.values[index < list.count ? index : list.count - 1] : 0;
}

static void next_flag(const char **list, bool *flag) {
    gz_word word;
    if (gz_next_word(list, &word)) {
        *flag = *word.text != '0' && *word.text != 'f' && *word.text != 'F';
    }
}

static graze_status add_lists(listed *self) {
    if (self->first_ends.count != self->second_ends.count) {
        return gz_refuse(self->set.force.source, "\"indices1\" has %zu points and \"indices2\" %zu",
                         self->first_ends.count, self->second_ends.count);
    }
    const char *tension_flags = self->tension_only, *enabled_flags = self->enabled;
    bool tension_only = false, enabled = true;
    for (size_t i = 0; i < self->first_ends.count; i++) {
        next_flag(&tension_flags, &tension_only);
        next_flag(&enabled_flags, &enabled);
        const spring each = {self->first_ends.values[i],    self->second_ends.values[i],
                             value_for(self->stiffness, i), value_for(self->damping, i),
                             value_for(self->lengths, i),   .tension_only = tension_only};
        GZ_NEED(!enabled || gz_array_push(&self->set.springs, each));
    }
    return GRAZE_OK;
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    listed *self = instance;
    return finish_springs(&self->set, engine,
                          self->records.count ? add_records(self) : add_lists(self));
}

static bool renumber(const gz_index_map *map, uint32_t *point) {
    *point = map ? map->now[*point] : *point;
    return *point != GZ_NONE;
}

/* A spring goes with either of its points. One of the lists is switched off, so that the lists
 * beside it stay in step. */
static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    (void)component;
    listed *self = instance;
    const gz_index_map *near = gz_point_map(remesh, self->set.force.state),
                       *far = gz_point_map(remesh, far_state(&self->set));
    if (self->records.count) {
        double *records = (double *)self->records.values, *next = records;
        for (const double *n = records; n < records + self->records.count; n += 5) {
            uint32_t a = (uint32_t)n[0], b = (uint32_t)n[1];
            if (renumber(near, &a) && renumber(far, &b)) {
                memcpy(next, (double[]){a, b, n[2], n[3], n[4]}, 5 * sizeof *next);
                next += 5;
            }
        }
        self->records.count = (size_t)(next - records);
        self->first_ends.count = self->second_ends.count = 0;
        return GRAZE_OK;
    }
    uint32_t *a = (uint32_t *)self->first_ends.values, *b = (uint32_t *)self->second_ends.values;
    char *flags = GZ_NEW(&engine->arena, char, 2 * self->first_ends.count + 1);
    GZ_NEED(flags);
    bool enabled = true;
    for (size_t i = 0; i < self->first_ends.count; i++) {
        next_flag(&self->enabled, &enabled);
        flags[2 * i] = enabled && renumber(near, &a[i]) && renumber(far, &b[i]) ? '1' : '0';
        flags[2 * i + 1] = ' ';
    }
    self->enabled = flags;
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(listed, __VA_ARGS__)
static const graze_attribute attributes[] = {
    SPRING_ATTRIBUTES(listed),
    ROW(records, "spring", GRAZE_REALS, NULL,
        "For each spring: its two points, stiffness, damping and rest length.", .width = 5),
    ROW(first_ends, "springsIndices1", GRAZE_INDICES, NULL, "Without \"spring\": the first ends.",
        .aliases = "indices1"),
    ROW(second_ends, "springsIndices2", GRAZE_INDICES, NULL, "Without \"spring\": the second ends.",
        .aliases = "indices2"),
    ROW(lengths, "lengths", GRAZE_REALS, "0", "Rest lengths. The last repeats.",
        .aliases = "length", .unit = "m"),
    ROW(stiffness, "stiffness", GRAZE_REALS, "100", "The last repeats.", .unit = "N/m"),
    ROW(damping, "damping", GRAZE_REALS, "5", "The last repeats.", .unit = "N s/m"),
    ROW(tension_only, "elongationOnly", GRAZE_TEXT, "0",
        "Flags: it never pushes. The last repeats."),
    ROW(enabled, "enabled", GRAZE_TEXT, "1", "Flags: it acts. The last repeats."),
    GZ_LACKING("filename", ""),
    GZ_LACKING("fileSprings", ""),
};

GZ_COMPONENT(
    listed_springs, listed, "SpringForceField",
    "StiffSpringForceField ParallelSpringForceField ParallelStiffSpringForceField",
    "Damped springs between listed points.", attributes, .role = GZ_ROLE_FORCE,
    .flags = GZ_ANY_TEMPLATE, .build = build_springs, .derive = derive, .remesh = remesh,
    .changeable = "spring lengths stiffness damping elongationOnly enabled rayleighStiffness");
