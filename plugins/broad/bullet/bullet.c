/* The real Bullet library's broad phase behind Graze's interface: a proxy for each id. */
#include "bullet/bridge.h"
#include "common/survey.h"

#include <float.h>
#include <math.h>

enum {
    /* Bullet searches all its pairs to remove one proxy, so past this it is faster to start over.
     */
    MOST_REMOVALS = 64
};

typedef struct bullet_phase {
    intake in;
    bool simple, sweep;
    bullet_world *world;
    store proxies; /* By id; null in a gap. */
    size_t id_limit, capacity;
    double unit; /* The length that Bullet takes for a metre. */
} bullet_phase;

static void drop_world(bullet_phase *self) {
    if (self->world) {
        bullet_free(self->world, self->proxies.items, self->id_limit);
    }
    self->world = NULL;
    self->id_limit = 0;
}

/* Bullet enlarges boxes by a fixed margin, which suits those about a metre wide. */
static double typical_size(const intake *in) {
    const survey found = survey_boxes(in->boxes, in->count);
    double size = FLT_MIN;
    for (int k = 0; k < 3; k++) {
        size = fmax(size, fmax(found.axes[k].size, found.axes[k].extent / (double)in->count));
    }
    return size;
}

/* Clamped, as Bullet's arithmetic must not overflow. That and rounding can only add overlaps. */
static graze_box in_units(graze_box box, double unit) {
    const double far = 1e12;
    for (int k = 0; k < 3; k++) {
        box.min[k] = (float)fmin(fmax(box.min[k] / unit, -far), far);
        box.max[k] = (float)fmin(fmax(box.max[k] / unit, -far), far);
    }
    return box;
}

static graze_box bounds_of(const intake *in) {
    graze_box bounds = in->boxes[0];
    for (size_t i = 1; i < in->count; i++) {
        for (int k = 0; k < 3; k++) {
            bounds.min[k] = fminf(bounds.min[k], in->boxes[i].min[k]);
            bounds.max[k] = fmaxf(bounds.max[k], in->boxes[i].max[k]);
        }
    }
    return bounds;
}

static graze_status remove_absent(bullet_phase *self) {
    const intake *in = &self->in;
    bool *stays = graze_scratch(in->host, self->id_limit, sizeof *stays);
    REQUIRE_MEMORY(stays);
    memset(stays, 0, self->id_limit * sizeof *stays);
    for (size_t i = 0; i < in->count; i++) {
        if (!(in->boxes[i].flags & GRAZE_BOX_NEW) && in->boxes[i].id < self->id_limit) {
            stays[in->boxes[i].id] = true;
        }
    }
    bullet_proxy **proxies = self->proxies.items;
    for (size_t id = 0, removals = 0; id < self->id_limit; id++) {
        if (proxies[id] && !stays[id]) {
            bullet_remove(self->world, proxies[id]);
            proxies[id] = NULL;
            if (++removals == MOST_REMOVALS) {
                drop_world(self);
            }
        }
    }
    return GRAZE_OK;
}

static graze_status prepare_world(bullet_phase *self) {
    const intake *in = &self->in;
    const double size = typical_size(in);
    if (in->count > self->capacity || size < self->unit / 16 || size > self->unit * 1e6) {
        drop_world(self);
    }
    if (self->world && !in->pass->same_ids) {
        REQUIRE_MEMORY(remove_absent(self) == GRAZE_OK);
    }
    const size_t limit = in->pass->id_limit;
    if (limit > self->id_limit) {
        bullet_proxy **proxies =
            store_reserve(&self->proxies, in->host, limit, self->id_limit, sizeof *proxies);
        REQUIRE_MEMORY(proxies);
        memset((void *)(proxies + self->id_limit), 0, (limit - self->id_limit) * sizeof *proxies);
        self->id_limit = limit;
    }
    if (!self->world) {
        self->unit = size;
        const graze_box bounds = in_units(bounds_of(in), size);
        const bullet_method method = self->simple  ? BULLET_SIMPLE
                                     : self->sweep ? BULLET_SWEEP
                                                   : BULLET_TREE;
        self->capacity = 2 * in->count + 2;
        REQUIRE_MEMORY(self->world = bullet_create(method, self->capacity, &bounds));
    }
    return GRAZE_OK;
}

static graze_status end(void *instance, graze_pair_sink *pairs) {
    bullet_phase *self = instance;
    const intake *in = &self->in;
    if (!in->count) {
        drop_world(self);
        return GRAZE_OK;
    }
    REQUIRE_MEMORY(prepare_world(self) == GRAZE_OK);
    for (const graze_box *box = in->boxes; box < in->boxes + in->count; box++) {
        bullet_proxy **proxy = (bullet_proxy **)self->proxies.items + box->id;
        if (*proxy && box->flags & GRAZE_BOX_UNCHANGED) {
            continue;
        }
        const graze_box scaled = in_units(*box, self->unit);
        if (*proxy && !bullet_move(self->world, *proxy, &scaled)) {
            bullet_remove(self->world, *proxy);
            *proxy = NULL;
        }
        *proxy = *proxy ? *proxy : bullet_add(self->world, &scaled);
    }
    bullet_find_pairs(self->world, pairs);
    return GRAZE_OK;
}

static void destroy(void *instance) {
    bullet_phase *self = instance;
    drop_world(self);
    store_release(&self->proxies, self->in.host);
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(bullet_phase, simple, "useSimpleBroadPhase", GRAZE_BOOL, "false",
                    "Take Bullet's brute force in place of its tree."),
    GRAZE_ATTRIBUTE(bullet_phase, sweep, "useSAP", GRAZE_BOOL, "false",
                    "Take Bullet's three-axis sweep in place of its tree."),
};

BROAD_PHASE(component, bullet_phase, "BulletCollisionDetection",
            "The broad phase of the Bullet library.", 0, end, GRAZE_ATTRIBUTES(attributes),
            .destroy = destroy);

GRAZE_PLUGIN(&component);
