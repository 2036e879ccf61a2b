/* What will go wrong between a model and those it can meet: none at all, tunnelling, instability.
 */
#include "cli/inspect/inspect.h"
#include "collision/index.h"
#include "dynamics/mass.h"
#include "dynamics/solver.h"
#include "world/pair_filter.h"

enum {
    MOST_PAIRS_JUDGED = 4000000, /* About a second's work. */
    SAMPLE = 64,                 /* Of the simulated models, and again of the others. */
};

graze_status gz_choose_partners(const gz_world *world, size_t checks, gz_partners *partners) {
    const uint32_t count = world->models.count;
    size_t totals[2] = {0}, seen[2] = {0};
    for (uint32_t i = 0; i < count; i++) {
        totals[(gz_model_at(world, i)->flags & GZ_MODEL_SIMULATED) != 0]++;
    }
    const bool sampled = checks * count > MOST_PAIRS_JUDGED;
    partners->searches_left = sampled ? MOST_PAIRS_JUDGED / count + 1 : checks;
    for (uint32_t i = 0; i < count; i++) {
        const gz_model *model = gz_model_at(world, i);
        const bool simulated = model->flags & GZ_MODEL_SIMULATED;
        if (!sampled || seen[simulated]++ % (totals[simulated] / SAMPLE + 1) == 0) {
            GZ_NEED(gz_array_push(&partners->models, model));
        }
    }
    return GRAZE_OK;
}

static bool is_continuous(const gz_engine *engine, const gz_model *model) {
    if (!model->state->body) {
        return ((const gz_pipeline_settings *)engine->pipeline->product)->continuous ||
               (engine->response && engine->response->predict);
    }
    return engine->rigid_solver && engine->rigid_solver->continuous;
}

/* Of the lightest point or frame that carries the model; infinite if nothing moves it. */
static double lightest_mass(gz_engine *engine, const gz_model *model) {
    if (model->state && model->state->body) {
        return model->state->body->motion == GZ_DYNAMIC ? model->state->body->mass : INFINITY;
    }
    const gz_component *source = gz_peek(model->source->node, GZ_ROLE_MASS, GZ_AT_OR_ABOVE);
    const gz_mass *mass =
        source && gz_group_at(engine, model->source->node) ? source->product : NULL;
    double lightest = INFINITY;
    for (uint32_t i = 0; mass && i < mass->state->size; i++) {
        lightest = mass->lumped[i] > 0 ? gz_min(lightest, mass->lumped[i]) : lightest;
    }
    return lightest;
}

static double top_speed(const gz_state *state) {
    double speed = 0;
    for (uint32_t i = 0; state && i < state->size; i++) {
        speed = gz_max(speed, gz_length(gz_load3(state->v + i * gz_velocity_width(state))));
    }
    return speed;
}

/* Half the narrowest width of its first element; a mesh has none. */
static double thickness(const gz_engine *engine, const gz_model *model) {
    if (model->kind <= GZ_TRIANGLE || model->kind == GZ_PLANE) {
        return model->kind == GZ_PLANE ? INFINITY : 0;
    }
    gz_vec3 size = gz_model_shape(model, 0).size;
    if (model->shapes->hull) {
        const graze_box *box = &engine->world.boxes[model->index];
        size = gz_scale(
            gz_v3(box->max[0] - box->min[0], box->max[1] - box->min[1], box->max[2] - box->min[2]),
            0.5);
    }
    return model->kind == GZ_SPHERE || model->kind == GZ_CAPSULE ? size.x
           : model->kind == GZ_CYLINDER                          ? gz_min(size.x, size.y)
                                        : gz_min(size.x, gz_min(size.y, size.z));
}

/* The square of the speed that it gains in a straight fall onto a still model, or 0. */
static double gain_from_fall(const gz_world *world, const gz_model *model, const gz_model *below) {
    const graze_box *a = &world->boxes[model->index], *b = &world->boxes[below->index];
    double gain = 0;
    for (int axis = 0; axis < 3 && !(below->flags & GZ_MODEL_SIMULATED); axis++) {
        const double pull = gz_axis(*model->source->node->gravity, axis);
        const double ahead = b->min[axis] - a->max[axis], behind = a->min[axis] - b->max[axis];
        if ((ahead > 0 && pull <= 0) || (behind > 0 && pull >= 0)) {
            return 0;
        }
        gain += 2 * fabs(pull) * gz_max(0, gz_max(ahead, behind));
    }
    return gain;
}

/* The partner that is worst in one respect, with a number above 1 if that is too much. */
typedef struct worst {
    const gz_model *partner;
    double ratio, figure;
} worst;

static void consider(worst *so_far, const gz_model *partner, double ratio, double figure) {
    *so_far = ratio > so_far->ratio ? (worst){partner, ratio, figure} : *so_far;
}

static void warn_if_lonely(const gz_engine *engine, const gz_model *model, gz_partners *partners) {
    const gz_world *world = &engine->world;
    for (size_t i = 0; i < partners->models.count; i++) {
        if (gz_can_meet(engine, model, partners->models.items[i])) {
            return;
        }
    }
    if (partners->searches_left == 0) {
        return;
    }
    partners->searches_left--;
    const char *cause = "there is no other model";
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *other = gz_model_at(world, i);
        if (gz_can_meet(engine, model, other)) {
            return;
        }
        const gz_pair_verdict verdict = gz_judge_pair(model, other);
        if (other->object != model->object) {
            cause = verdict == GZ_PAIR_KEPT
                        ? "the intersection method has no test for the two shapes"
                        : gz_verdict_cause(verdict);
        }
    }
    gz_warn(model->source,
            "nothing can ever hit it: %s" GZ_HINT "`graze why` tells of any one pair", cause);
}

void gz_check_partners(gz_engine *engine, const gz_model *model, gz_partners *partners) {
    const gz_world *world = &engine->world;
    if (!(model->flags & GZ_MODEL_ACTIVE)) {
        return;
    }
    warn_if_lonely(engine, model, partners);
    const double mass = lightest_mass(engine, model), speed = top_speed(model->state),
                 dt = world->dt;
    const bool may_tunnel =
        model->state && !is_continuous(engine, model) && (speed > 0 || isfinite(mass));
    const bool may_ring = isfinite(mass) && engine->response &&
                          engine->response->explicit_stiffness &&
                          !gz_peek(engine->root, GZ_ROLE_GROUP_MANAGER, GZ_IN_NODE);
    worst tunnel = {.ratio = 1}, unstable = {.ratio = 1};
    for (size_t i = 0; (may_tunnel || may_ring) && i < partners->models.count; i++) {
        const gz_model *other = partners->models.items[i];
        if (other->object == model->object || !gz_can_meet(engine, model, other)) {
            continue;
        }
        if (may_tunnel && other->kind != GZ_PLANE) {
            const double fastest =
                sqrt(speed * speed + (isfinite(mass) ? gain_from_fall(world, model, other) : 0));
            consider(&tunnel, other,
                     fastest * dt /
                         (gz_reach(engine->intersection, model, other) + thickness(engine, model) +
                          thickness(engine, other)),
                     fastest);
        }
        if (may_ring) {
            const double stiffness =
                engine->response->explicit_stiffness(engine->response, model, other);
            consider(&unstable, other, stiffness * dt * dt / (4 * mass), stiffness);
        }
    }
    if (tunnel.partner) {
        gz_warn(
            model->source,
            "at %.4g m/s it moves %.4g a step, and can tunnel through the %s at line %llu" GZ_HINT
            "use a dt below %.3g, a larger alarmDistance, or continuous=\"true\"",
            tunnel.figure, tunnel.figure * dt, tunnel.partner->source->tag,
            (unsigned long long)tunnel.partner->source->place.line, dt / tunnel.ratio);
    }
    if (unstable.partner) {
        gz_warn(
            model->source,
            "with the %s at line %llu its penalty stiffness is %.4g N/m on %.4g kg, which is "
            "unstable "
            "at this dt" GZ_HINT
            "use a dt below %.3g or a lower contactStiffness, or make the contact implicit with "
            "one solver above both or simulated=\"0\" on a still model",
            unstable.partner->source->tag, (unsigned long long)unstable.partner->source->place.line,
            unstable.figure, mass, dt / sqrt(unstable.ratio));
    }
}
