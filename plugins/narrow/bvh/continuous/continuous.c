/* After Bridson, Fedkiw and Anderson, "Robust Treatment of Collisions, Contact and Friction for
 * Cloth Animation": every point goes straight from its old place to its new one, and the new ones
 * are corrected until no path meets another. Impulses come first, and zones where they fail. */
#include "continuous.h"

#include "dynamics/mechanics.h"
#include "impulses.h"
#include "zones.h"

enum {
    IMPULSE_ROUNDS = 32,
    MOST_ROUNDS = 256,
    /* More impacts than this to a vertex are a tangle that impulses will not undo. */
    IMPACTS_PER_VERTEX = 16,
};

struct continuous_pass {
    gz_engine *engine;
    sweep paths;
    particle_set particles;
    impact_finder finder;
    impulse_solver impulses;
    zone_set zones;
    bool in_zones; /* For the rest of this step. */
    bool has_warned;
};

graze_status continuous_create(gz_engine *engine, continuous_pass **created) {
    if (!has_cloth(&engine->world)) {
        gz_warn(
            engine->pipeline,
            "\"continuous\" has no effect, as no TriangleCollisionModel deforms" GZ_HINT
            "it serves triangles whose points a solver moves; a RigidBody is continuous already");
        return GRAZE_OK;
    }
    continuous_pass *pass = *created = gz_alloc(1, sizeof *pass);
    GZ_NEED(pass);
    pass->engine = engine;
    GZ_TRY(sweep_create(&pass->paths, engine));
    GZ_TRY(particles_create(&pass->particles, engine, &pass->paths));
    GZ_TRY(zones_create(&pass->zones, &engine->arena, &pass->particles));
    return finder_create(&pass->finder, engine, &pass->paths);
}

void continuous_free(continuous_pass *pass) {
    if (pass) {
        impulses_free(&pass->impulses);
        finder_free(&pass->finder);
        particles_free(&pass->particles);
        sweep_free(&pass->paths);
        gz_free(pass);
    }
}

void continuous_begin(continuous_pass *pass) {
    sweep_read_starts(&pass->paths);
    particles_read_starts(&pass->particles);
}

/* A pair that ends nearer than this share of its clearance is an impact too. Later
 * rounds ask for less, so that they come to an end. */
static double closeness_in(const continuous_pass *pass, int round) {
    return round == 0 ? 1 : pass->in_zones ? 0 : 0.25;
}

static bool impulses_have_failed(const continuous_pass *pass, int round) {
    const size_t impacts = pass->impulses.rows.count + pass->finder.found.count;
    const size_t vertices = pass->paths.features[CLOTH][VERTICES].count +
                            (size_t)pass->paths.features[OTHERS][VERTICES].count;
    return round >= IMPULSE_ROUNDS || (round > 0 && impacts > IMPACTS_PER_VERTEX * vertices);
}

static graze_status correct(continuous_pass *pass, int round, bool *moved) {
    const impact_list *impacts = &pass->finder.found;
    if (round == 0) {
        particles_read_ends(&pass->particles, pass->engine);
        impulses_reset(&pass->impulses);
    }
    if (!pass->in_zones && impulses_have_failed(pass, round)) {
        pass->in_zones = true;
        zones_reset(&pass->zones, &pass->particles);
    }
    if (pass->in_zones) {
        zones_merge(&pass->zones, &pass->particles, impacts);
    } else {
        GZ_TRY(impulses_solve(&pass->impulses, &pass->particles, impacts));
    }
    *moved = particles_move(&pass->particles);
    gz_mechanics_update_mapped(pass->engine);
    return GRAZE_OK;
}

static void warn_of_crossing(continuous_pass *pass) {
    const impact *first = &pass->finder.found.items[0];
    gz_node *a = sweep_model(&pass->paths, first->vertex[0])->node;
    gz_node *b = sweep_model(&pass->paths, first->vertex[3])->node;
    if (!pass->has_warned && gz_node_path(a) && gz_node_path(b)) {
        gz_warn(pass->engine->pipeline,
                "in step %llu, %s could not be kept from passing through %s" GZ_HINT
                "a mesh that is fixed or squeezed cannot give way to a moving obstacle",
                (unsigned long long)pass->engine->world.step + 1, a->path, b->path);
    }
    pass->has_warned = true;
}

graze_status continuous_end(continuous_pass *pass) {
    int round = 0;
    pass->in_zones = false;
    for (bool going = true;; round++) {
        sweep_read_ends(&pass->paths, round == 0);
        GZ_TRY(finder_run(&pass->finder, closeness_in(pass, round)));
        if (!pass->finder.found.count) {
            break;
        }
        if (!going || round == MOST_ROUNDS) {
            warn_of_crossing(pass);
            break;
        }
        bool moved;
        GZ_TRY(correct(pass, round, &moved));
        going = moved || !pass->in_zones;
    }
    if (round) {
        particles_update_velocities(&pass->particles, pass->engine->world.dt);
        gz_mechanics_update_mapped(pass->engine);
    }
    return GRAZE_OK;
}
