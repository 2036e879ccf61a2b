/* The interface of an intersection method: pairs of elements in, contacts out.
 *
 * Methods form a chain, in document order, that ends in the scene's own, such as
 * ConvexIntersection. Two models go to the first that has a test for them, so a plugin may serve
 * just one pair of shapes. Its one duty is to give the contacts of each pair of elements as a
 * function of that pair alone. The host finds the candidates, spreads them over threads and sorts
 * the contacts. Queries and continuous detection go by the shapes, and ask no method. */
#ifndef GRAZE_INTERSECTION_H
#define GRAZE_INTERSECTION_H

#include <graze/world.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAZE_INTERSECTION_ID "graze.intersection"
#define GRAZE_INTERSECTION_VERSION 1

/* It never grows. */
typedef struct graze_contact_point {
    graze_vec3 on_a, on_b; /* On the two surfaces: on_b = on_a + distance * normal. */
    graze_vec3 normal;     /* Unit, from a to b. */
    double distance;       /* Negative in overlap, and at most the reach. */
    uint32_t element_a, element_b;
    uint32_t id;       /* Tells apart two models' contacts, and stays with one from step to step. */
    uint32_t reserved; /* 0 */
} graze_contact_point;

/* As a graze_pair_sink, it needs no error path. */
typedef struct graze_contact_sink graze_contact_sink;
struct graze_contact_sink {
    graze_contact_point *next, *limit;
    void (*grow)(graze_contact_sink *sink); /* Moves both, so that one contact or more fits. */
};

static inline void graze_contact_sink_append(graze_contact_sink *sink,
                                             const graze_contact_point *contact) {
    if (sink->next == sink->limit) {
        sink->grow(sink);
    }
    *sink->next++ = *contact;
}

enum {
    GRAZE_MANIFOLD_ROOM = 4
};

/* Some pairs of elements of two models. The rest come in other calls, and all in any order. If `a`
 * is `b`, each has its lower element first, and neighbours along the mesh are among them. */
typedef struct graze_candidates {
    uint32_t size;
    const graze_model *a, *b;
    const graze_pair *elements;
    size_t count;
    double
        reach;   /* The widest gap that gives a contact, with all that they may move in the step. */
    double rest; /* The gap at which the response will hold them. */
    /* The host's exact test of any two elements but two planes. Returns how many contacts it wrote.
     */
    uint32_t (*manifold)(const graze_model *a, const graze_model *b, graze_pair elements,
                         double reach, graze_contact_point contacts[GRAZE_MANIFOLD_ROOM]);
} graze_candidates;

/* What `order` returns. */
enum {
    GRAZE_NO_TEST = 0, /* The next method of the chain is asked. */
    GRAZE_AS_GIVEN = 1,
    GRAZE_SWAPPED = 2, /* `test` is to get the second model as its `a`. */
};

/* What `needs` returns: a bit for each of these fields of graze_model. */
enum {
    GRAZE_NEEDS_OWNERS = 1,
    GRAZE_NEEDS_NEIGHBOURS = 2,
    GRAZE_NEEDS_FANS = 4,
    GRAZE_NEEDS_WINGS = 8,
};

/* An intersection method's traits. */
enum {
    /* It ends the chain, as the scene's own method: two models that it has no test for never touch.
     * The scene's distances are its attributes "alarmDistance" and "contactDistance", of one real
     * each; 0 if it lacks one. */
    GRAZE_INTERSECTION_LAST = 1,
};

typedef struct graze_intersection {
    uint32_t size;
    uint32_t traits;
    /* Asked often, with the lower id first or one model twice. The answer must not change while
     * both live, and whether there is a test must not depend on which comes first. */
    uint32_t (*order)(const void *self, const graze_model *a, const graze_model *b);
    void (*test)(const void *self, const graze_candidates *candidates,
                 graze_contact_sink *contacts);
    /* Asked for each model of points, lines or triangles. May be null. */
    uint32_t (*needs)(const void *self, const graze_model *model);
} graze_intersection;

#define GRAZE_INTERSECTION_FINDER(finder, ...)                                                     \
    GRAZE_FINDER(finder, graze_intersection, GRAZE_INTERSECTION_ID, GRAZE_INTERSECTION_VERSION,    \
                 __VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
