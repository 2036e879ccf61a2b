/* Choosing what the player draws. recording.js reads the description. */
#include "output/player/drawables.h"

#include "dynamics/mapping.h"
#include "output/json.h"

#include <xxhash.h>

typedef struct collector {
    gz_drawables *drawables;
    const gz_world *world;
    json_t *pieces, *meshes, *skins;
    json_t *mesh_numbers; /* By a hash of the mesh, as many bodies may have the same one. */
    gz_tessellator tessellator;
    /* For each state: the most corners to a cell of a deforming model on it, and whether any model
     * moves with it. */
    uint8_t *widest;
    bool *covered;
} collector;

static json_t *cells_as_json(gz_cells cells) {
    json_t *corners = json_array();
    for (size_t i = 0; cells.corners && i < cells.count * cells.width; i++) {
        corners = gz_json_append(corners, json_integer(cells.corners[i]));
    }
    return json_pack("{s:i,s:o}", "width", (int)cells.width, "corners", corners);
}

static graze_status find_mesh(collector *self, gz_piece piece, json_int_t *number) {
    gz_cell_mesh surface;
    GZ_TRY(gz_piece_mesh(&self->tessellator, piece.model, piece.index, 0, 0, &surface));
    const gz_cells cells = surface.cells;
    const uint64_t key = XXH3_64bits_withSeed(
        surface.vertices, surface.vertex_count * sizeof(gz_vec3),
        XXH3_64bits(cells.corners,
                    cells.corners ? cells.count * cells.width * sizeof(uint32_t) : 0));
    char name[sizeof "0123456789abcdef"];
    snprintf(name, sizeof name, "%016llx", (unsigned long long)key);
    const json_t *known = json_object_get(self->mesh_numbers, name);
    *number = known ? json_integer_value(known) : (json_int_t)json_array_size(self->meshes);
    if (!known) {
        GZ_NEED(json_object_set_new(self->mesh_numbers, name, json_integer(*number)) == 0);
        json_t *mesh = json_pack("{s:o,s:o}", "vertices",
                                 gz_json_reals(surface.vertices, 3 * surface.vertex_count), "cells",
                                 cells_as_json(cells));
        GZ_NEED(json_array_append_new(self->meshes, mesh) == 0);
    }
    return GRAZE_OK;
}

/* Without a solver, only a projective constraint can move a MechanicalObject. */
static bool is_fixed(gz_state *state) {
    const gz_state *master = state ? gz_master_state(state) : NULL;
    if (!master || master->body) {
        return !master || master->body->motion == GZ_STATIC;
    }
    return !master->group && !gz_peek(master->source->node, GZ_ROLE_PROJECTION, GZ_AT_OR_BELOW);
}

static json_t *pose_as_json(gz_pose pose) {
    double numbers[7];
    gz_store_pose(numbers, pose);
    return gz_json_reals(numbers, GZ_COUNT(numbers));
}

/* Things that move as one get one colour. */
static int group_of(gz_state *state) {
    return state ? (int)(gz_master_state(state)->index) : -1;
}

/* As [node, group, kind, size or mesh, pose if it is fixed]. */
static graze_status add_piece(collector *self, gz_piece piece) {
    static const char *const kinds[GZ_SHAPE_KINDS] = {
        [GZ_SPHERE] = "sphere",     [GZ_BOX] = "box",     [GZ_CAPSULE] = "capsule",
        [GZ_CYLINDER] = "cylinder", [GZ_PLANE] = "plane", [GZ_ELLIPSOID] = "ellipsoid"};
    const gz_model *model = piece.model;
    const char *kind = kinds[model->kind];
    json_int_t mesh = 0;
    if (!kind) {
        GZ_TRY(find_mesh(self, piece, &mesh));
    }
    json_t *row = json_pack(
        "[o,i,s,o,o]", gz_json_path(model->node), group_of(model->state), kind ? kind : "mesh",
        kind ? gz_json_vec3(gz_model_shape(model, piece.index).size) : json_integer(mesh),
        is_fixed(model->state) ? pose_as_json(gz_model_pose(model, piece.index)) : json_null());
    GZ_NEED(json_array_append_new(self->pieces, row) == 0);
    GZ_NEED(is_fixed(model->state) || gz_array_push(&self->drawables->moving, piece));
    return GRAZE_OK;
}

static json_t *points_as_json(const gz_state *state) {
    json_t *points = json_array();
    for (size_t i = 0; i < state->size; i++) {
        points = gz_json_append(points, gz_json_vec3(gz_state_point(state, i)));
    }
    return points;
}

/* A fixed one has its "points". Another has "count" points in each frame, from "first". */
static graze_status add_skin(collector *self, gz_state *state, gz_cells cells) {
    gz_drawables *drawables = self->drawables;
    const bool fixed = is_fixed(state);
    if (cells.count == 0) {
        return GRAZE_OK;
    }
    if (!fixed && (drawables->skinned.count == 0 ||
                   drawables->skinned.items[drawables->skinned.count - 1] != state)) {
        GZ_NEED(gz_array_push(&drawables->skinned, state));
        drawables->point_count += state->size;
    }
    json_t *skin = json_pack("{s:o,s:i,s:o,s:o,s:o}", "node", gz_json_path(state->source->node),
                             "group", group_of(state), "cells", cells_as_json(cells), "count",
                             gz_json_count(state->size), fixed ? "points" : "first",
                             fixed ? points_as_json(state)
                                   : gz_json_count(drawables->point_count - state->size));
    GZ_NEED(json_array_append_new(self->skins, skin) == 0);
    return GRAZE_OK;
}

static void survey_models(collector *self) {
    const gz_world *world = self->world;
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        if (!model->state || model->element_count == 0) {
            continue;
        }
        uint8_t *widest = &self->widest[model->state->index];
        if (gz_is_deforming(model) && gz_model_cells(model).width > *widest) {
            *widest = (uint8_t)gz_model_cells(model).width;
        }
        self->covered[gz_master_state(model->state)->index] = true;
    }
}

/* The points and lines of a surface would only clutter its triangles. */
static graze_status add_model(collector *self, const gz_model *model) {
    if (gz_is_deforming(model)) {
        const gz_cells cells = gz_model_cells(model);
        const bool widest = cells.width == self->widest[model->state->index];
        return widest ? add_skin(self, model->state, cells) : GRAZE_OK;
    }
    for (uint32_t i = 0; i < gz_piece_count(model); i++) {
        GZ_TRY(add_piece(self, (gz_piece){model, i}));
    }
    return GRAZE_OK;
}

/* A state without collision models shows its own mesh, or else its points. */
static graze_status add_bare_state(collector *self, gz_state *state) {
    const gz_mesh mesh = gz_state_mesh(state);
    if (mesh.triangles.count + mesh.quads.count > 0) {
        GZ_TRY(add_skin(self, state, gz_cells_of(mesh.triangles, 3)));
        return add_skin(self, state, gz_cells_of(mesh.quads, 4));
    }
    return add_skin(self, state, gz_edges_or_points(state, mesh));
}

static graze_status collect(collector *self) {
    const gz_world *world = self->world;
    GZ_NEED(self->widest = gz_alloc(world->states.count, sizeof *self->widest));
    GZ_NEED(self->covered = gz_alloc(world->states.count, sizeof *self->covered));
    GZ_NEED(self->mesh_numbers = json_object());
    survey_models(self);
    for (uint32_t i = 0; i < world->models.count; i++) {
        GZ_TRY(add_model(self, gz_model_at(world, i)));
    }
    for (uint32_t i = 0; i < world->states.count; i++) {
        if (!self->covered[i] && !gz_state_at(world, i)->mapped) {
            GZ_TRY(add_bare_state(self, gz_state_at(world, i)));
        }
    }
    return GRAZE_OK;
}

graze_status gz_find_drawables(gz_drawables *drawables, const gz_world *world,
                               json_t **description) {
    GZ_NEED(*description = json_pack("{s:[],s:[],s:[]}", "pieces", "meshes", "skins"));
    collector self = {.drawables = drawables,
                      .world = world,
                      .pieces = json_object_get(*description, "pieces"),
                      .meshes = json_object_get(*description, "meshes"),
                      .skins = json_object_get(*description, "skins")};
    const graze_status status = collect(&self);
    json_decref(self.mesh_numbers);
    gz_tessellator_free(&self.tessellator);
    gz_free(self.widest);
    gz_free(self.covered);
    return status;
}

void gz_drawables_free(gz_drawables *drawables) {
    gz_array_free(&drawables->moving);
    gz_array_free(&drawables->skinned);
}
