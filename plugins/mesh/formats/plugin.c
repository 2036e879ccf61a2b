/* The mesh loaders. */
#include <graze/plugin.h>

extern const graze_component obj_loader, gmsh_loader, stl_loader, off_loader, ply_loader,
    vtk_loader, sphere_loader, xsp_loader, trian_loader, square_creator, line_creator;

GRAZE_PLUGIN(&obj_loader, &gmsh_loader, &stl_loader, &off_loader, &ply_loader, &vtk_loader,
             &sphere_loader, &xsp_loader, &trian_loader, &square_creator, &line_creator);
