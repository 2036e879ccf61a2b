#include "support/force_check.h"

#include "dynamics/solver.h"
#include "graph/graph.h"

enum {
    DIRECTIONS = 4
};

const char *under_solver(const char *components) {
    return format_text("<Node gravity='0 0 0'><EulerImplicitSolver/><CGLinearSolver/>%s</Node>",
                       components);
}

static void randomise(const gz_group *group, uint64_t *seed, double *vector) {
    for (size_t i = group->first; i < group->first + group->count; i++) {
        vector[i] = random_between(seed, -1, 1);
    }
}

static const double *forces_after(gz_group *group, const double *start, const double *direction,
                                  double distance) {
    gz_move_group(group, start, direction, distance, group->engine->world.x);
    gz_mechanics_update_mapped(group->engine);
    const double *f = gz_compute_forces(group, true);
    assert_non_null(f);
    return f;
}

static double largest(const gz_group *group, const double *vector) {
    double most = 0;
    for (size_t i = group->first; i < group->first + group->count; i++) {
        assert_true(isfinite(vector[i]));
        most = gz_max(most, fabs(vector[i]));
    }
    return most;
}

static void assert_assembly_agrees(gz_group *group, const double *direction,
                                   const double *product) {
    gz_block_matrix matrix;
    assert_ok(gz_assemble_system(group, &matrix));
    const double size = largest(group, product);
    for (uint32_t row = 0; row < matrix.rows; row++) {
        gz_vec3 sum = {0};
        for (uint32_t k = matrix.starts[row]; k < matrix.starts[row + 1]; k++) {
            const gz_vec3 part = gz_load3(direction + group->first + 3 * matrix.columns[k]);
            sum = gz_add(sum, gz_mat3_apply(matrix.blocks[k], part));
        }
        assert_vec3_near(sum, gz_load3(product + group->first + 3 * row), 1e-11 * size);
    }
}

static double error_along(gz_group *group, const double *start, double *direction) {
    const double step = 1e-6;
    double *product = gz_new_vector(group->engine), *slope = gz_new_vector(group->engine);
    assert_true(product && slope);
    gz_project(group, direction);
    gz_group_copy(group, forces_after(group, start, direction, step), slope);
    gz_group_add_scaled(group, slope, -1, forces_after(group, start, direction, -step), slope);
    gz_project(group, slope);
    forces_after(group, start, direction, 0);
    gz_form_system(group, (gz_weights){.stiffness = 1});
    gz_multiply_system(group, direction, product);
    assert_assembly_agrees(group, direction, product);
    gz_group_add_scaled(group, product, -0.5 / step, slope, slope);
    assert_true(largest(group, product) > 0);
    return largest(group, slope) / largest(group, product);
}

double stiffness_error(const char *xml, double deformation) {
    trial *scene = load_scene(xml);
    gz_engine *engine = gz_state_at(scene->world, 0)->source->node->graph->engine;
    uint32_t groups;
    gz_group *group = gz_groups(engine, &groups);
    double *start = gz_new_vector(engine), *direction = gz_new_vector(engine), worst = 0;
    uint64_t seed = 1;
    assert_true(groups && start && direction);
    randomise(group, &seed, direction);
    gz_move_group(group, scene->world->x, direction, deformation, start);
    for (int i = 0; i < DIRECTIONS; i++) {
        randomise(group, &seed, direction);
        worst = gz_max(worst, error_along(group, start, direction));
    }
    close_trial(scene);
    return worst;
}
