/* The benchmark's two jobs, as a C program would do them. Each returns its processor time. */
#include <graze/graze.h>

#include <stdlib.h>
#include <time.h>

double time_step(graze_simulation *simulation) {
    const clock_t start = clock();
    return graze_step(simulation, 1) == GRAZE_OK ? (double)(clock() - start) / CLOCKS_PER_SEC : -1;
}

double time_rays(graze_simulation *simulation, const double *origins, const double *vectors,
                 size_t count) {
    const clock_t start = clock();
    graze_hit *hits = malloc(count * sizeof *hits);
    const graze_status status = graze_cast_rays(simulation, origins, vectors, count, NULL, hits);
    free(hits);
    return status == GRAZE_OK ? (double)(clock() - start) / CLOCKS_PER_SEC : -1;
}
