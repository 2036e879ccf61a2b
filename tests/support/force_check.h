/* The check that every force field passes: its stiffness is the derivative of its force. */
#pragma once

#include "support/testing.h"

/* A scene without gravity in which an implicit solver serves these components. */
const char *under_solver(const char *components);

/* The largest difference, as a share of the largest entry, between the first group's K d and the
 * central difference of its forces, over some random directions d. Before that, each unmapped point
 * is moved by up to `deformation` along each axis. The assembled matrix must agree with the
 * product. */
double stiffness_error(const char *xml, double deformation);

#define assert_stiffness_matches(xml, deformation, tolerance)                                      \
    assert_near(stiffness_error(xml, deformation), 0, tolerance)
