/* After Bridson, Fedkiw and Anderson, "Robust Treatment of Collisions, Contact and Friction for
 * Cloth Animation": every point goes straight from its old place to its new one, and the new ones
 * are corrected until no path meets another. Impulses come first, and zones where they fail. */
#include "dynamics/mechanics.h"
#include "report.h"
#include "step/stages.h"
#include "zones.h"

enum {
    IMPULSE_ROUNDS = 32,
    MOST_ROUNDS = 256,
    /* More impacts than this to a vertex are a tangle that impulses will not undo. */
    IMPACTS_PER_VERTEX = 16,
};

typedef struct cloth_solver {
    gz_cloth_solver stage;
    gz_engine *engine;
    GZ_ARRAY(double) perimeters; /* By slot: of each deforming mesh, as it was when added. */
    bool has_warned;
    /* The rest follows from the world, and is made again by the first step after an edit. */
    bool stale;
    path_set paths;
    particle_set particles;
    impact_finder finder;
    impulse_solver impulses;
    impulse_report report;
    zone *zones;
    bool in_zones; /* For the rest of this step. */
} cloth_solver;

static void free_tables(cloth_solver *self) {
    finder_free(&self->finder);
    particles_free(&self->particles);
    paths_free(&self->paths);
    self->finder = (impact_finder){0};
    self->paths = (path_set){0};
}

static graze_status create_tables(cloth_solver *self, gz_engine *engine) {
    GZ_TRY(paths_create(&self->paths, engine, self->perimeters.items));
    GZ_TRY(particles_create(&self->particles, &engine->world, &self->paths));
    GZ_NEED(self->zones = GZ_NEW(&self->paths.arena, zone, self->particles.all.count));
    return finder_create(&self->finder, engine, &self->paths);
}

static graze_status begin(gz_cloth_solver *stage, gz_engine *engine) {
    cloth_solver *self = (cloth_solver *)stage;
    if (self->stale) {
        free_tables(self);
        GZ_TRY(has_cloth(&engine->world) ? create_tables(self, engine) : GRAZE_OK);
        self->stale = false;
    }
    paths_read_starts(&self->paths);
    particles_read_starts(&self->particles);
    return GRAZE_OK;
}

/* A pair that ends nearer than this share of its clearance is an impact too. The first round
 * takes in the layers that rest on each other and fall together, as they must bear their share once
 * the lowest is stopped. Later rounds ask for less, so that they come to an end. */
static double closeness_in(const cloth_solver *self, int round) {
    return round == 0 ? 1.25 : self->in_zones ? 0 : 0.25;
}

static bool impulses_have_failed(const cloth_solver *self, int round) {
    size_t impacts = self->finder.found.count;
    for (size_t i = 0; i < self->impulses.rows.count; i++) {
        impacts += self->impulses.rows.items[i].hit.shortfall > 0;
    }
    const size_t vertices = self->paths.features[CLOTH][VERTICES].count +
                            (size_t)self->paths.features[OTHERS][VERTICES].count;
    return round >= IMPULSE_ROUNDS || (round > 0 && impacts > IMPACTS_PER_VERTEX * vertices);
}

static graze_status correct(cloth_solver *self, int round, bool *moved) {
    const impact_list *impacts = &self->finder.found;
    if (round == 0) {
        particles_read_ends(&self->particles, self->engine);
    }
    if (!self->in_zones && impulses_have_failed(self, round)) {
        self->in_zones = true;
        zones_reset(self->zones, &self->particles);
    }
    if (self->in_zones) {
        zones_merge(self->zones, &self->particles, impacts);
    } else {
        GZ_TRY(impulses_solve(&self->impulses, &self->particles, impacts));
    }
    *moved = particles_move(&self->particles);
    gz_mechanics_update_mapped(self->engine);
    return GRAZE_OK;
}

static void warn_of_crossing(cloth_solver *self) {
    const impact *first = &self->finder.found.items[0];
    gz_node *a = owner_of_vertex(&self->paths, first->vertex[0])->model->source->node;
    gz_node *b = owner_of_vertex(&self->paths, first->vertex[3])->model->source->node;
    if (!self->has_warned && gz_node_path(a) && gz_node_path(b)) {
        gz_warn(self->engine->pipeline,
                "in step %llu, %s could not be kept from passing through %s" GZ_HINT
                "a mesh that is fixed or squeezed cannot give way to a moving obstacle",
                (unsigned long long)self->engine->world.step + 1, a->path, b->path);
    }
    self->has_warned = true;
}

static graze_status untangle(gz_cloth_solver *stage, gz_engine *engine) {
    cloth_solver *self = (cloth_solver *)stage;
    impulses_reset(&self->impulses);
    if (!self->paths.vertex_count) {
        return GRAZE_OK;
    }
    int round = 0;
    self->in_zones = false;
    for (bool going = true;; round++) {
        paths_read_ends(&self->paths, round == 0);
        GZ_TRY(finder_run(&self->finder, closeness_in(self, round)));
        if (!self->finder.found.count) {
            break;
        }
        if (!going || round == MOST_ROUNDS) {
            warn_of_crossing(self);
            break;
        }
        bool moved;
        GZ_TRY(correct(self, round, &moved));
        going = moved || !self->in_zones;
    }
    if (round) {
        particles_update_velocities(&self->particles, engine->world.dt);
        gz_mechanics_update_mapped(engine);
    }
    return GRAZE_OK;
}

static graze_status measure(gz_cloth_solver *stage, gz_engine *engine) {
    cloth_solver *self = (cloth_solver *)stage;
    return self->impulses.rows.count
               ? report_impulses(&self->report, &self->impulses, &self->paths, &engine->world)
               : GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    cloth_solver *self = instance;
    const gz_world *world = &engine->world;
    gz_pipeline_settings *settings = engine->pipeline ? engine->pipeline->product : NULL;
    if (!settings || !settings->continuous) {
        return component->implied
                   ? GRAZE_OK
                   : gz_refuse(component, "it needs a CollisionPipeline with continuous=\"true\"");
    }
    if (!engine->cloth_solver && !has_cloth(world)) {
        gz_warn(
            engine->pipeline,
            "\"continuous\" has no effect, as no TriangleCollisionModel deforms" GZ_HINT
            "it serves triangles whose points a solver moves; a RigidBody is continuous already");
    }
    self->stage = (gz_cloth_solver){begin, untangle, measure};
    settings->is_swept = is_cloth;
    self->engine = engine;
    self->stale = true;
    engine->cloth_solver = &self->stage;
    for (size_t i = 0; i < world->changes.models.added.count; i++) {
        const gz_model *model = gz_model_at(world, world->changes.models.added.items[i]);
        if (model->kind == GZ_TRIANGLE && !(model->flags & GZ_MODEL_PLACED)) {
            GZ_NEED(gz_array_resize(&self->perimeters, world->models.count));
            self->perimeters.items[model->index] = sum_of_perimeters(model);
        }
    }
    return GRAZE_OK;
}

static void release(void *instance) {
    cloth_solver *self = instance;
    free_tables(self);
    impulses_free(&self->impulses);
    report_free(&self->report);
    gz_array_free(&self->perimeters);
}

static const graze_attribute attributes[] = {GZ_INERT("")};

GZ_COMPONENT(
    cloth, cloth_solver, "ClothSolver", NULL,
    "Keeps deforming triangles from passing through anything. A continuous pipeline implies it.",
    attributes, .role = GZ_ROLE_CLOTH_SOLVER, .flags = GZ_OWN_TAG, .prepare = prepare,
    .release = release);

GRAZE_PLUGIN(&cloth);
