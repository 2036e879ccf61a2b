#include "output/export/formats.h"

#include "output/player/surface.h"

#include <endian.h>
#include <errno.h>
#include <string.h>

static const int vtk_types[GZ_CELL_KINDS] = {3, 5, 9, 10, 12};

void gz_write_numbers(gz_output *output, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gz_output_text(output, i ? " " : "");
        gz_output_real(output, values[i]);
    }
}

static gz_column points_of(const gz_mesh *mesh) {
    return (gz_column){"Points", mesh->points.values, mesh->points.count / 3, 3};
}

/* How each line of a list starts: with its number, unless `number` is null, and then a text. */
typedef struct line_start {
    size_t *number;
    const char *text;
} line_start;

static void start_line(gz_output *output, line_start start) {
    if (start.number) {
        gz_output_format(output, "%zu ", ++*start.number);
    }
    gz_output_text(output, start.text);
}

static void write_items(gz_output *output, line_start start, gz_column column) {
    for (size_t i = 0; i < column.count; i++) {
        start_line(output, start);
        gz_write_numbers(output, column.values + i * column.width, column.width);
        gz_output_text(output, "\n");
    }
}

/* Points count from `base`. */
static void write_cells(gz_output *output, line_start start, const gz_mesh *mesh, gz_cell_kind kind,
                        uint32_t base) {
    const uint32_t width = gz_corner_count(kind);
    for (size_t i = 0; i < mesh->cells[kind].count; i++) {
        if (i % width == 0) {
            start_line(output, start);
        }
        gz_output_format(output, "%u%c", mesh->cells[kind].values[i] + base,
                         (i + 1) % width ? ' ' : '\n');
    }
}

static void write_vtk_types(gz_output *output, const gz_mesh *mesh) {
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        for (size_t i = 0; i < gz_cell_count(mesh, kind); i++) {
            gz_output_format(output, "%d\n", vtk_types[kind]);
        }
    }
}

static void write_xml_arrays(gz_output *output, const char *tag, const gz_column *columns,
                             size_t count) {
    gz_output_format(output, "<%s>\n", tag);
    for (size_t i = 0; i < count; i++) {
        gz_output_text(output, "<DataArray type=\"Float64\" Name=\"");
        gz_output_xml(output, columns[i].name);
        gz_output_format(output, "\" NumberOfComponents=\"%zu\" format=\"ascii\">\n",
                         columns[i].width);
        write_items(output, (line_start){0}, columns[i]);
        gz_output_text(output, "</DataArray>\n");
    }
    gz_output_format(output, "</%s>\n", tag);
}

static void write_vtk_xml(gz_output *output, const gz_exported_mesh *gathered) {
    const gz_mesh *mesh = &gathered->mesh;
    const gz_column points = points_of(mesh);
    gz_output_format(
        output,
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"0.1\">\n"
        "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%zu\" NumberOfCells=\"%zu\">\n",
        points.count, gz_all_cells(mesh));
    write_xml_arrays(output, "PointData", gathered->on_points, gathered->point_columns);
    write_xml_arrays(output, "CellData", gathered->on_cells, gathered->cell_columns);
    write_xml_arrays(output, "Points", &points, 1);
    gz_output_text(output,
                   "<Cells>\n<DataArray type=\"Int32\" Name=\"connectivity\" format=\"ascii\">\n");
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        write_cells(output, (line_start){0}, mesh, kind, 0);
    }
    gz_output_text(output,
                   "</DataArray>\n<DataArray type=\"Int32\" Name=\"offsets\" format=\"ascii\">\n");
    size_t end = 0;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        for (size_t i = 0; i < gz_cell_count(mesh, kind); i++) {
            gz_output_format(output, "%zu\n", end += gz_corner_count(kind));
        }
    }
    gz_output_text(output,
                   "</DataArray>\n<DataArray type=\"UInt8\" Name=\"types\" format=\"ascii\">\n");
    write_vtk_types(output, mesh);
    gz_output_text(output, "</DataArray>\n</Cells>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
}

static void write_legacy_arrays(gz_output *output, const char *keyword, const gz_column *columns,
                                size_t count) {
    for (size_t i = 0; i < count; i++) {
        const gz_column *column = &columns[i];
        if (i == 0) {
            gz_output_format(output, "%s %zu\n", keyword, column->count);
        }
        if (column->width == 1) {
            gz_output_format(output, "SCALARS %s double 1\nLOOKUP_TABLE default\n", column->name);
        } else if (column->width == 3) {
            gz_output_format(output, "VECTORS %s double\n", column->name);
        } else {
            gz_output_format(output, "FIELD FieldData 1\n%s %zu %zu double\n", column->name,
                             column->width, column->count);
        }
        write_items(output, (line_start){0}, *column);
    }
}

static void write_vtk_legacy(gz_output *output, const gz_exported_mesh *gathered) {
    static const char *const widths[GZ_CELL_KINDS] = {"2 ", "3 ", "4 ", "4 ", "8 "};
    const gz_mesh *mesh = &gathered->mesh;
    const size_t cells = gz_all_cells(mesh);
    gz_output_format(
        output,
        "# vtk DataFile Version 2.0\nWritten by Graze\nASCII\nDATASET UNSTRUCTURED_GRID\n"
        "POINTS %zu double\n",
        mesh->points.count / 3);
    write_items(output, (line_start){0}, points_of(mesh));
    size_t numbers = cells;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        numbers += mesh->cells[kind].count;
    }
    gz_output_format(output, "CELLS %zu %zu\n", cells, numbers);
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        write_cells(output, (line_start){.text = widths[kind]}, mesh, kind, 0);
    }
    gz_output_format(output, "CELL_TYPES %zu\n", cells);
    write_vtk_types(output, mesh);
    write_legacy_arrays(output, "POINT_DATA", gathered->on_points, gathered->point_columns);
    write_legacy_arrays(output, "CELL_DATA", gathered->on_cells, gathered->cell_columns);
}

static void write_gmsh(gz_output *output, const gz_exported_mesh *gathered) {
    static const char *const types_without_tags[GZ_CELL_KINDS] = {"1 0 ", "2 0 ", "3 0 ", "4 0 ",
                                                                  "5 0 "};
    const gz_mesh *mesh = &gathered->mesh;
    size_t points = 0, cells = 0;
    gz_output_format(output, "$MeshFormat\n2.1 0 8\n$EndMeshFormat\n$Nodes\n%zu\n",
                     mesh->points.count / 3);
    write_items(output, (line_start){.number = &points}, points_of(mesh));
    gz_output_format(output, "$EndNodes\n$Elements\n%zu\n", gz_all_cells(mesh));
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        write_cells(output, (line_start){&cells, types_without_tags[kind]}, mesh, kind, 1);
    }
    gz_output_text(output, "$EndElements\n");
}

static void write_obj(gz_output *output, const gz_exported_mesh *gathered) {
    const gz_mesh *mesh = &gathered->mesh;
    write_items(output, (line_start){.text = "v "}, points_of(mesh));
    for (gz_cell_kind kind = GZ_EDGES; kind <= GZ_QUADS; kind++) {
        write_cells(output, (line_start){.text = kind == GZ_EDGES ? "l " : "f "}, mesh, kind, 1);
    }
}

/* Their count, and the triangles: of a solid, those of its boundary. */
static void write_boundary(gz_output *output, const gz_mesh *mesh, const char *after_count,
                           line_start start) {
    gz_surface surface = {0};
    gz_mesh faces = {.triangles = mesh->triangles};
    if (mesh->tetrahedra.count && mesh->triangles.count) {
        if (gz_find_surface((gz_mesh){.tetrahedra = mesh->tetrahedra}, &surface) != GRAZE_OK) {
            gz_output_fail(output, ENOMEM);
        }
        faces.triangles = (graze_indices){surface.triangles.items, surface.triangles.count};
    }
    gz_output_format(output, "%zu%s\n", gz_cell_count(&faces, GZ_TRIANGLES), after_count);
    write_cells(output, start, &faces, GZ_TRIANGLES, 1);
    gz_surface_free(&surface);
}

static void write_netgen(gz_output *output, const gz_exported_mesh *gathered) {
    const gz_mesh *mesh = &gathered->mesh;
    const line_start domain = {.text = "0 "};
    gz_output_format(output, "%zu\n", mesh->points.count / 3);
    write_items(output, (line_start){0}, points_of(mesh));
    gz_output_format(output, "%zu\n", gz_cell_count(mesh, GZ_TETRAHEDRA));
    write_cells(output, domain, mesh, GZ_TETRAHEDRA, 1);
    write_boundary(output, mesh, "", domain);
}

static void write_tetgen_nodes(gz_output *output, const gz_exported_mesh *gathered) {
    size_t number = 0;
    gz_output_format(output, "%zu 3 0 0\n", gathered->mesh.points.count / 3);
    write_items(output, (line_start){.number = &number}, points_of(&gathered->mesh));
}

/* As in SOFA, every one is left-handed. */
static void write_tetgen_elements(gz_output *output, const gz_exported_mesh *gathered) {
    const size_t count = gz_cell_count(&gathered->mesh, GZ_TETRAHEDRA);
    gz_output_format(output, "%zu 4 0\n", count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *at = gathered->mesh.tetrahedra.values + 4 * i;
        gz_vec3 p[4];
        for (size_t k = 0; k < GZ_COUNT(p); k++) {
            p[k] = gz_load3(gathered->mesh.points.values + 3 * (size_t)at[k]);
        }
        const bool right_handed =
            gz_dot(gz_sub(p[1], p[0]), gz_cross(gz_sub(p[2], p[0]), gz_sub(p[3], p[0]))) > 0;
        gz_output_format(output, "%zu %u %u %u %u\n", i + 1, at[0] + 1, at[1] + 1,
                         at[2 + right_handed] + 1, at[3 - right_handed] + 1);
    }
}

static void write_tetgen_faces(gz_output *output, const gz_exported_mesh *gathered) {
    size_t number = 0;
    write_boundary(output, &gathered->mesh, " 0", (line_start){.number = &number});
}

static size_t facet_count(const gz_mesh *mesh) {
    return gz_cell_count(mesh, GZ_TRIANGLES) + 2 * gz_cell_count(mesh, GZ_QUADS);
}

/* Its normal, then its corners. The halves of the quads follow the triangles. */
static void find_facet(const gz_mesh *mesh, size_t nth, double numbers[12]) {
    const size_t triangles = gz_cell_count(mesh, GZ_TRIANGLES);
    const size_t half = nth < triangles ? 0 : (nth - triangles) % 2;
    const uint32_t *corners = nth < triangles ? mesh->triangles.values + 3 * nth
                                              : mesh->quads.values + (nth - triangles) / 2 * 4;
    gz_vec3 at[3];
    for (size_t i = 0; i < 3; i++) {
        at[i] = gz_load3(mesh->points.values + 3 * (size_t)corners[i ? i + half : 0]);
        gz_store3(numbers + 3 + 3 * i, at[i]);
    }
    gz_store3(numbers,
              gz_unit_or(gz_cross(gz_sub(at[1], at[0]), gz_sub(at[2], at[0])), gz_v3(0, 0, 0)));
}

static void write_stl_text(gz_output *output, const gz_exported_mesh *gathered) {
    gz_output_text(output, "solid graze\n");
    for (size_t i = 0; i < facet_count(&gathered->mesh); i++) {
        double numbers[12];
        find_facet(&gathered->mesh, i, numbers);
        write_items(output, (line_start){.text = "facet normal "},
                    (gz_column){NULL, numbers, 1, 3});
        gz_output_text(output, "outer loop\n");
        write_items(output, (line_start){.text = "vertex "}, (gz_column){NULL, numbers + 3, 3, 3});
        gz_output_text(output, "endloop\nendfacet\n");
    }
    gz_output_text(output, "endsolid graze\n");
}

static void write_stl_binary(gz_output *output, const gz_exported_mesh *gathered) {
    static const char header[80] = "Written by Graze", no_attributes[2];
    const uint32_t count = (uint32_t)facet_count(&gathered->mesh), stored = htole32(count);
    gz_output_bytes(output, header, sizeof header);
    gz_output_bytes(output, &stored, sizeof stored);
    for (size_t i = 0; i < count; i++) {
        double numbers[12];
        find_facet(&gathered->mesh, i, numbers);
        for (size_t k = 0; k < GZ_COUNT(numbers); k++) {
            const float single = (float)numbers[k];
            uint32_t bits;
            memcpy(&bits, &single, sizeof bits);
            bits = htole32(bits);
            gz_output_bytes(output, &bits, sizeof bits);
        }
        gz_output_bytes(output, no_attributes, sizeof no_attributes);
    }
}

const gz_mesh_file gz_mesh_files[] = {
    {GZ_VTK_XML, ".vtu", write_vtk_xml},
    {GZ_VTK_LEGACY, ".vtk", write_vtk_legacy},
    {GZ_NETGEN, ".mesh", write_netgen},
    {GZ_TETGEN, ".node", write_tetgen_nodes},
    {GZ_TETGEN, ".ele", write_tetgen_elements},
    {GZ_TETGEN, ".face", write_tetgen_faces},
    {GZ_GMSH, ".gmsh", write_gmsh},
    {GZ_OBJ, ".obj", write_obj},
    {GZ_STL_TEXT, ".stl", write_stl_text},
    {GZ_STL_BINARY, ".stl", write_stl_binary},
    {0},
};
