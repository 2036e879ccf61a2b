/* A deforming triangle against a moving convex solid, by conservative advancement (Mirtich). */
#include "geometry/convex/distance.h"
#include "impact.h"

enum {
    MOST_ADVANCES = 48
};

/* They meet once the gap is this share of the clearance, or of the gap that they started with. */
#define MEETING_SHARE 0.125

typedef struct encounter {
    gz_vec3 start[3], end[3];
    int corners;
    gz_shape shape;
    gz_pose from, to;
    gz_vec3 turn;  /* The solid's rotation vector over the step. */
    double radius; /* Of the farthest point that matters. */
} encounter;

static encounter read_encounter(const path_set *paths, const impact *found) {
    const uint32_t solid = found->vertex[3];
    const swept_model *entry = owner_of_vertex(paths, solid);
    const size_t element = solid - entry->first_vertex;
    encounter it = {
        .corners =
            found->vertex[0] == found->vertex[1] && found->vertex[0] == found->vertex[2] ? 1 : 3,
        .shape = gz_model_shape(entry->model, (uint32_t)element),
        .from = {paths->start[solid], entry->turns[2 * element]},
        .to = {paths->end[solid], entry->turns[2 * element + 1]},
    };
    for (int k = 0; k < 3; k++) {
        it.start[k] = paths->start[found->vertex[k]];
        it.end[k] = paths->end[found->vertex[k]];
    }
    it.turn =
        gz_quat_rotation_vector(gz_quat_mul(it.to.rotation, gz_quat_inverse(it.from.rotation)));
    it.radius = it.shape.kind != GZ_PLANE ? gz_shape_radius(&it.shape)
                                          : gz_max(gz_length(gz_sub(it.start[0], it.from.position)),
                                                   gz_length(gz_sub(it.end[0], it.to.position)));
    return it;
}

static gz_pose pose_at(const encounter *it, double time) {
    const gz_quat turned =
        gz_length_squared(it->turn) > 0
            ? gz_quat_mul(gz_quat_from_rotation_vector(gz_scale(it->turn, time)), it->from.rotation)
            : it->from.rotation;
    return (gz_pose){gz_lerp(it->from.position, it->to.position, time), turned};
}

/* From the solid to the triangle, whose corners go in `at`. */
static gz_separation separation_at(const encounter *it, double time, gz_vec3 at[3]) {
    for (int k = 0; k < 3; k++) {
        at[k] = gz_lerp(it->start[k], it->end[k], time);
    }
    const gz_convex solid = gz_place_shape(&it->shape, pose_at(it, time));
    const gz_convex face = gz_place_corners(at, it->corners);
    return gz_distance(&solid, &face);
}

/* How long every corner stays `floor` above the plane that now parts the two. */
static double time_apart(const encounter *it, const gz_separation *now, const gz_vec3 at[3],
                         double floor) {
    const gz_vec3 travel = gz_sub(it->to.position, it->from.position);
    /* A turn about the normal brings nothing nearer. */
    const double turn_speed = gz_length(gz_cross(it->turn, now->normal)) * it->radius;
    double shortest = INFINITY;
    for (int k = 0; k < it->corners; k++) {
        const gz_vec3 closing = gz_sub(travel, gz_sub(it->end[k], it->start[k]));
        const double speed = gz_dot(closing, now->normal) + turn_speed;
        const double height = gz_dot(gz_sub(at[k], now->on_a), now->normal);
        shortest = speed > 0 ? gz_min(shortest, gz_max(height - floor, 0) / speed) : shortest;
    }
    return shortest;
}

/* Leaves `now` and `at` as they are at the time returned, which is 1 if the two never meet. */
static double advance(const encounter *it, double meeting_gap, gz_separation *now, gz_vec3 at[3]) {
    double time = 0;
    for (int i = 0; i < MOST_ADVANCES && time < 1 && now->distance > meeting_gap; i++) {
        time = gz_min(1, time + time_apart(it, now, at, meeting_gap / 2));
        *now = separation_at(it, time, at);
    }
    return time;
}

bool solid_impact(const impact_terms *terms, impact *found) {
    const encounter it = read_encounter(terms->paths, found);
    gz_vec3 at[3];
    gz_separation now = separation_at(&it, 0, at);
    const double gap = wanted_gap(terms, now.distance);
    if (now.distance > widened(terms, gap) && time_apart(&it, &now, at, widened(terms, gap)) >= 1) {
        return false;
    }
    const double starting_gap = now.distance;
    double time = 1;
    if (now.distance > 0) {
        time = advance(&it, MEETING_SHARE * gz_min(now.distance, terms->clearance), &now, at);
        if (time == 1 && now.distance > terms->closeness * gap) {
            return false;
        }
    } else {
        /* One that starts inside is eased out, once a step. */
        now = separation_at(&it, 1, at);
        if (terms->closeness < 1 || now.distance >= gap) {
            return false;
        }
    }
    nearest_on_triangle(now.on_b, at, found->weight);
    found->weight[3] = -1;
    found->normal = now.normal;
    const gz_vec3 on_solid = gz_to_local(pose_at(&it, time), now.on_a);
    const gz_vec3 at_start =
        gz_sub(weighted_sum(it.start, found->weight, 3), gz_to_world(it.from, on_solid));
    const gz_vec3 at_end =
        gz_sub(weighted_sum(it.end, found->weight, 3), gz_to_world(it.to, on_solid));
    found->shortfall = gap - gz_dot(now.normal, at_end);
    if (time > 0 && time < 1 && terms->closeness < 1) {
        /* A corner that turns may meet it on the way, and yet end clear of it. */
        found->shortfall =
            gz_max(found->shortfall, (gz_min(gap, starting_gap) / 2 - now.distance) / time);
    }
    found->gap = gap;
    found->slip = gz_sub(at_end, at_start);
    return true;
}
