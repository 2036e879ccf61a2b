/* MeshROI: the points and elements inside a closed surface. */
#include "base/elementary.h"
#include "geometry/shape.h"
#include "graph/sofa_scene.h"
#include "region.h"
#include "winding.h"

typedef struct enclosure {
    region region;
    gz_mesh surface;
    gz_aabb bounds;
    winding_tree tree; /* While it is built. */
} enclosure;

static bool in_bounds(const enclosure *self, gz_vec3 point) {
    const gz_vec3 nearest = gz_min_each(gz_max_each(point, self->bounds.min), self->bounds.max);
    return gz_length_squared(gz_sub(point, nearest)) == 0;
}

static bool holds(const region *base, gz_vec3 point) {
    const enclosure *self = (const enclosure *)base;
    return in_bounds(self, point) && fabs(solid_angle_at(&self->tree, point)) > 2 * GZ_PI;
}

/* SOFA goes by the parity of a ray, which it aims 100 m past the nearer end of the bounds. */
static bool holds_in_sofa(const enclosure *self, gz_vec3 point) {
    const gz_vec3 low = gz_sub(self->bounds.min, point), high = gz_sub(self->bounds.max, point);
    const gz_vec3 past = gz_v3(100, 100, 100);
    const gz_vec3 aim =
        gz_length_squared(low) < gz_length_squared(high) ? gz_sub(low, past) : gz_add(high, past);
    return in_bounds(self, point) && count_crossings(&self->tree, point, gz_unit_or(aim, past)) % 2;
}

static void warn_of_disputed_points(const enclosure *self, const gz_component *component) {
    const graze_indices sides[2] = {self->region.out.points, self->region.in.points};
    for (int inside = 0; inside < 2; inside++) {
        for (size_t i = 0; i < sides[inside].count; i++) {
            const uint32_t point = sides[inside].values[i];
            if (holds_in_sofa(self, region_point(&self->region, point)) != inside) {
                gz_warn(
                    component,
                    "point %u is %s by its winding number; SOFA counts the triangles on a ray, and finds otherwise",
                    point, inside ? "inside" : "outside");
                return;
            }
        }
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    enclosure *self = instance;
    const bool first = !self->region.stride;
    const graze_indices corners = self->surface.triangles;
    if (!corners.count) {
        return gz_refuse(component, "it needs a surface: \"ROIposition\" and \"ROItriangles\"");
    }
    const graze_reals points = self->surface.points;
    GZ_TRY(check_corners(component, "ROItriangles", corners, points.count / 3));
    self->bounds = GZ_EMPTY_AABB;
    for (size_t i = 0; i < corners.count; i++) {
        self->bounds =
            gz_aabb_with(self->bounds, gz_load3(points.values + 3 * (size_t)corners.values[i]));
    }
    self->region.holds = holds;
    self->region.corners_suffice = true;
    GZ_TRY(find_region_input(&self->region, component));
    graze_status status = build_winding_tree(&self->tree, self->surface);
    status = status == GRAZE_OK ? apply_region(&self->region, engine) : status;
    if (status == GRAZE_OK && first && gz_sofa_could_run(component)) {
        warn_of_disputed_points(self, component);
    }
    free_winding_tree(&self->tree);
    return status;
}

static const graze_attribute attributes[] = {
    GZ_MESH_LIST(enclosure, surface, points, "ROIposition", NULL, GRAZE_REALS, 3, 0,
                 "The points of the surface."),
    GZ_MESH_LIST(enclosure, surface, triangles, "ROItriangles", NULL, GRAZE_INDICES, 3, 0,
                 "Its triangles, all facing outwards or all inwards."),
    REGION_ATTRIBUTES_WITH("false"),
    GZ_LACKING("computeMeshROI", "true"),
    GZ_INERT("ROIedges box"),
};

GZ_COMPONENT(mesh_region, enclosure, "MeshROI", NULL,
             "Selects the points and elements inside a closed surface.", attributes,
             .role = GZ_ROLE_SELECTION, .flags = GZ_ENGINE, .build = build);
