/* What every elastic force field is given: a material, a state and a topology. */
#pragma once

#include "dynamics/force.h"

typedef struct material {
    graze_reals young, poisson;
    gz_component *topology, *state;
} material;

/* For an instance with a material called `material`. */
#define BODY_ATTRIBUTES(instance)                                                                  \
    GZ_TOPOLOGY_LINK(instance, material.topology), GZ_STATE_LINK(instance, material.state)

#define MATERIAL_ATTRIBUTES(instance, default_young, default_poisson)                              \
    GRAZE_ATTRIBUTE(instance, material.young, "youngModulus", GRAZE_REALS, default_young,          \
                    "One value, or one for each element.", .unit = "Pa",                           \
                    .flags = GRAZE_NOT_NEGATIVE),                                                  \
        GRAZE_ATTRIBUTE(instance, material.poisson, "poissonRatio", GRAZE_REALS, default_poisson,  \
                        "One value, or one for each element; from 0 to just below 0.5."),          \
        BODY_ATTRIBUTES(instance)

graze_status check_material(const material *self, const gz_component *component);
/* Sets the force's source and state. */
graze_status find_body(material *self, gz_component *component, gz_state_kind kind, gz_force *force,
                       const gz_topology **topology);

/* Elements past the end of a list take its first value. */
static inline double value_for(graze_reals list, size_t element) {
    return list.values[element < list.count ? element : 0];
}

/* As in SOFA, a ratio out of range stands for the default. */
static inline double poisson_ratio_of(const material *self, size_t element) {
    const double ratio = value_for(self->poisson, element);
    return ratio >= 0 && ratio < 0.5 ? ratio : 0.45;
}

static inline double shear_modulus_of(const material *self, size_t element) {
    return value_for(self->young, element) / (2 + 2 * poisson_ratio_of(self, element));
}
