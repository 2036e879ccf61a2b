"""The scenes of the comparison, in tags that SOFA and Graze both read."""
import math
import random
from collections.abc import Callable
from dataclasses import dataclass

IMPLICIT = """<EulerImplicitSolver rayleighStiffness="0.05" rayleighMass="0.1"/>
<CGLinearSolver iterations="25" tolerance="1e-9" threshold="1e-12"/>"""
PENALTY = """<DefaultAnimationLoop computeBoundingBox="0"/>
<CollisionResponse response="PenalityContactForceField"/>"""
FRICTION = """<FreeMotionAnimationLoop computeBoundingBox="0"/>
<BlockGaussSeidelConstraintSolver maxIterations="100" tolerance="1e-6"/>
<CollisionResponse response="FrictionContactConstraint" responseParams="mu=0.4"/>"""
FLOOR = """<Node name="floor">
<MechanicalObject position="-40 0 -40  -40 0 90  90 0 -40"/><MeshTopology triangles="0 1 2"/>
<FixedProjectiveConstraint fixAll="1"/>
<TriangleCollisionModel simulated="0" moving="0" contactStiffness="300"/></Node>"""


@dataclass(frozen=True)
class Workload:
    steps: int
    write: Callable[[], str]


def scene(response: str, *objects: str) -> str:
    return f"""<Node name="root" dt="0.01" gravity="0 -9.81 0">
<RequiredPlugin name="Sofa.Component"/>
<CollisionPipeline/><BruteForceBroadPhase/><BVHNarrowPhase/>
<MinProximityIntersection alarmDistance="0.15" contactDistance="0.08"/>
{response}{FLOOR}{"".join(objects)}</Node>"""


def block(name: str, points: int, height: float, law: str, solver: str = IMPLICIT) -> str:
    """A soft block whose surface collides."""
    return f"""<Node name="{name}">{solver}
<RegularGridTopology name="grid" n="{points} {points // 2 + 1} {points}"
                     min="-1 0 -1" max="1 1 1"/>
<MechanicalObject translation="{height / 7} {height} 0" rotation="0 {height * 17} 0"/>
<UniformMass totalMass="8"/>{law}
<Node name="skin"><QuadSetTopologyContainer name="faces"/><QuadSetTopologyModifier/>
<Hexa2QuadTopologicalMapping input="@../grid" output="@faces"/>
<MechanicalObject/><IdentityMapping/>
<TriangleCollisionModel contactStiffness="1"/><PointCollisionModel contactStiffness="1"/>
</Node></Node>"""


def stack(points: int, law: str) -> str:
    return scene(PENALTY, *(block(f"block{i}", points, 0.2 + 1.2 * i, law) for i in range(3)))


def sliding_block() -> str:
    solver = """<EulerImplicitSolver rayleighStiffness="0.05"/>
<SparseLDLSolver template="CompressedRowSparseMatrixMat3x3d"/>"""
    law = """<TetrahedronFEMForceField youngModulus="900" poissonRatio="0.3"/>
<ConstantForceField totalForce="40 0 0"/><LinearSolverConstraintCorrection/>"""
    return scene(FRICTION, block("block", 6, 0.1, law, solver))


def cloth() -> str:
    return scene(PENALTY, f"""<Node name="cloth">{IMPLICIT}
<RegularGridTopology n="40 1 40" min="-2 1.7 -2" max="2 1.7 2"/><MechanicalObject/>
<UniformMass totalMass="1"/><MeshSpringForceField stiffness="5"/>
<QuadBendingSprings stiffness="0.5" damping="0"/><PointCollisionModel contactStiffness="2"/></Node>
<Node name="ball"><MechanicalObject position="0 0.8 0"/>
<SphereCollisionModel radius="0.8" simulated="0" moving="0"/></Node>""")


def spheres(count: int) -> str:
    """Separate objects under one solver, in five layers."""
    side, jitter = math.ceil(math.sqrt(count / 5)), random.Random(7)

    def sphere(index: int) -> str:
        cell = (index % side, index // side ** 2 + 0.55, index // side % side)
        place = " ".join(f"{0.6 * step + jitter.uniform(0, 0.03):.4f}" for step in cell)
        return f"""<Node name="sphere{index}"><MechanicalObject position="{place}"/>
<UniformMass totalMass="0.5"/><SphereCollisionModel radius="0.25" contactStiffness="150"/></Node>"""

    return scene(PENALTY + IMPLICIT, *map(sphere, range(count)))


WORKLOADS = {
    "springs": Workload(100, lambda: stack(8, '<RegularGridSpringForceField stiffness="30" '
                                              'damping="0"/>')),
    "tetrahedra": Workload(100, lambda: stack(8, '<TetrahedronFEMForceField youngModulus="2000" '
                                                 'poissonRatio="0.3"/>')),
    "hexahedra": Workload(100, lambda: stack(8, '<HexahedronFEMForceField youngModulus="2000" '
                                                'poissonRatio="0.3"/>')),
    "cloth": Workload(100, cloth),
    "friction": Workload(100, sliding_block),
    "spheres-300": Workload(50, lambda: spheres(300)),
    "spheres-2000": Workload(5, lambda: spheres(2000)),
}
