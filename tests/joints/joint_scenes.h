/* Short forms for scenes with joints, and for reading them. */
#pragma once

#include "rigid/rigid_scenes.h"

#include "base/elementary.h"

#define LUMP(name, at, mass)                                                                       \
    BODY(name, "position='" at "' mass='" mass "' inertia='0.1 0.1 0.1'", "")
#define JOINT(kind, name, attributes) "<" kind "Joint name='" name "' " attributes "/>"
#define KEYS(object, attribute, times, values)                                                     \
    "<Keyframes object='@" object "' attribute='" attribute "' times='" times "' values='" values  \
    "'/>"

static inline graze_joint joint_at(trial *scene, const char *path) {
    size_t index;
    graze_joint joint = {.size = sizeof joint};
    assert_ok(graze_find_joint(scene->simulation, path, &index));
    assert_ok(graze_read_joint(scene->simulation, index, &joint));
    return joint;
}

/* Of the joints that hold two points together. */
static inline double widest_gap(const trial *scene) {
    double widest = 0;
    for (uint32_t i = 0; i < scene->world->joints.count; i++) {
        const gz_joint *joint = gz_joint_at(scene->world, i);
        const gz_joint_reading reading = gz_read_joint(joint, 0);
        if (joint->kind != GZ_SLIDER_JOINT && joint->kind != GZ_DISTANCE_JOINT) {
            widest = gz_max(widest, gz_length(gz_sub(reading.anchors[0], reading.anchors[1])));
        }
    }
    return widest;
}

/* Takes so many steps, and returns the widest gap in any. */
static inline double step_for_gap(trial *scene, int steps) {
    double widest = 0;
    for (int i = 0; i < steps; i++) {
        step_scene(scene, 1);
        widest = gz_max(widest, widest_gap(scene));
    }
    return widest;
}

/* The events of so many more steps, a line each. */
static inline const char *events_of(trial *scene, uint64_t steps) {
    static const char *const kinds[] = {"begin", "end", "break"};
    const char *text = "";
    assert_ok(graze_record_events(scene->simulation));
    step_scene(scene, steps);
    for (size_t i = 0; i < graze_event_count(scene->simulation); i++) {
        graze_event event = {.size = sizeof event};
        assert_ok(graze_read_event(scene->simulation, i, &event));
        text = format_text("%s%d %s %s %s\n", text, (int)event.step, kinds[event.kind],
                           event.paths[0], event.paths[1]);
    }
    return text;
}

/* Takes 40 steps, as does a twin from a checkpoint. Returns their events. */
static inline const char *assert_resumes(trial *scene, const char *xml) {
    void *saved;
    size_t size;
    trial *twin = load_scene(xml);
    assert_ok(graze_save(scene->simulation, &saved, &size));
    assert_ok(graze_restore(twin->simulation, saved, size));
    const char *events = events_of(scene, 40);
    assert_string_equal(events_of(twin, 40), events);
    assert_int_equal(graze_hash(twin->simulation), graze_hash(scene->simulation));
    assert_ok(graze_restore(twin->simulation, saved, size));
    assert_string_equal(events_of(twin, 40), events);
    assert_int_equal(graze_hash(twin->simulation), graze_hash(scene->simulation));
    graze_checkpoint_free(saved);
    close_trial(twin);
    return events;
}

static inline gz_vec3 total_momentum(const trial *scene) {
    gz_vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < scene->world->states.count; i++) {
        const gz_state *body = gz_state_at(scene->world, i);
        const gz_pose pose = gz_body_pose(body);
        const gz_vec3 own =
            gz_mul_each(body->body->moments, gz_unrotate(pose.rotation, gz_load3(body->v + 3)));
        sum = gz_add_scaled(gz_add(sum, gz_rotate(pose.rotation, own)),
                            gz_cross(pose.position, gz_load3(body->v)), body->body->mass);
    }
    return sum;
}

/* Takes so many steps, none of which may end with more energy than there was, plus `leeway`. */
static inline double step_without_gain(trial *scene, int steps, double leeway) {
    const double most = energy_of(scene) + leeway;
    double widest = 0;
    for (int i = 0; i < steps; i++) {
        widest = gz_max(widest, step_for_gap(scene, 1));
        assert_true(energy_of(scene) <= most);
    }
    return widest;
}
