/* Steps a list of bodies in Bullet, at its default settings and without sleep.
 *
 * Input: "DT STEPS", then "SHAPE MASS X Y Z A B C" for each body, where A B C are half extents.
 * Output: the seconds that the steps took, then "X Y Z" for each body. */
#include <btBulletDynamicsCommon.h>

#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

namespace {

/* Bullet multiplies two bodies' frictions; this gives a pair Graze's default of 0.5. */
const btScalar friction = 0.70710678F;

std::unique_ptr<btCollisionShape> make_shape(const std::string &name, const btVector3 &half) {
    if (name == "sphere") {
        return std::make_unique<btSphereShape>(half.x());
    }
    if (name == "capsule") {
        return std::make_unique<btCapsuleShape>(half.x(), 2 * (half.y() - half.x()));
    }
    return std::make_unique<btBoxShape>(half);
}

std::istream &operator>>(std::istream &in, btVector3 &vector) {
    return in >> vector[0] >> vector[1] >> vector[2];
}

} // namespace

int main() {
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broad_phase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world(&dispatcher, &broad_phase, &solver, &configuration);
    world.setGravity({0, -9.81F, 0});

    btScalar dt = 0, mass = 0;
    int steps = 0;
    std::cin >> dt >> steps;
    btVector3 position(0, 0, 0), half(0, 0, 0);
    for (std::string name; std::cin >> name >> mass >> position >> half;) {
        shapes.push_back(make_shape(name, half));
        btRigidBody::btRigidBodyConstructionInfo recipe(mass, nullptr, shapes.back().get());
        shapes.back()->calculateLocalInertia(mass, recipe.m_localInertia);
        recipe.m_startWorldTransform.setOrigin(position);
        recipe.m_friction = friction;
        bodies.push_back(std::make_unique<btRigidBody>(recipe));
        if (mass > 0) {
            bodies.back()->setActivationState(DISABLE_DEACTIVATION);
        }
        world.addRigidBody(bodies.back().get());
    }

    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < steps; i++) {
        world.stepSimulation(dt, 0);
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::cout << taken.count() << '\n';
    for (const auto &body : bodies) {
        const btVector3 &at = body->getCenterOfMassPosition();
        std::cout << at.x() << ' ' << at.y() << ' ' << at.z() << '\n';
    }
}
