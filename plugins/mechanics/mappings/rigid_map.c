/* A mapping whose output points or frames are fixed in its input frames. */
#include "common.h"

static const rigid_map *map_of(const gz_mapping *mapping) {
    return &((const mapping_base *)mapping)->rigid;
}

static size_t frame_of(const rigid_map *how, size_t point) {
    return how->parents ? how->parents[point] : how->frame;
}

static void push(const gz_mapping *mapping, const double *in, double *out) {
    const rigid_map *how = map_of(mapping);
    const size_t width = gz_velocity_width(mapping->output);
    for (size_t i = 0; i < mapping->output->size; i++, out += width) {
        const double *motion = in + 6 * frame_of(how, i);
        gz_store3(out, gz_add(gz_load3(motion), gz_cross(gz_load3(motion + 3), how->arms[i])));
        if (width == 6) {
            gz_store3(out + 3, gz_load3(motion + 3));
        }
    }
}

static void apply_to_frames(gz_mapping *mapping) {
    const rigid_map *how = map_of(mapping);
    for (size_t i = 0; i < mapping->output->size; i++) {
        const gz_pose frame = gz_load_pose(mapping->input->x + 7 * frame_of(how, i));
        const gz_pose local = gz_load_pose(how->local + 7 * i);
        how->arms[i] = gz_rotate(frame.rotation, local.position);
        gz_store_pose(mapping->output->x + 7 * i, gz_pose_mul(frame, local));
    }
    push(mapping, mapping->input->v, mapping->output->v);
}

static void apply_to_points(gz_mapping *mapping) {
    const rigid_map *how = map_of(mapping);
    const gz_state *in = mapping->input, *out = mapping->output;
    for (size_t first = 0, end; first < out->size; first = end) {
        const size_t frame = frame_of(how, first);
        end = how->parents ? first + 1 : out->size;
        while (end < out->size && frame_of(how, end) == frame) {
            end++;
        }
        GZ_KERNEL_FOR(((mapping_base *)mapping)->simd, transform_points)
        (end - first, in->x + 7 * frame, in->v + 6 * frame, how->local + 3 * first,
         &how->arms[first].x, out->x + 3 * first, out->v + 3 * first);
    }
}

static void pull(const gz_mapping *mapping, const double *forces, double *in) {
    const rigid_map *how = map_of(mapping);
    const size_t width = gz_velocity_width(mapping->output), count = mapping->output->size;
    for (size_t i = 0; i < count; i++) {
        if (width == 3 && (i = skip_unloaded(forces, i, count)) == count) {
            break;
        }
        const double *out = forces + i * width;
        const gz_vec3 force = gz_load3(out);
        double *load = in + 6 * frame_of(how, i);
        if (force.x != 0 || force.y != 0 || force.z != 0) {
            gz_accumulate3(load, force);
            gz_accumulate3(load + 3, gz_cross(how->arms[i], force));
        }
        if (width == 6) {
            gz_accumulate3(load + 3, gz_load3(out + 3));
        }
    }
}

static uint32_t pull_term(const gz_mapping *mapping, gz_term term, gz_term *parents) {
    const rigid_map *how = map_of(mapping);
    const uint32_t frames = mapping->output->kind == GZ_RIGID3, point = term.slot >> frames;
    const uint32_t linear = 2 * (uint32_t)frame_of(how, point);
    if (term.slot & frames) {
        parents[0] = (gz_term){term.value, linear + 1};
        return 1;
    }
    parents[0] = (gz_term){term.value, linear};
    parents[1] = (gz_term){gz_cross(how->arms[point], term.value), linear + 1};
    return 2;
}

/* The symmetric part of m without its positive eigenvalues: (S - |S|) / 2. The sign of S comes from
 * the Newton-Schulz iteration (Higham, "Functions of matrices", section 5.3). */
static gz_mat3 negative_part(gz_mat3 m) {
    const gz_mat3 s = gz_mat3_scale(gz_mat3_add(m, gz_mat3_transpose(m)), 0.5);
    const double norm = gz_length(s.row[0]) + gz_length(s.row[1]) + gz_length(s.row[2]);
    gz_mat3 sign = gz_mat3_scale(s, norm > 0 ? 1 / norm : 0);
    for (int i = 0; i < 48; i++) {
        const gz_mat3 cube = gz_mat3_mul(sign, gz_mat3_mul(sign, sign));
        sign = gz_mat3_add(gz_mat3_scale(sign, 1.5), gz_mat3_scale(cube, -0.5));
    }
    return gz_mat3_scale(gz_mat3_add(s, gz_mat3_scale(gz_mat3_mul(sign, s), -1)), 0.5);
}

static void add_stiffness(const gz_mapping *mapping, const double *forces, gz_mat3 *blocks) {
    const rigid_map *how = map_of(mapping);
    const size_t width = gz_velocity_width(mapping->output);
    for (size_t frame = 0; frame < mapping->input->size; frame++) {
        how->torque_stiffness[frame] = (gz_mat3){0};
    }
    for (size_t i = 0; i < mapping->output->size; i++) {
        gz_add_block(&how->torque_stiffness[frame_of(how, i)],
                     gz_mat3_mul(gz_cross_matrix(gz_load3(forces + i * width)),
                                 gz_cross_matrix(how->arms[i])));
    }
    for (size_t frame = 0; frame < mapping->input->size; frame++) {
        const gz_mat3 k = how->torque_stiffness[frame];
        gz_add_block(blocks + mapping->stencil.places[4 * frame + 3],
                     how->stiffness == STABILISED_STIFFNESS ? negative_part(k) : k);
    }
}

graze_status add_rigid_map(mapping_base *self, gz_engine *engine, size_t count) {
    gz_mapping *mapping = &self->mapping;
    GZ_NEED(self->rigid.arms = GZ_NEW(&engine->arena, gz_vec3, count));
    mapping->apply = mapping->output->kind == GZ_RIGID3 ? apply_to_frames : apply_to_points;
    mapping->push = push;
    mapping->pull = pull;
    mapping->pull_term = pull_term;
    self->rigid.stiffness %=
        STABILISED_STIFFNESS + 1; /* A scene may give its name or its number. */
    if (self->rigid.stiffness != NO_STIFFNESS) {
        GZ_NEED(self->rigid.torque_stiffness =
                    GZ_NEW(&engine->arena, gz_mat3, mapping->input->size));
        mapping->stencil.count = mapping->input->size;
        mapping->add_stiffness = add_stiffness;
    }
    return finish_mapping(self, engine, count);
}
