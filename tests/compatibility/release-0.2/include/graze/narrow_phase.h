/* The narrow-phase interface: two models in, the pairs of their elements that may touch out.
 *
 * A plugin's one duty is to report every pair of elements that are no farther apart than `reach`.
 * The host drops repeats and sorts, and the intersection method finds nothing in extras, so the
 * choice of narrow phase never changes a result. It is not asked about two models of one element
 * each, nor about those that the intersection method searches by itself. */
#ifndef GRAZE_NARROW_PHASE_H
#define GRAZE_NARROW_PHASE_H

#include <graze/world.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAZE_NARROW_PHASE_ID "graze.narrow_phase"
#define GRAZE_NARROW_PHASE_VERSION 1

typedef struct graze_narrow_pass {
    uint32_t size;
    uint32_t id_limit; /* Above every model's id, and small enough to size a table by. */
    const graze_host *host;
    /* All that its searches will be given, by rising id. They stand still until the next pass. */
    const graze_model *const *models;
    size_t count;
} graze_narrow_pass;

typedef struct graze_narrow_phase {
    uint32_t size;
    /* Makes what the searches read, such as a tree for each model. A step may have several passes.
     * May be null. */
    graze_status (*begin)(void *self, const graze_narrow_pass *pass);
    /* In each pair, `a` is an element of the first model and `b` of the second. If they are one
     * model, either way round will do, and no element is paired with itself. */
    void (*search)(const void *self, const graze_model *a, const graze_model *b, double reach,
                   graze_pair_sink *elements);
} graze_narrow_phase;

#define GRAZE_NARROW_PHASE_FINDER(finder, ...)                                                     \
    GRAZE_FINDER(finder, graze_narrow_phase, GRAZE_NARROW_PHASE_ID, GRAZE_NARROW_PHASE_VERSION,    \
                 __VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
