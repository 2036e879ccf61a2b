// Steps a scene in SOFA: step_sofa SCENE STEPS [SEED]
// With a seed, the positions are first shaken in their last digits.
// The last line of its output is JSON: the seconds taken, and the points of each node's state.
#include <sofa/core/behavior/BaseMechanicalState.h>
#include <sofa/helper/system/FileRepository.h>
#include <sofa/simulation/Node.h>
#include <sofa/simulation/Simulation.h>
#include <sofa/simulation/common/init.h>
#include <sofa/simulation/graph/init.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

static void print_states(sofa::simulation::Node &node, const char *&separator) {
    if (const auto *state = node.getMechanicalState()) {
        std::printf("%s\"%s\": [", separator, node.getPathName().c_str());
        for (sofa::Size i = 0; i < state->getSize(); i++) {
            std::printf("%s%.17g, %.17g, %.17g", i ? ", " : "", state->getPX(i), state->getPY(i),
                        state->getPZ(i));
        }
        std::printf("]");
        separator = ", ";
    }
    for (const auto &child : node.child) {
        print_states(*child, separator);
    }
}

static void shake(sofa::simulation::Node &node, std::mt19937 &random) {
    if (auto *state = node.getMechanicalState()) {
        std::vector<SReal> numbers(state->getSize() * state->getCoordDimension());
        state->copyToBuffer(numbers.data(), sofa::core::vec_id::read_access::position,
                            numbers.size());
        SReal largest = 0;
        for (const SReal number : numbers) {
            largest = std::max(largest, std::abs(number));
        }
        for (SReal &number : numbers) {
            number += largest * std::uniform_real_distribution<SReal>(-1e-15, 1e-15)(random);
        }
        state->copyFromBuffer(sofa::core::vec_id::write_access::position, numbers.data(),
                              numbers.size());
    }
    for (const auto &child : node.child) {
        shake(*child, random);
    }
}

int main(int count, char **arguments) {
    namespace simulation = sofa::simulation;
    if (count != 3 && count != 4) {
        std::fputs("usage: step_sofa SCENE STEPS [SEED]\n", stderr);
        return 2;
    }
    simulation::common::init();
    simulation::graph::init();
    sofa::helper::system::PluginRepository.addFirstPath(SOFA_LIBRARIES);
    const simulation::Node::SPtr root = simulation::node::load(arguments[1]);
    if (!root) {
        return 1;
    }
    simulation::node::initRoot(root.get());
    if (count == 4) {
        std::mt19937 random(std::atoi(arguments[3]));
        shake(*root, random);
    }
    const auto start = std::chrono::steady_clock::now();
    for (int left = std::atoi(arguments[2]); left > 0; left--) {
        simulation::node::animate(root.get(), root->getDt());
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::printf("\n{\"seconds\": %.9f, \"positions\": {", taken.count());
    const char *separator = "";
    print_states(*root, separator);
    std::printf("}}\n");
    std::fflush(stdout);
    std::_Exit(0); // Unloading a large scene takes longer than stepping it.
}
