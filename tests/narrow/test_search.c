/* BVHNarrowPhase gives the contacts of testing every pair of elements, however it searches. */
#include "brute_force.h"
#include "random_shapes.h"

#define MESH_MODELS                                                                                \
    "<TriangleCollisionModel selfCollision='1'/><LineCollisionModel selfCollision='1'/>"           \
    "<PointCollisionModel selfCollision='1' contactDistance='0.01'/>"
#define GRID "<RegularGridTopology n='9 1 9' min='-1 0 -1' max='1 0 1'/><MechanicalObject/>"
#define PYRAMID                                                                                    \
    "<TriangleCollisionModel position='0 1 0  -1 0 -1  1 0 -1  0 0 1' "                            \
    "triangles='0 1 2  0 2 3  0 3 1  1 3 2'/>"

/* Deforming and rigid meshes, spheres of one size and of several, and lone shapes. */
static const char *const objects =
    "<Node name='a'>" GRID MESH_MODELS "</Node>"
    "<Node name='b'>" GRID MESH_MODELS "</Node>"
    "<Node name='c'>" GRID "<SphereCollisionModel radius='0.05' selfCollision='1'/></Node>"
    "<Node name='d'>" GRID "<SphereCollisionModel radius='0.02' listRadius='0.3 0.2'/></Node>"
    "<Node><RigidBody position='0.1 0 0' rotation='10 20 30' mass='1'/>" PYRAMID "</Node>"
    "<Node><RigidBody position='0 -0.2 0.3' rotation='50 0 70' mass='1'/>" PYRAMID "</Node>"
    "<Node><RigidBody rotation='0 30 40'/><OBBCollisionModel extents='0.8 0.05 0.1'/></Node>"
    "<Node><SphereCollisionModel center='0.5 0 0.5' radius='0.3'/></Node>"
    "<Node><PlaneCollisionModel normal='1 2 0' d='-0.4'/></Node>";

static trial *load_objects(const char *stages, uint32_t threads) {
    trial *self = open_trial();
    self->context->threads = threads;
    assert_ok(
        try_scene(self, format_text("<Node><CollisionPipeline/>%s%s</Node>", stages, objects)));
    return self;
}

/* The larger the `roughness`, the less a tree from the last shape suits the new one. */
static void reshape(trial *self, uint64_t seed, double roughness) {
    for (const char *name = "abcd"; *name; name++) {
        gz_state *state = state_in(self, format_text("/%c", *name));
        const gz_pose pose = random_pose(&seed, 0.1);
        for (size_t i = 0; i < state->size; i++) {
            const gz_vec3 point =
                gz_add(gz_load3(state->rest + 3 * i), random_point(&seed, roughness));
            gz_store3(state->x + 3 * i, gz_to_world(pose, point));
        }
        state->asleep = false;
    }
    assert_ok(gz_simulation_detect(self->simulation));
}

static void check_method(const char *method) {
    static const char *const searches[] = {
        "<BVHNarrowPhase/>",
        "<BVHNarrowPhase boundingVolume='obb'/>",
        "<BVHNarrowPhase boundingVolume='sphere'/>",
        "<DirectSAP/>",
        "<THMPGSpatialHashing/>",
    };
    static const double roughness[] = {0.05, 0.5};
    gz_contacts expected[GZ_COUNT(roughness)];
    for (uint32_t i = 0; i < GZ_COUNT(searches); i++) {
        trial *self = load_objects(format_text("%s%s", method, searches[i]), 1 + 2 * (i % 2));
        for (size_t shape = 0; shape < GZ_COUNT(roughness); shape++) {
            reshape(self, shape + 1, roughness[shape]);
            if (i == 0) {
                expected[shape] = contacts_by_brute_force(&self->simulation->engine);
                assert_true(expected[shape].count > 100);
            }
            const gz_contacts *found = &self->world->found.contacts;
            assert_int_equal(found->count, expected[shape].count);
            assert_memory_equal(found->items, expected[shape].items,
                                found->count * sizeof *found->items);
        }
        close_trial(self);
    }
    for (size_t shape = 0; shape < GZ_COUNT(roughness); shape++) {
        gz_array_free(&expected[shape]);
    }
}

static void every_search_gives_the_contacts_of_brute_force(void **unused) {
    (void)unused;
    check_method("<DiscreteIntersection/>");
    check_method("<MinProximityIntersection alarmDistance='0.1' contactDistance='0.05'/>");
    check_method(
        "<NewProximityIntersection alarmDistance='0.1' contactDistance='0' useLineLine='1'/>");
    check_method("<LocalMinDistance alarmDistance='0.2' contactDistance='0.05'/>");
    check_method("<ConvexIntersection/>");
}

/* Two sheets alone are one large pair, which threads share in slices. */
static void a_sliced_pair_has_the_same_bits_everywhere(void **unused) {
    (void)unused;
    same_bits_everywhere(
        "<Node dt='0.005'><CollisionPipeline/>"
        "<NewProximityIntersection alarmDistance='0.1' contactDistance='0.06'/>"
        "<CollisionResponse response='PenalityContactForceField'/><Node>"
        "<RegularGridTopology n='20 1 20' min='-1 0 -1' max='1 0 1'/><MechanicalObject/>"
        "<TriangleCollisionModel simulated='0' moving='0' contactStiffness='0.1'/></Node>"
        "<Node><EulerImplicitSolver/><CGLinearSolver/>"
        "<RegularGridTopology n='19 1 18' min='-1 0.05 -1' max='1 0.05 1'/>"
        "<MechanicalObject/><UniformMass totalMass='1'/>"
        "<TriangleCollisionModel contactStiffness='0.1'/></Node></Node>",
        4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_search_gives_the_contacts_of_brute_force),
        cmocka_unit_test(a_sliced_pair_has_the_same_bits_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
