/* Checkpoints: a header, the journal of edits, the run state and a checksum. */
#include "output/checkpoint.h"

#include "base/cpu.h"
#include "output/output.h"
#include "output/run_state.h"
#include "scene/journal.h"

#include <string.h>
#include <xxhash.h>

#define MAGIC "GRAZECKP"

enum {
    FORMAT_WITHOUT_JOURNAL = 1,
    FORMAT_VERSION = 2,
    CHECKSUM_SIZE = sizeof(uint64_t)
};

typedef struct file_header {
    char magic[8];
    uint64_t version, fingerprint;
} file_header;

typedef struct checkpoint_parts {
    const char *journal; /* Null in format 1. It ends where the run state starts. */
    gz_run_state state;
} checkpoint_parts;

static uint64_t checksum_of(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size - CHECKSUM_SIZE);
}

void gz_checkpoint_seal(void *bytes, size_t size) {
    const uint64_t checksum = checksum_of(bytes, size);
    memcpy((char *)bytes + size - CHECKSUM_SIZE, &checksum, CHECKSUM_SIZE);
}

/* All but the checksum, for which it leaves room. */
static graze_status write_parts(graze_simulation *simulation, gz_archive *archive) {
    file_header header = {"", FORMAT_VERSION, simulation->fingerprint};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    uint64_t journal_size = 0;
    gz_archive_field(archive, header);
    gz_archive_field(archive, journal_size);
    const size_t start = archive->saved.count;
    gz_journal_save(simulation, archive);
    GZ_TRY(archive->status);
    journal_size = archive->saved.count - start;
    memcpy(archive->saved.items + sizeof header, &journal_size, sizeof journal_size);
    gz_run_state_save(&simulation->engine, archive);
    gz_archive_bytes(archive, (char[CHECKSUM_SIZE]){0}, CHECKSUM_SIZE);
    return archive->status;
}

/* Of a checkpoint with a sound header. False if the journal does not fit in it. */
static bool find_parts(const char *bytes, size_t size, checkpoint_parts *parts) {
    gz_archive archive = {.restoring = true, .unread = bytes, .end = bytes + size - CHECKSUM_SIZE};
    file_header header = {0};
    gz_archive_field(&archive, header);
    const bool has_journal = header.version != FORMAT_WITHOUT_JOURNAL;
    const size_t journal_size = has_journal ? gz_archive_count(&archive, 0, 1) : 0;
    *parts = (checkpoint_parts){
        has_journal ? archive.unread : NULL,
        {archive.unread + journal_size, archive.end, .lacks_forces = !has_journal}};
    return archive.status == GRAZE_OK;
}

graze_status gz_checkpoint_make(graze_simulation *simulation, gz_bytes *bytes) {
    *bytes = (gz_bytes){0};
    if (simulation->failure != GRAZE_OK) {
        return gz_error(&simulation->engine.runtime.report, GZ_NOWHERE,
                        "the simulation cannot be saved after a failed step");
    }
    gz_archive archive = {0};
    if (write_parts(simulation, &archive) != GRAZE_OK) {
        gz_array_free(&archive.saved);
        return archive.status;
    }
    gz_checkpoint_seal(archive.saved.items, archive.saved.count);
    *bytes = (gz_bytes){archive.saved.items, archive.saved.count};
    return GRAZE_OK;
}

graze_status gz_checkpoint_save(graze_simulation *simulation, const char *path) {
    gz_bytes bytes;
    GZ_TRY(gz_checkpoint_make(simulation, &bytes));
    gz_output output;
    graze_status status = gz_output_open(&output, &simulation->engine.runtime.report, path);
    if (status == GRAZE_OK) {
        gz_output_bytes(&output, bytes.data, bytes.size);
        status = gz_output_sync(&output);
    }
    gz_free(bytes.data);
    return gz_output_close(&output, status);
}

static graze_status check_header(graze_simulation *simulation, gz_place place, const char *bytes,
                                 size_t size) {
    gz_report *report = &simulation->engine.runtime.report;
    file_header header;
    uint64_t checksum;
    if (size < sizeof header.magic || memcmp(bytes, MAGIC, sizeof header.magic) != 0) {
        return gz_error(report, place,
                        "this is not a checkpoint, or its start is damaged" GZ_HINT
                        "`graze run --checkpoint FILE` and graze_save write one");
    }
    if (size < sizeof header + CHECKSUM_SIZE) {
        return gz_error(report, place, "the checkpoint is damaged: it is cut short");
    }
    memcpy(&header, bytes, sizeof header);
    memcpy(&checksum, bytes + size - CHECKSUM_SIZE, CHECKSUM_SIZE);
    if (checksum != checksum_of(bytes, size)) {
        return gz_error(report, place, "the checkpoint is damaged: its checksum does not match");
    }
    if (header.version < FORMAT_WITHOUT_JOURNAL || header.version > FORMAT_VERSION) {
        return gz_error(report, place,
                        "the checkpoint has format version %llu, and this release reads "
                        "up to version %d" GZ_HINT "resume it with the release that wrote it",
                        (unsigned long long)header.version, FORMAT_VERSION);
    }
    if (header.fingerprint != simulation->fingerprint) {
        return gz_error(report, place,
                        "the checkpoint is from another scene" GZ_HINT
                        "resume with the same scene, meshes and --set options that wrote it");
    }
    return GRAZE_OK;
}

/* Format 1 holds neither edits nor forces, so it needs the scene just as it was loaded. */
static bool has_structure_of(const gz_world *world, const checkpoint_parts *own,
                             const checkpoint_parts *wanted) {
    if (!wanted->journal) {
        return world->epoch == 1 && world->step == 0 && world->restores == 0;
    }
    const size_t size = (size_t)(own->state.start - own->journal);
    return own->journal && wanted->state.start == wanted->journal + size &&
           memcmp(own->journal, wanted->journal, size) == 0;
}

/* Going back to the backup allocates nothing, as no array has shrunk. */
static graze_status restore_in_place(graze_simulation *simulation, gz_run_state *wanted,
                                     gz_run_state *backup) {
    const graze_status status = gz_run_state_restore(&simulation->engine, wanted);
    backup->is_backup = true;
    if (status == GRAZE_OK) {
        simulation->failure = GRAZE_OK;
    } else if (gz_run_state_restore(&simulation->engine, backup) != GRAZE_OK) {
        simulation->failure = status;
    }
    return status;
}

static graze_status replay_and_restore(graze_simulation *fresh, void *checkpoint) {
    checkpoint_parts *parts = checkpoint;
    if (parts->journal) {
        gz_archive journal = {
            .restoring = true, .unread = parts->journal, .end = parts->state.start};
        GZ_TRY(gz_journal_replay(fresh, &journal));
        gz_archive_require(&journal, journal.unread == journal.end);
        GZ_TRY(journal.status);
    }
    return gz_run_state_restore(&fresh->engine, &parts->state);
}

static graze_status restore(graze_simulation *simulation, checkpoint_parts *wanted) {
    /* Any other failure may have stopped a stage halfway through its tables. */
    if (simulation->failure != GRAZE_OK && simulation->failure != GRAZE_DIVERGED) {
        return gz_simulation_reload(simulation, replay_and_restore, wanted);
    }
    gz_archive backup = {0};
    checkpoint_parts own;
    graze_status status = write_parts(simulation, &backup);
    if (status == GRAZE_OK) {
        find_parts(backup.saved.items, backup.saved.count, &own);
        status = has_structure_of(&simulation->engine.world, &own, wanted)
                     ? restore_in_place(simulation, &wanted->state, &own.state)
                     : gz_simulation_reload(simulation, replay_and_restore, wanted);
    }
    gz_array_free(&backup.saved);
    return status;
}

graze_status gz_checkpoint_restore(graze_simulation *simulation, const char *name,
                                   const void *bytes, size_t size) {
    gz_report *report = &simulation->engine.runtime.report;
    const gz_place place = {name, 0};
    GZ_TRY(check_header(simulation, place, bytes, size));
    checkpoint_parts parts;
    const size_t errors = report->errors;
    const uint64_t mode = gz_enter_float_mode();
    const graze_status status =
        find_parts(bytes, size, &parts) ? restore(simulation, &parts) : GRAZE_BAD_INPUT;
    gz_restore_float_mode(mode);
    if (status == GRAZE_BAD_INPUT) {
        gz_say(report, GRAZE_ERROR, place,
               report->errors > errors ? "the checkpoint's scene cannot be built again"
                                       : "the checkpoint is damaged: it does not fit the scene");
    } else if (status == GRAZE_OK && parts.state.incomplete) {
        gz_warning(report, place,
                   "the checkpoint is from another release, so some solver caches are dropped: "
                   "the run goes on, but not with the bits of an unbroken one");
    }
    return status;
}

graze_status gz_checkpoint_resume(graze_simulation *simulation, const char *path) {
    gz_bytes bytes;
    GZ_TRY(gz_read_file(&simulation->engine.runtime.report, GZ_NOWHERE, path, &bytes));
    const graze_status status = gz_checkpoint_restore(simulation, path, bytes.data, bytes.size);
    gz_free(bytes.data);
    return status;
}
