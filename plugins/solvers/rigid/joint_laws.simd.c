/* Limits, friction and motors, by an active set: each speed is held or left free, the mechanism is
 * solved, and those that were guessed wrong move on by one step of their staircase. */
#include "joint_lanes.h"

/* In m/s or rad/s, with which a joint that is past its limit comes back. */
static const double fastest_return = 3;
/* Of a speed, and against an impulse: less is rounding. */
static const double slight = 1e-10;
/* A step that is further from the last speed is none to start from. */
static const double far = 1e9;

/* Moving all at once may go round in circles, so later rounds move one law, as in Murty's method.
 * The last rounds only let go, so that no motor ends above its most. */
enum {
    ROUNDS_OF_ALL = 6,
    ROUNDS_THAT_HOLD = 16,
    MOST_ROUNDS = 32
};

GZ_INLINE gz_lanes signed_by(gz_mask positive, gz_lanes value) {
    return gz_select(positive, value, -value);
}

GZ_INLINE gz_lanes stair_below(const law_lanes *law, gz_lanes speed) {
    return signed_by(speed <= 0, law->friction) + signed_by(speed <= law->target, law->motor);
}

GZ_INLINE gz_lanes step_below(const law_lanes *law, gz_lanes speed) {
    const gz_lanes none = law->slowest;
    return gz_lanes_max(
        gz_lanes_max(gz_select((law->friction > 0) & (speed > 0), gz_splat(0), none),
                     gz_select((law->motor > 0) & (speed > law->target), law->target, none)),
        none);
}

GZ_INLINE gz_lanes step_above(const law_lanes *law, gz_lanes speed) {
    const gz_lanes none = law->fastest;
    return gz_lanes_min(
        gz_lanes_min(gz_select((law->friction > 0) & (speed < 0), gz_splat(0), none),
                     gz_select((law->motor > 0) & (speed < law->target), law->target, none)),
        none);
}

/* Holds it at `to`, or frees it on the stair that ends there. */
GZ_INLINE void put_on(batch *own, law_lanes *law, gz_mask held, gz_lanes to) {
    own->factored &= !gz_mask_bits(held ^ law->held);
    law->held = held;
    law->to = to;
    law->from = gz_select(held, to, step_below(law, to));
    law->stair = stair_below(law, to);
}

GZ_INLINE void guess(batch *own, law_lanes *law, gz_lanes speed) {
    const gz_lanes within = clamp_lanes(speed, law->slowest, law->fastest);
    const gz_lanes above = step_above(law, within), below = step_below(law, above);
    const gz_lanes nearest = gz_select(within - below < above - within, below, above);
    const gz_mask held = (within != speed) | (law->slowest == law->fastest) |
                         (law->held & (gz_lanes_abs(nearest - within) < far));
    put_on(own, law, held, gz_select(held, nearest, above));
}

/* A gap may close within the substep, but no more. The relaxing solve takes away the speed with
 * which a joint came back from beyond. */
GZ_INLINE void set_walls(law_lanes *law, gz_lanes position, gz_lanes curving, gz_lanes rate,
                         gz_lanes strain, gz_lanes closing_rate, gz_lanes back, bool relaxing) {
    const gz_lanes under = law->low - position, over = law->high - position;
    const gz_lanes rising = clamp_lanes((under - strain) * closing_rate, -back, back);
    const gz_lanes falling = clamp_lanes((over - strain) * closing_rate, -back, back);
    const gz_mask rod = law->low == law->high;
    law->slowest = gz_select(rod | (under > 0), rising, under * rate);
    law->fastest = gz_select(rod | (over < 0), falling, over * rate);
    if (!relaxing) {
        law->slowest -= curving;
        law->fastest -= curving;
    }
}

void GZ_KERNEL(set_laws)(batch *own) {
    const bool relaxing = own->relaxing;
    const batch_lanes *clock = own->lanes;
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        const joint_lanes *joint = &own->joints[i];
        FOR_ROWS(own, i, own->layouts[i].laws, row, d) {
            law_lanes *law = &row->law;
            const gz_lanes position = joint->offsets[d];
            const bool twist = d == 0 && own->layouts[i].kind == GZ_BALL_JOINT;
            const gz_lanes scale = twist ? joint->twist_scale : gz_splat(1);
            const gz_lanes beyond = position - clamp_lanes(position, law->low, law->high);
            const gz_lanes back = closing_limit(own, d, beyond, relaxing ? 0 : fastest_return);
            const bool loop = i >= shape_of(own)->moving;
            set_walls(law, position, joint->curving[d], scale * clock->rate,
                      loop ? strain_of(own, row) : gz_splat(0),
                      scale * (loop ? clock->closing_rate : clock->rate), back, relaxing);
            if (!relaxing) {
                law->target = law->goal_speed +
                              (law->goal + law->goal_speed * clock->time - position) * law->gain;
                law->spring = clock->h * law->stiffness * (law->rest - position);
            }
            guess(own, law, joint->speeds[d]);
        }
    }
}

/* What the limits, the motor and friction give. */
GZ_INLINE gz_lanes unsprung(const row_lanes *row) {
    return row->impulse - (row->law.spring - row->law.slope * row->law.to);
}

/* Returns the lanes in which it moved. */
GZ_INLINE gz_mask revise(batch *own, row_lanes *row, gz_mask allowed, bool may_hold) {
    law_lanes *law = &row->law;
    const gz_lanes impulse = unsprung(row), margin = slight * gz_lanes_abs(impulse),
                   above = step_above(law, law->to);
    const gz_mask held = law->held & allowed, loose = ~law->held & allowed & all_if(may_hold);
    const gz_mask falls = held & (law->to > law->slowest) & (impulse - margin > law->stair);
    const gz_mask rises =
        held & (law->to < law->fastest) & (impulse + margin < stair_below(law, above));
    const gz_mask under = loose & (row->speed < law->from - slight),
                  over = loose & (row->speed > law->to + slight);
    const gz_mask moved = falls | rises | under | over;
    if (gz_mask_bits(moved)) {
        put_on(own, law, law->held ^ moved,
               gz_select(rises, above, gz_select(under, law->from, law->to)));
    }
    return moved;
}

bool GZ_KERNEL(revise_laws)(batch *own, int round) {
    const bool singly = round >= ROUNDS_OF_ALL && round < ROUNDS_THAT_HOLD;
    gz_mask moved = all_if(false);
    for (uint32_t i = 0; i < shape_of(own)->joints && round < MOST_ROUNDS; i++) {
        FOR_ROWS(own, i, own->layouts[i].laws, row, d) {
            moved |= revise(own, row, ~(moved & all_if(singly)), round < ROUNDS_THAT_HOLD);
        }
    }
    return gz_mask_bits(moved);
}

/* Where the motor and friction both hold a joint still, the motor is said to do it. */
void GZ_KERNEL(add_efforts)(batch *own) {
    for (uint32_t i = 0; i < shape_of(own)->joints; i++) {
        FOR_ROWS(own, i, own->layouts[i].laws, row, d) {
            const law_lanes *law = &row->law;
            const gz_lanes friction =
                gz_select(law->to == 0, gz_splat(0), signed_by(law->to < 0, law->friction));
            own->joints[i].effort +=
                gz_select(law->held & (law->to == law->target),
                          clamp_lanes(unsprung(row) - friction, -law->motor, law->motor),
                          signed_by(law->to <= law->target, law->motor));
        }
    }
}
