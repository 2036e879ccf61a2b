/* The laws of mechanics on seeded scenes of any shape, size, step and unit, at default settings. */
#include "rigid_scenes.h"

#include "world/element.h"

#include <stdlib.h>

enum {
    BOX_PART,
    CYLINDER_PART,
    HULL_PART,
    MESH_PART,
    COMPOUND_PART,
    FLAT_PARTS, /* Those before it can be stacked. */
    BALL_PART = FLAT_PARTS,
    CAPSULE_PART,
    EGG_PART,
    PARTS
};

typedef struct setting {
    uint64_t seed;
    double metre, size, dt;
} setting;

static double draw(setting *self, double low, double high) {
    return random_between(&self->seed, low, high);
}

static double draw_log(setting *self, double low, double high) {
    return low * pow(high / low, draw(self, 0, 1));
}

static const char *words(gz_vec3 v) {
    return format_text("%.12g %.12g %.12g", v.x, v.y, v.z);
}

static gz_vec3 draw_vector(setting *self, double most) {
    const double x = draw(self, -most, most), y = draw(self, -most, most);
    return gz_v3(x, y, draw(self, -most, most));
}

/* Its lowest point is `half.y` below its origin. */
static const char *part(int kind, gz_vec3 half, const char *material) {
    const double x = half.x, y = half.y, z = half.z;
    const char *corners = "";
    for (int i = 0; i < 8; i++) { /* In the order of CUBE_POINTS. */
        const gz_vec3 corner = {(i + 1) & 2 ? x : -x, i & 2 ? y : -y, i & 4 ? z : -z};
        corners = format_text("%s %s", corners, words(corner));
    }
    switch (kind) {
    case BOX_PART:
        return format_text(BOX("extents='%s' %s"), words(half), material);
    case CYLINDER_PART:
        return format_text("<CylinderCollisionModel radius='%.12g' halfLength='%.12g' %s/>", x, y,
                           material);
    case HULL_PART:
        return format_text("<ConvexHullCollisionModel points='%s %s %s' %s/>", corners,
                           words(gz_v3(1.2 * x, 0, 0)), words(gz_v3(-1.2 * x, 0, 0)), material);
    case MESH_PART:
        return format_text("<TriangleCollisionModel position='%s' quads='" CUBE_QUADS "' %s/>",
                           corners, material);
    case COMPOUND_PART:
        return format_text(BOX("extents='%s' %s") BOX("extents='%s' %s"), words(gz_v3(x, y, z / 3)),
                           material, words(gz_v3(x / 3, y, z)), material);
    case BALL_PART:
        return format_text(BALL("radius='%.12g' %s"), y, material);
    case CAPSULE_PART:
        return format_text(
            "<CapsuleCollisionModel radius='%.12g' halfLength='%.12g' rotation='0 0 90' %s/>", y, x,
            material);
    default:
        return format_text("<EllipsoidCollisionModel radii='%s' %s/>", words(half), material);
    }
}

static const char *any_part(setting *self, double thinnest, const char *material) {
    const int kind = (int)draw(self, 0, PARTS);
    const double y = draw_log(self, thinnest, 1), z = draw_log(self, thinnest, 1);
    return part(kind, gz_scale(gz_v3(1, y, z), self->size / 2), material);
}

static const char *tumbled(setting *self, const char *name, gz_vec3 at, const char *more,
                           const char *shapes) {
    return format_text(BODY("%s", "mass='1' position='%s' rotation='%s' %s", "%s"), name, words(at),
                       words(draw_vector(self, 180)), more, shapes);
}

static trial *load_with(const setting *self, double gravity, const char *nodes) {
    return load_scene(format_text(SCENE_WITH("dt='%.12g' gravity='0 %.12g 0'", "%s"), self->dt,
                                  -gravity * self->metre, nodes));
}

static uint64_t steps_in(const setting *self, double seconds) {
    return (uint64_t)ceil(seconds / self->dt);
}

static double fall_time(const setting *self, double height) {
    return sqrt(2 * height / (G * self->metre));
}

/* Of every shape on a body. */
static double lowest_point(const trial *scene) {
    double lowest = INFINITY;
    for (uint32_t i = 0; i < scene->world->models.count; i++) {
        const gz_model *model = gz_model_at(scene->world, i);
        for (uint32_t k = 0; model->state && k < gz_vertex_count(model); k++) {
            lowest = gz_min(lowest, gz_is_mesh(model) ? gz_model_vertex(model, k).y
                                                      : gz_solid_bounds(model, k).min.y);
        }
    }
    return lowest;
}

static trial *drop(setting *self) {
    const double height = gz_max(2 * self->size, draw(self, 0.1, 1) * self->metre),
                 thin = self->size / 20;
    const char *table = format_text(FIXED("table", BOX("center='0 %.12g 0' extents='%s'")), -thin,
                                    words(gz_v3(50 * height, thin, 50 * height)));
    const char *spin = format_text(
        "angularVelocity='%s'",
        words(draw_vector(self, gz_min(60, height / self->size / fall_time(self, height)))));
    const char *shapes = any_part(self, 0.1, "");
    trial *scene = load_with(
        self, G, format_text("%s%s", table, tumbled(self, "b", gz_v3(0, height, 0), spin, shapes)));
    const double first = energy_of(scene);
    for (uint64_t i = steps_in(self, 5 * fall_time(self, height)); i--;) {
        step_scene(scene, 1);
        assert_true(energy_of(scene) < 1.02 * first);
        assert_true(lowest_point(scene) > -0.1 * self->size);
    }
    return scene;
}

static trial *stack(setting *self) {
    const int kind = (int)draw(self, 0, FLAT_PARTS), count = (int)draw(self, 3, 9);
    const double thick = self->size * draw_log(self, 0.1, 1);
    const char *shapes = part(kind, gz_v3(self->size / 2, thick / 2, self->size / 2), "");
    const char *nodes = FLOOR;
    for (int i = 0; i < count; i++) {
        nodes = format_text("%s" BODY("b%d", "position='0 %.12g 0'", "%s"), nodes, count - 1 - i,
                            (i + 0.5) * thick, shapes);
    }
    trial *scene = load_with(self, G, nodes);
    step_scene(scene, steps_in(self, 4));
    assert_vec3_near(position_of(scene, "/b0"), gz_v3(0, (count - 0.5) * thick, 0),
                     0.01 * count * thick);
    assert_true(state_in(scene, "/b0")->asleep);
    return scene;
}

static trial *impact(setting *self) {
    const double speed = self->size * draw_log(self, 1, 200);
    const gz_vec3 aim = gz_unit_or(draw_vector(self, 1), gz_v3(1, 0, 0)),
                  velocity = gz_scale(aim, speed);
    const char *material = format_text("contactRestitution='%g'", floor(draw(self, 0, 3)) / 2);
    const char *one = any_part(self, 0.3, material), *other = any_part(self, 0.3, material);
    one = tumbled(self, "a", gz_scale(aim, -3 * self->size),
                  format_text("velocity='%s'", words(velocity)), one);
    trial *scene =
        load_with(self, 0, format_text("%s%s", one, tumbled(self, "b", gz_v3(0, 0, 0), "", other)));
    step_scene(scene, steps_in(self, 5 * self->size / speed) + 3);
    gz_vec3 momentum = {0, 0, 0}, turning = {0, 0, 0};
    for (uint32_t i = 0; i < 2; i++) {
        const gz_state *body = gz_state_at(scene->world, i);
        momentum = gz_add(momentum, gz_load3(body->v));
        turning = gz_add(turning, gz_add(angular_momentum(body),
                                         gz_cross(gz_state_center(body, 0), gz_load3(body->v))));
    }
    assert_true(gz_length(velocity_of(scene, "/b")) > 0.01 * speed);
    assert_vec3_near(momentum, velocity, 1e-4 * speed);
    assert_vec3_near(turning, gz_v3(0, 0, 0), 0.02 * speed * self->size);
    assert_true(energy_of(scene) < 1.02 * speed * speed / 2);
    return scene;
}

static trial *bounce(setting *self) {
    const int kind = (int)draw(self, 0, BALL_PART + 1);
    const double restitution = draw(self, 0.3, 0.9), half = self->size / 4;
    const double height = gz_max(self->size, self->metre) * draw(self, 0.5, 2);
    const char *shapes = part(kind, gz_v3(2 * half, half, 2 * half),
                              format_text("contactRestitution='%.12g'", restitution));
    trial *scene = load_with(
        self, G, format_text(FLOOR BODY("b", "position='0 %.12g 0'", "%s"), height + half, shapes));
    step_scene(scene, steps_in(self, (1 + restitution) * fall_time(self, height)));
    assert_near(position_of(scene, "/b").y - half, restitution * restitution * height,
                0.03 * height);
    return scene;
}

static trial *press(setting *self) {
    const double half = self->size / 2 * draw_log(self, 0.2, 1), thin = self->size / 20;
    const char *shapes =
        part((int)draw(self, 0, PARTS), gz_v3(self->size / 2, half, self->size / 2), "");
    const gz_vec3 top = {20 * self->size, thin, 20 * self->size};
    const char *table = part(draw(self, 0, 1) < 0.5 ? BOX_PART : MESH_PART, top, "");
    const double lift = draw(self, 0, 1) < 0.5 ? 0 : self->size;
    trial *scene =
        load_with(self, G,
                  format_text(BODY("b", "mass='1' position='0 %.12g 0'", "%s")
                                  BODY("table", "motion='static' position='0 %.12g 0'", "%s"),
                              half + lift, shapes, -thin, table));
    const double force = G * self->metre * draw_log(self, 10, 1000);
    for (uint64_t i = steps_in(self, fall_time(self, self->size)) + 6; i--;) {
        assert_ok(graze_apply_force(scene->simulation, 0, 0, (double[6]){0, -force}));
        step_scene(scene, 1);
        assert_true(position_of(scene, "/b").y > 0.9 * half);
    }
    return scene;
}

typedef struct law {
    trial *(*try)(setting *);
    uint64_t scenes;
} law;

static void holds(void **state) {
    const law *own = *state;
    const char *asked = getenv("GRAZE_SEEDS");
    const uint64_t count = asked ? strtoull(asked, NULL, 10) : own->scenes;
    for (uint64_t seed = 1; seed <= count; seed++) {
        setting scene = {seed * 7919, seed % 3 ? 1 : 1000, .dt = seed % 4 ? 1.0 / 60 : 1.0 / 240};
        scene.size = scene.metre * draw_log(&scene, 0.01, 10);
        trial *ended = own->try(&scene);
        assert_string_equal(ended->messages, "");
        close_trial(ended);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"a_dropped_part_gains_no_energy_and_stays_on_the_table", holds,
         .initial_state = &(law){drop, 32}},
        {"a_stack_stands_and_sleeps", holds, .initial_state = &(law){stack, 12}},
        {"a_collision_keeps_both_momenta", holds, .initial_state = &(law){impact, 48}},
        {"a_bounce_rises_to_the_square_of_its_restitution", holds,
         .initial_state = &(law){bounce, 24}},
        {"a_force_does_not_press_a_part_through_a_table", holds,
         .initial_state = &(law){press, 24}},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
