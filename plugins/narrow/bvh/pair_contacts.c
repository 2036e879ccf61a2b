/* Streams the candidates of each pair of models through the intersection method. */
#include "pair_contacts.h"

enum {
    LOOK_AHEAD = 8,         /* Pairs ahead whose models are fetched into the cache. */
    WHOLE_CANDIDATES = 480, /* About what a test of whole models costs. */
};

typedef struct ordered_pair {
    const gz_model *a, *b; /* Null if the method has no test for them. */
} ordered_pair;

static inline ordered_pair order_pair(const pass_input *input, graze_pair pair) {
    const gz_model *a = gz_model_at(input->world, pair.a), *b = gz_model_at(input->world, pair.b);
    const gz_pair_order order = input->method->order(input->method, a, b);
    return order == GZ_NO_TEST   ? (ordered_pair){0}
           : order == GZ_SWAPPED ? (ordered_pair){b, a}
                                 : (ordered_pair){a, b};
}

typedef struct testing {
    const gz_intersection *method;
    const gz_model *a, *b;
    gz_contacts *contacts;
    size_t *candidates;
} testing;

static bool test_candidates(void *context, const gz_element_pair *candidates, size_t count) {
    const testing *self = context;
    *self->candidates += count;
    return self->method->test(self->method, self->a, self->b, candidates, count, self->contacts);
}

bool collide_slice(const pass_input *input, size_t index, uint32_t slice, uint32_t slices,
                   workspace *scratch, gz_contacts *unsorted) {
    const ordered_pair pair = order_pair(input, input->pairs[index]);
    if (!pair.a) {
        return true;
    }
    testing tests = {input->method, pair.a, pair.b, unsorted, &scratch->candidates};
    gz_tree_search search = {.reach = gz_reach(input->method, pair.a, pair.b),
                             .slice = slice,
                             .slices = slices,
                             .visit = test_candidates,
                             .context = &tests};
    if (input->guest) {
        return search_as_guest(input->guest, pair.a, pair.b, &search, scratch);
    }
    if (element_pass_covers(input->elements, pair.a, pair.b)) {
        search.swapped = pair.a->index > pair.b->index;
        return element_pass_visit(input->elements, index, &search);
    }
    return gz_index_find_pairs(input->index, pair.a, pair.b, search);
}

/* Claims the contacts from `first` on for this pair. */
static inline bool add_touch(gz_contact_set *found, ordered_pair pair, size_t first) {
    const size_t end = found->contacts.count;
    return end == first ||
           (end <= UINT32_MAX &&
            gz_array_push(&found->touches, (gz_touch){pair.a->index, pair.b->index, (uint32_t)first,
                                                      (uint32_t)(end - first)}));
}

/* Appends the unsorted contacts by element_a, then element_b; ties keep their order. */
static bool append_in_order(gz_contacts *sorted, uint32_t elements_b, workspace *scratch) {
    const gz_contact *found = scratch->unsorted.items;
    const size_t count = scratch->unsorted.count;
    if (count > UINT32_MAX || !gz_array_reserve(&scratch->keys, 2 * count) ||
        !gz_array_reserve(sorted, sorted->count + count)) {
        return false;
    }
    gz_keyed *keys = scratch->keys.items;
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = (gz_keyed){(uint64_t)found[i].element_a * elements_b + found[i].element_b, i};
    }
    gz_sort_by_key(keys, keys + count, count);
    for (size_t i = 0; i < count; i++) {
        sorted->items[sorted->count++] = found[keys[i].index];
    }
    return true;
}

bool conclude_pair(const pass_input *input, size_t index, workspace *scratch,
                   gz_contact_set *found) {
    const ordered_pair pair =
        scratch->unsorted.count ? order_pair(input, input->pairs[index]) : (ordered_pair){0};
    if (!pair.a) {
        return true;
    }
    const gz_intersection *method = input->method;
    gz_contacts *contacts = &found->contacts;
    const size_t first = contacts->count;
    if (!append_in_order(contacts, pair.b->element_count, scratch)) {
        return false;
    }
    if (method->thin) {
        contacts->count = first + method->thin(method, pair.a, pair.b, contacts->items + first,
                                               contacts->count - first);
    }
    return add_touch(found, pair, first);
}

static bool collide_lone_elements(const pass_input *input, graze_pair slots,
                                  gz_contact_set *found) {
    static const gz_element_pair only = {0, 0};
    const ordered_pair pair = order_pair(input, slots);
    const size_t first = found->contacts.count;
    return pair.a == pair.b ||
           (input->method->test(input->method, pair.a, pair.b, &only, 1, &found->contacts) &&
            add_touch(found, pair, first));
}

static void fetch_ahead(const pass_input *input, size_t index) {
    const uint32_t later = input->pairs[index + LOOK_AHEAD].b;
    __builtin_prefetch(gz_model_at(input->world, later));
    if (input->method->expect) {
        input->method->expect(input->method, input->pairs[index + LOOK_AHEAD / 2].b, later);
    }
}

bool collide_pairs(const pass_input *input, size_t first, size_t count, workspace *scratch,
                   gz_contact_set *found) {
    const size_t end = first + count;
    bool done = true;
    for (size_t i = first; i < end && done; i++) {
        const graze_pair pair = input->pairs[i];
        if (i + LOOK_AHEAD < end) {
            fetch_ahead(input, i);
        }
        if (!gz_index_compound(input->index, pair.a) && !gz_index_compound(input->index, pair.b)) {
            done = collide_lone_elements(input, pair, found);
        } else if (is_taken_whole(input, pair)) {
            scratch->candidates += WHOLE_CANDIDATES;
            done = collide_lone_elements(input, pair, found);
        } else {
            scratch->unsorted.count = 0;
            done = collide_slice(input, i, 0, 1, scratch, &scratch->unsorted) &&
                   conclude_pair(input, i, scratch, found);
        }
    }
    return done;
}
