/* Writing a self-contained HTML player: the page, with the scene and its frames inside it. */
#include "dynamics/results.h"
#include "output/contact_view.h"
#include "output/json.h"
#include "output/measures.h"
#include "output/player/drawables.h"
#include "output/player/impacts.h"
#include "output/recorder.h"
#include "world/element.h"

#include <errno.h>
#include <nettle/base64.h>
#include <string.h>

/* The page, which Player.cmake puts together. A recording's data goes between the halves. */
extern const char gz_player_page_start[], gz_player_page_end[];
extern const int gz_has_player;

enum {
    MOST_CONTACTS = 5000, /* In a frame. Of more, an even selection is drawn. */
    CONTACTS_EACH = 4,    /* A guess for a body, before any step. */
    FEWEST_FRAMES = 50,
    MOST_FRAMES = 600,
    USUAL_BYTES = 24 << 20, /* Of frame data, unless FEWEST_FRAMES take more. */
    SIGNIFICANT_DIGITS = 9
};

/* A frame's data is the pose or the points of each drawable that moves, its contacts, its joints
 * and its boxes.
 */
typedef struct packed_pose {
    float position[3];
    int16_t rotation[4];
    float speed;
} packed_pose;

typedef struct player {
    gz_drawables drawables;
    gz_impacts impacts;
    gz_archive data;
    bool has_stress; /* The scene has finite elements, as of the drawables' epoch. */
    gz_stress_field stresses;
    double top_speed, top_stress; /* In this frame. */
    GZ_ARRAY(char) base64;
} player;

/* No "<" may stand in the page, where a name such as "</script>" would end the element. */
static int write_escaped(const char *text, size_t size, void *output) {
    for (const char *open; (open = memchr(text, '<', size)); text = open + 1) {
        gz_output_bytes(output, text, (size_t)(open - text));
        gz_output_text(output, "\\u003c");
        size -= (size_t)(open - text) + 1;
    }
    gz_output_bytes(output, text, size);
    return 0;
}

/* Releases `value`. */
static void write_json_element(gz_output *output, const char *class, json_t *value) {
    gz_output_format(output, "<script type=\"application/json\" class=\"%s\">", class);
    if (!value || json_dump_callback(value, write_escaped, output,
                                     JSON_COMPACT | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS)) != 0) {
        gz_output_fail(output, ENOMEM);
    }
    gz_output_text(output, "</script>\n");
    json_decref(value);
}

static uint64_t frames_that_fit(const player *self, const gz_world *world) {
    const gz_drawables *drawables = &self->drawables;
    size_t pieces = 0, points = 0;
    for (size_t i = 0; i < drawables->live.count; i++) {
        const gz_drawable *drawable = &drawables->live.items[i];
        pieces += !drawable->fixed && drawable->model;
        points += drawable->fixed || drawable->model ? 0 : drawable->state->size;
    }
    const size_t vector = 3 * sizeof(float), contacts = CONTACTS_EACH * pieces + points;
    const size_t frame_size = pieces * sizeof(packed_pose) +
                              points * (vector + (1 + self->has_stress) * sizeof(float)) +
                              2 * vector *
                                  (1 + world->models.count + 2 * (size_t)world->joints.count +
                                   (contacts < MOST_CONTACTS ? contacts : MOST_CONTACTS));
    return (uint64_t)gz_clamp(USUAL_BYTES / (double)frame_size, FEWEST_FRAMES, MOST_FRAMES);
}

/* They hold from the next frame on. */
static graze_status write_changes(gz_recorder *recorder) {
    player *self = recorder->state;
    const gz_world *world = &recorder->engine->world;
    self->has_stress = gz_next_stressed(recorder->engine, &(size_t){0});
    json_t *changes =
        json_pack("{s:o,s:b,s:[],s:[],s:[]}", "frame", gz_json_count(recorder->frames), "hasStress",
                  self->has_stress, "added", "meshes", "removed");
    GZ_NEED(changes);
    const graze_status status = gz_drawables_update(&self->drawables, world, changes);
    write_json_element(&recorder->output, "changes", changes);
    recorder->usual_frames = frames_that_fit(self, world);
    return status;
}

static graze_status start_player(gz_recorder *recorder) {
    if (!gz_has_player) {
        return gz_error(recorder->output.report, ((gz_place){recorder->path, 0}),
                        "the player needs three.js r111, which this Graze was built without" GZ_HINT
                        "record to a .pvd file, which ParaView opens");
    }
    write_json_element(&recorder->output, "scene",
                       json_pack("{s:o,s:o}", "title", gz_json_text(recorder->title), "gravity",
                                 gz_json_vec3(recorder->engine->world.gravity)));
    return write_changes(recorder);
}

static void pack_vec3(gz_archive *data, gz_vec3 value) {
    float packed[] = {(float)value.x, (float)value.y, (float)value.z};
    gz_archive_field(data, packed);
}

static int16_t pack_unit(double value) {
    return (int16_t)lround(gz_clamp(value, -1, 1) * INT16_MAX);
}

static float note_speed(player *self, const gz_state *state, size_t point) {
    const size_t width = gz_velocity_width(state);
    const double speed = gz_length(gz_load3(state->v + (point < state->size ? point : 0) * width));
    self->top_speed = gz_max(self->top_speed, speed);
    return (float)speed;
}

/* A skin has its points, then their speeds, and if the scene has any their stresses. */
static void pack_drawable(player *self, const gz_drawable *drawable) {
    gz_archive *data = &self->data;
    if (!drawable->model) {
        for (size_t point = 0; point < drawable->state->size; point++) {
            pack_vec3(data, gz_state_point(drawable->state, point));
        }
        for (size_t point = 0; point < drawable->state->size; point++) {
            float speed = note_speed(self, drawable->state, point);
            gz_archive_field(data, speed);
        }
        for (size_t point = 0; self->has_stress && point < drawable->state->size; point++) {
            float stress = (float)gz_stress_at(&self->stresses, drawable->state, point);
            self->top_stress = gz_max(stress, self->top_stress); /* Passes over NaN. */
            gz_archive_field(data, stress);
        }
        return;
    }
    const gz_pose pose = gz_model_pose(drawable->model, drawable->piece);
    const gz_vec3 at = pose.position;
    const gz_quat turn = pose.rotation;
    packed_pose packed = {
        {(float)at.x, (float)at.y, (float)at.z},
        {pack_unit(turn.x), pack_unit(turn.y), pack_unit(turn.z), pack_unit(turn.w)},
        note_speed(self, drawable->state, drawable->piece)};
    gz_archive_field(data, packed);
}

/* Returns how many it packed. */
static size_t pack_contacts(gz_archive *data, const gz_world *world) {
    const size_t stride = gz_stride_for(gz_count_contacts(world), MOST_CONTACTS);
    size_t seen = 0, packed = 0;
    for (size_t i = 0; i < world->found.touches.count; i++) {
        const gz_touch *touch = &world->found.touches.items[i];
        for (uint32_t k = 0; k < touch->count; k++) {
            if (seen++ % stride == 0) {
                const gz_contact_view contact = gz_view_contact(&world->found, touch, k);
                pack_vec3(data, contact.position);
                pack_vec3(data, contact.force);
                packed++;
            }
        }
    }
    return packed;
}

/* Three lines each: from body1's centre to its anchor, to body2's anchor, and on to its centre.
 * Returns how many it packed. */
static size_t pack_joints(gz_archive *data, const gz_world *world) {
    size_t packed = 0;
    for (uint32_t i = 0; i < world->joints.count; i++) {
        const gz_joint *joint = gz_joint_at(world, i);
        if (joint->source && !joint->history.broke) {
            const gz_joint_reading reading = gz_read_joint(joint, world->step);
            pack_vec3(data,
                      joint->bodies[0] ? gz_state_center(joint->bodies[0], 0) : reading.anchors[0]);
            pack_vec3(data, reading.anchors[0]);
            pack_vec3(data, reading.anchors[1]);
            pack_vec3(data,
                      joint->bodies[1] ? gz_state_center(joint->bodies[1], 0) : reading.anchors[1]);
            packed++;
        }
    }
    return packed;
}

static void pack_boxes(gz_archive *data, const gz_world *world) {
    for (graze_box *box = world->boxes; box < world->boxes + world->models.count; box++) {
        if (gz_is_bounded(box)) {
            gz_archive_field(data, box->min);
            gz_archive_field(data, box->max);
        }
    }
}

/* Before the first step, the world has none. These lack the margins that a step adds. */
static void pack_tight_boxes(gz_archive *data, const gz_world *world) {
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        gz_aabb box = GZ_EMPTY_AABB;
        if (!model->source || model->kind == GZ_PLANE) {
            continue;
        }
        const bool is_mesh = gz_is_mesh_model(model);
        for (uint32_t k = 0; k < (is_mesh ? model->mesh->vertex_count : model->element_count);
             k++) {
            box = is_mesh ? gz_aabb_with(box, gz_model_vertex(model, k))
                          : gz_aabb_union(box, gz_solid_bounds(model, k));
        }
        if (box.min.x <= box.max.x) {
            pack_vec3(data, box.min);
            pack_vec3(data, box.max);
        }
    }
}

static graze_status add_frame(gz_recorder *recorder) {
    player *self = recorder->state;
    const gz_world *world = &recorder->engine->world;
    if (self->drawables.epoch != world->epoch) {
        GZ_TRY(write_changes(recorder));
    }
    self->data.saved.count = 0;
    self->top_speed = self->top_stress = 0;
    GZ_TRY(self->has_stress ? gz_find_stress_field(recorder->engine, &self->stresses, NULL, NULL)
                            : GRAZE_OK);
    for (size_t i = 0; i < self->drawables.live.count; i++) {
        if (!self->drawables.live.items[i].fixed) {
            pack_drawable(self, &self->drawables.live.items[i]);
        }
    }
    const size_t drawn = pack_contacts(&self->data, world);
    const size_t joints = pack_joints(&self->data, world);
    if (gz_recorder_has_boxes(recorder)) {
        pack_boxes(&self->data, world);
    } else if (recorder->engine->pipeline) {
        pack_tight_boxes(&self->data, world);
    }
    GZ_TRY(self->data.status);
    const gz_energy energy = gz_measure_energy(recorder->engine);
    gz_output *output = &recorder->output;
    write_json_element(output, "frame",
                       json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o}", "joints",
                                 gz_json_count(joints), "step", gz_json_count(world->step), "time",
                                 gz_json_real(world->time), "contacts",
                                 gz_json_count(gz_count_contacts(world)), "contactsDrawn",
                                 gz_json_count(drawn), "kinetic", gz_json_real(energy.kinetic),
                                 "gravitational", gz_json_real(energy.gravitational), "stepsTimed",
                                 gz_json_count(world->step - recorder->first_step), "seconds",
                                 gz_json_phases(recorder->engine)));
    gz_output_text(output, "<script type=\"text/plain\" class=\"data\">");
    GZ_NEED(gz_array_resize(&self->base64, BASE64_ENCODE_RAW_LENGTH(self->data.saved.count)));
    base64_encode_raw(self->base64.items, self->data.saved.count,
                      (const uint8_t *)self->data.saved.items);
    gz_output_bytes(output, self->base64.items, self->base64.count);
    gz_output_text(output, "</script>\n");
    write_json_element(output, "peaks", gz_impacts_take(&self->impacts, world));
    write_json_element(output, "top-speed", json_pack("[o]", gz_json_real(self->top_speed)));
    write_json_element(output, "top-stress", json_pack("[o]", gz_json_real(self->top_stress)));
    return GRAZE_OK;
}

static graze_status pass_step(gz_recorder *recorder) {
    player *self = recorder->state;
    return gz_impacts_note(&self->impacts, &recorder->engine->world);
}

static graze_status finish_player(gz_recorder *recorder) {
    const gz_world *world = &recorder->engine->world;
    write_json_element(&recorder->output, "ending",
                       json_pack("{s:s?,s:o,s:o}", "cause", recorder->stopped_by, "step",
                                 gz_json_count(world->step), "dt", gz_json_real(world->dt)));
    return GRAZE_OK;
}

static graze_status close_player(gz_recorder *recorder, graze_status status) {
    player *self = recorder->state;
    gz_stress_field_free(&self->stresses);
    gz_impacts_free(&self->impacts);
    gz_drawables_free(&self->drawables);
    gz_array_free(&self->data.saved);
    gz_array_free(&self->base64);
    return status;
}

const gz_format gz_player_format = {.state_size = sizeof(player),
                                    .heading = gz_player_page_start,
                                    .start = start_player,
                                    .frame = add_frame,
                                    .pass = pass_step,
                                    .finish = finish_player,
                                    .ending = gz_player_page_end,
                                    .close = close_player};
