/* The small text formats that only SOFA uses: spheres, Xsp springs and Trian surfaces. */
#include "loader.h"

static void read_sphere(parser *in) {
    read_integer(in);
    add_point(in, read_vector(in, FLOAT64_TYPE));
    const double radius = read_real(in);
    if (radius < 0) {
        reject(in, "a radius cannot be negative, but this is %g", radius);
    }
    allocated(in, gz_array_push(&in->radii, radius));
}

static void read_spheres(parser *in) {
    begin_text(in);
    in->by_line = in->comments = true;
    for (bool title = true; next_filled_line(in); next_line(in), title = false) {
        if (accept_word(in, "sphe")) {
            read_sphere(in);
        } else if (!title && !accept_word(in, "nums")) {
            reject_expecting(in, "\"sphe\" or \"nums\"");
        }
    }
}

static void read_xsp(parser *in) {
    begin_text(in);
    in->by_line = in->comments = true;
    next_filled_line(in);
    expect(in, "Xsp");
    while (next_line(in) && next_filled_line(in)) {
        if (accept_word(in, "mass")) {
            skip_values(in, INT32_TYPE, 2);
            add_point(in, read_vector(in, FLOAT64_TYPE));
        } else if (accept_word(in, "lspg")) {
            read_integer(in);
            add_corner(in, read_real(in), 1, point_count(in));
            add_corner(in, read_real(in), 1, point_count(in));
            add_cell(in, GZ_EDGES);
        } else if (!accept_word(in, "numm") && !accept_word(in, "nums") &&
                   !accept_word(in, "grav") && !accept_word(in, "visc") &&
                   !accept_word(in, "step") && !accept_word(in, "frce")) {
            reject_expecting(in, "a keyword such as \"mass\" or \"lspg\"");
        }
    }
}

static void read_trian(parser *in) {
    begin_text(in);
    for (size_t left = read_count(in); left && parse_ok(in); left--) {
        add_point(in, read_vector(in, FLOAT64_TYPE));
    }
    for (size_t left = read_count(in); left && parse_ok(in); left--) {
        for (int corner = 0; corner < 3; corner++) {
            add_corner(in, read_real(in), 0, point_count(in));
        }
        add_cell(in, GZ_TRIANGLES);
        skip_values(in, INT32_TYPE, 3); /* Its neighbours. */
    }
}

/* Unlike a mesh loader's, these placements are open to `src`. */
static const graze_attribute sphere_attributes[] = {
    LOADER_FILENAME,
    GZ_MESH_LIST(loader, mesh, points, "position", "sphere_centers", GRAZE_REALS, 3, GZ_OUTPUT,
                 "The centres."),
    GZ_MESH_LIST(loader, mesh, radii, "listRadius", NULL, GRAZE_REALS, 1, GZ_OUTPUT, "The radii."),
    GRAZE_ATTRIBUTE(loader, scale3d, "scale3d", GRAZE_REAL, "1 1 1",
                    "A factor for each axis. The radii stay as they are.", .aliases = "scale",
                    .width = 3),
    GRAZE_ATTRIBUTE(loader, rotation, "rotation", GRAZE_REAL, "0 0 0",
                    "About x, then y, then z, after scaling.", .width = 3, .unit = "degrees"),
    GRAZE_ATTRIBUTE(loader, translation, "translation", GRAZE_REAL, "0 0 0", "Applied last.",
                    .width = 3, .unit = "m"),
};

static const graze_attribute xsp_attributes[] = {LOADER_FILENAME, LOADER_ATTRIBUTES("false")};

static const graze_attribute trian_attributes[] = {
    LOADER_FILENAME,
    LOADER_ATTRIBUTES("false"),
    GZ_LACKING("trian2", "false"),
    GZ_INERT("neighborTable edgesOnBorder trianglesOnBorderList"),
};

FILE_LOADER(sphere_loader, "SphereLoader", NULL, ".sph",
            "Reads centres and radii from a .sph file.", sphere_attributes, read_spheres,
            SPLITS_LAST);
FILE_LOADER(xsp_loader, "MeshXspLoader", NULL, ".xs3",
            "Reads the points and edges of an .xs3 file.", xsp_attributes, read_xsp, SPLITS_LAST);
FILE_LOADER(trian_loader, "MeshTrianLoader", NULL, ".trian",
            "Reads the triangles of a .trian file.", trian_attributes, read_trian, SPLITS_LAST);
