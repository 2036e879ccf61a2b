/* Steps beads on ball joints in Bullet, above a floor at y = 0, at its default settings.
 *
 * Input: "DT STEPS SUBSTEPS EVERY RADIUS BEADS", "MASS X Y Z" for each bead, and then "A B X Y Z"
 * for each joint, where bead -1 is the world. Output: "X Y Z QX QY QZ QW" for each bead after every
 * EVERY steps, and then the CPU seconds that the steps took. */
#include <btBulletDynamicsCommon.h>

#include <ctime>
#include <iostream>
#include <memory>
#include <vector>

int main() {
    btScalar dt = 0, radius = 0, mass = 0;
    int steps = 0, substeps = 0, every = 0, count = 0;
    std::cin >> dt >> steps >> substeps >> every >> radius >> count;
    btSphereShape ball(radius);
    btStaticPlaneShape plane({0, 1, 0}, 0);
    btRigidBody floor(0, nullptr, &plane);
    std::vector<std::unique_ptr<btRigidBody>> beads;
    std::vector<std::unique_ptr<btTypedConstraint>> joints;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broad_phase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world(&dispatcher, &broad_phase, &solver, &configuration);
    world.setGravity({0, -9.81F, 0});
    const btScalar friction = 0.70710678F; /* Bullet multiplies two, for Graze's 0.5. */
    floor.setFriction(friction);
    world.addRigidBody(&floor);

    btVector3 at(0, 0, 0);
    for (int i = 0; i < count && std::cin >> mass >> at[0] >> at[1] >> at[2]; i++) {
        btRigidBody::btRigidBodyConstructionInfo recipe(mass, nullptr, &ball);
        ball.calculateLocalInertia(mass, recipe.m_localInertia);
        recipe.m_startWorldTransform.setOrigin(at);
        recipe.m_friction = friction;
        beads.push_back(std::make_unique<btRigidBody>(recipe));
        beads.back()->setActivationState(DISABLE_DEACTIVATION);
        world.addRigidBody(beads.back().get());
    }
    for (int a = 0, b = 0; std::cin >> a >> b >> at[0] >> at[1] >> at[2];) {
        btRigidBody &one = a < 0 ? floor : *beads[a], &two = *beads[b];
        joints.push_back(std::make_unique<btPoint2PointConstraint>(
            one, two, at - one.getCenterOfMassPosition(), at - two.getCenterOfMassPosition()));
        world.addConstraint(joints.back().get(), a >= 0);
    }

    std::clock_t taken = 0;
    std::cout.precision(9);
    for (int step = 0; step < steps; step += every) {
        const std::clock_t start = std::clock();
        for (int i = 0; i < every * substeps; i++) {
            world.stepSimulation(dt / static_cast<btScalar>(substeps), 0);
        }
        taken += std::clock() - start;
        for (const auto &bead : beads) {
            const btVector3 &x = bead->getCenterOfMassPosition();
            const btQuaternion q = bead->getOrientation();
            std::cout << x.x() << ' ' << x.y() << ' ' << x.z() << ' ' << q.x() << ' ' << q.y()
                      << ' ' << q.z() << ' ' << q.w() << '\n';
        }
    }
    std::cout << static_cast<double>(taken) / CLOCKS_PER_SEC << '\n';
    while (world.getNumConstraints()) {
        world.removeConstraint(world.getConstraint(world.getNumConstraints() - 1));
    }
}
