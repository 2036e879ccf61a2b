/* What has been made of a rigid mesh, and how nearly its contacts follow it. */
#include "cli/inspect/inspect.h"
#include "collision/index.h"
#include "geometry/concave/mesh_contact.h"

static const gz_concave_mesh *whole_mesh(const gz_engine *engine, const gz_model *model) {
    const gz_indexed_mesh *indexed = gz_index_mesh(engine->index, model->index);
    return indexed ? indexed->adjacency.rigid : NULL;
}

static bool is_tested_whole(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    const gz_intersection *method = engine->intersection;
    return a && a != b && method && method->takes_whole && method->takes_whole(method, a, b);
}

static const char *form_of(const gz_concave_mesh *mesh) {
    return !mesh->sheet_faces ? "solid" : mesh->solid_faces ? "solid with sheets" : "sheet";
}

static json_t *mesh_json(const gz_model *model, const gz_concave_mesh *mesh) {
    return json_pack("{sI ss sI sI so so}", "model", (json_int_t)model->index, "form",
                     form_of(mesh), "triangles", (json_int_t)mesh->shells.count, "rewound",
                     (json_int_t)mesh->shells.rewound, "thickness", gz_json_real(mesh->thickness),
                     "tolerance", gz_json_real(GZ_MESH_TOLERANCE * mesh->radius));
}

json_t *gz_meshes_json(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    json_t *list = json_array();
    for (int i = 0; i < 2 && is_tested_whole(engine, a, b); i++) {
        const gz_concave_mesh *mesh = whole_mesh(engine, i ? b : a);
        if (mesh && json_array_append_new(list, mesh_json(i ? b : a, mesh))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static void print_mesh(const gz_model *model, const gz_concave_mesh *mesh) {
    printf("  mesh of %s: a %s, of %u triangles", gz_node_path(model->source->node), form_of(mesh),
           mesh->shells.count);
    if (mesh->shells.rewound) {
        printf(", %u of them turned round", mesh->shells.rewound);
    }
    if (mesh->solid_faces) {
        printf(", with walls from about %.3g thick", mesh->thickness);
    }
    printf("; contacts lie on its exact surface, but may miss a step under %.3g\n",
           GZ_MESH_TOLERANCE * mesh->radius);
}

void gz_print_meshes(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    if (!is_tested_whole(engine, a, b)) {
        return;
    }
    const gz_concave_mesh *of_a = whole_mesh(engine, a), *of_b = whole_mesh(engine, b);
    if (of_a) {
        print_mesh(a, of_a);
    }
    if (of_b) {
        print_mesh(b, of_b);
    }
    if (of_a && of_b && of_a->sheet_faces && of_b->sheet_faces) {
        printf("  two sheets touch when they are %.3g apart; close one mesh to give it an inside\n",
               GZ_SHEET_MARGIN * gz_min(of_a->radius, of_b->radius));
    }
}
