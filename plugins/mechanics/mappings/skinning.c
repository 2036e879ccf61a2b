/* Linear blend skinning: each point is a weighted mean of its places in several frames. */
#include "common.h"

typedef struct influence {
    gz_vec3 local, arm; /* Both times the weight. */
    double weight;
    uint32_t frame;
} influence;

typedef struct skin {
    mapping_base base;
    int32_t width;
    bool in_beam_units;
    influence *influences; /* `width` for each point. */
} skin;

static void push(const gz_mapping *mapping, const double *in, double *out) {
    const skin *self = (const skin *)mapping;
    const influence *each = self->influences;
    for (size_t i = 0; i < mapping->output->size; i++) {
        gz_vec3 sum = {0};
        for (int32_t k = 0; k < self->width; k++, each++) {
            const double *motion = in + 6 * (size_t)each->frame;
            sum = gz_add_scaled(gz_add(sum, gz_cross(gz_load3(motion + 3), each->arm)),
                                gz_load3(motion), each->weight);
        }
        gz_store3(out + 3 * i, sum);
    }
}

static void apply(gz_mapping *mapping) {
    const skin *self = (skin *)mapping;
    influence *each = self->influences;
    for (size_t i = 0; i < mapping->output->size; i++) {
        gz_vec3 sum = {0};
        for (int32_t k = 0; k < self->width; k++, each++) {
            const gz_pose frame = gz_load_pose(mapping->input->x + 7 * (size_t)each->frame);
            each->arm = gz_rotate(frame.rotation, each->local);
            sum = gz_add_scaled(gz_add(sum, each->arm), frame.position, each->weight);
        }
        gz_store3(mapping->output->x + 3 * i, sum);
    }
    push(mapping, mapping->input->v, mapping->output->v);
}

static uint32_t pull_term(const gz_mapping *mapping, gz_term term, gz_term *parents) {
    const skin *self = (const skin *)mapping;
    const size_t count = (size_t)self->width;
    const influence *influences = self->influences + term.slot * count;
    for (size_t k = 0; k < count; k++) {
        parents[2 * k] =
            (gz_term){gz_scale(term.value, influences[k].weight), 2 * influences[k].frame};
        parents[2 * k + 1] =
            (gz_term){gz_cross(influences[k].arm, term.value), 2 * influences[k].frame + 1};
    }
    return 2 * (uint32_t)count;
}

static void pull(const gz_mapping *mapping, const double *out, double *in) {
    for (uint32_t i = 0; i < mapping->output->size; i++) {
        gz_term parents[GZ_MOST_PARENTS] = {0};
        const gz_term force = {gz_load3(out + 3 * (size_t)i), i};
        gz_row_add(parents, pull_term(mapping, force, parents), 1, in);
    }
}

/* By the inverse square of the distance at rest. Of frames that are as near, the later wins. */
static void choose_nearest(const skin *self, gz_vec3 point, influence *influences) {
    const gz_state *input = self->base.mapping.input;
    for (uint32_t frame = 0; frame < input->size; frame++) {
        const gz_pose rest = gz_load_pose(input->rest + 7 * (size_t)frame);
        influence held = {.local = gz_to_local(rest, point),
                          .frame = frame,
                          .weight =
                              1 / gz_max(gz_length_squared(gz_sub(point, rest.position)), 1e-200)};
        for (int32_t k = 0; k < self->width; k++) {
            if (held.weight >= influences[k].weight) {
                const influence displaced = influences[k];
                influences[k] = held;
                held = displaced;
            }
        }
    }
    double total = 0;
    for (int32_t k = 0; k < self->width; k++) {
        total += influences[k].weight;
    }
    for (int32_t k = 0; k < self->width; k++) {
        influences[k].weight /= total;
        influences[k].local = gz_scale(influences[k].local, influences[k].weight);
    }
}

static double segment_length(const gz_state *frames, uint32_t first) {
    return gz_length(gz_sub(gz_state_point(frames, first + 1), gz_state_point(frames, first)));
}

/* For a beam that lies straight along the x axis of its first frame. */
static gz_vec3 to_beam_units(const gz_state *frames, gz_vec3 point) {
    gz_vec3 local = gz_to_local(gz_load_pose(frames->x), point);
    uint32_t segment = 0;
    for (; segment + 2 < frames->size && local.x >= segment_length(frames, segment); segment++) {
        local.x -= segment_length(frames, segment);
    }
    return gz_add(gz_scale(local, 1 / segment_length(frames, segment)), gz_v3(segment, 0, 0));
}

/* The two ends of a segment share a point by the cubic 3 t^2 - 2 t^3. */
static void choose_beam_ends(const skin *self, gz_vec3 point, influence *influences) {
    const gz_state *frames = self->base.mapping.input;
    const gz_vec3 at = self->in_beam_units ? point : to_beam_units(frames, point);
    const uint32_t segment = (uint32_t)gz_clamp(at.x, 0, frames->size - 2);
    const double t = at.x - segment, far = t * t * (3 - 2 * t);
    for (uint32_t end = 0; end < 2; end++) {
        const double weight = end ? far : 1 - far;
        influences[end] = (influence){
            .local = gz_scale(gz_v3(t - end, at.y, at.z), weight * segment_length(frames, segment)),
            .weight = weight,
            .frame = segment + end};
    }
}

static graze_status add_skin(skin *self, gz_engine *engine,
                             void (*choose)(const skin *, gz_vec3, influence *)) {
    gz_mapping *mapping = &self->base.mapping;
    const size_t size = mapping->output->size, width = (size_t)self->width;
    GZ_NEED(self->influences = GZ_NEW(&engine->arena, influence, size * width));
    for (size_t i = 0; i < size; i++) {
        choose(self, gz_state_point(mapping->output, i), self->influences + i * width);
    }
    mapping->apply = apply;
    mapping->push = push;
    mapping->pull = pull;
    mapping->pull_term = pull_term;
    return finish_mapping(&self->base, engine, size);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    skin *self = instance;
    GZ_TRY(find_frames_and_points(&self->base, component, engine));
    return add_skin(self, engine, choose_nearest);
}

static graze_status build_beam(void *instance, gz_component *component, gz_engine *engine) {
    skin *self = instance;
    GZ_TRY(find_frames_and_points(&self->base, component, engine));
    const gz_state *frames = self->base.mapping.input;
    for (uint32_t i = 0; !i || i + 1 < frames->size; i++) {
        if (frames->size < 2 || !(segment_length(frames, i) > 0)) {
            return gz_refuse(component, "it needs two or more frames, each apart from the last");
        }
    }
    for (uint32_t i = 1; i < frames->size; i++) {
        const gz_quat turn =
            gz_pose_relative(gz_load_pose(frames->x), gz_load_pose(frames->x + 7 * (size_t)i))
                .rotation;
        const double straight = 1e-9;
        if (turn.w < 1 - straight) {
            gz_warn(component, "its frames start turned against each other, which in SOFA adds to "
                               "the segments' lengths");
            break;
        }
    }
    self->width = 2;
    return add_skin(self, engine, choose_beam_ends);
}

static const graze_attribute beam_attributes[] = {
    MAPPING_ATTRIBUTES(skin),
    GRAZE_ATTRIBUTE(skin, in_beam_units, "localCoord", GRAZE_BOOL, "1",
                    "The points are given in segments: x = 2.5 is midway between frames 2 and 3."),
};

static const graze_attribute attributes[] = {
    MAPPING_ATTRIBUTES(skin),
    GRAZE_ATTRIBUTE(skin, width, "nbRef", GRAZE_INT, "4", "How many frames carry each point.",
                    .min = 1, .max = GZ_MOST_PARENTS / 2.0),
    GZ_LACKING("initPos", ""),
    GZ_LACKING("indices", ""),
    GZ_LACKING("weight", ""),
};

GZ_COMPONENT(skinning_mapping, skin, "SkinningMapping", NULL,
             "Carries each point on a blend of its nearest frames.", attributes,
             .role = GZ_ROLE_MAPPING, .prepare = prepare_mapping, .build = build);
GZ_COMPONENT(beam_mapping, skin, "BeamLinearMapping", NULL,
             "Carries each point on the two ends of a beam's segment.", beam_attributes,
             .role = GZ_ROLE_MAPPING, .prepare = prepare_mapping, .build = build_beam);
