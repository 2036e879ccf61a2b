#include "cli/variation.h"

#include <string.h>

enum {
    MOST_RUNS = 1000000
};

static graze_status split_values(gz_invocation *call, const char *list, gz_variation *variation) {
    variation->count = 1;
    for (const char *c = list; *c; c++) {
        variation->count += *c == ',';
    }
    GZ_NEED(variation->values = GZ_NEW(&call->arena, const char *, variation->count));
    for (size_t i = 0; i < variation->count; i++) {
        const size_t length = strcspn(list, ",");
        if (length == 0) {
            return gz_error(&call->report, GZ_NOWHERE, "--vary %s has an empty value",
                            variation->key);
        }
        GZ_NEED(variation->values[i] = gz_arena_text(&call->arena, list, length));
        list += length + 1;
    }
    return GRAZE_OK;
}

static graze_status add_variation(gz_invocation *call, gz_variations *all, const char *text) {
    gz_report *report = &call->report;
    const size_t length = strcspn(text, "=");
    if (length == 0 || !text[length]) {
        return gz_error(report, GZ_NOWHERE, "--vary takes KEY=A,B,C, not \"%s\"", text);
    }
    gz_variation variation = {.key = gz_arena_text(&call->arena, text, length), .period = 1};
    GZ_NEED(variation.key);
    GZ_TRY(split_values(call, text + length + 1, &variation));
    if (variation.count > MOST_RUNS / all->combinations) {
        return gz_error(report, GZ_NOWHERE, "--vary is past the limit of %d runs", MOST_RUNS);
    }
    for (size_t i = 0; i < all->count; i++) {
        if (strcmp(all->items[i].key, variation.key) == 0) {
            return gz_error(report, GZ_NOWHERE, "--vary names %s twice", variation.key);
        }
        all->items[i].period *= variation.count;
    }
    all->combinations *= variation.count;
    all->items[all->count++] = variation;
    return GRAZE_OK;
}

graze_status gz_read_variations(gz_invocation *call, gz_variations *all) {
    *all = (gz_variations){GZ_NEW(&call->arena, gz_variation, call->options.count), 0, 1};
    GZ_NEED(all->items);
    for (size_t i = 0; i < call->options.count; i++) {
        const gz_given_option *option = &call->options.items[i];
        GZ_TRY(strcmp(option->name, "vary") == 0 ? add_variation(call, all, option->value)
                                                 : GRAZE_OK);
    }
    return GRAZE_OK;
}
