// Answers the query files of workloads.py with FCL at its default settings. Prints the mean time in
// nanoseconds, and then each signed distance, count of triangle pairs or count of overlaps.
#include <fcl/fcl.h>

#include <cstdio>
#include <ctime>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>

namespace {

using Geometry = std::shared_ptr<fcl::CollisionGeometryd>;

struct Placed {
    Geometry geometry;
    fcl::Transform3d pose;
};

enum class Kind {
    distance,
    crossings,
    clearance,
    overlaps
};

struct Pair {
    Placed a, b;
    Kind kind;
    std::shared_ptr<fcl::CollisionObjectd> probe = nullptr; // Made before the clock starts.
};

struct Obstacles {
    std::deque<fcl::CollisionObjectd> objects;
    fcl::DynamicAABBTreeCollisionManagerd tree;
};

fcl::Vector3d read_vector(std::istream &in) {
    fcl::Vector3d vector;
    in >> vector.x() >> vector.y() >> vector.z();
    return vector;
}

fcl::Transform3d read_pose(std::istream &in) {
    const fcl::Translation3d position(read_vector(in));
    fcl::Quaterniond rotation;
    in >> rotation.x() >> rotation.y() >> rotation.z() >> rotation.w();
    return fcl::Transform3d(position * rotation);
}

// FCL needs no faces for a hull of up to 32 vertices.
Geometry read_hull(std::istream &in) {
    size_t count = 0;
    in >> count;
    const auto points = std::make_shared<std::vector<fcl::Vector3d>>(count);
    std::generate(points->begin(), points->end(), [&] { return read_vector(in); });
    return std::make_shared<fcl::Convexd>(points, 0, std::make_shared<std::vector<int>>());
}

Placed read_shape(std::istream &in) {
    std::string kind;
    double radius = 0, half_length = 0;
    in >> kind;
    if (kind == "hull") {
        return {read_hull(in), read_pose(in)};
    }
    if (kind == "box") {
        return {std::make_shared<fcl::Boxd>(2 * read_vector(in)), read_pose(in)};
    }
    if (kind == "ellipsoid") {
        return {std::make_shared<fcl::Ellipsoidd>(read_vector(in)), read_pose(in)};
    }
    in >> radius;
    if (kind == "sphere") {
        return {std::make_shared<fcl::Sphered>(radius), read_pose(in)};
    }
    in >> half_length;
    const fcl::AngleAxisd z_to_y(-M_PI / 2, fcl::Vector3d::UnitX());
    if (kind == "capsule") {
        return {std::make_shared<fcl::Capsuled>(radius, 2 * half_length), read_pose(in) * z_to_y};
    }
    return {std::make_shared<fcl::Cylinderd>(radius, 2 * half_length), read_pose(in) * z_to_y};
}

Geometry read_mesh(const std::filesystem::path &path) {
    std::vector<fcl::Vector3d> points;
    std::vector<fcl::Triangle> triangles;
    std::ifstream in(path);
    for (char record = 0; in >> record;) {
        const fcl::Vector3d numbers = read_vector(in);
        if (record == 'v') {
            points.push_back(numbers);
        } else {
            triangles.emplace_back(numbers.x() - 1, numbers.y() - 1, numbers.z() - 1);
        }
    }
    const auto model = std::make_shared<fcl::BVHModel<fcl::OBBRSSd>>();
    model->beginModel();
    model->addSubModel(points, triangles);
    model->endModel();
    return model;
}

std::vector<Pair> read_pairs(const std::filesystem::path &path, Obstacles &obstacles) {
    std::vector<Pair> pairs;
    std::map<std::string, Geometry> meshes;
    std::ifstream in(path);
    const auto next_word = [&] {
        std::string word;
        in >> word;
        return word;
    };
    for (std::string query; in >> query;) {
        if (query == "distance") {
            pairs.push_back({read_shape(in), read_shape(in), Kind::distance});
        } else if (query == "obstacle") {
            const Placed shape = read_shape(in);
            obstacles.objects.emplace_back(shape.geometry, shape.pose);
        } else if (query == "overlap") {
            const Placed shape = read_shape(in);
            pairs.push_back({shape, shape, Kind::overlaps,
                             std::make_shared<fcl::CollisionObjectd>(shape.geometry, shape.pose)});
        } else if (query == "meshes" || query == "clearance") {
            pairs.push_back({{meshes.at(next_word()), read_pose(in)},
                             {meshes.at(next_word()), read_pose(in)},
                             query == "meshes" ? Kind::crossings : Kind::clearance});
        } else {
            Geometry &mesh = meshes[next_word()];
            mesh = read_mesh(path.parent_path() / next_word());
        }
    }
    std::vector<fcl::CollisionObjectd *> all;
    all.reserve(obstacles.objects.size());
    for (fcl::CollisionObjectd &object : obstacles.objects) {
        all.push_back(&object);
    }
    obstacles.tree.registerObjects(all);
    obstacles.tree.setup();
    return pairs;
}

bool count_overlap(fcl::CollisionObjectd *a, fcl::CollisionObjectd *b, void *count) {
    fcl::CollisionResultd result;
    *static_cast<double *>(count) += double(fcl::collide(a, b, fcl::CollisionRequestd(), result));
    return false;
}

double answer(const Pair &pair, const Obstacles &obstacles) {
    const auto &[a, b, kind, probe] = pair;
    if (kind == Kind::overlaps) {
        double count = 0;
        probe->setTransform(a.pose);
        probe->computeAABB();
        obstacles.tree.collide(probe.get(), &count, count_overlap);
        return count;
    }
    if (kind == Kind::crossings) {
        fcl::CollisionResultd result;
        return double(fcl::collide(a.geometry.get(), a.pose, b.geometry.get(), b.pose,
                                   fcl::CollisionRequestd(SIZE_MAX), result));
    }
    try {
        fcl::DistanceResultd result;
        fcl::distance(a.geometry.get(), a.pose, b.geometry.get(), b.pose,
                      fcl::DistanceRequestd(true, kind == Kind::distance), result);
        return result.min_distance;
    } catch (const std::logic_error &) { // Its penetration search gives up on some poses.
        return NAN;
    }
}

} // namespace

int main(int count, char **arguments) {
    Obstacles obstacles;
    const std::vector<Pair> pairs = read_pairs(count == 2 ? arguments[1] : "", obstacles);
    if (pairs.empty()) {
        std::fputs("usage: fcl_query FILE\n", stderr);
        return 2;
    }
    std::vector<double> answers(pairs.size());
    const std::clock_t start = std::clock();
    std::transform(pairs.begin(), pairs.end(), answers.begin(),
                   [&](const Pair &pair) { return answer(pair, obstacles); });
    std::printf("%g\n", 1e9 * double(std::clock() - start) / CLOCKS_PER_SEC / double(pairs.size()));
    for (const double each : answers) {
        std::printf("%.17g\n", each);
    }
    return 0;
}
