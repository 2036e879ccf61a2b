/* MeshROI: the points and elements inside a closed surface. */
#include "base/elementary.h"
#include "geometry/shape.h"
#include "region.h"
#include "winding.h"

typedef struct enclosure {
    region region;
    gz_mesh surface;
    gz_aabb bounds;
    winding_tree tree; /* While it is built. */
} enclosure;

static bool holds(const region *base, gz_vec3 point) {
    const enclosure *self = (const enclosure *)base;
    const gz_vec3 nearest = gz_min_each(gz_max_each(point, self->bounds.min), self->bounds.max);
    if (gz_length_squared(gz_sub(point, nearest)) > 0) {
        return false;
    }
    return fabs(solid_angle_at(&self->tree, point)) > 2 * GZ_PI;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    enclosure *self = instance;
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
