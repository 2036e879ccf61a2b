/* Events: two nodes begin or cease to touch, or a joint breaks. They cost a second narrow phase in
 * each step, so they are found only on request. */
#pragma once

#include "base/sort.h"
#include "collision/stages.h"

typedef enum gz_event_kind {
    GZ_BEGIN,
    GZ_END,
    GZ_BREAK
} gz_event_kind;

typedef struct gz_event {
    gz_event_kind kind;
    uint64_t step;
    double time;
    size_t names[2]; /* Where their paths start among the names. A break's second is empty. */
} gz_event;

struct gz_events {
    GZ_ARRAY(gz_event) list;
    GZ_ARRAY(char) names; /* Copies, as a node may be removed before its event is read. */

    /* The models that touch, or are near and of two nodes that do. Sorted. */
    GZ_ARRAY(graze_pair) touching;

    /* For one step. */
    GZ_ARRAY(double) start; /* The world's `x`, if there is a sensor. */
    GZ_ARRAY(graze_pair) pairs;
    GZ_ARRAY(struct gz_meeting) meetings;
    GZ_ARRAY(gz_keyed) keys;
    gz_contact_set found;
};

/* Turns them on. What the world's contacts show to touch has begun already. */
graze_status gz_record_events(gz_engine *engine);
/* The same again, after a restore from a checkpoint that has no list of what touches. */
graze_status gz_guess_touching(gz_engine *engine);
void gz_clear_events(gz_events *events);
void gz_free_events(gz_engine *engine);
/* In an epoch: a node that is removed touches nothing, and that is no event. */
void gz_forget_removed(gz_engine *engine);

/* Before and after the motion of a step. */
graze_status gz_start_events(gz_engine *engine);
graze_status gz_find_events(gz_engine *engine);

/* crossing.c: whether two models overlapped at some moment of the step that has just been taken. */
graze_status gz_crosses_sensor(gz_engine *engine, graze_pair pair, bool *crosses);
