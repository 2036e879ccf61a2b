#include "continuum.h"

#include "dynamics/solver.h"
#include "world/mesh_parts.h"

static bool all_congruent(const elements *mesh) {
    const double *rest = mesh->force.state->rest;
    const uint32_t *model = mesh->corners;
    for (size_t i = 0; i < (size_t)mesh->count * mesh->width; i++) {
        const size_t corner = i % mesh->width;
        const gz_vec3 wanted = gz_sub(gz_load3(rest + 3 * (size_t)model[corner]),
                                      gz_load3(rest + 3 * (size_t)model[0]));
        const gz_vec3 edge = gz_sub(gz_load3(rest + 3 * (size_t)mesh->corners[i]),
                                    gz_load3(rest + 3 * (size_t)mesh->corners[i - corner]));
        if (gz_length_squared(gz_sub(edge, wanted)) > 1e-24 * gz_length_squared(wanted) ||
            mesh->ratio[i / mesh->width] != mesh->ratio[0]) {
            return false;
        }
    }
    return true;
}

/* Lasting strains go with the tables into their new memory. */
static graze_status keep_strains(elements *mesh, gz_arena *arena) {
    const double *old = mesh->plastic.strains;
    const size_t count = 6 * (size_t)mesh->count;
    mesh->plastic.strains = NULL;
    GZ_NEED(mesh->plastic.most <= 0 ||
            (mesh->plastic.strains = old ? gz_arena_copy(arena, old, count, sizeof *old)
                                         : GZ_NEW(arena, double, count)));
    return GRAZE_OK;
}

graze_status derive_continuum(void *instance, gz_component *component, gz_engine *engine) {
    continuum *self = instance;
    elements *mesh = &self->mesh;
    gz_arena *arena = &engine->arena;
    const gz_grid *grid = mesh->width == 8 ? self->topology->grid : NULL;
    const double *factors = grid ? grid->stiffness_factors : NULL;
    const size_t given = self->element_count;
    GZ_TRY(check_material(&self->material, component));
    GZ_TRY(keep_strains(mesh, arena));
    GZ_NEED(mesh->shear = GZ_NEW(arena, double, mesh->count));
    GZ_NEED(mesh->ratio = GZ_NEW(arena, double, mesh->count));
    const graze_reals local = self->local_factors;
    for (size_t i = 0; i < mesh->count; i++) {
        const size_t origin = mesh->origins[i];
        const double poisson = poisson_ratio_of(&self->material, origin);
        const double factor = (factors ? factors[origin] : 1) * self->thickness *
                              (local.count ? local.values[origin * local.count / given] : 1);
        mesh->ratio[i] = 2 * poisson / (self->plane_stress ? 1 - poisson : 1 - 2 * poisson);
        mesh->shear[i] = i < given ? factor * shear_modulus_of(&self->material, origin) : 0;
    }
    mesh->shares_stiffness = !mesh->gradients_follow_shape && all_congruent(mesh);
    return measure_elements(mesh, arena);
}

/* Where the topology has none of this kind, its hexahedra or quads are split. */
static graze_status take_elements(const gz_topology *topology, gz_cell_kind kind, gz_arena *arena,
                                  graze_indices *corners) {
    *corners = topology->mesh.cells[kind];
    if (corners->count || kind == GZ_HEXAHEDRA) {
        return GRAZE_OK;
    }
    if (kind == GZ_TRIANGLES) {
        return gz_list_parts(arena, &topology->mesh,
                             (gz_parts){GZ_QUADS, GZ_TRIANGLES, GZ_QUAD_HALVES, false}, corners);
    }
    return gz_split_hexahedra(arena, topology->mesh.hexahedra, topology->columns, topology->rows,
                              GZ_SPLIT_MIRRORED, corners);
}

graze_status build_continuum(continuum *self, gz_component *component, gz_engine *engine,
                             gz_cell_kind kind) {
    elements *mesh = &self->mesh;
    graze_indices corners;
    GZ_TRY(find_body(&self->material, component, GZ_VEC3, &mesh->force, &self->topology));
    const gz_topology *topology = self->topology;
    GZ_TRY(take_elements(topology, kind, &engine->arena, &corners));
    self->kind = kind;
    self->splits = corners.count && !topology->mesh.cells[kind].count;
    if (!corners.count && !gz_has_remesher(component)) {
        return gz_refuse(component, "its topology has no %s", gz_cells_name(kind));
    }
    GZ_TRY(gz_check_points(component, gz_cells_name(kind), corners, mesh->force.state));
    if (self->splits && !(self->in_sofa & SOFA_SPLITS)) {
        gz_warn(component,
                "it splits the %s of its topology; in SOFA it has no elements there" GZ_HINT
                "split them with a topological mapping",
                kind == GZ_TRIANGLES ? "quads" : "hexahedra");
    }
    self->thickness = gz_given(component, "thickness") ? self->thickness : 1;
    mesh->rest_scale = gz_given(component, "restScale") ? mesh->rest_scale : 1;
    mesh->width = gz_corner_count(kind);
    GZ_TRY(lay_out_elements(mesh, corners, &engine->arena));
    self->element_count = corners.count / mesh->width;
    mesh->force.find_stresses = find_stresses;
    return start_elements(mesh, engine);
}

graze_status prepare_continuum(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    const continuum *self = instance;
    const gz_group *group = self->mesh.force.state->group;
    if (self->in_sofa & (SOFA_LACKS_MATRIX | SOFA_MISASSEMBLES) && gz_sofa_assembles(group) &&
        group->ode_solver->implicit) {
        gz_warn_once(component, "its stiffness is in the matrix; SOFA's assembled one %s",
                     self->in_sofa & SOFA_LACKS_MATRIX ? "lacks it" : "has wrong terms for it");
    }
    return GRAZE_OK;
}

static graze_status move_strains(elements *mesh, const elements *old, const gz_index_map *map,
                                 gz_arena *arena) {
    double *strains = mesh->plastic.strains = GZ_NEW(arena, double, 6 * (size_t)mesh->count);
    uint32_t *old_place = GZ_NEW(arena, uint32_t, old->count);
    GZ_NEED(strains && old_place);
    for (uint32_t i = old->count; i--;) {
        old_place[old->origins[i]] = i;
    }
    for (size_t i = 0; i < mesh->count; i++) {
        const uint32_t from = map ? map->before[mesh->origins[i]] : mesh->origins[i];
        for (size_t row = 0; from != GZ_NONE && row < 6; row++) {
            strains[row * mesh->count + i] =
                old->plastic.strains[row * old->count + old_place[from]];
        }
    }
    return GRAZE_OK;
}

static bool has_values_for_each(const continuum *self) {
    return self->material.young.count > 1 || self->material.poisson.count > 1 ||
           self->local_factors.count > 1 || self->mesh.plastic.strains;
}

static bool loses_tetrahedra(const continuum *self, const gz_remesh *remesh) {
    const gz_index_map *map = gz_cell_map(remesh, self->topology, GZ_TETRAHEDRA);
    bool loses = false;
    for (size_t i = 0; map && i < map->old_count && !loses; i++) {
        loses = map->now[i] == GZ_NONE;
    }
    return loses;
}

static void warn_if_sofa_falls_behind(continuum *self, const gz_component *component,
                                      const gz_remesh *remesh) {
    const gz_index_map *points = gz_point_map(remesh, self->mesh.force.state);
    if (self->in_sofa & SOFA_KEEPS_ELEMENTS ||
        (self->in_sofa & SOFA_KEEPS_POINTS && points && points->count != points->old_count)) {
        gz_warn_in_remesh(remesh, component,
                          "it follows this change of its topology; SOFA's keeps tables of the old "
                          "one, and gives wrong forces");
    } else if (self->in_sofa & SOFA_KEEPS_LISTS && has_values_for_each(self)) {
        gz_warn_in_remesh(remesh, component,
                          "each element keeps its material and its lasting strain; SOFA does not "
                          "follow the elements' new numbers");
    } else if (self->in_sofa & SOFA_TURNS_BY_EDGES && loses_tetrahedra(self, remesh)) {
        gz_warn_in_remesh(remesh, component,
                          "a face that a cut bares is turned outwards, which moves its frame; in "
                          "SOFA it keeps its order of corners");
    }
}

graze_status remesh_continuum(void *instance, gz_component *component, gz_engine *engine,
                              const gz_remesh *remesh) {
    continuum *self = instance;
    gz_arena *arena = &engine->arena;
    warn_if_sofa_falls_behind(self, component, remesh);
    const elements old = self->mesh;
    const gz_index_map *map = gz_cell_map(remesh, self->topology, self->kind);
    graze_reals *local = &self->local_factors;
    if (self->splits && has_values_for_each(self)) {
        return gz_refuse(component,
                         "it splits the changing elements of its topology, so it cannot "
                         "keep a value for each" GZ_HINT "split them with a topological mapping");
    }
    if (local->count > 1) {
        double *each = GZ_NEW(arena, double, self->element_count);
        GZ_NEED(each);
        for (size_t i = 0; i < self->element_count; i++) {
            each[i] = local->values[i * local->count / self->element_count];
        }
        *local = (graze_reals){each, self->element_count};
    }
    GZ_TRY(gz_remap_values(arena, map, 1, 0, local));
    GZ_TRY(gz_remap_values(arena, map, 1, 0, &self->material.young));
    GZ_TRY(gz_remap_values(arena, map, 1, 0, &self->material.poisson));
    GZ_TRY(component->builder->build(instance, component, engine));
    return old.plastic.strains ? move_strains(&self->mesh, &old, map, arena) : GRAZE_OK;
}
