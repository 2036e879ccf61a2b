/* embree_rays WORLD RAYS casts one ray at a time on one thread, in Embree's watertight mode. Prints
 * the mean time in nanoseconds, and then each fraction.
 *
 * WORLD is an OBJ file of triangles, or lines of "s X Y Z R" for Embree's own spheres. */
#include <embree4/rtcore.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_ITEMS = 1 << 20
};

static float points[MOST_ITEMS][4], rays[MOST_ITEMS][6], fractions[MOST_ITEMS];
static unsigned triangles[MOST_ITEMS][3];

static RTCScene read_world(FILE *file) {
    size_t point_count = 0, triangle_count = 0;
    for (char line[256]; point_count < MOST_ITEMS && triangle_count < MOST_ITEMS &&
                         fgets(line, sizeof line, file);) {
        char *rest = line + 1;
        for (int k = 0; k < 3 && line[0] == 'f'; k++) {
            triangles[triangle_count][k] = (unsigned)strtoul(rest, &rest, 10) - 1;
        }
        for (int k = 0; k < 4 && line[0] != 'f'; k++) {
            points[point_count][k] = strtof(rest, &rest);
        }
        ++*(line[0] == 'f' ? &triangle_count : &point_count);
    }
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, triangle_count ? RTC_GEOMETRY_TYPE_TRIANGLE
                                                                 : RTC_GEOMETRY_TYPE_SPHERE_POINT);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                               triangle_count ? RTC_FORMAT_FLOAT3 : RTC_FORMAT_FLOAT4, points, 0,
                               sizeof *points, point_count);
    if (triangle_count) {
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles,
                                   0, sizeof *triangles, triangle_count);
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(scene);
    return scene;
}

static size_t read_rays(FILE *file) {
    size_t count = 0;
    for (char line[256]; count < MOST_ITEMS && fgets(line, sizeof line, file); count++) {
        char *rest = line + sizeof "ray";
        for (int k = 0; k < 6; k++) {
            rays[count][k] = strtof(rest, &rest);
        }
    }
    return count;
}

int main(int argc, char **argv) {
    FILE *world = argc == 3 ? fopen(argv[1], "r") : NULL,
         *lines = world ? fopen(argv[2], "r") : NULL;
    if (!lines) {
        fputs("usage: embree_rays WORLD RAYS\n", stderr);
        return 2;
    }
    RTCScene scene = read_world(world);
    const size_t count = read_rays(lines);
    const clock_t start = clock();
    for (size_t i = 0; i < count; i++) {
        const float *ray = rays[i];
        struct RTCRayHit query = {.ray = {.org_x = ray[0],
                                          .org_y = ray[1],
                                          .org_z = ray[2],
                                          .dir_x = ray[3],
                                          .dir_y = ray[4],
                                          .dir_z = ray[5],
                                          .tfar = 1,
                                          .mask = ~0U},
                                  .hit.geomID = RTC_INVALID_GEOMETRY_ID};
        rtcIntersect1(scene, &query, NULL);
        fractions[i] = query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : query.ray.tfar;
    }
    printf("%g\n", 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / (double)count);
    for (size_t i = 0; i < count; i++) {
        printf("%.9g\n", fractions[i]);
    }
    return 0;
}
