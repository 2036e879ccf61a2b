/* Pieces of scenes for the tests of contacts and constraints, and what they measure. */
#pragma once

#include "testing.h"

/* A rigid slab of 2 kg that stands on four points, 0.1 above the origin. */
#define SLAB(correction)                                                                           \
    "<Node name='slab'><EulerImplicitSolver/><SparseLDLSolver/>"                                   \
    "<MechanicalObject template='Rigid3' position='0 0.1 0 0 0 0 1'/>"                             \
    "<UniformMass totalMass='2'/>" correction "<Node name='feet'>"                                 \
    "<MechanicalObject position='-1 0 -1  1 0 -1  1 0 1  -1 0 1'/>"                                \
    "<PointCollisionModel/><RigidMapping/></Node></Node>"

/* One large triangle in the plane y = 0. */
#define FLOOR(attributes)                                                                          \
    "<Node name='floor'><MechanicalObject position='-50 0 -50  -50 0 200  200 0 -50'/>"            \
    "<MeshTopology triangles='0 1 2'/>"                                                            \
    "<TriangleCollisionModel name='ground' simulated='0' moving='0' " attributes "/></Node>"

/* Contacts rest 0.1 apart. */
#define PIPELINE                                                                                   \
    "<CollisionPipeline/><MinProximityIntersection alarmDistance='0.5' contactDistance='0.1'/>"

/* The sum of the contact forces on the models of this state. */
gz_vec3 contact_force_on(trial *self, const char *node);
/* Asserts that a run which is saved at step `pause` and resumed ends as an unbroken one does. */
void assert_resumes(const char *xml, int pause, int steps);
