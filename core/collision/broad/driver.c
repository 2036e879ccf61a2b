/* Runs a broad-phase plugin, and makes of its answer the exact, sorted list of pairs. */
#include "collision/broad/driver.h"

#include "base/cpu.h"
#include "collision/broad/answer.h"
#include "collision/broad/kept.h"
#include "collision/broad/pairs.h"
#include "collision/broad/services.h"
#include "host/attribute.h"

enum {
    MANY_PAIRS = 2 /* For each box. */
};

struct gz_broad_driver {
    graze_broad_pass pass; /* First, so that its functions find the rest. */
    gz_broad_services services;
    const gz_class *class;
    graze_broad_phase plugin;
    void *instance;
    gz_box_history history;
    gz_pair_list *lists; /* One a thread. The first holds the kept pairs, and in the end all. */
    graze_pair_sink **sinks;
    size_t sorted; /* How many at the start of the first list are final and in order. */
    gz_last_merge last_merge;
    bool complete;         /* The first list is the whole answer for the boxes in `history`. */
    bool came_in_order;    /* The pairs that the plugin last reported. */
    graze_status failure;  /* Of a service in this pass, which has reported it. */
    gz_counters *counters; /* Null unless a benchmark asks. */
};

static graze_broad_phase interface_of(const gz_class *class) {
    const graze_broad_phase *table =
        gz_class_interface(class, GRAZE_BROAD_PHASE_ID, GRAZE_BROAD_PHASE_VERSION);
    graze_broad_phase plugin = {0};
    if (table) {
        memcpy(&plugin, table, table->size < sizeof plugin ? table->size : sizeof plugin);
    }
    return plugin;
}

bool gz_is_broad_phase(const gz_class *class) {
    return gz_class_interface(class, GRAZE_BROAD_PHASE_ID, GRAZE_BROAD_PHASE_VERSION) != NULL;
}

uint32_t gz_broad_phase_traits(const gz_class *class) {
    return interface_of(class).traits;
}

const double *gz_broad_phase_region(const gz_class *class, const void *attributes) {
    const graze_attribute *box = gz_find_attribute(&class->about, "box");
    if (!(gz_broad_phase_traits(class) & GRAZE_BROAD_HAS_REGION) || !attributes || !box ||
        box->type != GRAZE_REAL || box->width != 6) {
        return NULL;
    }
    const double *region = (const double *)((const char *)attributes + box->offset);
    return region[0] < region[3] ? region : NULL;
}

static gz_report *report_of(const gz_broad_driver *self) {
    return &self->services.runtime->report;
}

static graze_status report_failure(const gz_broad_driver *self, const char *call,
                                   graze_status status) {
    if (status == GRAZE_OK || status == GRAZE_OUT_OF_MEMORY || status == self->failure) {
        return status;
    }
    gz_say(report_of(self), GRAZE_ERROR, GZ_NOWHERE,
           "the broad phase %s failed in its \"%s\", with status %d", self->class->about.name, call,
           status);
    return GRAZE_PLUGIN_FAILED;
}

static void discard_pairs(const graze_broad_pass *pass) {
    const gz_broad_driver *self = (const gz_broad_driver *)pass;
    for (uint32_t i = 0; i < pass->host->threads; i++) {
        gz_pair_list_cut(&self->lists[i], i ? 0 : self->sorted);
    }
}

static graze_pair *reserve_pairs(const graze_broad_pass *pass, size_t count) {
    gz_pair_list *list = ((const gz_broad_driver *)pass)->lists;
    const bool fits =
        count <= SIZE_MAX / 2 / sizeof(graze_pair) && gz_pair_list_reserve(list, count);
    return fits ? list->sink.next : NULL;
}

static bool any_list_failed(const gz_broad_driver *self) {
    bool failed = false;
    for (uint32_t i = 0; i < self->services.host.threads; i++) {
        failed |= self->lists[i].failed;
    }
    return failed;
}

static graze_status settle_answer(gz_broad_driver *self) {
    const gz_answer answer = {&self->pass, &self->history, self->lists, self->sorted,
                              self->plugin.traits & GRAZE_BROAD_EXACT};
    graze_pair pair;
    GZ_NEED(!any_list_failed(self));
    const graze_status status = gz_settle_answer(&answer, &pair, &self->came_in_order);
    if (status == GRAZE_PLUGIN_FAILED) {
        gz_say(report_of(self), GRAZE_ERROR, GZ_NOWHERE,
               "the broad phase %s reported the ids %u and %u, which are not two of its %zu boxes",
               self->class->about.name, pair.a, pair.b, self->history.count);
        self->failure = status;
    }
    return status;
}

static graze_status sort_for_plugin(const graze_broad_pass *pass, const graze_pair **pairs,
                                    size_t *count) {
    gz_broad_driver *self = (gz_broad_driver *)pass;
    gz_broad_services_hold_blocks(&self->services);
    GZ_TRY(settle_answer(self));
    *count = gz_pair_list_count(self->lists) - self->sorted;
    /* A plugin sorts so that later passes need not: much memory would lie idle beside its own. */
    if (*count > MANY_PAIRS * pass->count) {
        gz_broad_services_free_other_blocks(&self->services);
        for (uint32_t i = 0; i < pass->host->threads; i++) {
            gz_pair_list_trim(&self->lists[i]);
        }
    }
    *pairs = self->lists->pairs + self->sorted;
    return GRAZE_OK;
}

static void add_to_counter(const graze_broad_pass *pass, const char *name, double amount) {
    gz_counters_add(((const gz_broad_driver *)pass)->counters, name, amount);
}

void gz_broad_driver_count(gz_broad_driver *self, gz_counters *counters) {
    self->counters = counters;
}

static graze_status open_lists(gz_broad_driver *self) {
    const uint32_t threads = self->services.host.threads;
    GZ_NEED(self->sinks = gz_alloc(threads, sizeof *self->sinks));
    GZ_NEED(self->lists = gz_alloc_aligned(threads, sizeof *self->lists));
    memset(self->lists, 0, threads * sizeof *self->lists);
    for (uint32_t i = 0; i < threads; i++) {
        GZ_TRY(gz_pair_list_open(&self->lists[i]));
        self->sinks[i] = &self->lists[i].sink;
    }
    return GRAZE_OK;
}

static graze_status start_plugin(gz_broad_driver *self, const void *attributes) {
    const graze_component *about = &self->class->about;
    if (!self->plugin.begin || !self->plugin.add || !self->plugin.end) {
        return gz_error(report_of(self), GZ_NOWHERE, "%s %s", about->name,
                        gz_is_broad_phase(self->class) ? "lacks one of begin, add and end"
                                                       : "is not a broad phase");
    }
    GZ_TRY(open_lists(self));
    GZ_NEED(self->instance = gz_alloc_aligned(1, about->instance_size));
    memset(self->instance, 0, about->instance_size);
    if (attributes) {
        memcpy(self->instance, attributes, about->instance_size);
    }
    if (!about->create) {
        return GRAZE_OK;
    }
    const uint64_t mode = gz_enter_float_mode();
    const graze_status status = about->create(self->instance, &self->services.host);
    gz_restore_float_mode(mode);
    return report_failure(self, "create", status);
}

graze_status gz_broad_driver_create(gz_runtime *runtime, const gz_class *class,
                                    const void *attributes, gz_broad_driver **driver) {
    gz_broad_driver *self = *driver = gz_alloc(1, sizeof *self);
    GZ_NEED(self);
    gz_broad_services_open(&self->services, runtime, class->about.name);
    self->class = class;
    self->plugin = interface_of(class);
    const graze_status status = start_plugin(self, attributes ? attributes : class->defaults);
    if (status != GRAZE_OK) {
        gz_broad_driver_free(self);
        *driver = NULL;
    }
    return status;
}

graze_status gz_broad_driver_create_named(gz_runtime *runtime, const char *name,
                                          gz_broad_driver **driver) {
    const gz_class *class;
    *driver = NULL;
    GZ_TRY(
        gz_require_class(runtime->context->registry, &runtime->report, GZ_NOWHERE, name, &class));
    return gz_broad_driver_create(runtime, class, NULL, driver);
}

void gz_broad_driver_free(gz_broad_driver *self) {
    if (!self) {
        return;
    }
    if (self->instance && self->class->about.destroy) {
        self->class->about.destroy(self->instance);
    }
    for (uint32_t i = 0; self->lists && i < self->services.host.threads; i++) {
        gz_pair_list_close(&self->lists[i]);
    }
    gz_free(self->instance);
    gz_free(self->lists);
    gz_free((void *)self->sinks);
    gz_last_merge_free(&self->last_merge);
    gz_box_history_free(&self->history);
    gz_broad_services_close(&self->services);
    gz_free(self);
}

/* Compares the boxes with those of the last pass, if that pass was completed. */
static graze_status open_pass(gz_broad_driver *self, gz_given_boxes boxes) {
    const size_t count = boxes.count;
    gz_box_history *history = &self->history;
    const bool follows = self->complete;
    if (!follows) {
        gz_box_history_forget(history);
        self->sorted = 0;
    }
    self->complete = false;
    self->failure = GRAZE_OK;
    GZ_TRY(gz_box_history_update(history, self->services.runtime, boxes,
                                 self->plugin.traits & GRAZE_BROAD_TAKES_RAW_BOXES));
    /* A plugin that keeps many pairs in order itself gains less from the host's doing so. */
    const bool keeps_its_own = self->came_in_order && self->sorted >= GRAZE_PAIR_SINK_ROOM;
    const bool keep = follows && (self->plugin.traits & GRAZE_BROAD_SKIPS_UNCHANGED) &&
                      history->changed_count <= count / (keeps_its_own ? 8 : 4);
    self->pass = (graze_broad_pass){.size = sizeof self->pass,
                                    .id_limit = (uint32_t)history->place_of.count,
                                    .host = &self->services.host,
                                    .count = count,
                                    .changed = history->changed.items,
                                    .changed_count = history->changed_count,
                                    .same_ids = follows && history->same_ids,
                                    .any_flags = history->any_flags,
                                    .unwanted = GRAZE_BOX_STATIC | (keep ? GRAZE_BOX_UNCHANGED : 0),
                                    .sinks = self->sinks,
                                    .discard_pairs = discard_pairs,
                                    .reserve_pairs = reserve_pairs,
                                    .sort_pairs = sort_for_plugin,
                                    .add_to_counter = self->counters ? add_to_counter : NULL};
    return GRAZE_OK;
}

static graze_status add_in_batches(gz_broad_driver *self, size_t batch) {
    const size_t count = self->history.count;
    if (!batch) {
        return count ? self->plugin.add(self->instance, self->history.current, count) : GRAZE_OK;
    }
    for (size_t first = 0; first < count; first += batch) {
        const size_t size = count - first < batch ? count - first : batch;
        graze_box *copy = graze_scratch(self->pass.host, size, sizeof *copy);
        GZ_NEED(copy);
        memcpy(copy, self->history.current + first, size * sizeof *copy);
        GZ_TRY(self->plugin.add(self->instance, copy, size));
    }
    return GRAZE_OK;
}

static graze_status call_plugin(gz_broad_driver *self, size_t batch) {
    GZ_TRY(report_failure(self, "begin", self->plugin.begin(self->instance, &self->pass)));
    GZ_TRY(report_failure(self, "add", add_in_batches(self, batch)));
    return report_failure(self, "end", self->plugin.end(self->instance, self->sinks[0]));
}

static graze_status run_plugin(gz_broad_driver *self, size_t batch) {
    discard_pairs(&self->pass);
    graze_status status = call_plugin(self, batch);
    gz_enter_float_mode(); /* The plugin may have left another. */
    gz_broad_services_end_pass(&self->services);
    for (uint32_t i = 0; i < self->services.host.threads; i++) {
        status = status == GRAZE_OK && self->lists[i].failed ? GRAZE_OUT_OF_MEMORY : status;
        self->lists[i].failed = false;
        if (self->counters) {
            self->counters->reported += gz_pair_list_count(&self->lists[i]);
        }
    }
    return status;
}

static graze_status join_lists(gz_broad_driver *self) {
    gz_pair_list *all = &self->lists[0];
    for (uint32_t i = 1; i < self->services.host.threads; i++) {
        const size_t count = gz_pair_list_count(&self->lists[i]);
        GZ_NEED(gz_pair_list_reserve(all, count));
        memcpy(all->sink.next, self->lists[i].pairs, count * sizeof(graze_pair));
        all->sink.next += count;
        gz_pair_list_cut(&self->lists[i], 0);
    }
    return GRAZE_OK;
}

static graze_status merge_with_kept(gz_broad_driver *self) {
    const size_t added = gz_pair_list_count(self->lists) - self->sorted;
    gz_last_merge *last = &self->last_merge;
    const size_t stale = last->deferred ? last->places.count : 0;
    GZ_TRY((last->deferred ? gz_replace_stale_pairs : gz_merge_with_kept)(
        self->pass.host, last, self->lists->pairs, self->sorted, added));
    self->sorted += added - stale;
    gz_pair_list_cut(self->lists, self->sorted);
    return GRAZE_OK;
}

static graze_status sort_pairs(gz_broad_driver *self) {
    graze_status status = settle_answer(self);
    status = status == GRAZE_OK ? merge_with_kept(self) : status;
    gz_broad_services_end_pass(&self->services);
    self->complete = status == GRAZE_OK;
    return status;
}

static graze_status keep_resting_pairs(gz_broad_driver *self) {
    self->last_merge.deferred = false;
    if (!(self->pass.unwanted & GRAZE_BOX_UNCHANGED)) {
        self->sorted = 0;
    }
    return self->sorted ? gz_drop_stale_pairs(self->pass.host, &self->history, &self->last_merge,
                                              self->lists->pairs, &self->sorted)
                        : GRAZE_OK;
}

static graze_status collect(gz_broad_driver *self, gz_given_boxes boxes) {
    GZ_TRY(open_pass(self, boxes));
    if (self->pass.same_ids && !self->pass.changed_count) {
        if (self->counters) {
            self->counters->reported += self->sorted;
        }
        self->complete = true;
        return GRAZE_OK;
    }
    GZ_TRY(keep_resting_pairs(self));
    GZ_TRY(run_plugin(self, 0));
    const bool deferred = self->last_merge.deferred;
    if (deferred && self->counters) {
        self->counters->reported -= self->last_merge.places.count;
    }
    return self->plugin.traits & GRAZE_BROAD_EXACT && !deferred ? GRAZE_OK : sort_pairs(self);
}

graze_status gz_broad_driver_collect(gz_broad_driver *self, gz_given_boxes boxes) {
    const uint64_t mode = gz_enter_float_mode();
    const graze_status status = collect(self, boxes);
    gz_restore_float_mode(mode);
    return status;
}

graze_status gz_broad_driver_order(gz_broad_driver *self, const graze_pair **pairs,
                                   size_t *pair_count) {
    if (!self->complete) {
        GZ_TRY(sort_pairs(self));
    }
    *pairs = self->lists[0].pairs;
    *pair_count = self->sorted;
    return GRAZE_OK;
}

graze_status gz_broad_driver_find_pairs(gz_broad_driver *self, const graze_box *boxes, size_t count,
                                        const graze_pair **pairs, size_t *pair_count) {
    *pairs = NULL;
    *pair_count = 0;
    GZ_TRY(gz_broad_driver_collect(self, (gz_given_boxes){boxes, count, NULL}));
    return gz_broad_driver_order(self, pairs, pair_count);
}

static graze_status run_raw(gz_broad_driver *self, const graze_box *boxes, size_t count,
                            size_t batch) {
    GZ_TRY(open_pass(self, (gz_given_boxes){boxes, count, NULL}));
    GZ_TRY(run_plugin(self, batch));
    return join_lists(self);
}

graze_status gz_broad_driver_run_raw(gz_broad_driver *self, const graze_box *boxes, size_t count,
                                     size_t batch, gz_raw_pass *raw) {
    const uint64_t mode = gz_enter_float_mode();
    const graze_status status = run_raw(self, boxes, count, batch);
    gz_restore_float_mode(mode);
    self->complete = status == GRAZE_OK;
    *raw = (gz_raw_pass){&self->pass, self->history.current, self->lists[0].pairs,
                         gz_pair_list_count(&self->lists[0])};
    return status;
}
