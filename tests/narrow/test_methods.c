/* SOFA's intersection methods, on elements whose distances are known. */
#include "support/testing.h"

#define DISCRETE "<DiscreteIntersection/>"
#define WITH(method, options) "<" method " alarmDistance='0.5' contactDistance='0.1' " options "/>"
#define MIN WITH("MinProximityIntersection", "")
#define NEW WITH("NewProximityIntersection", "")
#define LOCAL WITH("LocalMinDistance", "")

#define BODY(points, cells, models)                                                                \
    "<MeshTopology position='" points "' " cells "/><MechanicalObject/>" models
#define POINT(at) "<MechanicalObject position='" at "'/><PointCollisionModel/>"
#define SPHERE(at) "<MechanicalObject position='" at "'/><SphereCollisionModel radius='0.25'/>"
#define LINE(ends) BODY(ends, "edges='0 1'", "<LineCollisionModel/>")
#define TRIANGLE(corners) BODY(corners, "triangles='0 1 2'", "<TriangleCollisionModel/>")
#define FRAME(at) "<MechanicalObject template='Rigid3' position='" at " 0 0 0 1'/>"
/* Faces up. */
#define FLOOR TRIANGLE("0 0 0  0 0 4  4 0 0")
#define X_AXIS LINE("0 0 0  4 0 0")

static trial *detect(const char *method, const char *first, const char *second) {
    trial *self =
        load_scene(format_text("<Node><CollisionPipeline/>%s<Node>%s</Node><Node>%s</Node></Node>",
                               method, first, second));
    assert_ok(gz_simulation_detect(self->simulation));
    return self;
}

typedef struct expectation {
    const char *method, *first, *second;
    size_t count;
    double least;
} expectation;

static void check_table(const expectation *rows, size_t count) {
    for (size_t i = 0; i < 2 * count; i++) {
        const expectation *row = &rows[i / 2];
        trial *self = i % 2 ? detect(row->method, row->second, row->first)
                            : detect(row->method, row->first, row->second);
        const gz_contacts *contacts = &self->world->found.contacts;
        if (contacts->count != row->count) {
            fail_msg("row %zu has %zu contacts", i / 2, contacts->count);
        }
        double least = row->count ? INFINITY : 0;
        for (size_t k = 0; k < contacts->count; k++) {
            const gz_contact *contact = &contacts->items[k];
            least = gz_min(least, contact->distance);
            assert_near(gz_length(contact->normal), 1, 1e-12);
            assert_vec3_near(gz_add_scaled(contact->on_a, contact->normal, contact->distance),
                             contact->on_b, 1e-9);
        }
        assert_near(least, row->least, 1e-9);
        close_trial(self);
    }
}

static void discrete_intersection_needs_an_overlap(void **unused) {
    (void)unused;
    static const expectation rows[] = {
        {DISCRETE, SPHERE("0 0 0"), SPHERE("0.5 0 0"), 1, 0},
        {DISCRETE, SPHERE("0 0 0"), SPHERE("0.501 0 0"), 0, 0},
        {DISCRETE, SPHERE("1 1 1"), SPHERE("1 1 1"), 1, -0.5},
        {DISCRETE, FLOOR, LINE("1 1 1  1 -1 1"), 1, 0},
        {DISCRETE, FLOOR, LINE("1 1 1  1 0.01 1"), 0, 0},
        {DISCRETE, FLOOR, LINE("3 1 3  3 -1 3"), 0, 0},
        {DISCRETE, FLOOR, SPHERE("1 0.1 1"), 0, 0},
    };
    check_table(rows, GZ_COUNT(rows));
}

static void min_proximity_tests_the_insides_of_elements(void **unused) {
    (void)unused;
    static const expectation rows[] = {
        {MIN, POINT("0 0 0"), POINT("0.4 0 0"), 1, 0.4},
        {MIN, POINT("0 0 0"), POINT("0.5 0 0"), 0, 0},
        {MIN, SPHERE("0 0 0"), SPHERE("1 0 0"), 1, 0.5},
        {MIN, SPHERE("0 0 0"), POINT("0 0.5 0"), 1, 0.25},
        {MIN, X_AXIS, POINT("-0.3 0 0"), 1, 0.3},
        {MIN, X_AXIS, SPHERE("0.5 0.5 0"), 1, 0.25},
        {MIN, X_AXIS, SPHERE("-0.3 0 0"), 0, 0},
        {MIN, X_AXIS, LINE("1 0.2 -1  1 0.2 1"), 1, 0.2},
        {MIN, X_AXIS, LINE("1 0.2 0.1  1 0.2 1"), 0, 0},
        {MIN, X_AXIS, LINE("1 0.2 0  3 0.2 0"), 1, 0.2},
        {MIN, FLOOR, POINT("1 -0.3 1"), 1, 0.3},
        {MIN, FLOOR, POINT("1 0 1"), 1, 0},
        {MIN, FLOOR, POINT("-0.1 0.1 1"), 0, 0},
        {MIN, FLOOR, SPHERE("1 0.2 1"), 1, -0.05},
        {MIN, FLOOR, TRIANGLE("1 0.1 1  1 1 2  2 1 1"), 0, 0},
        {MIN, TRIANGLE("0 0 0  1 0 0  2 0 0"), POINT("1 0.1 0"), 0, 0},
        {WITH("MinProximityIntersection", "usePointPoint='0'"), POINT("0 0 0"), POINT("0 0 0"), 0,
         0},
        {WITH("MinProximityIntersection", "useLinePoint='0'"), X_AXIS, POINT("1 0.1 0"), 0, 0},
        {WITH("MinProximityIntersection", "useLineLine='0'"), X_AXIS, LINE("1 0 -1  1 0 1"), 0, 0},
        {WITH("MinProximityIntersection", "useSphereTriangle='0'"), FLOOR, SPHERE("1 0 1"), 0, 0},
    };
    check_table(rows, GZ_COUNT(rows));
}

/* Two triangles that share the diagonal from (0, 0, 4) to (4, 0, 0), folded down along it. */
#define ROOF(models) BODY("0 -1 0  0 0 4  4 0 0  4 -1 4", "triangles='0 1 2  2 1 3'", models)

static void new_proximity_gives_each_feature_to_one_triangle(void **unused) {
    (void)unused;
    static const expectation rows[] = {
        {NEW, FLOOR, POINT("-0.3 0 1"), 1, 0.3},
        {NEW, FLOOR, POINT("1 0 -0.3"), 1, 0.3},
        {NEW, FLOOR, POINT("4.3 0 0"), 1, 0.3},
        {NEW, FLOOR, POINT("0 0 4.3"), 1, 0.3},
        {NEW, FLOOR, POINT("-0.24 0 -0.32"), 1, 0.4},
        {NEW, X_AXIS, SPHERE("-0.3 0 0"), 1, 0.05},
        {NEW, ROOF("<TriangleCollisionModel/>"), POINT("2 0.3 2"), 1, 0.3},
        {NEW, ROOF("<TriangleCollisionModel/>"), SPHERE("2 0.3 2"), 1, 0.05},
        {NEW, BODY("0 0 0  0 0 4  4 0 4  4 0 0", "quads='0 1 2 3'", "<TriangleCollisionModel/>"),
         POINT("-0.1 0 1"), 0, 0},
        {NEW, FLOOR, LINE("1 0.2 1  1 0.3 2"), 2, 0.2},
        {NEW, FLOOR, LINE("-1 0.2 1  5 0.2 1"), 0, 0},
        {WITH("NewProximityIntersection", "useLineLine='1'"), FLOOR, LINE("-1 0.2 1  5 0.2 1"), 2,
         0.2},
        {NEW, FLOOR, TRIANGLE("1 0.1 1  1 0.3 2  2 1 1"), 2, 0.1},
        {NEW, FLOOR, TRIANGLE("-1 0.2 1  5 0.2 1  1 9 1"), 0, 0},
        {WITH("NewProximityIntersection", "useLineLine='1'"), FLOOR,
         TRIANGLE("-1 0.2 1  5 0.2 1  1 9 1"), 2, 0.2},
        {NEW, FRAME("0 0 0") "<SphereCollisionModel radius='0.25'/>", POINT("0.3 0 0"), 1, 0.05},
    };
    check_table(rows, GZ_COUNT(rows));
}

#define CORNER(models) BODY("-1 -1 0  0 0 0  1 -1 0", "edges='0 1  1 2'", models)

static void local_min_distance_keeps_contacts_inside_their_cones(void **unused) {
    (void)unused;
    static const expectation rows[] = {
        {LOCAL, FLOOR, POINT("1 0.3 1"), 1, 0.3},
        {LOCAL, FLOOR, POINT("1 -0.3 1"), 0, 0},
        {WITH("LocalMinDistance", "filterIntersection='0'"), FLOOR, POINT("1 -0.3 1"), 1, 0.3},
        {LOCAL,
         BODY("0 0 0  0 0 4  4 0 0", "triangles='0 1 2'", "<TriangleCollisionModel bothSide='1'/>"),
         POINT("1 -0.3 1"), 1, 0.3},
        {LOCAL, X_AXIS, POINT("1 0 0.3"), 1, 0.3},
        {LOCAL, X_AXIS, POINT("-0.3 0 0"), 0, 0},
        {LOCAL, ROOF("<LineCollisionModel/>"), POINT("2 0.3 2"), 1, 0.3},
        {LOCAL, ROOF("<LineCollisionModel/>"), POINT("2 -0.3 2"), 0, 0},
        {LOCAL, ROOF("<LineCollisionModel/>"), POINT("2.2 0.1 2.2"), 0, 0},
        {WITH("LocalMinDistance", "angleCone='1'"), ROOF("<LineCollisionModel/>"),
         POINT("2.2 0.1 2.2"), 1, 0.3},
        {LOCAL, CORNER("<PointCollisionModel/><LineCollisionModel active='0'/>"), POINT("0 0.3 0"),
         1, 0.3},
        {LOCAL, CORNER("<PointCollisionModel/><LineCollisionModel active='0'/>"), POINT("0.3 0 0"),
         0, 0},
        {LOCAL, CORNER("<PointCollisionModel/>"), POINT("0.3 0 0"), 1, 0.3},
    };
    check_table(rows, GZ_COUNT(rows));
}

#define BOX(at) FRAME(at) "<OBBCollisionModel extents='0.5 0.5 0.5'/>"
#define CAPSULE(ends) BODY(ends, "edges='0 1'", "<CapsuleCollisionModel defaultRadius='0.1'/>")

static void boxes_and_capsules_have_one_contact_a_pair(void **unused) {
    (void)unused;
    static const expectation rows[] = {
        {MIN, BOX("0 0 0"), BOX("0.2 1.3 0"), 1, 0.3},
        {DISCRETE, BOX("0 0 0"), SPHERE("0 0.7 0"), 1, -0.05},
        {LOCAL, CAPSULE("-1 0 0  1 0 0"), CAPSULE("0 0.5 -1  0 0.5 1"), 1, 0.3},
        {MIN, CAPSULE("-1 0.8 0  1 0.8 0"), BOX("0 0 0"), 1, 0.2},
        {NEW, FLOOR, BOX("1 0.6 1"), 1, 0.1},
        {MIN, FLOOR, BOX("1 0.6 1"), 0, 0},
        {NEW, X_AXIS, CAPSULE("1 0.3 -1  1 0.3 1"), 1, 0.2},
        {MIN, "<PlaneCollisionModel/>", POINT("0 0.2 0  1 -3 0  2 0.6 0"), 2, -3},
        {DISCRETE, "<RigidBody position='1 0.2 1'/><SphereCollisionModel radius='0.3'/>", FLOOR, 1,
         -0.1},
    };
    check_table(rows, GZ_COUNT(rows));
}

static void a_contact_has_the_order_and_id_that_sofa_gives_it(void **unused) {
    (void)unused;
    trial *self = detect(MIN, POINT("9 9 9  1 0.3 1"), FLOOR);
    const gz_contact_set *found = &self->world->found;
    assert_int_equal(found->touches.items[0].a, 1);
    assert_int_equal(found->contacts.items[0].id, 1);
    assert_vec3_near(found->contacts.items[0].normal, gz_v3(0, 1, 0), 1e-15);
    close_trial(self);

    /* The later model is first. Corner 1 of the other's triangle 0 follows its three corners. */
    self = detect(NEW, TRIANGLE("1 1 2  1 0.1 1  2 1 1"), FLOOR);
    assert_int_equal(self->world->found.touches.items[0].a, 1);
    assert_int_equal(self->world->found.contacts.items[0].id, 4);
    close_trial(self);

    self =
        detect(WITH("MinProximityIntersection", "useSurfaceNormals='1'"), POINT("1 -0.3 1"), FLOOR);
    assert_vec3_near(self->world->found.contacts.items[0].normal, gz_v3(0, 1, 0), 1e-15);
    close_trial(self);
}

/* A chain of five points that folds back, so that its ends are 0.2 apart. */
#define HAIRPIN(models)                                                                            \
    BODY("0 0 0  0.4 0 0  0.7 0.1 0  0.4 0.2 0  0 0.2 0", "edges='0 1  1 2  2 3  3 4'", models)

static void a_mesh_does_not_collide_with_its_own_neighbours(void **unused) {
    (void)unused;
    static const expectation rows[] = {
        /* Points 0 and 3, 0 and 4, 1 and 4. */
        {MIN, HAIRPIN("<PointCollisionModel selfCollision='1'/>"), "", 3, 0.2},
        /* The first line and the last. */
        {MIN, HAIRPIN("<LineCollisionModel selfCollision='1'/>"), "", 1, 0.2},
        /* Those two; each against the other's ends; and lines 1 and 2 against the far end. */
        {MIN,
         HAIRPIN("<LineCollisionModel selfCollision='1'/><PointCollisionModel selfCollision='1'/>"),
         "", 7, 0.2},
        {NEW,
         ROOF(
             "<TriangleCollisionModel selfCollision='1'/><PointCollisionModel selfCollision='1'/>"),
         "", 0, 0},
    };
    check_table(rows, GZ_COUNT(rows));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(discrete_intersection_needs_an_overlap),
        cmocka_unit_test(min_proximity_tests_the_insides_of_elements),
        cmocka_unit_test(new_proximity_gives_each_feature_to_one_triangle),
        cmocka_unit_test(local_min_distance_keeps_contacts_inside_their_cones),
        cmocka_unit_test(boxes_and_capsules_have_one_contact_a_pair),
        cmocka_unit_test(a_contact_has_the_order_and_id_that_sofa_gives_it),
        cmocka_unit_test(a_mesh_does_not_collide_with_its_own_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
