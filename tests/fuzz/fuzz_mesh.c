/* Every mesh reader, each on the same bytes. */
#include "fuzz/harness.h"
#include "graph/mesh_reader.h"

#include <math.h>

static void expect_sound(const gz_mesh *mesh) {
    const graze_indices lists[] = {mesh->edges, mesh->triangles, mesh->quads, mesh->tetrahedra,
                                   mesh->hexahedra};
    for (size_t list = 0; list < GZ_COUNT(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            fuzz_expect(lists[list].values[i] < mesh->points.count / 3);
        }
    }
    for (size_t i = 0; i < mesh->points.count; i++) {
        fuzz_expect(isfinite(mesh->points.values[i]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const files[] = {"a.obj", "a.msh", "a.stl", "a.off",  "a.ply",
                                        "a.vtk", "a.sph", "a.xs3", "a.trian"};
    const char *text = fuzz_text(data, size);
    for (size_t i = 0; i < GZ_COUNT(files); i++) {
        gz_runtime *runtime = fuzz_runtime();
        const gz_mesh_format *format;
        fuzz_expect(gz_find_mesh_format(runtime, GZ_NOWHERE, files[i], &format) == GRAZE_OK);
        gz_arena arena = {0};
        gz_mesh mesh = {0};
        const gz_mesh_source source = {&runtime->report, files[i], text, size,
                                       .options = (uint32_t)size % 4};
        const graze_status status = format->parse(&source, &arena, &mesh);
        fuzz_expect_explained(status);
        if (status == GRAZE_OK) {
            expect_sound(&mesh);
        }
        gz_arena_free(&arena);
    }
    return 0;
}
