/* The family's components, and the tags that only say how SOFA stores and orders a matrix. */
#include "linear.h"

static const graze_attribute system_attributes[] = {
    GZ_LACKING("assembleStiffness", "1"),
    GZ_LACKING("assembleMass", "1"),
    GZ_LACKING("assembleDamping", "1"),
    GZ_LACKING("assembleGeometricStiffness", "1"),
    GZ_LACKING("applyProjectiveConstraints", "1"),
    GZ_LACKING("applyMappedComponents", "1"),
    GZ_INERT("checkIndices parallelAssemblyIndependentMatrices factorizationInvalidation "
             "enableAssembly matrixSize assemblingRate preconditionerSystem mainSystem "
             "rotationFinder linearSystems solverLinearSystem areJacobiansConstant "
             "mechanicalStates parallelProduct"),
};

GZ_COMPONENT(linear_system, char, "MatrixLinearSystem",
             "ConstantSparsityPatternSystem CompositeLinearSystem MatrixFreeSystem "
             "PreconditionedMatrixFreeSystem PrecomputedMatrixSystem RotationMatrixSystem "
             "MatrixProjectionMethod ConstantSparsityProjectionMethod",
             "Accepted, and of no effect: Graze chooses how a system is stored.", system_attributes,
             .role = GZ_ROLE_OTHER, .flags = GZ_BUILD_ONLY);

static const graze_attribute ordering_attributes[] = {GZ_INERT("verbose")};

GZ_COMPONENT(ordering_method, char, "AMDOrderingMethod",
             "COLAMDOrderingMethod NaturalOrderingMethod MetisOrderingMethod",
             "Accepted, and of no effect: direct solvers always order by minimum degree.",
             ordering_attributes, .role = GZ_ROLE_OTHER, .flags = GZ_BUILD_ONLY);

extern const graze_component sparse_ldl_solver, async_solver, tridiagonal_solver, precomputed_warp,
    precomputed_solver, svd_solver, pcg_solver, minres_solver, jacobi_preconditioner,
    block_jacobi_preconditioner, ssor_preconditioner, linear_solver_correction, generic_correction,
    precomputed_correction;

GRAZE_PLUGIN(&sparse_ldl_solver, &async_solver, &tridiagonal_solver, &precomputed_warp,
             &precomputed_solver, &svd_solver, &pcg_solver, &minres_solver, &jacobi_preconditioner,
             &block_jacobi_preconditioner, &ssor_preconditioner, &linear_solver_correction,
             &generic_correction, &precomputed_correction, &linear_system, &ordering_method);
