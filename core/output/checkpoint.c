/* Checkpoints: a header, the world, a versioned chunk for each cache, and a checksum. */
#include "output/checkpoint.h"

#include "base/file.h"
#include "dynamics/mechanics.h"
#include "output/output.h"

#include <string.h>
#include <xxhash.h>

#define MAGIC "GRAZECKP"
#define CONTACTS_NAME "contacts"

enum {
    FORMAT_VERSION = 1,
    CONTACTS_VERSION = 1,
    CHECKSUM_SIZE = sizeof(uint64_t)
};

typedef struct file_header {
    char magic[8];
    uint64_t version, fingerprint;
} file_header;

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
    void *self;
} chunk_owner;

typedef GZ_ARRAY(chunk_owner) chunk_owners;

static void archive_reals(gz_archive *archive, double *values, size_t count) {
    gz_archive_bytes(archive, values, count * sizeof *values);
    for (size_t i = 0; i < count && archive->restoring; i++) {
        gz_archive_require(archive, isfinite(values[i]));
    }
}

/* State by state, as the layout of the world's arrays may change between releases. */
static void archive_world(gz_world *world, gz_archive *archive) {
    gz_archive_field(archive, world->step);
    archive_reals(archive, &world->time, 1);
    for (uint32_t i = 0; i < world->states.count; i++) {
        gz_state *state = gz_state_at(world, i);
        uint32_t size = state->size, asleep = state->asleep;
        gz_archive_field(archive, size);
        gz_archive_require(archive, size == state->size);
        gz_archive_field(archive, asleep);
        state->asleep = asleep;
        archive_reals(archive, state->x, state->size * gz_position_width(state));
        archive_reals(archive, state->v, state->size * gz_velocity_width(state));
    }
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

/* In document order. */
static graze_status list_owners(gz_engine *engine, chunk_owners *owners) {
    GZ_NEED(gz_array_push(owners, (chunk_owner){CONTACTS_NAME, 0, CONTACTS_VERSION,
                                                archive_contacts, &engine->world.found}));
    for (gz_node *node = engine->root; node; node = gz_next_node(node, engine->root)) {
        for (gz_component *each = node->components; each; each = each->next) {
            const gz_builder *builder = each->builder;
            if (builder && builder->archive && each->instance) {
                GZ_NEED(gz_array_push(owners, (chunk_owner){each->class->about.name, node->order,
                                                            builder->archive_version,
                                                            builder->archive, each->instance}));
            }
        }
    }
    return GRAZE_OK;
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

static uint64_t checksum_of(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size - CHECKSUM_SIZE);
}

void gz_checkpoint_seal(void *bytes, size_t size) {
    const uint64_t checksum = checksum_of(bytes, size);
    memcpy((char *)bytes + size - CHECKSUM_SIZE, &checksum, CHECKSUM_SIZE);
}

static graze_status save_all(graze_simulation *simulation, gz_archive *archive) {
    chunk_owners owners = {0};
    archive->status = list_owners(&simulation->engine, &owners);
    file_header header = {MAGIC, FORMAT_VERSION, simulation->fingerprint};
    gz_archive_field(archive, header);
    archive_world(&simulation->engine.world, archive);
    for (size_t i = 0; i < owners.count; i++) {
        save_chunk(archive, &owners.items[i]);
    }
    gz_array_free(&owners);
    gz_archive_bytes(archive, (char[CHECKSUM_SIZE]){0}, CHECKSUM_SIZE);
    GZ_TRY(archive->status);
    gz_checkpoint_seal(archive->saved.items, archive->saved.count);
    return GRAZE_OK;
}

graze_status gz_checkpoint_save(graze_simulation *simulation, const char *path) {
    gz_archive archive = {0};
    gz_output output = {0};
    graze_status status = save_all(simulation, &archive);
    if (status == GRAZE_OK) {
        status = gz_output_open(&output, &simulation->engine.runtime.report, path);
    }
    if (status == GRAZE_OK) {
        gz_output_bytes(&output, archive.saved.items, archive.saved.count);
        status = gz_output_sync(&output);
    }
    gz_array_free(&archive.saved);
    return gz_output_close(&output, status);
}

typedef struct restorer {
    gz_world *world;
    gz_archive archive;
    chunk_owners owners;
    size_t next;     /* The first owner that a chunk may still be for. */
    size_t restored; /* Owners. */
    size_t dropped;  /* Chunks. */
} restorer;

/* Null if this release has no such owner. */
static const chunk_owner *find_owner(restorer *self, chunk_header header, const char *name) {
    const chunk_owner *owners = self->owners.items;
    while (self->next < self->owners.count && owners[self->next].node < header.node) {
        self->next++;
    }
    for (size_t i = self->next; i < self->owners.count && owners[i].node == header.node; i++) {
        if (strlen(owners[i].name) == header.name_size &&
            memcmp(owners[i].name, name, header.name_size) == 0) {
            self->next = i + 1;
            return &owners[i];
        }
    }
    return NULL;
}

static graze_status restore_chunk(restorer *self) {
    gz_archive *archive = &self->archive;
    chunk_header header = {0};
    gz_archive_field(archive, header);
    const size_t left = (size_t)(archive->end - archive->unread);
    gz_archive_require(archive,
                       header.name_size <= left && header.content_size <= left - header.name_size);
    GZ_TRY(archive->status);
    const chunk_owner *owner = find_owner(self, header, archive->unread);
    gz_archive content = {.restoring = true, .unread = archive->unread + header.name_size};
    archive->unread = content.end = content.unread + header.content_size;
    if (!owner || owner->version != header.version) {
        self->dropped++;
        return GRAZE_OK;
    }
    owner->archive(owner->self, &content);
    gz_archive_require(&content, content.unread == content.end);
    GZ_TRY(content.status);
    if (owner->archive == archive_contacts && !contacts_fit(self->world)) {
        gz_contact_set *found = &self->world->found;
        found->touches.count = found->contacts.count = found->forces.count = 0;
        self->dropped++;
    }
    self->restored++;
    return GRAZE_OK;
}

static graze_status restore_all(restorer *self, gz_engine *engine) {
    GZ_TRY(list_owners(engine, &self->owners));
    archive_world(&engine->world, &self->archive);
    GZ_TRY(self->archive.status);
    /* Forces that the scene applies at loading are for its first step only. */
    if (engine->world.applied && engine->world.step > 0) {
        memset(engine->world.applied, 0, engine->world.velocity_count * sizeof(double));
    }
    gz_mechanics_update_mapped(engine);
    while (self->archive.unread < self->archive.end) {
        GZ_TRY(restore_chunk(self));
    }
    return GRAZE_OK;
}

static graze_status check_header(graze_simulation *simulation, gz_place place, const char *bytes,
                                 size_t size) {
    gz_report *report = &simulation->engine.runtime.report;
    file_header header;
    uint64_t checksum;
    if (size < sizeof header.magic || memcmp(bytes, MAGIC, sizeof header.magic) != 0) {
        return gz_error(report, place,
                        "this is not a checkpoint, or its start is damaged" GZ_HINT
                        "`graze run --checkpoint FILE` writes one");
    }
    if (size < sizeof header + CHECKSUM_SIZE) {
        return gz_error(report, place, "the checkpoint is damaged: it is cut short");
    }
    memcpy(&header, bytes, sizeof header);
    memcpy(&checksum, bytes + size - CHECKSUM_SIZE, CHECKSUM_SIZE);
    if (checksum != checksum_of(bytes, size)) {
        return gz_error(report, place, "the checkpoint is damaged: its checksum does not match");
    }
    if (header.version != FORMAT_VERSION) {
        return gz_error(report, place,
                        "the checkpoint has format version %llu, and this release reads "
                        "version %d" GZ_HINT "resume it with the release that wrote it",
                        (unsigned long long)header.version, FORMAT_VERSION);
    }
    if (header.fingerprint != simulation->fingerprint) {
        return gz_error(report, place,
                        "the checkpoint is from another scene" GZ_HINT
                        "resume with the same scene, meshes and --set options that wrote it");
    }
    return GRAZE_OK;
}

graze_status gz_checkpoint_restore(graze_simulation *simulation, const char *name,
                                   const void *bytes, size_t size) {
    gz_report *report = &simulation->engine.runtime.report;
    const gz_place place = {name, 0};
    GZ_TRY(check_header(simulation, place, bytes, size));
    restorer self = {.world = &simulation->engine.world,
                     .archive = {.restoring = true,
                                 .unread = (const char *)bytes + sizeof(file_header),
                                 .end = (const char *)bytes + size - CHECKSUM_SIZE}};
    simulation->failure = restore_all(&self, &simulation->engine);
    if (simulation->failure == GRAZE_BAD_INPUT) {
        gz_say(report, GRAZE_ERROR, place, "the checkpoint is damaged: it does not fit the scene");
    } else if (simulation->failure == GRAZE_OK &&
               (self.dropped > 0 || self.restored < self.owners.count)) {
        gz_warning(report, place,
                   "the checkpoint is from another release, so some solver caches are dropped: "
                   "the run goes on, but not with the bits of an unbroken one");
    }
    gz_array_free(&self.owners);
    return simulation->failure;
}

graze_status gz_checkpoint_resume(graze_simulation *simulation, const char *path) {
    gz_bytes bytes;
    GZ_TRY(gz_read_file(&simulation->engine.runtime.report, GZ_NOWHERE, path, &bytes));
    const graze_status status = gz_checkpoint_restore(simulation, path, bytes.data, bytes.size);
    gz_free(bytes.data);
    return status;
}
