/* The public calls that read joints and events. */
#include "api/null.h"
#include "api/sized.h"
#include "base/words.h"
#include "scene/simulation.h"
#include "step/events.h"

_Static_assert((int)GZ_BEGIN == GRAZE_EVENT_BEGIN && (int)GZ_END == GRAZE_EVENT_END &&
                   (int)GZ_BREAK == GRAZE_EVENT_BREAK,
               "the same kinds");

size_t graze_joint_count(const graze_simulation *simulation) {
    return simulation ? simulation->engine.world.joints.count : 0;
}

int graze_joint_exists(const graze_simulation *simulation, size_t index) {
    return simulation && gz_table_holds(&simulation->engine.world.joints, index);
}

graze_status graze_find_joint(graze_simulation *simulation, const char *path, size_t *index) {
    GZ_REQUIRE_HANDLE(simulation);
    GZ_REQUIRE(gz_report_of(simulation), path);
    GZ_REQUIRE(gz_report_of(simulation), index);
    const gz_world *world = &simulation->engine.world;
    gz_suggestion suggestion = {.wanted = path};
    for (uint32_t i = 0; i < world->joints.count; i++) {
        if (gz_joint_at(world, i)->path &&
            strcmp(gz_joint_at(world, i)->path, suggestion.wanted) == 0) {
            *index = i;
            return GRAZE_OK;
        }
    }
    for (uint32_t i = 0; i < world->joints.count; i++) {
        gz_suggest(&suggestion, gz_joint_at(world, i)->path);
    }
    char hint[GZ_HINT_SIZE];
    return gz_error(&simulation->engine.runtime.report,
                    ((gz_place){simulation->engine.root->place.file, 0}),
                    "there is no joint \"%s\"" GZ_HINT "%s", suggestion.wanted,
                    suggestion.best[0]
                        ? gz_suggestion_hint(&suggestion, hint)
                        : "a joint is named by its node's path and its name, such as /arm/elbow");
}

graze_status graze_read_joint(graze_simulation *simulation, size_t index, graze_joint *joint) {
    GZ_REQUIRE_HANDLE(simulation);
    GZ_REQUIRE(gz_report_of(simulation), joint);
    gz_report *report = &simulation->engine.runtime.report;
    const gz_world *world = &simulation->engine.world;
    if (!gz_table_holds(&world->joints, index)) {
        return gz_error(report, GZ_NOWHERE,
                        "there is no joint %zu" GZ_HINT
                        "graze_joint_exists tells which numbers are in use",
                        index);
    }
    const gz_joint *own = gz_joint_at(world, index);
    const gz_joint_reading reading = gz_read_joint(own, world->step);
    graze_joint full = {.broken = own->history.broke != 0,
                        .path = own->path,
                        .position = reading.position,
                        .speed = reading.speed,
                        .effort = reading.effort};
    gz_store3(full.force, reading.wrench.force);
    gz_store3(full.torque, reading.wrench.torque);
    return gz_give_sized(report, "graze_joint", joint, &full, sizeof full);
}

graze_status graze_record_events(graze_simulation *simulation) {
    GZ_REQUIRE_HANDLE(simulation);
    return gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE,
                       gz_record_events(&simulation->engine));
}

size_t graze_event_count(const graze_simulation *simulation) {
    return simulation && simulation->engine.events ? simulation->engine.events->list.count : 0;
}

graze_status graze_read_event(graze_simulation *simulation, size_t index, graze_event *event) {
    GZ_REQUIRE_HANDLE(simulation);
    GZ_REQUIRE(gz_report_of(simulation), event);
    gz_report *report = &simulation->engine.runtime.report;
    const gz_events *events = simulation->engine.events;
    if (index >= graze_event_count(simulation)) {
        return gz_error(report, GZ_NOWHERE,
                        "there is no event %zu: there are %zu, counted from 0%s", index,
                        graze_event_count(simulation),
                        events ? "" : GZ_HINT "graze_record_events turns them on");
    }
    const gz_event *own = &events->list.items[index];
    const graze_event full = {
        .kind = own->kind,
        .step = own->step,
        .time = own->time,
        .paths = {events->names.items + own->names[0], events->names.items + own->names[1]}};
    return gz_give_sized(report, "graze_event", event, &full, sizeof full);
}
