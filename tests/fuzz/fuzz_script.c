/* The file of a TopologicalChangeProcessor is read, and run on a sheet with a border and a model.
 */
#include "fuzz/harness.h"
#include "scene/simulation.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static const char scene[] =
    "<Node dt='0.01'><CollisionPipeline/><MinProximityIntersection/>"
    "<CollisionResponse response='PenalityContactForceField'/>"
    "<RegularGridTopology name='grid' n='4 4 1' max='3 3 0'/>"
    "<Node><EulerImplicitSolver/><CGLinearSolver/>"
    "<TriangleSetTopologyContainer name='sheet' position='@grid.position' triangles='@grid.triangles'/>"
    "<MechanicalObject/><DiagonalMass massDensity='1'/><TriangularFEMForceField/>"
    "<TriangularBendingSprings/><FixedProjectiveConstraint indices='0 15'/><TriangleCollisionModel/>"
    "<TopologicalChangeProcessor filename='/proc/self/fd/%d'/>"
    "<Node><EdgeSetTopologyContainer/><Triangle2EdgeTopologicalMapping/><LineCollisionModel/></Node>"
    "</Node></Node>";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int file = memfd_create("script", 0);
    fuzz_expect(file >= 0 && write(file, data, size) == (ssize_t)size);
    char xml[sizeof scene + 16];
    snprintf(xml, sizeof xml, scene, file);
    graze_simulation *simulation;
    const graze_status status =
        gz_simulation_load(fuzz_runtime()->context, SAMPLES "scenes/fuzz.scn", xml, &simulation);
    fuzz_expect_explained(status);
    if (status == GRAZE_OK) {
        const graze_status stepped = graze_step(simulation, 5);
        fuzz_expect_explained(stepped == GRAZE_DIVERGED ? GRAZE_OK : stepped);
    }
    graze_simulation_free(simulation);
    close(file);
    return 0;
}
