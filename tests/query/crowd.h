/* A seeded scene with every kind of model, and seeded probes. */
#pragma once

#include "support/shapes.h"
#include "world/element.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CROWD_NODES = 48
};

static inline void put_numbers(FILE *out, const char *name, uint64_t *seed, int count, double low,
                               double high) {
    fprintf(out, " %s='", name);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%.6f ", random_between(seed, low, high));
    }
    fputs("'", out);
}

/* A closed ring about `center`; with a `gap` it lacks a triangle. */
static inline void put_ring(FILE *out, gz_vec3 center, bool gap, const char *before_triangles) {
    enum {
        RINGS = 9,
        SIDES = 5
    };
    fputs(" position='", out);
    for (int i = 0; i < RINGS * SIDES; i++) {
        const int ring = i / SIDES;
        const double along = 2 * M_PI * ring / RINGS, around = 2 * M_PI * (i % SIDES) / SIDES;
        const double radius = 0.9 + 0.6 * cos(around);
        fprintf(out, "%.6f %.6f %.6f ", center.x + radius * cos(along),
                center.y + 0.6 * sin(around), center.z + radius * sin(along));
    }
    fprintf(out, "'%s triangles='", before_triangles);
    for (int i = 0; i < RINGS * SIDES; i++) {
        const int b = i - i % SIDES + (i + 1) % SIDES;
        const int c = (b + SIDES) % (RINGS * SIDES), d = (i + SIDES) % (RINGS * SIDES);
        fprintf(out, "%d %d %d ", i, b, c);
        if (i || !gap) {
            fprintf(out, "%d %d %d ", i, c, d);
        }
    }
    fputs("'/>", out);
}

static inline void put_deforming(FILE *out, uint64_t *seed, int kind) {
    static const char *const models[] = {
        "TriangleCollisionModel", "SphereCollisionModel radius='0.1'",
        "CapsuleCollisionModel radius='0.05'", "LineCollisionModel", "PointCollisionModel"};
    fputs("<EulerExplicitSolver/><MechanicalObject", out);
    put_numbers(out, "velocity", seed, 3 * 45, -1, 1);
    put_ring(out, random_vec3(seed, -4, 4), false, "/><MeshTopology");
    fprintf(out, "<UniformMass totalMass='1'/><%s/>", models[kind]);
}

static inline void put_rigid(FILE *out, uint64_t *seed, int kind, bool still) {
    static const struct {
        const char *tag, *name;
        int count;
    } solids[] = {{"Sphere", "radius", 1},
                  {"OBB", "extents", 3},
                  {"Capsule", "radius", 1},
                  {"Cylinder", "radius", 1},
                  {"Ellipsoid", "radii", 3}};
    fputs(still ? "<RigidBody motion='static'"
                : "<RigidBody motion='kinematic' velocity='1 0 2' angularVelocity='3 1 0'",
          out);
    put_numbers(out, "position", seed, 3, -4, 4);
    put_numbers(out, "rotation", seed, 3, 0, 360);
    if (kind < 5) {
        fprintf(out, "/><%sCollisionModel", solids[kind].tag);
        put_numbers(out, solids[kind].name, seed, solids[kind].count, 0.1, 0.8);
        put_numbers(out, "center", seed, 3, -0.3, 0.3);
        fputs("/>", out);
    } else if (kind < 7) { /* The second is flat, and so has no closed form. */
        fputs("/><ConvexHullCollisionModel", out);
        put_numbers(out, "points", seed, kind == 5 ? 36 : 9, 0, 1.5);
        fputs("/>", out);
    } else {
        fputs("/><TriangleCollisionModel", out);
        put_ring(out, gz_v3(0.2, 0, 0), kind == 8, "");
    }
}

static inline bool is_closed(const gz_model *model) {
    return model->kind == GZ_TRIANGLE && model->element_count == 90;
}

/* Nodes /a/n0 to /a/n23 and /b/n24 to /b/n47, a floor, and a wall far larger than the rest. */
static inline const char *crowd_scene(uint64_t seed) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs("<Node dt='0.02' gravity='0 0 0'><Node name='a'>", out);
    for (int i = 0; i < CROWD_NODES; i++) {
        fprintf(out, "%s<Node name='n%d'>", i == CROWD_NODES / 2 ? "</Node><Node name='b'>" : "",
                i);
        if (i % 14 < 9) {
            put_rigid(out, &seed, i % 14, i % 3 == 0);
        } else {
            put_deforming(out, &seed, i % 14 - 9);
        }
        fputs("</Node>\n", out);
    }
    fputs("</Node><Node name='floor'><PlaneCollisionModel normal='0.1 1 0' d='-4.5'/></Node>"
          "<Node name='wall'><OBBCollisionModel extents='1 900 900' center='6 0 0'/></Node></Node>",
          out);
    fclose(out);
    const char *kept = format_text("%s", text);
    free(text);
    return kept;
}

/* The probe, and the same shape for the reference. */
static inline graze_probe random_probe(uint64_t *seed, gz_arena *arena, uint32_t round,
                                       gz_convex *placed) {
    const gz_vec3 size = random_vec3(seed, 0.02, round % 5 ? 0.2 : 0.7);
    gz_shape shape = {.kind = GZ_SPHERE + round % 6, .size = size};
    graze_probe probe = {.kind = round % 6, .sizes = {size.x, size.y, size.z}};
    if (shape.kind == GZ_HULL) {
        double *points = GZ_NEW(arena, double, 24);
        for (int i = 0; i < 24; i++) {
            points[i] = random_between(seed, 0.2, 0.6);
        }
        assert_ok(gz_hull_build(arena, probe.points = points, probe.point_count = 8, &shape.hull));
    }
    const gz_pose pose = {random_vec3(seed, -5, 5), random_rotation(seed)};
    gz_store_pose(probe.pose, pose);
    *placed = gz_place_shape(&shape, pose);
    return probe;
}
