/* The masses. */
#include <graze/plugin.h>

extern const graze_component uniform_mass, diagonal_mass, mesh_matrix_mass;

GRAZE_PLUGIN(&uniform_mass, &diagonal_mass, &mesh_matrix_mass);
