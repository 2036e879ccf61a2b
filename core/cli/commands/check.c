/* graze check */
#include "cli/command.h"
#include "cli/inspect/inspect.h"
#include "graph/graph.h"
#include "output/json.h"
#include "scene/message_filter.h"
#include "scene/spawn.h"

enum {
    COPIES_CHECKED = 2,          /* Of each Spawn: enough for one to meet another. */
    ALL_ARE_CHECKED_UP_TO = 2000 /* Models: the check of partners takes the square of that. */
};

/* One scene's messages go to stderr as always, and are counted. */
typedef struct scene_check {
    size_t counts[GRAZE_NOTE + 1];
    json_t *implied;
} scene_check;

static void count_and_print(void *user, const graze_message *message) {
    ((scene_check *)user)->counts[message->severity]++;
    gz_print_message(NULL, message);
}

static void check_stages(gz_engine *engine) {
    if (!engine->pipeline) {
        if (engine->world.models.count) {
            gz_warn(gz_model_at(&engine->world, 0)->source,
                    "nothing can ever hit it: the scene has no CollisionPipeline");
        }
        return;
    }
    const gz_intersection *method = engine->intersection;
    if (method->contact_distance > method->alarm_distance) {
        gz_warn(
            gz_peek(engine->pipeline->node, GZ_ROLE_INTERSECTION, GZ_AT_OR_BELOW),
            "contactDistance (%g) is above alarmDistance (%g), so a contact is found only once it "
            "is deep" GZ_HINT "make alarmDistance the larger",
            method->contact_distance, method->alarm_distance);
    }
    const gz_pipeline_settings *settings = engine->pipeline->product;
    if (!engine->response && !settings->continuous && engine->world.models.count) {
        gz_warn(engine->pipeline,
                "the scene has no response, so objects pass through each other" GZ_HINT
                "add <CollisionResponse response=\"PenalityContactForceField\"/>");
    }
}

/* The models of one tag in a Repeat are alike, so a few stand for all in the costly checks. */
static graze_status check_models(gz_engine *engine, gz_name_map *first_of_tag,
                                 gz_partners *partners) {
    size_t tags = 0;
    for (uint32_t i = 0; i < engine->world.models.count; i++) {
        gz_model *model = gz_model_at(&engine->world, i);
        const gz_place *place = &model->source->place;
        const char *line = (const char *)&place->line;
        if (!gz_name_map_get(first_of_tag, place->file, line, sizeof place->line)) {
            GZ_NEED(gz_name_map_put(first_of_tag, place->file, line, sizeof place->line, model));
            tags++;
        }
    }
    const bool all = engine->world.models.count <= ALL_ARE_CHECKED_UP_TO;
    GZ_TRY(gz_choose_partners(&engine->world, all ? engine->world.models.count : tags, partners));
    if (engine->pipeline && partners->models.count < engine->world.models.count) {
        gz_say(&engine->runtime.report, GRAZE_NOTE, engine->pipeline->place,
               "there are so many models that each is checked against a sample of the others");
    }
    for (uint32_t i = 0; i < engine->world.models.count; i++) {
        gz_model *model = gz_model_at(&engine->world, i);
        const gz_place *place = &model->source->place;
        const gz_model *first = gz_name_map_get(first_of_tag, place->file,
                                                (const char *)&place->line, sizeof place->line);
        if (first == model || first->mesh != model->mesh) {
            GZ_TRY(gz_check_triangles(model));
        }
        if (engine->pipeline && (first == model || all)) {
            gz_check_partners(engine, model, partners);
        }
    }
    return GRAZE_OK;
}

/* Overlaps are those of the first step, as later copies enter when the earlier have moved on. */
static graze_status check_world(graze_simulation *simulation, gz_name_map *first_of_tag) {
    gz_engine *engine = &simulation->engine;
    GZ_TRY(gz_spawn_copies(simulation, 0));
    GZ_TRY(gz_simulation_detect(simulation));
    check_stages(engine);
    GZ_TRY(gz_check_overlaps(engine));
    const uint64_t epoch = engine->world.epoch;
    GZ_TRY(gz_spawn_copies(simulation, COPIES_CHECKED));
    GZ_TRY(engine->world.epoch == epoch ? GRAZE_OK : gz_simulation_detect(simulation));
    gz_check_joints(&engine->world);
    gz_partners partners = {0};
    const graze_status status = check_models(engine, first_of_tag, &partners);
    gz_array_free(&partners.models);
    return status;
}

static graze_status check_simulation(graze_simulation *simulation, scene_check *check) {
    gz_engine *engine = &simulation->engine;
    for (const gz_component *at = NULL; (at = gz_next_component(simulation->graph, at));) {
        GZ_NEED(!at->implied || !json_array_append_new(check->implied, json_string(at->tag)));
    }
    gz_message_filter filter;
    gz_name_map first_of_tag = {0};
    gz_start_filtering(&filter, &engine->runtime.report);
    const graze_status status = check_world(simulation, &first_of_tag);
    gz_stop_filtering(&filter);
    gz_name_map_free(&first_of_tag);
    return status;
}

static void print_summary(const char *path, const scene_check *check) {
    const size_t errors = check->counts[GRAZE_ERROR], warnings = check->counts[GRAZE_WARNING];
    printf("%s: %zu error%s, %zu warning%s", path, errors, errors == 1 ? "" : "s", warnings,
           warnings == 1 ? "" : "s");
    for (size_t i = 0; i < json_array_size(check->implied); i++) {
        printf("%s%s",
               i ? ", " : "; implied: ", json_string_value(json_array_get(check->implied, i)));
    }
    putchar('\n');
    fflush(stdout);
}

static graze_status check_scene(gz_invocation *call, const char *path, json_t *scenes) {
    scene_check check = {.implied = json_array()};
    graze_simulation *simulation;
    graze_context_on_message(call->context, count_and_print, &check);
    graze_status status = graze_load_file(call->context, path, &simulation);
    status = status == GRAZE_OK ? check_simulation(simulation, &check) : status;
    graze_simulation_free(simulation);
    graze_context_on_message(call->context, gz_print_message, NULL);
    if (!call->json) {
        print_summary(path, &check);
    }
    GZ_NEED(!json_array_append_new(
        scenes, json_pack("{so so so so}", "scene", gz_json_text(path), "errors",
                          gz_json_count(check.counts[GRAZE_ERROR]), "warnings",
                          gz_json_count(check.counts[GRAZE_WARNING]), "implied", check.implied)));
    return status;
}

static graze_status check(gz_invocation *call) {
    json_t *scenes = json_array();
    graze_status outcome = GRAZE_OK;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const graze_status status = check_scene(call, call->arguments.items[i], scenes);
        outcome = status == GRAZE_OK ? outcome : status;
    }
    const graze_status printed =
        call->json ? gz_json_print(&call->out, json_pack("{sO}", "scenes", scenes)) : GRAZE_OK;
    json_decref(scenes);
    return outcome == GRAZE_OK ? printed : outcome;
}

const gz_command gz_check_command = {
    .name = "check",
    .usage = "SCENE...",
    .summary = "Load scenes, and warn of what will go wrong in them.",
    .fewest_arguments = 1,
    .most_arguments = SIZE_MAX,
    .takes = GZ_TAKES_JSON | GZ_TAKES_SCENE_OPTIONS,
    .run = check,
};
