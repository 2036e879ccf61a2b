/* RigidMapping: points or frames fixed in rigid frames. */
#include "common.h"
#include "dynamics/solver.h"
#include "graph/mesh_reader.h"

typedef struct rigid {
    mapping_base base;
    graze_reals points;
    graze_indices frame_of_point, repartition;
    const char *file;
    int32_t index;
    bool from_end, global, use_rest;
} rigid;

/* Old scenes give each frame's number of points, or one number for all. */
static graze_status expand_repartition(rigid *self, gz_engine *engine, size_t count) {
    uint32_t *frames = GZ_NEW(&engine->arena, uint32_t, count);
    GZ_NEED(frames);
    const graze_indices sizes = self->repartition;
    size_t point = 0;
    for (uint32_t frame = 0; frame < self->base.mapping.input->size; frame++) {
        const size_t size = sizes.count == 1      ? sizes.values[0]
                            : frame < sizes.count ? sizes.values[frame]
                                                  : 0;
        for (size_t i = 0; i < size && point < count; i++) {
            frames[point++] = frame;
        }
    }
    self->frame_of_point = (graze_indices){frames, point};
    return GRAZE_OK;
}

static graze_status choose_frames(rigid *self, gz_engine *engine, size_t count) {
    const gz_mapping *mapping = &self->base.mapping;
    if (self->repartition.count && !self->frame_of_point.count) {
        GZ_TRY(expand_repartition(self, engine, count));
        if (mapping->input->size > 1) {
            gz_warn(
                mapping->source,
                "\"repartition\" shares the points among the frames; SOFA 25.12 ignores it" GZ_HINT
                "give \"rigidIndexPerPoint\"");
        }
    }
    if (self->frame_of_point.count == count) {
        self->base.rigid.parents = self->frame_of_point.values;
        return gz_check_points(mapping->source, "rigidIndexPerPoint", self->frame_of_point,
                               mapping->input);
    }
    if (self->frame_of_point.count) {
        gz_warn(mapping->source,
                "\"rigidIndexPerPoint\" has %zu values for %zu points, so "
                "\"index\" is used",
                self->frame_of_point.count, count);
    }
    const uint32_t index = (uint32_t)self->index;
    self->base.rigid.frame = self->from_end ? mapping->input->size - 1 - index : index;
    return gz_check_points(mapping->source, "index", (graze_indices){&index, 1}, mapping->input);
}

static void make_local(const mapping_base *base, size_t count, double *points) {
    const rigid_map *how = &base->rigid;
    for (size_t i = 0; i < count; i++) {
        const size_t parent = how->parents ? how->parents[i] : how->frame;
        const gz_pose frame = gz_load_pose(base->mapping.input->x + 7 * parent);
        if (base->mapping.output->kind == GZ_RIGID3) {
            gz_store_pose(points + 7 * i, gz_pose_relative(frame, gz_load_pose(points + 7 * i)));
        } else {
            gz_store3(points + 3 * i, gz_to_local(frame, gz_load3(points + 3 * i)));
        }
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    rigid *self = instance;
    GZ_TRY(find_mapped_states(&self->base, component, engine));
    const gz_state *output = self->base.mapping.output;
    const size_t width = gz_position_width(output);
    if (self->base.mapping.input->kind != GZ_RIGID3) {
        return gz_refuse(component, "its input must be a Rigid3 state");
    }
    if (self->file) {
        const gz_mesh *mesh;
        GZ_TRY(gz_shared_mesh(engine, component, self->file, &mesh));
        self->points = mesh->points;
    }
    if (self->points.count % width || (self->file && width != 3)) {
        return gz_refuse(component, "its initial points need %zu numbers each", width);
    }
    const bool given = self->points.count && !self->use_rest;
    const size_t count = given ? self->points.count / width : output->size;
    const double *points = given ? self->points.values : self->use_rest ? output->rest : output->x;
    double *local = gz_arena_copy(&engine->arena, points, count * width, sizeof *local);
    GZ_NEED(self->base.rigid.local = local);
    GZ_TRY(choose_frames(self, engine, count));
    if (self->global && !given && !self->use_rest) {
        make_local(&self->base, count, local);
    }
    return add_rigid_map(&self->base, engine, count);
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    const mapping_base *base = instance;
    const gz_group *group = base->mapping.map_forces ? base->mapping.output->group : NULL;
    if (group && group->ode_solver->implicit) {
        if (base->rigid.stiffness == STABILISED_STIFFNESS) {
            gz_warn_once(
                component,
                "its stabilized \"geometricStiffness\" comes from the forces; SOFA's products take it from their change");
        } else if (base->rigid.stiffness == EXACT_STIFFNESS && group->linear_solver->direct) {
            gz_warn_once(
                component,
                "an exact \"geometricStiffness\" is not symmetric, and SOFA's direct solvers take other terms of it");
        }
    }
    return prepare_mapping(instance, component, engine);
}

#define ROW(...) GRAZE_ATTRIBUTE(rigid, __VA_ARGS__)
static const graze_attribute attributes[] = {
    MAPPING_ATTRIBUTES(rigid),
    ROW(points, "initialPoints", GRAZE_REALS, NULL,
        "The points in their frame. Without it: the output's positions.", .unit = "m"),
    ROW(file, "filename", GRAZE_FILE, NULL, "A mesh to take the initial points from.",
        .aliases = "fileRigidMapping"),
    ROW(index, "index", GRAZE_INT, "0", "The frame that carries all.", .flags = GRAZE_NOT_NEGATIVE),
    ROW(from_end, "indexFromEnd", GRAZE_BOOL, "0", "Count the index from the last frame."),
    ROW(frame_of_point, "rigidIndexPerPoint", GRAZE_INDICES, NULL, "The frame of each point."),
    ROW(repartition, "repartition", GRAZE_INDICES, NULL, "How many points each frame carries."),
    ROW(global, "globalToLocalCoords", GRAZE_BOOL, "0", "The output's positions are the world's."),
    ROW(use_rest, "useX0", GRAZE_BOOL, "0", "The points are the output's rest positions."),
    ROW(base.rigid.stiffness, "geometricStiffness", GRAZE_CHOICE, "None",
        "How the turning of loaded arms enters the stiffness.",
        .choices = "None Exact Stabilized 0 1 2"),
    GZ_INERT("axisLength"),
};

GZ_COMPONENT(rigid_mapping, rigid, "RigidMapping", "RigidRigidMapping",
             "Carries points or frames on rigid frames.", attributes, .role = GZ_ROLE_MAPPING,
             .prepare = prepare, .build = build);
