/* The finite element force fields. */
#include <graze/plugin.h>

extern const graze_component tetrahedron_fem, corotational_fem, fast_corotational_fem,
    tensor_mass_fem, hyperelastic_fem, hexahedron_fem, massive_hexahedra, triangle_fem,
    triangular_fem, rest_triangle_fem, linear_membrane, quadratic_membrane, biquadratic_membrane,
    beam_fem;

GRAZE_PLUGIN(&tetrahedron_fem, &corotational_fem, &fast_corotational_fem, &tensor_mass_fem,
             &hyperelastic_fem, &hexahedron_fem, &massive_hexahedra, &triangle_fem, &triangular_fem,
             &rest_triangle_fem, &linear_membrane, &quadratic_membrane, &biquadratic_membrane,
             &beam_fem);
