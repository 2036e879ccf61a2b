/* The sparse direct solver, under all of SOFA's names for one. */
#include "linear.h"
#include "ordering.h"

#include <string.h>

graze_status invert_and_apply(gz_linear_solver *linear, gz_group *group, const double *b,
                              double *x) {
    inverter *self = (inverter *)linear;
    GZ_TRY(self->invert(self, group));
    self->apply(self, b + group->first, x + group->first);
    return GRAZE_OK;
}

inverter *as_inverter(const gz_component *component) {
    gz_linear_solver *linear = component ? component->product : NULL;
    return linear && linear->solve == invert_and_apply ? (inverter *)linear : NULL;
}

static graze_status keep_matrix(kept_matrix *kept, gz_group *group) {
    gz_block_matrix matrix;
    GZ_TRY(gz_assemble_system(group, &matrix));
    const size_t count = matrix.starts[matrix.rows];
    GZ_NEED(gz_array_resize(&kept->columns, count) && gz_array_resize(&kept->blocks, count) &&
            gz_array_resize(&kept->starts, (size_t)matrix.rows + 1));
    memcpy(kept->starts.items, matrix.starts, kept->starts.count * sizeof(uint32_t));
    memcpy(kept->columns.items, matrix.columns, count * sizeof(uint32_t));
    memcpy(kept->blocks.items, matrix.blocks, count * sizeof(gz_mat3));
    return GRAZE_OK;
}

static graze_status invert_first_matrix(direct_solver *self, gz_group *group) {
    kept_matrix *first = &self->first;
    if (first->starts.count != group->count / 3 + 1) { /* None yet, or states came or went. */
        GZ_TRY(keep_matrix(first, group));
        self->factor.pattern = 0;
    }
    const gz_block_matrix matrix = {(uint32_t)first->starts.count - 1, first->starts.items,
                                    first->columns.items, first->blocks.items, 1};
    return self->factor.pattern ? GRAZE_OK : factorise(&self->factor, &matrix);
}

static graze_status invert(inverter *base, gz_group *group) {
    direct_solver *self = (direct_solver *)base;
    self->fresh = true;
    if (self->frozen) {
        return invert_first_matrix(self, group);
    }
    gz_block_matrix matrix;
    GZ_TRY(gz_assemble_system(group, &matrix));
    return factorise(&self->factor, &matrix);
}

static void apply(inverter *base, const double *b, double *x) {
    solve_factorised(&((direct_solver *)base)->factor, b, x);
}

direct_solver *as_direct_solver(const gz_component *component) {
    inverter *base = as_inverter(component);
    return base && base->invert == invert ? (direct_solver *)base : NULL;
}

static direct_solver *solver_of(gz_inverse *inverse) {
    return (direct_solver *)((char *)inverse - offsetof(direct_solver, inverse));
}

/* With a negative pivot, some push makes the object come towards it. SOFA's responses leave that to
 * the scene, but Graze's own needs no settings and so must tell. */
static void warn_if_indefinite(direct_solver *self) {
    const gz_engine *engine = self->group->engine;
    if (self->has_warned || !engine->response || !engine->response->rigid_contacts) {
        return;
    }
    for (size_t i = 0; i < 3 * (size_t)self->factor.size; i++) {
        self->has_warned |= self->factor.inverse_pivots[i] < 0;
    }
    if (self->has_warned) {
        gz_warn(self->group->source,
                "in step %llu its object buckles faster than the step can follow, so contacts may "
                "throw it or let it through" GZ_HINT
                "set noCompression on its springs, or lower dt",
                (unsigned long long)engine->world.step + 1);
    }
}

static graze_status prepare_inverse(gz_inverse *inverse) {
    direct_solver *self = solver_of(inverse);
    if (!self->fresh) {
        if (!self->group->ode_solver->implicit) {
            gz_form_system(self->group, (gz_weights){.mass = 1});
        }
        GZ_TRY(invert(&self->base, self->group));
    }
    self->fresh = false;
    warn_if_indefinite(self);
    return GRAZE_OK;
}

static void solve_in_place(gz_inverse *inverse, double *vector) {
    solve_factorised(&solver_of(inverse)->factor, vector, vector);
}

static graze_status select_slots(gz_inverse *inverse, const uint32_t *slots, size_t count) {
    return select_rows(&solver_of(inverse)->factor, slots, count);
}

static void solve_lanes(gz_inverse *inverse, double *panel, uint32_t worker) {
    solve_panel(&solver_of(inverse)->factor, panel, worker);
}

void start_direct_solver(direct_solver *self, gz_engine *engine) {
    self->base = (inverter){{.solve = invert_and_apply, .direct = true}, invert, apply};
    self->inverse = (gz_inverse){prepare_inverse, solve_in_place, select_slots, solve_lanes, false};
    self->factor = (factor){.pool = engine->runtime.pool, .simd = engine->runtime.simd};
}

/* Whether it is square, with a sorted and symmetric pattern as far as the analysis relies on it. */
static bool is_sound(const kept_matrix *kept) {
    if (!kept->starts.count) {
        return true;
    }
    const size_t rows = kept->starts.count - 1, count = kept->columns.count;
    const uint32_t *starts = kept->starts.items, *columns = kept->columns.items;
    bool sound = starts[0] == 0 && starts[rows] == count && kept->blocks.count == count;
    for (size_t row = 0; sound && row < rows; row++) {
        sound = starts[row] < starts[row + 1] && starts[row + 1] <= count;
    }
    for (size_t row = 0; sound && row < rows; row++) {
        size_t diagonals = 0;
        for (size_t e = starts[row]; sound && e < starts[row + 1]; e++) {
            const uint32_t column = columns[e];
            sound = column < rows && (e == starts[row] || columns[e - 1] < column);
            size_t mirror = sound ? starts[column] : 0;
            while (sound && columns[mirror] != row) {
                sound = ++mirror < starts[column + 1];
            }
            diagonals += column == row;
        }
        sound = sound && diagonals == 1;
    }
    return sound;
}

void archive_direct_solver(void *instance, gz_archive *archive) {
    direct_solver *self = instance;
    gz_archive_array(archive, &self->first.starts);
    gz_archive_array(archive, &self->first.columns);
    gz_archive_array(archive, &self->first.blocks);
    if (archive->restoring) {
        gz_archive_require(archive, archive->status || is_sound(&self->first));
        self->factor.pattern = 0;
    }
}

void release_direct_solver(void *instance) {
    direct_solver *self = instance;
    gz_arena_free(&self->factor.arena);
    gz_array_free(&self->first.starts);
    gz_array_free(&self->first.columns);
    gz_array_free(&self->first.blocks);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    direct_solver *self = component->product = instance;
    self->frozen = component->builder->variant == PRECOMPUTED;
    if (component->builder->variant == ASYNCHRONOUS) {
        gz_warn(component, "it factorises each step's matrix; SOFA's solves with an older one, "
                           "whichever another thread has finished");
    } else if (component->builder->variant == PRECOMPUTED_WARP) {
        gz_warn(
            component,
            "it factorises each step's matrix; with SOFA 25.12's own, a body may not move at all");
    }
    GZ_TRY(require_ordering(component));
    start_direct_solver(self, engine);
    return GRAZE_OK;
}

static graze_status prepare_tridiagonal(void *instance, gz_component *component,
                                        gz_engine *engine) {
    (void)instance;
    const gz_group *group = gz_group_at(engine, component->node);
    if (group && !gz_is_tridiagonal(group, 2)) {
        gz_warn_once(component, "it solves the whole system; SOFA's leaves out all but three "
                                "diagonals of 6 x 6 blocks, and this one has more");
    }
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {
    LINEAR_SYSTEM_ATTRIBUTES,
    GZ_INERT("orderingMethod ordering applyPermutation precomputeSymbolicDecomposition L_nnz "
             "enableAssembly showProblem subpartSolve verification blockSize savingMatrixToFile "
             "savingFilename savingPrecision"),
    GZ_INERT("linearSolver solverName useRotationFinder update_step jmjt_twostep use_file "
             "share_matrix use_rotations"),
};

GZ_COMPONENT(sparse_ldl_solver, direct_solver, "SparseLDLSolver",
             "EigenSimplicialLDLT EigenSimplicialLLT EigenSparseLU "
             "EigenSparseQR CholeskySolver SparseCholeskySolver SparseLUSolver LULinearSolver "
             "WarpPreconditioner",
             "Solves the assembled system exactly, by a sparse factorisation.", attributes,
             .role = GZ_ROLE_LINEAR_SOLVER, .build = build, .release = release_direct_solver);

#define EXACT_SOLVER(symbol, tag, ...)                                                             \
    GZ_COMPONENT(symbol, direct_solver, tag, NULL, "The same as SparseLDLSolver.", attributes,     \
                 .role = GZ_ROLE_LINEAR_SOLVER, .build = build, .release = release_direct_solver,  \
                 __VA_ARGS__)

EXACT_SOLVER(async_solver, "AsyncSparseLDLSolver", .variant = ASYNCHRONOUS);
EXACT_SOLVER(tridiagonal_solver, "BTDLinearSolver", .prepare = prepare_tridiagonal);
EXACT_SOLVER(precomputed_warp, "PrecomputedWarpPreconditioner", .variant = PRECOMPUTED_WARP);

static const graze_attribute frozen_attributes[] = {LINEAR_SYSTEM_ATTRIBUTES,
                                                    GZ_INERT("jmjt_twostep use_file")};

GZ_COMPONENT(precomputed_solver, direct_solver, "PrecomputedLinearSolver", NULL,
             "Factorises the first step's system, and solves with that ever after.",
             frozen_attributes, .role = GZ_ROLE_LINEAR_SOLVER, .build = build,
             .variant = PRECOMPUTED, .release = release_direct_solver,
             .archive = archive_direct_solver, .archive_version = 1);
