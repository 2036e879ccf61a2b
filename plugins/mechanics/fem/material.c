#include "material.h"

graze_status find_body(material *self, gz_component *component, gz_state_kind kind, gz_force *force,
                       const gz_topology **topology) {
    force->source = component;
    GZ_TRY(gz_require_state_of(component, self->state, kind, &force->state));
    return gz_require_topology(component, self->topology, NULL, topology);
}

graze_status check_material(const material *self, const gz_component *component) {
    if (!self->young.count || !self->poisson.count) {
        return gz_refuse(component, "\"%s\" is empty",
                         self->young.count ? "poissonRatio" : "youngModulus");
    }
    for (size_t i = 0; i < self->poisson.count; i++) {
        if (poisson_ratio_of(self, i) != self->poisson.values[i]) {
            gz_warn(component, "a \"poissonRatio\" of %g is not from 0 to below 0.5, so %g is used",
                    self->poisson.values[i], poisson_ratio_of(self, i));
            break;
        }
    }
    return GRAZE_OK;
}
