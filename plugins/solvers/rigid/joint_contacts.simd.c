/* A batch that has contacts takes turns with them. They see its links as free bodies, and what they
 * do to those velocities comes back as impulses. */
#include "joint_lanes.h"

/* Of a free link's: a mechanism that is held fast is thought to answer a push by this much, or
 * rounding alone would seem an overshoot. */
static const double least_answer = 1e-4;

void GZ_KERNEL(answer_blow)(batch *own) {
    link_lanes *const end = own->links + shape_of(own)->moving;
    if (!own->struck) {
        own->struck = true;
        GZ_KERNEL(place_first)(own);
        GZ_KERNEL(factor_tree)(own);
        for (link_lanes *link = own->links; link < end; link++) {
            link->blows = (spatial){zero3(), zero3()};
        }
    }
    for (link_lanes *link = own->links; link < end; link++) {
        link->bias = impulse_from(link->impulse, link->arm);
        link->impulse = (spatial){zero3(), zero3()};
    }
    GZ_KERNEL(respond_tree)(own);
    for (link_lanes *link = own->links; link < end; link++) {
        link->change = motion_at(link->change, link->arm);
    }
}

typedef float float_lanes __attribute__((vector_size(GZ_LANES * sizeof(float))));

GZ_INLINE gz_lanes3 rounded3(gz_lanes3 a) {
#define ROUNDED(x) __builtin_convertvector(__builtin_convertvector(x, float_lanes), gz_lanes)
    return (gz_lanes3){ROUNDED(a.x), ROUNDED(a.y), ROUNDED(a.z)};
}

GZ_INLINE void put_floats(float *to, gz_lanes3 value, uint32_t lane) {
    to_floats(to, gz_v3(value.x[lane], value.y[lane], value.z[lane]));
}

static void show_velocities(solver *self, batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        link_lanes *link = &own->links[i];
        link->shown = (spatial){rounded3(link->velocity.angular), rounded3(link->velocity.linear)};
        for (uint32_t lane = 0; lane < own->count; lane++) {
            solver_body *body = &self->bodies[bodies_of(self, own->members[lane])[i]];
            put_floats(body->velocity, link->shown.linear, lane);
            put_floats(body->spin, link->shown.angular, lane);
        }
    }
}

/* What the contacts have done to the velocities that they were shown. */
static void take_pushes(const solver *self, batch *own) {
    const uint32_t *bodies[GZ_LANES];
    for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
        bodies[lane] = bodies_of(self, own->members[lane]);
    }
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        link_lanes *link = &own->links[i];
#define OF(field)                                                                                  \
    {                                                                                              \
        self->bodies[bodies[0][i]].field, self->bodies[bodies[1][i]].field,                        \
            self->bodies[bodies[2][i]].field, self->bodies[bodies[3][i]].field                     \
    }
        const spatial now = {{OF(spin[0]), OF(spin[1]), OF(spin[2])},
                             {OF(velocity[0]), OF(velocity[1]), OF(velocity[2])}};
        const spatial change = {gz_sub3(now.angular, link->shown.angular),
                                gz_sub3(now.linear, link->shown.linear)};
        link->pushed = add_spatial(link->pushed, change);
        link->impulse = impulse_for(link, change);
    }
}

/* As the bounces have shifted the paths that the contacts see. */
static void shift_back(const solver *self, batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
        pose_lanes *pose = &own->links[i].pose;
        gz_lanes3 moved = zero3(), turned = zero3();
        for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
            const solver_body *body = &self->bodies[bodies_of(self, own->members[lane])[i]];
            set3(&moved, lane, from_floats(body->moved));
            set3(&turned, lane, from_floats(body->turned));
        }
        const quat_lanes turn = {gz_scale3(turned, own->lanes->h / 2), gz_splat(1)};
        *pose = (pose_lanes){add_scaled3(pose->position, moved, own->lanes->h),
                             quat_unit(quat_mul(turn, pose->rotation))};
    }
}

/* The work of the contacts' impulses, and the same with the velocities that they alone would give.
 */
static void weigh_pushes(batch *own) {
    gz_lanes work = gz_splat(0), effort = gz_splat(0);
    for (link_lanes *link = own->links; link < own->links + shape_of(own)->moving; link++) {
        link->bias = impulse_from(impulse_for(link, link->pushed), link->arm);
    }
    GZ_KERNEL(respond_tree)(own);
    for (link_lanes *link = own->links; link < own->links + shape_of(own)->moving; link++) {
        const spatial impulse = impulse_for(link, link->pushed);
        const spatial answer = add_spatial(motion_at(link->change, link->arm),
                                           scale_spatial(link->pushed, gz_splat(least_answer)));
        work += dot_spatial(&impulse, &link->velocity);
        effort += dot_spatial(&impulse, &answer);
    }
    own->lanes->work = work;
    own->lanes->effort = effort;
}

static void trim_pushes(solver *self, batch *own) {
    gz_lanes excess = gz_splat(0);
    for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
        const uint32_t root = *bodies_of(self, own->members[lane]);
        excess[lane] = pace_of(self, root)->watched ? excess_of(self, root) : 0;
    }
    if (gz_mask_bits(excess > 0)) {
        for (link_lanes *link = own->links; link < own->links + shape_of(own)->moving; link++) {
            link->impulse = impulse_for(link, scale_spatial(link->pushed, -excess));
            link->pushed = scale_spatial(link->pushed, 1 - excess);
        }
        GZ_KERNEL(relax_batch)(own);
        show_velocities(self, own);
    }
}

/* The contacts keep their impulses from substep to substep, and so does `pushed`. In the first,
 * their warm start has just given it. */
static void step_batch(solver *self, batch *own, joint_stage stage) {
    const bool struck = own->struck;
    if (stage == FIRST_SUBSTEP) {
        if (struck) {
            shift_back(self, own);
        }
        GZ_KERNEL(start_interval)(own);
    }
    if (stage != NEXT_SUBSTEP) {
        take_pushes(self, own);
    }
    if (stage <= NEXT_SUBSTEP) {
        GZ_KERNEL(start_substep)(own, struck);
    } else if (stage <= SOLVE_AND_MOVE) {
        GZ_KERNEL(solve_again)(own);
    } else {
        GZ_KERNEL(relax_batch)(own);
    }
    show_velocities(self, own);
    if (stage == SOLVE_AND_MOVE) {
        GZ_KERNEL(move_batch)(own);
    } else if (stage == RELAX_AND_END) {
        (own->watched ? weigh_pushes : GZ_KERNEL(end_substep))(own);
    }
}

void GZ_KERNEL(step_batches)(solver *self, const void *stage, size_t first, size_t end) {
    for (batch *own = batches_of(self)->batches.items + first; first < end; first++, own++) {
        if (*(const joint_stage *)stage != TRIM_AND_END) {
            step_batch(self, own, *(const joint_stage *)stage);
        } else if (own->watched) {
            trim_pushes(self, own);
            GZ_KERNEL(end_substep)(own);
        }
    }
}
