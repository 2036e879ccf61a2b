/* graze detect */
#include "cli/command.h"
#include "output/contact_view.h"
#include "output/json.h"
#include "output/measures.h"
#include "scene/simulation.h"

static size_t count_elements(const gz_model *model) {
    return model->mesh && model->mesh->bounds_tetrahedra
               ? gz_cell_count(&model->mesh->topology->mesh, GZ_TETRAHEDRA)
               : model->element_count;
}

static json_t *corner_json(const float *corner) {
    return corner ? gz_json_vec3(gz_v3(corner[0], corner[1], corner[2])) : json_null();
}

static json_t *model_json(const gz_world *world, uint32_t index) {
    const gz_model *model = gz_model_at(world, index);
    if (!model->source) {
        return json_null(); /* So that each model stands at its number. */
    }
    const graze_box *box = world->boxes && model->kind != GZ_PLANE ? &world->boxes[index] : NULL;
    const bool bounded = box && gz_is_bounded(box);
    return json_pack(
        "{so ss so so so}", "node", gz_json_path(model->source->node), "type",
        model->source->class->about.name, "elements", gz_json_count(count_elements(model)), "min",
        corner_json(bounded ? box->min : NULL), "max", corner_json(bounded ? box->max : NULL));
}

static json_t *pair_json(uint32_t a, uint32_t b) {
    return json_pack("[II]", (json_int_t)a, (json_int_t)b);
}

static void put_touch(gz_json *json, const gz_contact_set *found, const gz_touch *touch,
                      bool points) {
    const graze_pair models = gz_touch_models(touch);
    gz_json_open_object(json, NULL);
    gz_json_put(json, "models", pair_json(models.a, models.b));
    gz_json_put(json, "count", gz_json_count(touch->count));
    gz_json_put(json, "min_distance", gz_json_real(gz_least_distance(found, touch)));
    if (points) {
        gz_json_open_array(json, "points");
        for (uint32_t i = 0; i < touch->count; i++) {
            const gz_contact_view contact = gz_view_contact(found, touch, i);
            gz_json_put(json, NULL,
                        json_pack("{so so so so}", "elements",
                                  pair_json(contact.elements[0], contact.elements[1]), "position",
                                  gz_json_vec3(contact.position), "normal",
                                  gz_json_vec3(contact.normal), "distance",
                                  gz_json_real(contact.distance)));
        }
        gz_json_close(json);
    }
    gz_json_close(json);
}

static graze_status print_json(gz_output *output, const gz_world *world, bool points) {
    gz_json json = gz_json_start(output);
    gz_json_open_array(&json, "models");
    for (uint32_t i = 0; i < world->models.count; i++) {
        gz_json_put(&json, NULL, model_json(world, i));
    }
    gz_json_close(&json);
    gz_json_open_array(&json, "broad_pairs");
    for (size_t i = 0; i < world->pairs.count; i++) {
        gz_json_put(&json, NULL, pair_json(world->pairs.items[i].a, world->pairs.items[i].b));
    }
    gz_json_close(&json);
    gz_json_open_array(&json, "contacts");
    for (size_t i = 0; i < world->found.touches.count; i++) {
        put_touch(&json, &world->found, &world->found.touches.items[i], points);
    }
    return gz_json_finish(&json);
}

static graze_status print_text(const gz_world *world, bool points) {
    const gz_contact_set *found = &world->found;
    printf("%u models, %zu broad pairs, %zu contacts between %zu pairs\n",
           gz_count_objects(&world->models), world->pairs.count, found->contacts.count,
           found->touches.count);
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch *touch = &found->touches.items[i];
        const graze_pair models = gz_touch_models(touch);
        const gz_model *a = gz_model_at(world, models.a), *b = gz_model_at(world, models.b);
        GZ_NEED(gz_node_path(a->source->node) && gz_node_path(b->source->node));
        printf("%s %s and %s %s: %u, the nearest at %.6g\n", gz_node_path(a->source->node),
               a->source->class->about.name, gz_node_path(b->source->node),
               b->source->class->about.name, touch->count, gz_least_distance(found, touch));
        for (uint32_t k = 0; points && k < touch->count; k++) {
            const gz_contact_view contact = gz_view_contact(found, touch, k);
            printf("  elements %u and %u at (%.6g %.6g %.6g), normal (%.4g %.4g %.4g), gap %.6g\n",
                   contact.elements[0], contact.elements[1], contact.position.x, contact.position.y,
                   contact.position.z, contact.normal.x, contact.normal.y, contact.normal.z,
                   contact.distance);
        }
    }
    return GRAZE_OK;
}

static graze_status detect(gz_invocation *call) {
    uint64_t steps = 0;
    GZ_TRY(gz_option_count(call, "step", 0, &steps));
    GZ_TRY(graze_load_file(call->context, call->arguments.items[0], &call->simulation));
    GZ_TRY(graze_step(call->simulation, steps));
    GZ_TRY(gz_simulation_detect(call->simulation));
    const bool points = gz_option_text(call, "points");
    const gz_world *world = &call->simulation->engine.world;
    return call->json ? print_json(&call->out, world, points) : print_text(world, points);
}

const gz_command gz_detect_command = {
    .name = "detect",
    .usage = "SCENE",
    .summary = "Find the pairs and contacts of a scene as loaded, or after some steps.",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .takes = GZ_TAKES_JSON | GZ_TAKES_SCENE_OPTIONS,
    .options = (const gz_option[]){{"points", NULL, "list every contact point"},
                                   {"step", "N", "look after N steps; default 0"},
                                   {0}},
    .run = detect,
};
