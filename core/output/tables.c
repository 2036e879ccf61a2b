/* The CSV tables of states, contacts, forces, stresses, reactions, joints and events. */
#include "dynamics/results.h"
#include "graph/graph.h"
#include "output/contact_view.h"
#include "output/csv.h"
#include "output/measures.h"
#include "output/recorder.h"
#include "step/events.h"

#include <inttypes.h>

static void put_vec3(gz_output *output, gz_vec3 value) {
    gz_csv_reals(output, (const double[]){value.x, value.y, value.z}, 3);
}

static graze_status put_node(gz_output *output, gz_node *node) {
    const char *path = gz_node_path(node);
    GZ_NEED(path);
    gz_output_text(output, ",");
    gz_csv_text(output, path);
    return GRAZE_OK;
}

static void put_clock(gz_recorder *recorder) {
    const gz_world *world = &recorder->engine->world;
    gz_output_format(&recorder->output, "%" PRIu64, world->step);
    gz_csv_reals(&recorder->output, &world->time, 1);
}

static graze_status start_row(gz_recorder *recorder, gz_node *node) {
    put_clock(recorder);
    return put_node(&recorder->output, node);
}

static graze_status write_point(gz_recorder *recorder, const gz_state *state, size_t index) {
    gz_output *output = &recorder->output;
    const bool rigid = state->kind == GZ_RIGID3;
    const double *x = state->x + index * gz_position_width(state);
    const double *v = state->v + index * gz_velocity_width(state);
    GZ_TRY(start_row(recorder, state->source->node));
    gz_output_format(output, ",%zu", index);
    gz_csv_reals(output, x, 3);
    gz_csv_reals(output, rigid ? x + 3 : NULL, 4);
    gz_csv_reals(output, v, 3);
    gz_csv_reals(output, rigid ? v + 3 : NULL, 3);
    gz_output_text(output, "\n");
    return GRAZE_OK;
}

static graze_status write_states(gz_recorder *recorder) {
    const gz_world *world = &recorder->engine->world;
    for (uint32_t i = 0; i < world->states.count; i++) {
        for (size_t index = 0; index < gz_state_at(world, i)->size; index++) {
            GZ_TRY(write_point(recorder, gz_state_at(world, i), index));
        }
    }
    return GRAZE_OK;
}

const gz_format gz_states_format = {
    .heading = "step,time,node,index,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n", .frame = write_states};

static graze_status write_contact(gz_recorder *recorder, gz_contact_view contact) {
    gz_output *output = &recorder->output;
    const gz_world *world = &recorder->engine->world;
    GZ_TRY(start_row(recorder, gz_model_at(world, contact.models[0])->source->node));
    GZ_TRY(put_node(output, gz_model_at(world, contact.models[1])->source->node));
    gz_output_format(output, ",%u,%u", contact.elements[0], contact.elements[1]);
    put_vec3(output, contact.position);
    put_vec3(output, contact.normal);
    gz_csv_reals(output, &contact.distance, 1);
    put_vec3(output, contact.force);
    gz_output_format(output, ",%u,%u\n", contact.models[0], contact.models[1]);
    return GRAZE_OK;
}

static graze_status write_contacts(gz_recorder *recorder) {
    const gz_contact_set *found = &recorder->engine->world.found;
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch *touch = &found->touches.items[i];
        for (uint32_t k = 0; k < touch->count; k++) {
            GZ_TRY(write_contact(recorder, gz_view_contact(found, touch, k)));
        }
    }
    return GRAZE_OK;
}

const gz_format gz_contacts_format = {
    .heading = "step,time,node_a,node_b,element_a,element_b,x,y,z,nx,ny,nz,"
               "distance,fx,fy,fz,model_a,model_b\n",
    .frame = write_contacts};

static graze_status write_totals(gz_recorder *recorder, gz_contact_total *totals) {
    const gz_world *world = &recorder->engine->world;
    gz_total_contact_forces(world, totals);
    for (uint32_t i = 0; i < world->states.count; i++) {
        if (!gz_table_holds(&world->states, i)) {
            continue;
        }
        GZ_TRY(start_row(recorder, gz_state_at(world, i)->source->node));
        put_vec3(&recorder->output, totals[i].force);
        put_vec3(&recorder->output, totals[i].torque);
        gz_output_text(&recorder->output, "\n");
    }
    return GRAZE_OK;
}

static graze_status write_forces(gz_recorder *recorder) {
    gz_contact_total *totals = gz_alloc(recorder->engine->world.states.count, sizeof *totals);
    const graze_status status = totals ? write_totals(recorder, totals) : GRAZE_OUT_OF_MEMORY;
    gz_free(totals);
    return status;
}

const gz_format gz_forces_format = {.heading = "step,time,node,fx,fy,fz,tx,ty,tz\n",
                                    .frame = write_forces};

static graze_status start_component_row(gz_recorder *recorder, const gz_component *component) {
    GZ_TRY(start_row(recorder, component->node));
    gz_output_text(&recorder->output, ",");
    gz_csv_text(&recorder->output,
                component->name ? component->name : component->class->about.name);
    return GRAZE_OK;
}

static graze_status write_elements(gz_recorder *recorder, const gz_force *force,
                                   gz_stresses *found) {
    GZ_TRY(force->find_stresses(force, found));
    for (size_t i = 0; i < found->of_elements.count; i++) {
        const size_t width = found->corners.count / found->of_elements.count;
        gz_vec3 sum = {0};
        for (size_t k = i * width; k < (i + 1) * width; k++) {
            sum = gz_add(sum, gz_state_point(force->state, found->corners.values[k]));
        }
        GZ_TRY(start_component_row(recorder, force->source));
        gz_output_format(&recorder->output, ",%zu", i);
        put_vec3(&recorder->output, gz_scale(sum, 1 / (double)width));
        gz_csv_reals(&recorder->output, &found->of_elements.items[i], 1);
        gz_output_text(&recorder->output, "\n");
    }
    return GRAZE_OK;
}

static graze_status write_stresses(gz_recorder *recorder) {
    gz_stresses found = {0};
    graze_status status = GRAZE_OK;
    const gz_force *force;
    for (size_t at = 0; status == GRAZE_OK && (force = gz_next_stressed(recorder->engine, &at));) {
        status = write_elements(recorder, force, &found);
    }
    gz_stresses_free(&found);
    return status;
}

const gz_format gz_stresses_format = {
    .heading = "step,time,node,force_field,element,x,y,z,stress\n", .frame = write_stresses};

static graze_status start_reactions(gz_recorder *recorder) {
    return gz_record_reactions(recorder->engine);
}

static graze_status write_reactions(gz_recorder *recorder) {
    const gz_graph *graph = recorder->engine->root->graph;
    for (const gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        gz_reaction_total total;
        GZ_TRY(gz_total_reaction(recorder->engine, at, &total));
        if (total.points) {
            GZ_TRY(start_component_row(recorder, at));
            put_vec3(&recorder->output, total.displacement);
            put_vec3(&recorder->output, total.force);
            put_vec3(&recorder->output, total.torque);
            gz_output_text(&recorder->output, "\n");
        }
    }
    return GRAZE_OK;
}

const gz_format gz_reactions_format = {.heading =
                                           "step,time,node,constraint,dx,dy,dz,fx,fy,fz,tx,ty,tz\n",
                                       .start = start_reactions,
                                       .frame = write_reactions};

static graze_status write_joints(gz_recorder *recorder) {
    gz_output *output = &recorder->output;
    const gz_world *world = &recorder->engine->world;
    for (uint32_t i = 0; i < world->joints.count; i++) {
        const gz_joint *joint = gz_joint_at(world, i);
        if (!joint->source) {
            continue;
        }
        const gz_joint_reading reading = gz_read_joint(joint, world->step);
        const double cells[] = {reading.position, reading.speed, reading.effort};
        put_clock(recorder);
        gz_output_text(output, ",");
        gz_csv_text(output, joint->path);
        for (size_t k = 0; k < GZ_COUNT(cells); k++) {
            gz_csv_reals(output, isnan(cells[k]) ? NULL : &cells[k], 1);
        }
        put_vec3(output, reading.wrench.force);
        put_vec3(output, reading.wrench.torque);
        gz_output_text(output, "\n");
    }
    return GRAZE_OK;
}

const gz_format gz_joints_format = {
    .heading = "step,time,joint,position,speed,effort,fx,fy,fz,tx,ty,tz\n", .frame = write_joints};

static graze_status start_events(gz_recorder *recorder) {
    return gz_record_events(recorder->engine);
}

static graze_status write_events(gz_recorder *recorder) {
    static const char *const names[] = {
        [GZ_BEGIN] = "begin", [GZ_END] = "end", [GZ_BREAK] = "break"};
    gz_output *output = &recorder->output;
    gz_events *events = recorder->engine->events;
    for (size_t i = 0; i < events->list.count; i++) {
        const gz_event *event = &events->list.items[i];
        put_clock(recorder);
        gz_output_format(output, ",%s", names[event->kind]);
        for (size_t side = 0; side < 2; side++) {
            gz_output_text(output, ",");
            gz_csv_text(output, events->names.items + event->names[side]);
        }
        gz_output_text(output, "\n");
    }
    gz_clear_events(events);
    return GRAZE_OK;
}

const gz_format gz_events_format = {.heading = "step,time,event,a,b\n",
                                    .every_step = true,
                                    .start = start_events,
                                    .frame = write_events};
