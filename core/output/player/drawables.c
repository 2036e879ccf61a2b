/* Choosing what the player draws. recording.js reads the description. */
#include "output/player/drawables.h"

#include "dynamics/mapping.h"
#include "output/json.h"
#include "output/player/surface.h"

#include <xxhash.h>

typedef struct state_note {
    uint32_t widest;          /* The most corners to a cell of a deforming model on it. */
    bool covered;             /* A model moves with it. */
    bool has_sheet, has_wrap; /* A triangle model does; one that goes around a volume does. */
    bool drawn;
} state_note;

typedef struct collector {
    gz_drawables *drawables;
    const gz_world *world;
    json_t *added, *meshes, *removed;
    gz_tessellator tessellator;
    state_note *states;
    bool *model_is_drawn;
} collector;

/* Each of `quads` adds two triangles. */
static json_t *cells_as_json(gz_cells cells, graze_indices quads) {
    static const size_t halves[] = {0, 1, 2, 0, 2, 3};
    json_t *corners = json_array();
    for (size_t i = 0; cells.corners && i < cells.count * cells.width; i++) {
        corners = gz_json_append(corners, json_integer(cells.corners[i]));
    }
    for (size_t first = 0; first < quads.count; first += 4) {
        for (size_t i = 0; i < GZ_COUNT(halves); i++) {
            corners = gz_json_append(corners, json_integer(quads.values[first + halves[i]]));
        }
    }
    return json_pack("{s:i,s:o}", "width", (int)cells.width, "corners", corners);
}

static graze_status find_mesh(collector *self, const gz_model *model, uint32_t piece,
                              json_int_t *number) {
    gz_cell_mesh surface;
    GZ_TRY(gz_piece_mesh(&self->tessellator, model, piece, 0, 0, &surface));
    const gz_cells cells = surface.cells;
    const uint64_t key = XXH3_64bits_withSeed(
        surface.vertices, surface.vertex_count * sizeof(gz_vec3),
        XXH3_64bits(cells.corners,
                    cells.corners ? cells.count * cells.width * sizeof(uint32_t) : 0));
    char name[sizeof "0123456789abcdef"];
    snprintf(name, sizeof name, "%016llx", (unsigned long long)key);
    json_t *numbers = self->drawables->mesh_numbers;
    const json_t *known = json_object_get(numbers, name);
    *number = known ? json_integer_value(known) : (json_int_t)json_object_size(numbers);
    if (!known) {
        GZ_NEED(json_object_set_new(numbers, name, json_integer(*number)) == 0);
        json_t *mesh = json_pack("{s:o,s:o}", "vertices",
                                 gz_json_reals(surface.vertices, 3 * surface.vertex_count), "cells",
                                 cells_as_json(cells, (graze_indices){0}));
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

/* As [node, group, kind, shape, its pose or points if it is fixed]. Releases the last two. */
static graze_status describe(collector *self, gz_drawable drawable, const char *kind, json_t *shape,
                             json_t *place) {
    gz_node *node = drawable.model ? drawable.model->source->node : drawable.state->source->node;
    json_t *row =
        json_pack("[o,i,s,o,o]", gz_json_path(node), group_of(drawable.state), kind, shape, place);
    GZ_NEED(json_array_append_new(self->added, row) == 0);
    drawable.number = self->drawables->described++;
    GZ_NEED(gz_array_push(&self->drawables->live, drawable));
    return GRAZE_OK;
}

/* Its shape is a size, or the number of a mesh. */
static graze_status add_piece(collector *self, gz_drawable piece) {
    static const char *const kinds[GZ_SHAPE_KINDS] = {
        [GZ_SPHERE] = "sphere",     [GZ_BOX] = "box",     [GZ_CAPSULE] = "capsule",
        [GZ_CYLINDER] = "cylinder", [GZ_PLANE] = "plane", [GZ_ELLIPSOID] = "ellipsoid"};
    const gz_model *model = piece.model;
    const char *kind = kinds[model->kind];
    json_int_t mesh = 0;
    if (!kind) {
        GZ_TRY(find_mesh(self, model, piece.piece, &mesh));
    }
    return describe(self, piece, kind ? kind : "mesh",
                    kind ? gz_json_vec3(gz_model_shape(model, piece.piece).size)
                         : json_integer(mesh),
                    piece.fixed ? pose_as_json(gz_model_pose(model, piece.piece)) : json_null());
}

static json_t *points_as_json(const gz_state *state) {
    json_t *points = json_array();
    for (size_t i = 0; i < state->size; i++) {
        points = gz_json_append(points, gz_json_vec3(gz_state_point(state, i)));
    }
    return points;
}

static graze_status add_skin(collector *self, gz_drawable skin, gz_cells cells,
                             graze_indices quads) {
    if (cells.count + quads.count == 0) {
        return GRAZE_OK;
    }
    json_t *shape = json_pack("{s:o,s:o}", "cells", cells_as_json(cells, quads), "count",
                              gz_json_count(skin.state->size));
    return describe(self, skin, "skin", shape,
                    skin.fixed ? points_as_json(skin.state) : json_null());
}

static gz_drawable drawable_of(const gz_table *table, uint32_t slot, gz_state *state) {
    return (gz_drawable){.table = table,
                         .owner = gz_table_id(table, slot),
                         .state = state,
                         .remeshes = state ? state->remeshes : 0,
                         .fixed = is_fixed(state)};
}

static bool has_volume(const gz_state *state) {
    const gz_mesh mesh = state->body ? (gz_mesh){0} : gz_state_mesh(state);
    return mesh.tetrahedra.count + mesh.hexahedra.count > 0;
}

/* A deformable body shows its own surface, unless a collision model stands for that. */
static bool shows_own_surface(const collector *self, const gz_state *state) {
    const state_note *note = &self->states[state->index];
    if (state->kind != GZ_VEC3 || state->mapped) {
        return false;
    }
    const gz_mesh mesh = gz_state_mesh(state);
    return has_volume(state) ? !note->has_wrap
                             : mesh.triangles.count + mesh.quads.count > 0 && !note->has_sheet;
}

static void survey_models(collector *self) {
    const gz_world *world = self->world;
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        if (!model->state || model->element_count == 0) {
            continue;
        }
        state_note *note = &self->states[model->state->index];
        if (gz_is_deforming(model) && gz_model_cells(model).width > note->widest) {
            note->widest = gz_model_cells(model).width;
        }
        state_note *master = &self->states[gz_master_state(model->state)->index];
        master->covered = true;
        if (gz_is_deforming(model) && model->kind == GZ_TRIANGLE) {
            master->has_sheet = true;
            master->has_wrap |=
                has_volume(gz_master_state(model->state)) && gz_wraps_a_volume(model);
        }
    }
}

/* The points and lines of a surface would only clutter its triangles. */
static graze_status add_model(collector *self, const gz_model *model) {
    gz_drawable drawable = drawable_of(&self->world->models, model->index, model->state);
    if (gz_is_deforming(model)) {
        const gz_cells cells = gz_model_cells(model);
        const bool widest = cells.width == self->states[model->state->index].widest &&
                            !shows_own_surface(self, model->state);
        return widest ? add_skin(self, drawable, cells, (graze_indices){0}) : GRAZE_OK;
    }
    drawable.model = model;
    for (; drawable.piece < gz_piece_count(model); drawable.piece++) {
        GZ_TRY(add_piece(self, drawable));
    }
    return GRAZE_OK;
}

static graze_status add_volume(collector *self, gz_state *state) {
    gz_surface surface = {0};
    graze_status status = gz_find_surface(gz_state_mesh(state), &surface);
    if (status == GRAZE_OK) {
        status = add_skin(self, drawable_of(&self->world->states, state->index, state),
                          (gz_cells){surface.triangles.items, surface.triangles.count / 3, 3},
                          (graze_indices){surface.quads.items, surface.quads.count});
    }
    gz_surface_free(&surface);
    return status;
}

/* Its own mesh, or else its points. */
static graze_status add_bare_state(collector *self, gz_state *state) {
    const gz_mesh mesh = gz_state_mesh(state);
    const bool has_faces = mesh.triangles.count + mesh.quads.count > 0;
    return add_skin(self, drawable_of(&self->world->states, state->index, state),
                    has_faces ? gz_cells_of(mesh.triangles, 3) : gz_edges_or_points(state, mesh),
                    mesh.quads);
}

/* The generation tells an owner from a later object in its slot. */
static graze_status drop_removed(collector *self) {
    gz_drawables *drawables = self->drawables;
    size_t kept = 0;
    for (size_t i = 0; i < drawables->live.count; i++) {
        const gz_drawable drawable = drawables->live.items[i];
        const uint32_t slot = drawable.owner.index;
        if (gz_table_id(drawable.table, slot).generation != drawable.owner.generation ||
            (drawable.state && drawable.state->remeshes != drawable.remeshes)) {
            GZ_NEED(json_array_append_new(self->removed, gz_json_count(drawable.number)) == 0);
            continue;
        }
        drawables->live.items[kept++] = drawable;
        if (drawable.table == &self->world->models) {
            self->model_is_drawn[slot] = true;
        } else {
            self->states[slot].drawn = true;
        }
    }
    drawables->live.count = kept;
    return GRAZE_OK;
}

static graze_status collect(collector *self) {
    const gz_world *world = self->world;
    GZ_NEED(self->states = gz_alloc(world->states.count, sizeof *self->states));
    GZ_NEED(self->model_is_drawn = gz_alloc(world->models.count, sizeof *self->model_is_drawn));
    GZ_TRY(drop_removed(self));
    survey_models(self);
    for (uint32_t i = 0; i < world->models.count; i++) {
        if (gz_table_holds(&world->models, i) && !self->model_is_drawn[i]) {
            GZ_TRY(add_model(self, gz_model_at(world, i)));
        }
    }
    for (uint32_t i = 0; i < world->states.count; i++) {
        gz_state *state = gz_state_at(world, i);
        const state_note *note = &self->states[i];
        if (state->source && !state->mapped && !note->drawn &&
            (!note->covered || shows_own_surface(self, state))) {
            GZ_TRY(has_volume(state) ? add_volume(self, state) : add_bare_state(self, state));
        }
    }
    return GRAZE_OK;
}

graze_status gz_drawables_update(gz_drawables *drawables, const gz_world *world, json_t *changes) {
    GZ_NEED(drawables->mesh_numbers || (drawables->mesh_numbers = json_object()));
    collector self = {.drawables = drawables,
                      .world = world,
                      .added = json_object_get(changes, "added"),
                      .meshes = json_object_get(changes, "meshes"),
                      .removed = json_object_get(changes, "removed")};
    const graze_status status = collect(&self);
    drawables->epoch = world->epoch;
    gz_tessellator_free(&self.tessellator);
    gz_free(self.states);
    gz_free(self.model_is_drawn);
    return status;
}

void gz_drawables_free(gz_drawables *drawables) {
    gz_array_free(&drawables->live);
    json_decref(drawables->mesh_numbers);
}
