/* SOFA's intersection methods: their attributes, and the test that each has for two elements. */
#include "method.h"

static void set_point_tests(method *self, element_test for_points, element_test for_lines,
                            element_test for_triangles) {
    self->tests[GZ_POINT][GZ_POINT] = self->tests[GZ_SPHERE][GZ_POINT] = (uint8_t)for_points;
    self->tests[GZ_LINE][GZ_POINT] = self->tests[GZ_LINE][GZ_SPHERE] = (uint8_t)for_lines;
    self->tests[GZ_TRIANGLE][GZ_POINT] = self->tests[GZ_TRIANGLE][GZ_SPHERE] =
        (uint8_t)for_triangles;
}

/* Both limits are SOFA's own for each method: they decide which contacts a scene gets. */
static void set_line_test(method *self, double parallel_limit, double end_margin) {
    self->tests[GZ_LINE][GZ_LINE] = INSIDE_LINE_LINE;
    self->parallel_limit = parallel_limit;
    self->end_margin = end_margin;
}

static void expect_models(const gz_intersection *stage, uint32_t soon, uint32_t later) {
    (void)later;
    const gz_model *model = gz_model_at(&((const method *)stage)->engine->world, soon);
    __builtin_prefetch(model->shapes);
    if (model->state) {
        __builtin_prefetch(&model->state->x);
        __builtin_prefetch(&model->state->kind);
    }
}

/* Whether the node has a model of this kind with all of these flags. */
static bool node_has(const gz_node *node, gz_shape_kind kind, uint32_t flags) {
    for (const gz_component *at = gz_peek(node, GZ_ROLE_MODEL, GZ_IN_NODE); at; at = at->next) {
        const gz_model *model =
            at->builder && at->builder->role == GZ_ROLE_MODEL ? at->product : NULL;
        if (model && model->kind == kind && (model->flags & flags) == flags) {
            return true;
        }
    }
    return false;
}

static point_context context_of(const method *self, const gz_node *node) {
    point_context found = {.beside_faces = node_has(node, GZ_LINE, GZ_MODEL_SELF_COLLISION) ||
                                           node_has(node, GZ_TRIANGLE, GZ_MODEL_SELF_COLLISION)};
    for (; node && self->cones.on && !found.has_cones; node = node->parent) {
        found.has_cones = node_has(node, GZ_LINE, 0);
    }
    return found;
}

static graze_status prepare_model(gz_intersection *stage, gz_index *index, const gz_model *model) {
    method *self = (method *)stage;
    unsigned parts = model->flags & GZ_MODEL_SELF_COLLISION ? GZ_NEIGHBOURS : 0;
    if (model->kind == GZ_POINT) {
        GZ_NEED(gz_array_resize(&self->points, index->slots.count));
        self->points.items[model->index] = context_of(self, model->source->node);
        parts |= self->points.items[model->index].has_cones ? GZ_NEIGHBOURS | GZ_FANS : 0;
    } else if (model->kind == GZ_LINE) {
        parts |= self->cones.on ? GZ_WINGS : 0;
    } else {
        parts = model->kind == GZ_TRIANGLE && self->kind == NEW_PROXIMITY ? GZ_OWNERS : 0;
    }
    gz_indexed_mesh *mesh = gz_index_mesh(index, model->index);
    return parts && mesh ? gz_adjacency_require(&mesh->adjacency, model, parts) : GRAZE_OK;
}

static method *start(void *instance, gz_component *component, gz_engine *engine, method_kind kind) {
    method *self = instance;
    self->kind = kind;
    self->engine = engine;
    self->simd = engine->runtime.simd;
    self->tests[GZ_SPHERE][GZ_SPHERE] = POINT_POINT;
    self->stage.prepare_model = prepare_model;
    self->stage.order = order_models;
    self->stage.test = test_elements;
    self->stage.expect = expect_models;
    component->product = &self->stage;
    return self;
}

static graze_status build_discrete(void *instance, gz_component *component, gz_engine *engine) {
    start(instance, component, engine, DISCRETE)->tests[GZ_TRIANGLE][GZ_LINE] = PIERCED_TRIANGLE;
    return GRAZE_OK;
}

static graze_status build_min(void *instance, gz_component *component, gz_engine *engine) {
    method *self = start(instance, component, engine, MIN_PROXIMITY);
    if (self->sphere_triangle) {
        set_point_tests(self, POINT_POINT, INSIDE_LINE_POINT, INSIDE_TRIANGLE_POINT);
    }
    if (self->line_line) {
        set_line_test(self, 1e-15, 1e-6);
    }
    self->tests[GZ_POINT][GZ_POINT] = self->point_point ? POINT_POINT : NO_TEST;
    self->tests[GZ_LINE][GZ_POINT] = self->line_point ? LINE_POINT : NO_TEST;
    self->tests[GZ_TRIANGLE][GZ_POINT] = INSIDE_TRIANGLE_POINT;
    return GRAZE_OK;
}

static graze_status build_new(void *instance, gz_component *component, gz_engine *engine) {
    method *self = start(instance, component, engine, NEW_PROXIMITY);
    set_point_tests(self, POINT_POINT, LINE_POINT, OWNED_TRIANGLE_POINT);
    set_line_test(self, 1e-12, 1e-6);
    self->tests[GZ_TRIANGLE][GZ_LINE] = OWNED_TRIANGLE_LINE;
    self->tests[GZ_TRIANGLE][GZ_TRIANGLE] = OWNED_TRIANGLE_TRIANGLE;
    return GRAZE_OK;
}

static graze_status build_local(void *instance, gz_component *component, gz_engine *engine) {
    method *self = start(instance, component, engine, LOCAL_MIN_DISTANCE);
    set_point_tests(self, POINT_POINT, INSIDE_LINE_POINT, INSIDE_TRIANGLE_POINT);
    set_line_test(self, 1e-30, 1e-15);
    self->cones.on &= !self->external_filters;
    return GRAZE_OK;
}

static void release(void *instance) {
    gz_array_free(&((method *)instance)->points);
}

#define DISTANCES                                                                                  \
    GRAZE_ATTRIBUTE(method, stage.alarm_distance, "alarmDistance", GRAZE_REAL, "1",                \
                    "Surfaces nearer than this have a contact.", .unit = "m",                      \
                    .flags = GRAZE_NOT_NEGATIVE),                                                  \
        GRAZE_ATTRIBUTE(method, stage.contact_distance, "contactDistance", GRAZE_REAL, "0.5",      \
                        "The gap that the response keeps between surfaces.", .unit = "m")

static const graze_attribute discrete_attributes[] = {
    GZ_INERT("alarmDistance contactDistance"),
};

static const graze_attribute min_attributes[] = {
    DISTANCES,
    GRAZE_ATTRIBUTE(method, sphere_triangle, "useSphereTriangle", GRAZE_BOOL, "1",
                    "Test spheres against points, lines and triangles."),
    GRAZE_ATTRIBUTE(method, point_point, "usePointPoint", GRAZE_BOOL, "1",
                    "Test points against points."),
    GRAZE_ATTRIBUTE(method, line_point, "useLinePoint", GRAZE_BOOL, "1",
                    "Test lines against points."),
    GRAZE_ATTRIBUTE(method, line_line, "useLineLine", GRAZE_BOOL, "1", "Test lines against lines."),
    GRAZE_ATTRIBUTE(method, surface_normals, "useSurfaceNormals", GRAZE_BOOL, "0",
                    "Give a point's contact with a triangle that triangle's normal."),
};

static const graze_attribute new_attributes[] = {
    DISTANCES,
    GRAZE_ATTRIBUTE(method, line_line, "useLineLine", GRAZE_BOOL, "0",
                    "Also test a triangle's edges against lines and other triangles' edges."),
};

static const graze_attribute local_attributes[] = {
    DISTANCES,
    GRAZE_ATTRIBUTE(method, cones.on, "filterIntersection", GRAZE_BOOL, "1",
                    "Keep only the contacts where the distance is locally least."),
    GRAZE_ATTRIBUTE(method, cones.angle, "angleCone", GRAZE_REAL, "0",
                    "Widens every point's and line's cone of directions by this cosine."),
    GRAZE_ATTRIBUTE(method, cones.factor, "coneFactor", GRAZE_REAL, "0.5",
                    "Widens a cone in proportion to the surface's curvature there."),
    GRAZE_ATTRIBUTE(method, external_filters, "useLMDFilters", GRAZE_BOOL, "0",
                    "Turns the filter off, as it does in SOFA."),
};

GZ_COMPONENT(discrete, method, "DiscreteIntersection", NULL,
             "Contacts between spheres that overlap, and where a line pierces a triangle.",
             discrete_attributes, .role = GZ_ROLE_INTERSECTION, .build = build_discrete,
             .release = release);
GZ_COMPONENT(min_proximity, method, "MinProximityIntersection", NULL,
             "Contacts between nearby points, lines, triangles and spheres.", min_attributes,
             .role = GZ_ROLE_INTERSECTION, .build = build_min, .release = release,
             .changeable = "alarmDistance contactDistance useSurfaceNormals");
GZ_COMPONENT(new_proximity, method, "NewProximityIntersection", NULL,
             "Contacts between nearby elements, for meshes that have triangles alone.",
             new_attributes, .role = GZ_ROLE_INTERSECTION, .build = build_new, .release = release,
             .changeable = "alarmDistance contactDistance");
GZ_COMPONENT(local_min_distance, method, "LocalMinDistance", NULL,
             "Contacts where the distance is locally least: few enough for a constraint solver.",
             local_attributes, .role = GZ_ROLE_INTERSECTION, .build = build_local,
             .release = release,
             .changeable = "alarmDistance contactDistance angleCone coneFactor");

GRAZE_PLUGIN(&discrete, &min_proximity, &new_proximity, &local_min_distance);
