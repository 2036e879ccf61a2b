// Prints how many seconds SOFA takes for some steps of a scene: time_sofa SCENE STEPS
#include <sofa/helper/system/FileRepository.h>
#include <sofa/simulation/Node.h>
#include <sofa/simulation/Simulation.h>
#include <sofa/simulation/common/init.h>
#include <sofa/simulation/graph/init.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

int main(int count, char **arguments) {
    namespace simulation = sofa::simulation;
    if (count != 3) {
        std::fputs("usage: time_sofa SCENE STEPS\n", stderr);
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
    const auto start = std::chrono::steady_clock::now();
    for (int left = std::atoi(arguments[2]); left > 0; left--) {
        simulation::node::animate(root.get(), root->getDt());
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::printf("\n%.9f\n", taken.count());
    std::fflush(stdout);
    std::_Exit(0); // Unloading a large scene takes longer than stepping it.
}
