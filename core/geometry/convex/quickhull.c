/* Calls qhull (Barber, Dobkin and Huhdanpaa, 1996) so that it neither prints nor exits. */
#include "geometry/convex/quickhull.h"

#include <libqhull_r/libqhull_r.h>

static graze_status read_triangles(qhT *qh, gz_arena *arena, gz_hull_triangle **triangles,
                                   uint32_t *count) {
    uint32_t *number = GZ_NEW(arena, uint32_t, qh->facet_id);
    *triangles = GZ_NEW(arena, gz_hull_triangle, (size_t)qh->num_facets);
    GZ_NEED(number && *triangles);
    *count = 0;
    for (const facetT *facet = qh->facet_list; facet->next; facet = facet->next) {
        number[facet->id] = (*count)++;
    }
    for (const facetT *facet = qh->facet_list; facet->next; facet = facet->next) {
        gz_hull_triangle *triangle = &(*triangles)[number[facet->id]];
        for (int k = 0; k < 3; k++) {
            const vertexT *vertex = facet->vertices->e[k].p;
            const facetT *neighbour = facet->neighbors->e[k].p;
            triangle->corners[k] = (uint32_t)qh_pointid(qh, vertex->point);
            triangle->neighbours[k] = number[neighbour->id];
        }
    }
    return GRAZE_OK;
}

static graze_status run(qhT *qh, FILE *sink, char *options, gz_arena *arena, double *points,
                        size_t count, gz_hull_triangle **triangles, uint32_t *triangle_count) {
    qh_zero(qh, sink);
    const int code = qh_new_qhull(qh, 3, (int)count, points, False, options, NULL, sink);
    graze_status status = code == qh_ERRmem ? GRAZE_OUT_OF_MEMORY : GRAZE_BAD_INPUT;
    if (code == qh_ERRnone) {
        status = read_triangles(qh, arena, triangles, triangle_count);
    }
    int blocks_left = 0, bytes_left = 0;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &blocks_left, &bytes_left);
    return status;
}

static ssize_t discard(void *cookie, const char *text, size_t size) {
    (void)cookie;
    (void)text;
    return (ssize_t)size;
}

graze_status gz_quickhull(gz_arena *arena, double *points, size_t count,
                          gz_hull_triangle **triangles, uint32_t *triangle_count) {
    qhT *qh = GZ_NEW(arena, qhT, 1);
    GZ_NEED(qh);
    FILE *sink = fopencookie(NULL, "w", (cookie_io_functions_t){.write = discard});
    GZ_NEED(sink);
    /* Where merging facets fails, a joggle with qhull's fixed seed cannot. */
    char merged[] = "qhull Qt Pp", joggled[] = "qhull QJ Pp";
    graze_status status = run(qh, sink, merged, arena, points, count, triangles, triangle_count);
    if (status == GRAZE_BAD_INPUT) {
        status = run(qh, sink, joggled, arena, points, count, triangles, triangle_count);
    }
    fclose(sink);
    return status;
}
