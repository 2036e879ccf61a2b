/* The iterations that are made of Gauss-Seidel sweeps, with SOFA's stop rules. */
#include "block.h"
#include "solver.h"

static double run_sweep(problem *posed) {
    return GZ_KERNEL_FOR(posed->engine->runtime.simd, sweep)(posed);
}

static bool is_done(const constraint_solver *solver, const problem *posed, double error) {
    return posed->status || isnan(error) ||
           (solver->all_verified ? posed->verified : error < posed->tolerance);
}

static void move_impulse(problem *posed, solver_block *at, gz_four impulse) {
    if (!is_zero(impulse - at->impulse) && (at->assembled || assemble_block(posed, at))) {
        set_impulse(posed, at, impulse);
        at->open = at->law != GZ_BILATERAL && is_zero(impulse);
    }
}

/* In SOFA's unbuilt LCP, the first guess moves an uncoupled slot only once the first sweep has come
 * to a block that pushes on it. `held` has room for the problem's `motion`. */
static double run_late_sweep(problem *posed, double *held) {
    solver_block *const end = posed->blocks + posed->block_count;
    memcpy(held, posed->motion, posed->motion_count * sizeof *held);
    for (const solver_block *at = posed->blocks; at < end; at++) {
        for (uint32_t i = 0; at->assembled && i < at->uncoupled_count; i++) {
            *(gz_four *)(posed->motion + posed->places[at->first_link + i]) = (gz_four){0};
        }
    }
    double error = 0;
    for (solver_block *at = posed->blocks; at < end; at++) {
        if ((at->open && gap_of(posed, at) >= 0) ||
            (!at->assembled && !assemble_block(posed, at))) {
            continue;
        }
        const gz_four impulse = wanted_impulse(at, violation_of(posed, at));
        const bool pushes = impulse[0] != 0 || at->impulse[0] != 0;
        at->open = at->law != GZ_BILATERAL && !(impulse[0] > 0);
        const gz_four change = set_impulse(posed, at, impulse);
        const gz_four moved = combine(at->delassus, change[0], change[1], change[2]);
        error += sqrt(four_dot(moved, moved));
        for (uint32_t i = 0; pushes && i < at->uncoupled_count; i++) {
            const uint32_t place = posed->places[at->first_link + i];
            *(gz_four *)(posed->motion + place) += *(gz_four *)(held + place);
            *(gz_four *)(held + place) = (gz_four){0};
        }
    }
    return error;
}

static graze_status iterate_gauss_seidel(const constraint_solver *solver, problem *posed) {
    const bool relaxed = solver->relaxation != 1;
    const bool late = solver->method == LCP && !solver->built && solver->guess_contacts && !relaxed;
    gz_four *before =
        reserve_scratch(&posed->vectors, relaxed ? posed->block_count * sizeof(gz_four)
                                         : late  ? posed->motion_count * sizeof(double)
                                                 : 0);
    GZ_NEED(before);
    for (int32_t iteration = 0; iteration < solver->iterations; iteration++) {
        if (relaxed) {
            save_impulses(posed, before);
        }
        const double error =
            late && !iteration ? run_late_sweep(posed, (double *)before) : run_sweep(posed);
        for (uint32_t i = 0; relaxed && i < posed->block_count; i++) {
            solver_block *at = &posed->blocks[i];
            move_impulse(posed, at, before[i] + (at->impulse - before[i]) * solver->relaxation);
        }
        if (is_done(solver, posed, error)) {
            posed->converged = true;
            break;
        }
    }
    return GRAZE_OK;
}

/* The nonsmooth nonlinear conjugate gradient (Silcowitz-Hansen, Niebe and Erleben 2010): a sweep's
 * change serves as the gradient. */
static graze_status iterate_conjugate(const constraint_solver *solver, problem *posed) {
    const size_t count = posed->block_count;
    gz_four *before = reserve_scratch(&posed->vectors, 2 * count * sizeof(gz_four));
    GZ_NEED(before);
    gz_four *direction = memset(before + count, 0, count * sizeof(gz_four));
    double last_squared = 0;
    for (int32_t iteration = 0; iteration < solver->iterations; iteration++) {
        save_impulses(posed, before);
        if (is_done(solver, posed, run_sweep(posed)) && iteration > 0) {
            break;
        }
        double squared = 0;
        for (size_t i = 0; i < count; i++) {
            before[i] = posed->blocks[i].impulse - before[i];
            squared += four_dot(before[i], before[i]);
        }
        const bool restart = iteration > 0 && !(squared <= last_squared && last_squared > 0);
        const double beta = iteration > 0 && !restart ? squared / last_squared : 0;
        for (size_t i = 0; i < count; i++) {
            const gz_four onwards = direction[i] * beta;
            move_impulse(posed, &posed->blocks[i], posed->blocks[i].impulse + onwards);
            direction[i] = (onwards + before[i]) * (restart ? 0.0 : 1.0);
        }
        last_squared = squared;
        if (iteration > 0 && sqrt(squared) < posed->tolerance) {
            break;
        }
    }
    return GRAZE_OK;
}

static double total_tolerance(const constraint_solver *solver, const problem *posed) {
    if (solver->method == LCP) {
        const bool scaled = solver->friction > 0 || !solver->built;
        return solver->tolerance * (scaled ? posed->block_count + 1 : 1);
    }
    const bool scaled = solver->scale_tolerance && !solver->all_verified;
    return solver->tolerance * (scaled ? posed->row_count : 1);
}

graze_status solve_constraints(const constraint_solver *solver, problem *posed) {
    posed->tolerance = total_tolerance(solver, posed);
    posed->converged = false;
    posed->measure = solver->method == LCP ? BY_BLOCKS : BY_ROWS;
    posed->least_compliance = solver->built ? solver->least_compliance : 0;
    if (solver->selective && solver->regularization > 0) {
        GZ_TRY(regularise_redundant_rows(solver, posed));
    }
    for (uint32_t i = 0; i < posed->block_count && solver->method != UNBUILT_GAUSS_SEIDEL; i++) {
        move_impulse(posed, &posed->blocks[i], to_four(posed->blocks[i].source->impulse));
    }
    GZ_TRY(solver->method == JACOBI                         ? iterate_jacobi(solver, posed)
           : solver->method == NONSMOOTH_CONJUGATE_GRADIENT ? iterate_conjugate(solver, posed)
                                                            : iterate_gauss_seidel(solver, posed));
    const double limit =
        solver->built && solver->greatest_impulse > 0 ? solver->greatest_impulse : INFINITY;
    for (uint32_t i = 0; i < posed->block_count; i++) {
        const gz_four impulse = posed->blocks[i].impulse;
        const bool dropped = fabs(impulse[0]) >= limit && limit < INFINITY;
        posed->blocks[i].source->impulse = dropped ? gz_v3(0, 0, 0) : to_vec3(impulse);
        if (dropped && !posed->converged && solver->friction > 0) {
            gz_warn_once(solver->source,
                         "in step %llu it drops an impulse above \"maxF\" without having "
                         "converged; SOFA keeps it then",
                         (unsigned long long)posed->engine->world.step + 1);
        }
    }
    return posed->status;
}
