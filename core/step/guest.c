#include "step/guest.h"

void gz_guest_table(const gz_class *class, const char *id, uint32_t version, void *table,
                    size_t size) {
    const uint32_t *theirs = class->guest_interface(id, version); /* It begins with its size. */
    memset(table, 0, size);
    if (theirs) {
        memcpy(table, theirs, *theirs < size ? *theirs : size);
    }
}

static void report(const graze_host *host, graze_severity severity, const char *text) {
    text = text ? text : "";
    const size_t length = strcspn(text, "\n");
    gz_say_of(((const gz_guest *)host)->source, severity <= GRAZE_NOTE ? severity : GRAZE_NOTE,
              "%.*s" GZ_HINT "%s", (int)length, text, text + length + (text[length] != '\0'));
}

static void *scratch(const graze_host *host, size_t count, size_t size) {
    gz_guest *guest = (gz_guest *)host;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        return NULL;
    }
    return gz_arena_alloc(guest->building ? &guest->engine->arena : &guest->scratch, 1,
                          bytes > GZ_ALIGNED_SIZE ? bytes : GZ_ALIGNED_SIZE);
}

static bool was_written(const graze_host *host, const char *name) {
    const gz_component *source = ((const gz_guest *)host)->source;
    return source->progress != GZ_BUILT && name && gz_written(source, name);
}

void gz_enter_guest(gz_guest *guest, bool building) {
    guest->building = building;
    guest->errors = guest->engine->runtime.report.errors;
    if (!building) {
        gz_arena_reset(&guest->scratch);
    }
}

graze_status gz_leave_guest(gz_guest *guest, const char *function, graze_status status) {
    const bool said_why = guest->engine->runtime.report.errors > guest->errors;
    const bool building = guest->building;
    guest->building = false;
    if (status == GRAZE_OUT_OF_MEMORY || (status == GRAZE_OK && !said_why)) {
        return status;
    }
    if (!said_why) {
        gz_say_of(guest->source, GRAZE_ERROR, "its `%s` failed with status %d", function, status);
    }
    return building ? GRAZE_BAD_INPUT : GRAZE_PLUGIN_FAILED;
}

graze_status gz_create_guest(gz_guest *guest, gz_component *component, gz_engine *engine,
                             const char *lacking) {
    const gz_class *class = component->class;
    if (lacking) {
        return gz_refuse(component, "its plugin, \"%s\", lacks the function `%s`", class->library,
                         lacking);
    }
    *guest =
        (gz_guest){.source = component, .engine = engine, .self = gz_guest_instance(component)};
    gz_broad_services_open(&guest->services, &engine->runtime, class->about.name);
    graze_host *host = &guest->services.host;
    host->report = report;
    host->scratch = scratch;
    host->was_written = was_written;
    gz_enter_guest(guest, true);
    return gz_leave_guest(guest, "create",
                          class->about.create ? class->about.create(guest->self, host) : GRAZE_OK);
}

void gz_destroy_guest(gz_guest *guest) {
    if (guest->self && guest->source->class->about.destroy) {
        guest->source->class->about.destroy(guest->self);
    }
    gz_arena_free(&guest->scratch);
    guest->self = NULL;
}

typedef struct lent_archive {
    graze_archive public;
    gz_archive *chunk;
} lent_archive;

static bool archive_bytes(graze_archive *archive, void *bytes, size_t size) {
    gz_archive *chunk = ((lent_archive *)archive)->chunk;
    gz_archive_bytes(chunk, bytes, size);
    return chunk->status == GRAZE_OK;
}

void gz_archive_guest(gz_guest *guest, gz_archive *archive) {
    lent_archive lent = {{sizeof lent.public, archive->restoring, archive_bytes}, archive};
    if (guest->self && guest->source->class->about.archive) {
        guest->source->class->about.archive(guest->self, &lent.public);
    }
}
