/* Bonet and Wood, "Nonlinear continuum mechanics for finite element analysis", 2008; Smith, de Goes
 * and Kim, "Stable neo-Hookean flesh simulation", 2018. */
#include "laws.h"

#include "base/elementary.h"

#include <math.h>
#include <string.h>

/* An energy W(I1 / J^(2/3)) + c I2 / J^(4/3) + bulk / 2 (ln J)^2: W's two derivatives, and the
 * rest. */
typedef struct split_energy {
    double slope, curvature, c, bulk;
} split_energy;

static split_energy split_energy_of(const hyperelastic_law *law, double shape) {
    const double *p = law->parameters.values;
    if (law->kind == MOONEY_RIVLIN) {
        return (split_energy){p[0], 0, p[1], p[2]};
    }
    if (law->kind == VERONDA_WESTMANN) {
        const double slope = p[0] * p[1] * gz_exp(p[1] * (shape - 3));
        return (split_energy){slope, p[1] * slope, -p[0] * p[1] / 2, p[2]};
    }
    /* Arruda and Boyce's series, for chains of eight links. */
    static const double series[] = {1.0 / 2, 1.0 / 160, 11.0 / (1050 * 64), 19.0 / (7000 * 512),
                                    519.0 / (673750.0 * 4096)};
    split_energy energy = {.bulk = p[1]};
    for (int power = 5; power > 0; power--) {
        energy.curvature = energy.curvature * shape + energy.slope;
        energy.slope = energy.slope * shape + p[0] * power * series[power - 1];
    }
    return energy;
}

static void differentiate_split(const hyperelastic_law *law, double i1, double i2, double j,
                                double *by) {
    const double log_j = gz_log(j), a = j > 0 ? gz_exp(-2 * log_j / 3) : log_j;
    const double shape = a * i1, shape_by_j = -2 * shape / (3 * j);
    const split_energy w = split_energy_of(law, shape);
    by[BY_I1] = w.slope * a;
    by[BY_I2] = w.c * a * a;
    by[BY_I1_I1] = w.curvature * a * a;
    by[BY_I1_J] = w.curvature * a * shape_by_j - 2 * by[BY_I1] / (3 * j);
    by[BY_I2_J] = -4 * by[BY_I2] / (3 * j);
    by[BY_J] = w.slope * shape_by_j + by[BY_I2_J] * i2 + w.bulk * log_j / j;
    by[BY_J_J] =
        w.curvature * shape_by_j * shape_by_j +
        ((10 * w.slope * shape + 28 * by[BY_I2] * i2) / 9 + w.bulk * (1 - log_j)) / (j * j);
}

void differentiate_energy(const hyperelastic_law *law, double i1, double i2, double j,
                          double derivatives[ENERGY_DERIVATIVES]) {
    const double mu = law->parameters.values[0], lambda = law->parameters.values[1];
    memset(derivatives, 0, ENERGY_DERIVATIVES * sizeof *derivatives);
    if (law->kind == SAINT_VENANT_KIRCHHOFF) {
        derivatives[BY_I1] = lambda * (i1 - 3) / 4 + mu * (i1 - 1) / 2;
        derivatives[BY_I1_I1] = lambda / 4 + mu / 2;
        derivatives[BY_I2] = -mu / 2;
    } else if (law->kind == NEO_HOOKEAN) {
        const double log_j = gz_log(j);
        derivatives[BY_I1] = mu / 2;
        derivatives[BY_J] = (lambda * log_j - mu) / j;
        derivatives[BY_J_J] = (lambda * (1 - log_j) + mu) / (j * j);
    } else if (law->kind == STABLE_NEO_HOOKEAN) {
        derivatives[BY_I1] = mu / 2;
        derivatives[BY_J] = (lambda + mu) * (j - 1) - mu;
        derivatives[BY_J_J] = lambda + mu;
    } else {
        differentiate_split(law, i1, i2, j, derivatives);
    }
}
