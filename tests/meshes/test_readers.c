/* The mesh readers: each format's dialects, and faults with their places. */
#include "base/file.h"
#include "graph/mesh_reader.h"
#include "lists.h"

#include <glob.h>
#include <string.h>

#define SAMPLES SOURCE_DIR "/tests/samples/meshes/"

/* Every sample holds this box, with its corners in this order unless it is STL. */
static const gz_vec3 box[8] = {{0, 0, 0}, {1, 0, 0}, {1, 2, 0}, {0, 2, 0},
                               {0, 0, 3}, {1, 0, 3}, {1, 2, 3}, {0, 2, 3}};

typedef struct reading {
    trial *trial;
    gz_runtime runtime;
    gz_arena arena;
    gz_mesh mesh;
} reading;

static int open_reading(void **state) {
    static reading self;
    self = (reading){.trial = open_trial()};
    *state = &self;
    return gz_runtime_open(&self.runtime, self.trial->context);
}

static int close_reading(void **state) {
    reading *self = *state;
    gz_arena_free(&self->arena);
    gz_runtime_close(&self->runtime);
    close_trial(self->trial);
    return 0;
}

/* `data` is followed by a zero byte. */
static graze_status parse(reading *self, const char *name, const char *data, size_t size,
                          uint32_t options) {
    const gz_mesh_format *format;
    self->trial->messages[0] = '\0';
    assert_ok(gz_find_mesh_format(&self->runtime, GZ_NOWHERE, name, &format));
    const gz_mesh_source source = {&self->runtime.report, name, data, size, .options = options};
    return format->parse(&source, &self->arena, &self->mesh);
}

static const gz_mesh *mesh_of(reading *self, const char *name, const char *text, uint32_t options) {
    assert_ok(parse(self, name, text, strlen(text), options));
    return &self->mesh;
}

static gz_vec3 point(const gz_mesh *mesh, uint32_t index) {
    return gz_load3(mesh->points.values + 3 * (size_t)index);
}

static double cone(const gz_mesh *mesh, gz_vec3 tip, uint32_t a, uint32_t b, uint32_t c) {
    return gz_mat3_determinant((gz_mat3){{gz_sub(point(mesh, a), tip), gz_sub(point(mesh, b), tip),
                                          gz_sub(point(mesh, c), tip)}}) /
           6;
}

/* Inside its faces, which must face outwards, or of its cells, with hexahedra taken as boxes. */
static double volume_of(const gz_mesh *mesh) {
    const gz_vec3 tip = {-1, -2, -4};
    double volume = 0;
    for (size_t i = 0; i < mesh->triangles.count; i += 3) {
        const uint32_t *c = mesh->triangles.values + i;
        volume += cone(mesh, tip, c[0], c[1], c[2]);
    }
    for (size_t i = 0; i < mesh->quads.count; i += 4) {
        const uint32_t *c = mesh->quads.values + i;
        volume += cone(mesh, tip, c[0], c[1], c[2]) + cone(mesh, tip, c[0], c[2], c[3]);
    }
    for (size_t i = 0; i < mesh->tetrahedra.count; i += 4) {
        const uint32_t *c = mesh->tetrahedra.values + i;
        volume += fabs(cone(mesh, point(mesh, c[0]), c[1], c[2], c[3]));
    }
    for (size_t i = 0; i < mesh->hexahedra.count; i += 8) {
        const uint32_t *c = mesh->hexahedra.values + i;
        volume += 6 * cone(mesh, point(mesh, c[2]), c[3], c[1], c[6]);
    }
    return volume;
}

static void expect_box(reading *self, const char *name, const char *data, size_t size) {
    if (parse(self, name, data, size, 0) != GRAZE_OK || self->trial->messages[0]) {
        fail_msg("%s", self->trial->messages);
    }
    assert_int_equal(self->mesh.points.count, 24);
    if (!strstr(name, ".stl")) {
        assert_memory_equal(self->mesh.points.values, box, sizeof box);
    }
    assert_near(volume_of(&self->mesh), strstr(name, "/points.") ? 0 : 6, 1e-12);
}

static void for_each_sample(reading *self, void (*check)(reading *, const char *, gz_bytes)) {
    glob_t found;
    assert_int_equal(glob(SAMPLES "*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        gz_bytes bytes;
        assert_ok(gz_read_file(&self->runtime.report, GZ_NOWHERE, found.gl_pathv[i], &bytes));
        check(self, found.gl_pathv[i], bytes);
        gz_free(bytes.data);
    }
    globfree(&found);
}

static void check_as_it_is(reading *self, const char *name, gz_bytes bytes) {
    expect_box(self, name, bytes.data, bytes.size);
}

static void every_sample_is_the_same_box(void **state) {
    for_each_sample(*state, check_as_it_is);
}

static void check_saved_otherwise(reading *self, const char *name, gz_bytes bytes) {
    static const struct {
        const char *mark, *space, *line_end;
        int wide; /* 1 or 2: the place of a character within its two bytes. */
    } styles[] = {{"\xef\xbb\xbf", " ", "\n", 0},
                  {"", " \t ", " \r\n", 0},
                  {"", "\t", "\r", 0},
                  {"\xff\xfe", " ", "\r\n", 1},
                  {"\xfe\xff", " ", "\n", 2}};
    static char saved[32768];
    if (strlen(bytes.data) < bytes.size || strstr(name, "base64") || strstr(name, "appended")) {
        return;
    }
    for (size_t style = 0; style < GZ_COUNT(styles); style++) {
        memset(saved, 0, sizeof saved);
        size_t size = (size_t)(stpcpy(saved, styles[style].mark) - saved);
        for (const char *c = bytes.data; *c; c++) {
            const char own[2] = {*c};
            const char *text = *c == ' '    ? styles[style].space
                               : *c == '\n' ? styles[style].line_end
                                            : own;
            for (; *text; text++, size += styles[style].wide ? 2 : 1) {
                saved[size + (styles[style].wide == 2)] = *text;
            }
        }
        expect_box(self, name, saved, size);
    }
}

static void marks_line_ends_tabs_and_utf16_change_nothing(void **state) {
    for_each_sample(*state, check_saved_otherwise);
}

static void check_damaged(reading *self, const char *name, gz_bytes bytes) {
    uint64_t seed = 1;
    for (int round = 0; round < 150; round++) {
        const size_t at = (size_t)random_between(&seed, 0, (double)bytes.size);
        const char kept = bytes.data[at];
        bytes.data[at] = "\0009-\377"[round % 4];
        if (parse(self, name, bytes.data, round % 4 ? bytes.size : at, 0) != GRAZE_OK) {
            assert_contains(self->trial->messages, name);
        }
        for (int kind = 0; kind < GZ_CELL_KINDS; kind++) {
            for (size_t i = 0; i < self->mesh.cells[kind].count; i++) {
                assert_true(self->mesh.cells[kind].values[i] < self->mesh.points.count / 3);
            }
        }
        bytes.data[at] = kept;
    }
}

static void a_damaged_file_is_named_or_has_sound_indices(void **state) {
    for_each_sample(*state, check_damaged);
}

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define PLY "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
#define VTK "# vtk DataFile Version 3.0\n\nASCII\nDATASET "
#define VTU                                                                                        \
    "<VTKFile>\n<UnstructuredGrid><Piece NumberOfPoints='1'><Points>\n<DataArray type='Float32' "

static void a_fault_names_its_line_and_cause(void **state) {
    static const char *const faults[][3] = {
        {"a.obj:4", TRIANGLE "f 1 2 4\nf 1 2 3\n", "index 4 is out of range"},
        {"a.obj:4", TRIANGLE "f 1 2 0\n", "index 0"},
        {"a.obj:4", TRIANGLE "f 1 2 -4\n", "index -4"},
        {"a.obj:4", TRIANGLE "f 1 2 4294967299\n", "index 4294967299"},
        {"a.obj:4", TRIANGLE "f 1 2 3x\n", "\"3x\""},
        {"a.obj:2", "v 0 0 0\r\nv 0,5 0 0\r\n", "decimal point"},
        {"a.obj:1", "v 0 0\nv 0 0 0\n", "the line ends"},
        {"a.obj:4",
         TRIANGLE "v\xc2\xa0"
                  "1 1 0\n",
         "found \"v??1\""},
        {"a.obj:5", TRIANGLE "f 1 2 3\nf 3 2", "middle of a face"},
        {"a.obj:4", TRIANGLE "f 1/1 2/1 3/", "middle of a face"},
        {"a.obj:4", TRIANGLE "f 1//1 2//1 3", "middle of a face"},
        {"a.ply:10", PLY "property float z\nelement w 1\nproperty int a\nend_header\n0 0\n1 1\n",
         "the line ends"},
        {"a.obj:1", "v 0 nan 0\n", "finite"},
        {"a.obj:1", "version 1\noid 0\n", "no points"},
        {"a.stl:4", "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 1e999\n", "finite"},
        {"a.off:6", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 3\n", "index 3"},
        {"a.off:2", "OFF\n99999999999 1 0\n", "a count of 99999999999"},
        {"a.ply:6", PLY "end_header\n0 0\n", "x, y and z"},
        {"a.ply:6", PLY "property real z\n", "\"real\""},
        {"a.msh:7", "$NOD\n1\n1 0 0 0\n$ENDNOD\n$ELM\n1\n1 1 1 1 2 1 2\n$ENDELM\n", "index 2"},
        {"a.msh:5", "$NOD\n2\n1 0 0 0\n1 1 0 0\n$ENDNOD\n", "two nodes"},
        {"a.msh:2", "$MeshFormat\n3 0 8\n$EndMeshFormat\n", "version 3"},
        {"a.vtk:4", VTK "STRUCTURED_POINTS\n", "POLYDATA or UNSTRUCTURED_GRID"},
        {"a.vtk:8", VTK "POLYDATA\nPOINTS 1 float\n0 0 0\nLINES 2 6\n2 0 1\n2 0 0\n", "index 1"},
        {"a.vtu:3",
         VTU "format='ascii'>0 0</DataArray></Points></Piece></UnstructuredGrid></VTKFile>",
         "2 coordinates"},
        {"a.vtu:3",
         VTU "format='binary'>DAAAAAAA</DataArray></Points></Piece></UnstructuredGrid></VTKFile>",
         "ends early"},
        {"a.vtu:3", VTU "format='ascii'>0 0 0</Points>", "not well-formed"},
        {"a.vtu:1", "<!DOCTYPE a>" VTU, "DOCTYPE"},
        {"a.sph:2", "sph 1.0\nsphe 1 0 0 0 -1\n", "negative"},
        {"a.xs3:3", "Xsp 3.0\nmass 1 s 0 0 0 0 0 0 1 0\nlspg 1 1 2 1 1 -1\n", "index 2"},
    };
    reading *self = *state;
    for (size_t i = 0; i < GZ_COUNT(faults); i++) {
        const char *name = format_text("%.5s", faults[i][0]), *text = faults[i][1];
        assert_int_equal(parse(self, name, text, strlen(text), 0), GRAZE_BAD_INPUT);
        assert_contains(self->trial->messages, format_text("%s: error", faults[i][0]));
        assert_contains(self->trial->messages, faults[i][2]);
    }
}

static void a_binary_fault_names_its_byte(void **state) {
    reading *self = *state;
    char stl[84 + 50 + 1] = {[80] = 1};
    memset(stl + 100, 0xff, 4);
    assert_int_equal(parse(self, "a.stl", stl, sizeof stl - 1, 0), GRAZE_BAD_INPUT);
    assert_contains(self->trial->messages, "at byte 100: expected a finite number");
}

static void obj_keeps_quads_fans_polygons_and_chains_lines(void **state) {
    const char *text = "f 5 4 3 2\n" TRIANGLE "v -1 1 0\nv -2 0.5 0\nf 1 2 3 4 5\nl 3 2 5\n";
    const gz_mesh *mesh = mesh_of(*state, "A.OBJ", text, 0);
    assert_list(mesh->quads, 4, 3, 2, 1);
    assert_list(mesh->triangles, 0, 1, 2, 0, 2, 3, 0, 3, 4);
    assert_list(mesh->edges, 1, 2, 1, 4);
    mesh = mesh_of(*state, "a.obj", text, GZ_SPLIT_QUADS);
    assert_list(mesh->triangles, 4, 3, 2, 4, 2, 1, 0, 1, 2, 0, 2, 3, 0, 3, 4);
}

/* The triangles all face up, and add up to `area`: so they cover the outline once. */
static void assert_cut_properly(reading *self, const double *outline, size_t count, double area) {
    const char *points = "";
    for (size_t k = 0; k < count; k++) {
        points = format_text("%sv %g %g 0\n", points, outline[2 * k], outline[2 * k + 1]);
    }
    for (size_t start = 0; start < 2 * count; start++) {
        const char *face = "f";
        for (size_t k = 0; k < count; k++) {
            face = format_text("%s %zu", face, (start + k) % count + 1);
        }
        const gz_mesh *mesh = mesh_of(self, "a.obj", format_text("%s\n%s", face, points),
                                      start < count ? 0 : GZ_SPLIT_QUADS);
        double sum = 0;
        for (size_t t = 0; t < count - 2; t++) {
            const uint32_t *quad = mesh->quads.values;
            const uint32_t *at =
                mesh->quads.count ? (uint32_t[]){quad[0], quad[t + 1], quad[t + 2]} : NULL;
            at = at ? at : mesh->triangles.values + 3 * t;
            const gz_vec3 first = point(mesh, at[0]);
            const double twice =
                gz_cross(gz_sub(point(mesh, at[1]), first), gz_sub(point(mesh, at[2]), first)).z;
            assert_true(twice >= 0);
            sum += twice / 2;
        }
        assert_near(sum, area, 1e-12);
    }
    assert_string_equal(self->trial->messages, "");
}

static void concave_faces_cover_their_outline_from_any_first_corner(void **state) {
    reading *self = *state;
    assert_cut_properly(self, (double[]){-2, 0, 0, 2, 2, 0, 0, 3}, 4, 2);
    assert_cut_properly(self, (double[]){0, 0, 3, 0, 3, 3, 2, 3, 2, 1, 1, 1, 1, 3, 0, 3}, 8, 7);
    /* With corners on straight sides; and a frame, whose outline is bridged to its hole. */
    assert_cut_properly(self, (double[]){0, 0, 1, 0, 2, 0, 2, 1, 1, 1, 1, 2, 0, 2, 0, 1}, 8, 3);
    assert_cut_properly(
        self, (double[]){0, 0, 3, 0, 3, 3, 0, 3, 0, 0, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1}, 10, 8);

    mesh_of(self, "a.obj", "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 1 -1 0\nf 1 2 3 4\n\n", 0);
    assert_contains(self->trial->messages, "a.obj:5: warning: a face seems to cross itself");
}

static void seams_split_a_vertex_by_texture_and_drop_unused_ones(void **state) {
    const gz_mesh *mesh = mesh_of(
        *state, "a.obj", "v 9 9 9\n" TRIANGLE "f 2/2 3/1 4/1\nf 4/1 3/1 2/1\n", GZ_SPLIT_SEAMS);
    assert_int_equal(mesh->points.count, 12);
    assert_list(mesh->triangles, 1, 2, 3, 3, 2, 0);
    assert_vec3_near(point(mesh, 1), gz_v3(0, 0, 0), 0);
}

static void gmsh_takes_the_corners_of_higher_orders_and_warns_of_prisms(void **state) {
    reading *self = *state;
    const gz_mesh *mesh =
        mesh_of(self, "a.msh",
                "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n3\n7 0 0 0\n3 1 0 0\n5 0 1 0\n"
                "$EndNodes\n$Elements\n3\n1 15 0 7\n2 9 2 0 1 3 5 7 7 7 7\n3 6 0 3 3 3 5 5 5\n"
                "$EndElements\n",
                0);
    assert_list(mesh->triangles, 1, 2, 0);
    assert_contains(self->trial->messages, "a.msh:14: warning: prisms");
}

static void gmsh_keeps_an_element_of_two_groups_once(void **state) {
    const gz_mesh *mesh =
        mesh_of(*state, "a.msh",
                "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$ParametricNodes\n4\n1 0 0 0 0 1\n"
                "2 1 0 0 1 1 0.5\n3 0 1 0 2 1 0.5 0.5\n4 0 0 1 3 1\n$EndParametricNodes\n"
                "$Elements\n5\n1 2 2 7 1 1 2 3\n2 2 2 7 1 1 2 4\n3 2 2 8 1 1 3 2\n4 2 2 9 1 1 2 3\n"
                "5 39 2 8 1 1 2 3 4 1 1 1 1 1 1 1 1\n$EndElements\n",
                0);
    assert_list(mesh->triangles, 0, 1, 2, 0, 1, 3);
    assert_list(mesh->quads, 0, 1, 2, 3);
    assert_vec3_near(point(mesh, 3), gz_v3(0, 0, 1), 0);
}

#define PLY_FACES                                                                                  \
    "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"                     \
    "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
#define VTK_FACES "POINTS 3 float\n0 0 0 1 0 0 0 1 0\nPOLYGONS 2 8\n3 0 1 2\n3 2 1 0\n"

static void layouts_and_extras_leave_the_same_two_triangles(void **state) {
    static const char *const files[][3] = {
        {"a.ply",
         "ply\nformat ascii 1.0\n" PLY_FACES "0 0 0\n1 0 0 9\n0 1 0\n3 0 1 2 3 1 1 0\n3 2 1 0\n",
         "a.ply:11: warning: the line has more"},
        {"a.ply",
         "ply\nformat ascii 1.0\nCreated by\n" PLY_FACES "0 0 0 1 0 0 0 1 0 3 0 1 2 3 2 1 0", ""},
        {"a.ply",
         "ply\nformat ascii 1.0\n" PLY_FACES "0 0 0\n1 0 0\n0 1 0\n3\n0 1 2\n3 2 1 0\n3 0 0 0\n",
         "the rest of the file"},
        {"a.off", "OFF\n3 2 0\n0 0 0 1 0 0 0 1 0\n3 0 1 2 255 0 0\n3 2 1 0\n", ""},
        {"a.off", "OFF 3\n2 0\n0 0\n0\n1 0\n0\n0 1\n0\n3\n0 1 2\n3 2 1 0\n", ""},
        {"a.off", "OFF\n3 2\n0 0 0 7\n1 0 0 7\n0 1 0 7\n3 0 1 2\n3 2 1 0\n", ""},
        {"a.obj", TRIANGLE "f 1 2 3\nf 3 2 1", ""},
        {"a.vtk",
         VTK "POLYDATA\nFIELD f 4\nb 1 2 bit\n1 0\nNULL_ARRAY\ns 1 2 string\n\nx\n"
             "d 3 1 double\n1 2 3\nMETADATA\nCOMPONENT_NAMES\na\n\nc\n\n" VTK_FACES,
         ""},
        {"a.vtk",
         VTK "UNSTRUCTURED_GRID\nPOINTS 3 float\n0 0 0 1 0 0 0 1 0\nCELLS 2 15\n"
             "7 0 1 2 0 0 0 0\n6 2 1 0 1 1 1\nCELL_TYPES 2\n34 36\n",
         ""},
    };
    reading *self = *state;
    for (size_t i = 0; i < GZ_COUNT(files); i++) {
        const gz_mesh *mesh = mesh_of(self, files[i][0], files[i][1], 0);
        assert_list(mesh->triangles, 0, 1, 2, 2, 1, 0);
        assert_vec3_near(point(mesh, 2), gz_v3(0, 1, 0), 0);
        assert_contains(self->trial->messages, files[i][2]);
        assert_int_equal(!*self->trial->messages, !*files[i][2]);
    }
}

static void binary_vtk_passes_over_long_strings_and_bits(void **state) {
    static const char file[] =
        "# vtk DataFile Version 3.0\n\nBINARY\nDATASET POLYDATA\nFIELD f 2\ns 1 2 string\n"
        "\x80\x03xyz\xc1x\nb 1 9 bit\n\xff\x80\nPOINTS 1 char\n\1\2\3\n";
    reading *self = *state;
    assert_ok(parse(self, "a.vtk", file, sizeof file - 1, 0));
    assert_vec3_near(point(&self->mesh, 0), gz_v3(1, 2, 3), 0);
}

static void an_unknown_extension_lists_the_known_ones(void **state) {
    reading *self = *state;
    assert_int_equal(gz_read_mesh(&self->runtime, &self->arena, GZ_NOWHERE, "a.fbx", &self->mesh),
                     GRAZE_BAD_INPUT);
    assert_contains(self->trial->messages, " .obj");
    assert_contains(self->trial->messages, " .vtk .vtu .vtp");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_is_the_same_box),
        cmocka_unit_test(marks_line_ends_tabs_and_utf16_change_nothing),
        cmocka_unit_test(a_damaged_file_is_named_or_has_sound_indices),
        cmocka_unit_test(a_fault_names_its_line_and_cause),
        cmocka_unit_test(a_binary_fault_names_its_byte),
        cmocka_unit_test(concave_faces_cover_their_outline_from_any_first_corner),
        cmocka_unit_test(obj_keeps_quads_fans_polygons_and_chains_lines),
        cmocka_unit_test(seams_split_a_vertex_by_texture_and_drop_unused_ones),
        cmocka_unit_test(gmsh_takes_the_corners_of_higher_orders_and_warns_of_prisms),
        cmocka_unit_test(gmsh_keeps_an_element_of_two_groups_once),
        cmocka_unit_test(layouts_and_extras_leave_the_same_two_triangles),
        cmocka_unit_test(binary_vtk_passes_over_long_strings_and_bits),
        cmocka_unit_test(an_unknown_extension_lists_the_known_ones),
    };
    return cmocka_run_group_tests(tests, open_reading, close_reading);
}
