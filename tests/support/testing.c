#include "support/testing.h"

#include "base/cpu.h"
#include "base/file.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static gz_arena texts;
static char folder[] = "/tmp/graze-test-XXXXXX";

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%s is %.17g, not within %g of %.17g\n", what, actual, tolerance, expected);
        _fail(file, line);
    }
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part)) {
        print_error("\"%s\" is not in:\n%s\n", part, text);
        _fail(file, line);
    }
}

double random_between(uint64_t *seed, double low, double high) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(*seed >> 11) * 0x1p-53;
}

static const char *keep(char *text) {
    const char *kept = gz_arena_text(&texts, text, strlen(text));
    free(text);
    return kept;
}

static const char *format_list(const char *format, va_list arguments) {
    char *text = NULL;
    assert_true(vasprintf(&text, format, arguments) >= 0);
    return keep(text);
}

const char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *where) {
    (void)facts, (void)type, (void)where;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
        made = true;
    }
    return format_text("%s/%s", folder, name);
}

const char *write_scratch_bytes(const char *name, const void *bytes, size_t size) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *write_scratch(const char *name, const char *text) {
    return write_scratch_bytes(name, text, strlen(text));
}

const char *read_text(const char *path) {
    gz_bytes bytes;
    assert_ok(gz_read_file(&(gz_report){0}, GZ_NOWHERE, path, &bytes));
    return keep(bytes.data);
}

static void gather(void *user, const graze_message *message) {
    static const char *const severities[] = {"error", "warning", "note"};
    trial *self = user;
    const size_t used = strlen(self->messages);
    snprintf(self->messages + used, sizeof self->messages - used, "%s:%llu: %s: %s\n%s%s%s",
             message->file ? message->file : "graze", (unsigned long long)message->line,
             severities[message->severity], message->text, message->hint ? "  hint: " : "",
             message->hint ? message->hint : "", message->hint ? "\n" : "");
}

trial *open_trial(void) {
    trial *self = GZ_NEW(&texts, trial, 1);
    assert_ok(graze_context_create(&self->context));
    graze_context_on_message(self->context, gather, self);
    return self;
}

graze_status try_scene(trial *self, const char *xml) {
    graze_simulation_free(self->simulation);
    self->messages[0] = '\0';
    const graze_status status =
        graze_load_string(self->context, xml, scratch_path("scene.scn"), &self->simulation);
    self->world = self->simulation ? &self->simulation->engine.world : NULL;
    return status;
}

static void expect_success(const trial *self, graze_status status) {
    if (status != GRAZE_OK) {
        fail_msg("status %d:\n%s", status, self->messages);
    }
}

trial *load_scene(const char *xml) {
    trial *self = open_trial();
    expect_success(self, try_scene(self, xml));
    return self;
}

trial *load_file_on(uint32_t threads, const char *path) {
    trial *self = open_trial();
    assert_ok(graze_context_set_threads(self->context, threads));
    expect_success(self, graze_load_file(self->context, path, &self->simulation));
    self->world = &self->simulation->engine.world;
    return self;
}

trial *load_file(const char *path) {
    return load_file_on(2, path);
}

void step_scene(trial *self, uint64_t steps) {
    expect_success(self, graze_step(self->simulation, steps));
}

gz_state *state_in(trial *self, const char *node) {
    uint32_t index = 0;
    while (index < self->world->states.count &&
           (!gz_state_at(self->world, index)->source ||
            strcmp(gz_node_path(gz_state_at(self->world, index)->source->node), node) != 0)) {
        index++;
    }
    assert_true(index < self->world->states.count);
    return gz_state_at(self->world, index);
}

void close_trial(trial *self) {
    graze_simulation_free(self->simulation);
    graze_context_free(self->context);
}

const char *refusal_of(const char *xml) {
    trial *self = open_trial();
    assert_int_equal(try_scene(self, xml), GRAZE_BAD_INPUT);
    close_trial(self);
    return self->messages;
}

static uint64_t hash_after(const char *xml, uint64_t steps, uint32_t threads, graze_simd level) {
    setenv("GRAZE_SIMD",
           level == GRAZE_SIMD_AVX512 ? "avx512"
           : level == GRAZE_SIMD_AVX2 ? "avx2"
                                      : "scalar",
           1);
    trial *self = open_trial();
    assert_ok(graze_context_set_threads(self->context, threads));
    expect_success(self, try_scene(self, xml));
    unsetenv("GRAZE_SIMD");
    step_scene(self, steps);
    const uint64_t hash = graze_hash(self->simulation);
    close_trial(self);
    return hash;
}

uint64_t same_bits_everywhere(const char *xml, uint64_t steps) {
    const graze_simd widest = gz_widest_simd();
    const uint64_t hash = hash_after(xml, steps, 1, widest);
    assert_int_equal(hash_after(xml, steps, 2, widest), hash);
    assert_int_equal(hash_after(xml, steps, 7, widest), hash);
    for (graze_simd level = 0; level < widest; level++) {
        assert_int_equal(hash_after(xml, steps, 1, level), hash);
    }
    return hash;
}

static outcome run_with(const char *arguments) {
    const int status = system(format_text("cd %s && exec '%s/bin/graze' >.out 2>.err %s",
                                          scratch_path(""), BUILD_DIR, arguments));
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_text(scratch_path(".out")),
                     read_text(scratch_path(".err"))};
}

outcome run_graze(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *words = format_list(format, arguments);
    va_end(arguments);
    return run_with(words);
}

json_t *graze_json(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *words = format_list(format, arguments);
    va_end(arguments);
    const outcome result = run_with(format_text("%s --json", words));
    json_t *json = result.exit_code == 0 ? json_loads(result.out, 0, NULL) : NULL;
    if (!json) {
        fail_msg("exit code %d, and no JSON:\n%s", result.exit_code, result.err);
    }
    return json;
}
