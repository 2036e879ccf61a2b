/* An engine is evaluated on a copy of its instance, and only if something that acts reads it. So
 * what a link holds follows from the states alone, and no checkpoint need keep it. */
#include "scene/live.h"

#include "base/number.h"
#include "base/words.h"
#include "dynamics/mapping.h"
#include "dynamics/solver.h"
#include "graph/linked_values.h"
#include "scene/change.h"
#include "scene/message_filter.h"

#include <string.h>

static bool is_engine(const gz_component *component) {
    return component->builder->flags & GZ_ENGINE;
}

static bool is_velocity(const graze_attribute *attribute) {
    return strcmp(attribute->name, "velocity") == 0;
}

static bool can_follow(gz_live_link link) {
    if (gz_role_of(link.to) == GZ_ROLE_STATE) {
        return link.source->type == GRAZE_REALS &&
               (is_velocity(link.attribute) || !strcmp(link.attribute->name, "position"));
    }
    const bool is_list =
        link.attribute->type == GRAZE_REALS || link.attribute->type == GRAZE_INDICES;
    return is_engine(link.to) || (is_list && link.source->type == link.attribute->type &&
                                  !(link.to->builder->flags & GZ_BUILD_ONLY) &&
                                  gz_is_changeable(link.to->class, link.attribute));
}

static bool is_at_rest(gz_live_link link) {
    return strcmp(link.source->name, "rest_position") == 0;
}

static const gz_component *solver_of(const gz_component *component) {
    return gz_peek(component->node, GZ_ROLE_ODE_SOLVER, GZ_AT_OR_ABOVE);
}

/* Whether the value comes from a state that another solver moves before `solver` runs. An engine's
 * inputs are among the `links`. */
static bool moves_before(const gz_component *source, const gz_component *solver,
                         const gz_live_link *links, size_t count) {
    if (gz_role_of(source) == GZ_ROLE_STATE) {
        const gz_component *own = solver_of(source);
        return own && (own->edit != solver->edit || own->serial < solver->serial);
    }
    for (size_t i = 0; i < count; i++) {
        if (links[i].to == source && !is_at_rest(links[i]) &&
            moves_before(links[i].from, solver, links, i)) {
            return true;
        }
    }
    return false;
}

static void warn_of_timing(gz_live_link link, const gz_live_link *earlier, size_t count) {
    const gz_component *solver = solver_of(link.to);
    const gz_role role = gz_role_of(link.to);
    if (solver && role == GZ_ROLE_STATE && is_velocity(link.attribute)) {
        gz_warn(link.to,
                "it stands under a solver, and takes its linked \"velocity\" after each step; "
                "SOFA takes it within the step, and so moves it differently");
    } else if (solver && role == GZ_ROLE_STATE && solver == solver_of(link.from) &&
               gz_peek(link.to->node, GZ_ROLE_MASS, GZ_IN_NODE)) {
        gz_warn(link.to, "it has a mass, but ends each step at its linked \"position\"; in SOFA "
                         "the solver that they share moves it on from there");
    } else if (solver && (role == GZ_ROLE_FORCE || role == GZ_ROLE_PROJECTION) &&
               moves_before(link.from, solver, earlier, count)) {
        gz_warn(link.to,
                "\"%s\" follows its source as it was before the step; SOFA reads it after that "
                "source's solver has run, and so a step sooner",
                link.attribute->name);
    }
}

void gz_settle_live_links(gz_graph *graph) {
    size_t kept = 0;
    for (size_t i = 0; i < graph->live_links.count; i++) {
        const gz_live_link link = graph->live_links.items[kept] = graph->live_links.items[i];
        gz_state *state = gz_role_of(link.to) == GZ_ROLE_STATE ? link.to->product : NULL;
        const gz_state *source = gz_role_of(link.from) == GZ_ROLE_STATE ? link.from->product : NULL;
        if (!link.to->edit->pending) {
            kept++;
        } else if (can_follow(link)) {
            if (link.to->live && !(state && state->mapped)) {
                warn_of_timing(link, graph->live_links.items, kept++);
            }
            if (state && source && !state->mapped && !source->mapped &&
                !is_velocity(link.attribute) && !is_velocity(link.source)) {
                state->leader = source;
            }
        } else {
            gz_warn(link.to,
                    "\"%s\" keeps its first value, though it is linked to one that may "
                    "move; in SOFA it is updated" GZ_HINT
                    "link to a rest_position if that is meant",
                    link.attribute->name);
        }
    }
    graph->live_links.count = kept;
}

static void *field_in(void *instance, const graze_attribute *attribute) {
    return (char *)instance + attribute->offset;
}

/* An engine's `product` is its copy for this round, or null. Its inputs are among these links. */
static graze_status evaluate(gz_component *engine, gz_live_link *links, size_t count);

static graze_status read_source(gz_live_link *link, gz_live_link *first, void *into) {
    gz_component *from = link->from;
    gz_arena *scratch = from->node->graph->arena;
    if (gz_role_of(from) == GZ_ROLE_STATE) {
        const gz_state *state = gz_state_at(&from->node->graph->engine->world, from->ordinal);
        *(graze_reals *)into = is_velocity(link->source)
                                   ? (graze_reals){state->v, state->size * gz_velocity_width(state)}
                                   : (graze_reals){is_at_rest(*link) ? state->rest : state->x,
                                                   state->size * gz_position_width(state)};
    } else {
        GZ_TRY(is_engine(from) ? evaluate(from, first, (size_t)(link - first)) : GRAZE_OK);
        memcpy(into, field_in(is_engine(from) ? from->product : from->instance, link->source),
               gz_field_size(link->source));
    }
    return link->source->type == GRAZE_REALS
               ? gz_convert_items(scratch, link->from_width, link->to_width, into)
               : GRAZE_OK;
}

static graze_status evaluate(gz_component *engine, gz_live_link *links, size_t count) {
    gz_graph *graph = engine->node->graph;
    if (engine->product) {
        return GRAZE_OK;
    }
    void *copy =
        gz_arena_copy(graph->arena, engine->instance, 1, engine->class->about.instance_size);
    GZ_NEED(copy);
    for (gz_live_link *link = links; link < links + count; link++) {
        if (link->to == engine && link->source->type == link->attribute->type &&
            gz_field_size(link->source) == gz_field_size(link->attribute)) {
            GZ_TRY(read_source(link, links, field_in(copy, link->attribute)));
        }
    }
    engine->product = copy;
    return engine->builder->build(copy, engine, graph->engine);
}

/* With the graph's scratch arena as the engine's. */
static graze_status read_link(gz_graph *graph, gz_live_link *link, void *into) {
    gz_message_filter filter;
    gz_start_filtering(&filter, &graph->runtime->report);
    filter.errors_only = true;
    const gz_arena lasting = *graph->arena;
    *graph->arena = graph->live_values;
    const graze_status status = read_source(link, graph->live_links.items, into);
    graph->live_values = *graph->arena;
    *graph->arena = lasting;
    gz_stop_filtering(&filter);
    return status;
}

static void start_round(gz_graph *graph) {
    gz_arena_reset(&graph->live_values);
    for (size_t i = 0; i < graph->live_links.count; i++) {
        gz_component *from = graph->live_links.items[i].from;
        from->product = is_engine(from) ? NULL : from->product;
    }
}

/* Through the text of the list, like any other attribute that is set in a run. */
static graze_status set_list(graze_simulation *simulation, const gz_live_link *link,
                             const graze_reals *reals, const graze_indices *indices) {
    const size_t count = reals ? reals->count : indices->count;
    char *text = gz_alloc(count + 1, GZ_REAL_TEXT_SIZE), *next = text;
    GZ_NEED(text);
    for (size_t i = 0; i < count; i++) {
        next += strlen(gz_format_real(reals ? reals->values[i] : indices->values[i], next));
        *next++ = ' ';
    }
    const graze_status status =
        gz_change_attributes(simulation, link->to, &(gz_setting){link->attribute->name, text}, 1);
    gz_free(text);
    return status;
}

static bool differs(const void *a, size_t a_size, const void *b, size_t b_size) {
    return a_size != b_size || (a_size && memcmp(a, b, a_size) != 0);
}

static graze_status follow_list(graze_simulation *simulation, gz_live_link *link) {
    const void *field = field_in(link->to->instance, link->attribute);
    if (link->attribute->type == GRAZE_REALS) {
        graze_reals now, held = *(const graze_reals *)field;
        GZ_TRY(read_link(simulation->graph, link, &now));
        return differs(now.values, now.count * sizeof(double), held.values,
                       held.count * sizeof(double))
                   ? set_list(simulation, link, &now, NULL)
                   : GRAZE_OK;
    }
    graze_indices now, held = *(const graze_indices *)field;
    GZ_TRY(read_link(simulation->graph, link, &now));
    return differs(now.values, now.count * sizeof(uint32_t), held.values,
                   held.count * sizeof(uint32_t))
               ? set_list(simulation, link, NULL, &now)
               : GRAZE_OK;
}

graze_status gz_follow_linked_attributes(graze_simulation *simulation) {
    gz_graph *graph = simulation->graph;
    start_round(graph);
    for (size_t i = 0; i < graph->live_links.count; i++) {
        gz_live_link *link = &graph->live_links.items[i];
        const gz_role role = gz_role_of(link->to);
        if (!is_engine(link->to) && role != GZ_ROLE_STATE && role != GZ_ROLE_REMESHER) {
            GZ_TRY(follow_list(simulation, link));
        }
    }
    return GRAZE_OK;
}

graze_status gz_follow_links_of(graze_simulation *simulation, const gz_component *remesher) {
    gz_graph *graph = simulation->graph;
    start_round(graph);
    for (size_t i = 0; i < graph->live_links.count; i++) {
        gz_live_link *link = &graph->live_links.items[i];
        GZ_TRY(link->to == remesher ? follow_list(simulation, link) : GRAZE_OK);
    }
    return GRAZE_OK;
}

static graze_status follow_state(gz_graph *graph, gz_live_link *link) {
    const gz_state *state = link->to->product;
    const bool velocity = is_velocity(link->attribute);
    const size_t width = velocity ? gz_velocity_width(state) : gz_position_width(state);
    /* A solver that runs after the leader's has moved the state on from there. */
    if (!velocity && state->leader && state->leader->group && state->group &&
        state->group->index > state->leader->group->index) {
        return GRAZE_OK;
    }
    graze_reals now;
    GZ_TRY(read_link(graph, link, &now));
    if (now.count != state->size * width && !link->warned) {
        link->warned = true;
        gz_warn(link->to,
                "the source of \"%s\" now has %zu points, but the state keeps its %u; in "
                "SOFA it is resized",
                link->attribute->name, now.count / width, state->size);
    }
    const size_t count = now.count / width < state->size ? now.count / width : state->size;
    if (count) {
        memmove(velocity ? state->v : state->x, now.values, count * width * sizeof(double));
    }
    return GRAZE_OK;
}

graze_status gz_follow_linked_states(graze_simulation *simulation) {
    gz_graph *graph = simulation->graph;
    bool any = false;
    start_round(graph);
    for (size_t i = 0; i < graph->live_links.count; i++) {
        gz_live_link *link = &graph->live_links.items[i];
        if (gz_role_of(link->to) != GZ_ROLE_STATE) {
            continue;
        }
        const gz_state *source =
            gz_role_of(link->from) == GZ_ROLE_STATE ? link->from->product : NULL;
        if (any && source && source->mapped) {
            gz_mechanics_update_mapped(graph->engine);
        }
        GZ_TRY(follow_state(graph, link));
        any = true;
    }
    if (any) {
        gz_mechanics_update_mapped(graph->engine);
    }
    return GRAZE_OK;
}
