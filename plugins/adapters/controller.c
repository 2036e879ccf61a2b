/* Runs a guest with the interface of graze/controller.h before each step. */
#include "dynamics/mechanics.h"
#include "step/guest.h"
#include "step/stages.h"
#include "step/views.h"
#include "world/state_edit.h"

#include <graze/controller.h>

typedef struct named_state {
    graze_state_view view;
    gz_state *state;
} named_state;

typedef struct hosted_controller {
    gz_controller stage;
    gz_guest guest;
    graze_controller functions;
    named_state *states;
    size_t state_count;
} hosted_controller;

typedef struct order_book {
    graze_orders public;
    hosted_controller *controller;
    graze_status status; /* Of the first order that failed. Later ones are passed over. */
    bool moved;          /* A state was set, so those mapped from it must follow. */
} order_book;

static gz_state *refuse(order_book *book, const char *what) {
    book->status = gz_refuse(book->controller->guest.source, "it gave an order %s", what);
    return NULL;
}

/* Null if the order is not to be carried out. */
static gz_state *target_of(order_book *book, const graze_state_view *view, size_t point) {
    const hosted_controller *self = book->controller;
    for (size_t i = 0; i < self->state_count && book->status == GRAZE_OK; i++) {
        if (view == &self->states[i].view) {
            gz_state *state = self->states[i].state;
            return point < state->size ? state : refuse(book, "for a point that its state lacks");
        }
    }
    return book->status ? NULL : refuse(book, "for a state that no attribute of its own names");
}

/* `values` may be null. */
static bool are_finite(order_book *book, const double *values, size_t count) {
    for (size_t i = 0; values && i < count; i++) {
        if (!isfinite(values[i])) {
            return refuse(book, "with a number that is not finite");
        }
    }
    return true;
}

static void apply_force(graze_orders *orders, const graze_state_view *view, size_t point,
                        const double *force) {
    order_book *book = (order_book *)orders;
    gz_state *state = target_of(book, view, point);
    if (!state || !force || !are_finite(book, force, gz_velocity_width(state))) {
        return;
    }
    gz_engine *engine = book->controller->guest.engine;
    if (gz_applied_forces(engine)) {
        gz_push_points(&engine->world, (gz_point_values){state, point, 1, .velocities = force});
    } else {
        book->status = GRAZE_OUT_OF_MEMORY;
    }
}

static bool can_set(order_book *book, gz_point_values given) {
    const gz_state *state = given.state;
    if (state->mapped || (given.positions && state->frozen)) {
        return refuse(book, "to move a state that follows a mapping, or whose model is not moving");
    }
    return are_finite(book, given.positions, gz_position_width(state)) &&
           are_finite(book, given.velocities, gz_velocity_width(state)) &&
           (gz_can_normalise_frames(given) ||
            refuse(book, "with an orientation that cannot be normalised"));
}

static void set_state(graze_orders *orders, const graze_state_view *view, size_t point,
                      const double *position, const double *velocity) {
    order_book *book = (order_book *)orders;
    const gz_point_values given = {target_of(book, view, point), point, 1, position, velocity};
    if (given.state && can_set(book, given)) {
        gz_set_points(given);
        book->moved = true;
    }
}

static graze_status control(gz_controller *stage, gz_engine *engine) {
    hosted_controller *self = (hosted_controller *)stage;
    for (size_t i = 0; i < self->state_count; i++) {
        self->states[i].view = gz_view_state(&engine->world, self->states[i].state);
    }
    order_book book = {{sizeof book.public, apply_force, set_state}, self, GRAZE_OK, false};
    gz_enter_guest(&self->guest, false);
    const graze_status status = self->functions.control(self->guest.self, &book.public);
    if (book.moved) {
        gz_mechanics_update_mapped(engine);
    }
    return gz_leave_guest(&self->guest, "control", book.status ? book.status : status);
}

/* Each link's field is given a view in place of the component. */
static graze_status name_states(hosted_controller *self, gz_component *component,
                                gz_engine *engine) {
    const graze_component *about = &component->class->about;
    GZ_NEED(self->states = GZ_NEW(&engine->arena, named_state, about->attribute_count));
    for (size_t i = 0; i < about->attribute_count; i++) {
        if (about->attributes[i].type == GZ_LINK) {
            void **field = (void **)((char *)self + about->attributes[i].offset), *state;
            GZ_TRY(gz_require(component, *field, GZ_ROLE_STATE, GZ_AT_OR_ABOVE, &state));
            named_state *named = &self->states[self->state_count++];
            *named = (named_state){gz_view_state(&engine->world, state), state};
            *field = &named->view;
        }
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    hosted_controller *self = component->product = instance;
    self->stage.control = control;
    gz_guest_table(component->class, GRAZE_CONTROLLER_ID, GRAZE_CONTROLLER_VERSION,
                   &self->functions, sizeof self->functions);
    GZ_TRY(name_states(self, component, engine));
    return gz_create_guest(&self->guest, component, engine,
                           self->functions.control ? NULL : "control");
}

static void release(void *instance) {
    gz_destroy_guest(&((hosted_controller *)instance)->guest);
}

static void archive(void *instance, gz_archive *chunk) {
    gz_archive_guest(&((hosted_controller *)instance)->guest, chunk);
}

static const graze_attribute attributes[] = {GZ_INERT("")};

GZ_ADAPTER_COMPONENT(controller_adapter, hosted_controller, GRAZE_CONTROLLER_ID, attributes,
                     .role = GZ_ROLE_CONTROLLER, .build = build, .release = release,
                     .archive = archive, .archive_version = GZ_OPTIONAL_CHUNK);
