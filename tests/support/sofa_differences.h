/* For the tests of the warnings where Graze parts from SOFA. */
#pragma once

#include "support/testing.h"

#define SOLVER "<EulerImplicitSolver/><CGLinearSolver/>"
#define DIRECT "<EulerImplicitSolver/><SparseLDLSolver/>"
#define TETRAHEDRA                                                                                 \
    "<TetrahedronSetTopologyContainer position='0 0 0 1 0 0 0 1 0 0 0 1 1 1 1' "                   \
    "tetrahedra='0 1 2 3 1 2 3 4'/><MechanicalObject name='points'/><UniformMass totalMass='1'/>"
#define TRIANGLES                                                                                  \
    "<TriangleSetTopologyContainer position='0 0 0 1 0 0 0 1 0' triangles='0 1 2'/><MechanicalObject/>"
#define CUBES "<RegularGridTopology n='3 2 2' max='2 1 1'/><MechanicalObject/>"
#define FRAMES(turn)                                                                               \
    "<MechanicalObject name='frames' template='Rigid3' position='0 0 0 0 0 0 1 1 0 0 " turn        \
    "'/><UniformMass totalMass='1'/>"
#define COLLISIONS "<CollisionPipeline/><BruteForceBroadPhase/>"
/* Point 0 goes, and point 4 takes its number. */
#define CUT                                                                                        \
    "<TopologicalChangeProcessor useDataInputs='1' timeToRemove='0.01' interval='9' tetrahedraToRemove='0'/>"

/* The content of a root node, with a $ for which one text makes SOFA differ and the other does not.
 */
typedef struct difference {
    const char *scene, *parting, *agreeing;
} difference;

/* Counts the messages that name SOFA, in the load and five steps. */
void expect_warnings(const char *pattern, const char *text, int expected);
void expect_one_warning_where_each_counts(const difference *differences, size_t count);
