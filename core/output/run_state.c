#include "output/run_state.h"

#include "dynamics/mechanics.h"
#include "step/events.h"
#include "step/stages.h"

#include <string.h>

#define CONTACTS_NAME "contacts"
/* The last chunk, if events are recorded. */
#define TOUCHING_NAME "touching"

enum {
    CONTACTS_VERSION = 1,
    TOUCHING_VERSION = 1
};

/* A state's flags. */
enum {
    ASLEEP = 1,
    HAS_FORCES = 2 /* The caller's, for the next step. They follow the velocities. */
};

/* Followed by the name, and then by the content. */
typedef struct chunk_header {
    uint32_t node, version;
    uint64_t name_size, content_size;
} chunk_header;

/* Something that saves itself as one chunk. */
typedef struct chunk_owner {
    const char *name;
    uint32_t node, version;
    void (*archive)(void *self, gz_archive *archive);
    void *self;              /* Null past the last owner. */
    gz_component *component; /* Null for the contacts. */
} chunk_owner;

static void archive_reals(gz_archive *archive, double *values, size_t count, bool check) {
    gz_archive_bytes(archive, values, count * sizeof *values);
    for (size_t i = 0; i < count && check; i++) {
        gz_archive_require(archive, isfinite(values[i]));
    }
}

static bool has_forces(const gz_world *world, const gz_state *state) {
    for (size_t i = 0; world->applied && i < state->size * gz_velocity_width(state); i++) {
        if (world->applied[state->offset + i] != 0) {
            return true;
        }
    }
    return false;
}

static void archive_state(gz_engine *engine, gz_state *state, gz_archive *archive, bool check) {
    const size_t velocities = state->size * gz_velocity_width(state);
    uint32_t size = state->size;
    uint32_t flags =
        (state->asleep ? ASLEEP : 0) | (has_forces(&engine->world, state) ? HAS_FORCES : 0);
    gz_archive_field(archive, size);
    gz_archive_field(archive, flags);
    gz_archive_require(archive, size == state->size && flags <= (ASLEEP | HAS_FORCES));
    state->asleep = flags & ASLEEP;
    archive_reals(archive, state->x, state->size * gz_position_width(state), check);
    archive_reals(archive, state->v, velocities, check);
    if ((flags & HAS_FORCES) && archive->status == GRAZE_OK) {
        double *applied = gz_applied_forces(engine);
        if (applied) {
            archive_reals(archive, applied + state->offset, velocities, check);
        } else {
            archive->status = GRAZE_OUT_OF_MEMORY;
        }
    }
}

/* State by state, as the layout of the world's arrays may change between releases. */
static void archive_states(gz_engine *engine, gz_archive *archive, bool check) {
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        if (gz_table_holds(&engine->world.states, i)) {
            archive_state(engine, gz_state_at(&engine->world, i), archive, check);
        }
    }
}

static void archive_clock(gz_world *world, gz_archive *archive) {
    gz_archive_field(archive, world->step);
    archive_reals(archive, &world->time, 1, true);
}

static bool touch_is_sound(const gz_world *world, gz_touch touch) {
    if (touch.a >= world->models.count || touch.b >= world->models.count ||
        (size_t)touch.first + touch.count > world->found.contacts.count) {
        return false;
    }
    for (uint32_t i = 0; i < touch.count; i++) {
        const gz_contact *contact = &world->found.contacts.items[(size_t)touch.first + i];
        if (contact->element_a >= gz_model_at(world, touch.a)->element_count ||
            contact->element_b >= gz_model_at(world, touch.b)->element_count) {
            return false;
        }
    }
    return true;
}

static void archive_contacts(void *self, gz_archive *archive) {
    gz_contact_set *found = self;
    gz_archive_array(archive, &found->touches);
    gz_archive_array(archive, &found->contacts);
    gz_archive_array(archive, &found->forces);
}

/* Another release may cut the models into other elements. */
static bool contacts_fit(const gz_world *world) {
    const gz_contact_set *found = &world->found;
    size_t next = 0;
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch touch = found->touches.items[i];
        const bool in_order =
            i == 0 || gz_touch_key(found->touches.items[i - 1]) <= gz_touch_key(touch);
        if (!in_order || touch.first != next || !touch_is_sound(world, touch)) {
            return false;
        }
        next += touch.count;
    }
    return found->contacts.count == next && found->forces.count == next;
}

static void archive_touching(void *self, gz_archive *archive) {
    gz_engine *engine = self;
    gz_events *events = engine->events;
    gz_archive_array(archive, &events->touching);
    for (size_t i = 0; i < events->touching.count && archive->status == GRAZE_OK; i++) {
        const graze_pair pair = events->touching.items[i],
                         last = events->touching.items[i ? i - 1 : 0];
        gz_archive_require(archive,
                           gz_table_holds(&engine->world.models, pair.a) &&
                               gz_table_holds(&engine->world.models, pair.b) && pair.a <= pair.b &&
                               (i == 0 || (last.a == pair.a ? last.b < pair.b : last.a < pair.a)));
    }
    events->touching.count =
        archive->status == GRAZE_OK || !archive->restoring ? events->touching.count : 0;
}

static chunk_owner touching_owner(gz_engine *engine) {
    return (chunk_owner){TOUCHING_NAME, GZ_NONE, TOUCHING_VERSION, archive_touching, engine, NULL};
}

static chunk_owner first_owner(gz_engine *engine) {
    return (chunk_owner){CONTACTS_NAME,        0,   CONTACTS_VERSION, archive_contacts,
                         &engine->world.found, NULL};
}

/* In document order. Nodes are counted here, as their own `order` may be stale after an edit. */
static chunk_owner next_owner(const gz_engine *engine, chunk_owner last) {
    gz_node *node = last.component ? last.component->node : engine->root;
    gz_component *each = last.component ? last.component->next : node->components;
    for (uint32_t order = last.node; node; order++) {
        for (; each; each = each->next) {
            const gz_builder *builder = each->builder;
            if (builder && builder->archive && each->instance) {
                return (chunk_owner){each->class->about.name,  order,
                                     builder->archive_version, builder->archive,
                                     each->instance,           each};
            }
        }
        node = gz_next_node(node, engine->root);
        each = node ? node->components : NULL;
    }
    return (chunk_owner){0};
}

static void save_chunk(gz_archive *archive, const chunk_owner *owner) {
    const size_t start = archive->saved.count;
    chunk_header header = {owner->node, owner->version, strlen(owner->name), 0};
    gz_archive_field(archive, header);
    gz_archive_bytes(archive, (char *)owner->name, header.name_size);
    const size_t content = archive->saved.count;
    owner->archive(owner->self, archive);
    if (archive->status == GRAZE_OK) {
        header.content_size = archive->saved.count - content;
        memcpy(archive->saved.items + start, &header, sizeof header);
    }
}

void gz_run_state_save(gz_engine *engine, gz_archive *archive) {
    archive_clock(&engine->world, archive);
    archive_states(engine, archive, false);
    for (chunk_owner owner = first_owner(engine); owner.self; owner = next_owner(engine, owner)) {
        save_chunk(archive, &owner);
    }
    if (engine->events) {
        const chunk_owner owner = touching_owner(engine);
        save_chunk(archive, &owner);
    }
}

typedef struct restorer {
    gz_engine *engine;
    gz_archive archive;
    chunk_owner next; /* The first that a chunk may still be for. */
    bool incomplete, has_touching;
} restorer;

static void pass_over(restorer *self, const chunk_owner *owner) {
    if (owner->version == GZ_OPTIONAL_CHUNK) {
        owner->archive(owner->self, &(gz_archive){.restoring = true});
    } else {
        self->incomplete = true;
    }
}

/* Its `self` is null if this release has no such owner. */
static chunk_owner find_owner(restorer *self, chunk_header header, const char *name) {
    chunk_owner owner = self->next;
    for (; owner.self && owner.node <= header.node; owner = next_owner(self->engine, owner)) {
        if (owner.node == header.node && strlen(owner.name) == header.name_size &&
            memcmp(owner.name, name, header.name_size) == 0) {
            self->next = next_owner(self->engine, owner);
            return owner;
        }
        pass_over(self, &owner);
    }
    return (chunk_owner){0};
}

static graze_status restore_chunk(restorer *self) {
    gz_archive *archive = &self->archive;
    chunk_header header = {0};
    gz_archive_field(archive, header);
    const size_t left = (size_t)(archive->end - archive->unread);
    gz_archive_require(archive,
                       header.name_size <= left && header.content_size <= left - header.name_size);
    GZ_TRY(archive->status);
    const bool touching = header.node == GZ_NONE;
    GZ_TRY(touching ? gz_record_events(self->engine) : GRAZE_OK);
    self->has_touching |= touching;
    const chunk_owner owner =
        touching ? touching_owner(self->engine) : find_owner(self, header, archive->unread);
    gz_archive content = {.restoring = true, .unread = archive->unread + header.name_size};
    archive->unread = content.end = content.unread + header.content_size;
    if (!owner.self || owner.version != header.version) {
        self->incomplete = true;
        return GRAZE_OK;
    }
    owner.archive(owner.self, &content);
    gz_archive_require(&content, content.unread == content.end);
    GZ_TRY(content.status);
    if (!owner.component && !contacts_fit(&self->engine->world)) {
        gz_contact_set *found = owner.self;
        found->touches.count = found->contacts.count = found->forces.count = 0;
        self->incomplete = true;
    }
    return GRAZE_OK;
}

graze_status gz_run_state_restore(gz_engine *engine, gz_run_state *saved) {
    gz_world *world = &engine->world;
    restorer self = {.engine = engine,
                     .archive = {.restoring = true, .unread = saved->start, .end = saved->end},
                     .next = first_owner(engine)};
    world->restores++;
    archive_clock(world, &self.archive);
    if (world->applied && (!saved->lacks_forces || world->step > 0)) {
        memset(world->applied, 0, world->velocity_count * sizeof *world->applied);
    }
    archive_states(engine, &self.archive, !saved->is_backup);
    GZ_TRY(self.archive.status);
    gz_mechanics_update_mapped(engine);
    while (self.archive.unread < self.archive.end) {
        GZ_TRY(restore_chunk(&self));
    }
    for (; self.next.self; self.next = next_owner(engine, self.next)) {
        pass_over(&self, &self.next);
    }
    saved->incomplete = self.incomplete;
    return engine->events && !self.has_touching ? gz_guess_touching(engine) : GRAZE_OK;
}
