#include "collision/broad/counters.h"

#include <string.h>

void gz_counters_add(gz_counters *self, const char *name, double amount) {
    for (size_t i = 0; name && i < self->count; i++) {
        if (self->items[i].name[0] == name[0] && strcmp(self->items[i].name, name) == 0) {
            self->items[i].total += amount;
            return;
        }
    }
    const size_t size = name ? strlen(name) + 1 : 0;
    if (size < 2 || size > GZ_COUNTER_NAME_SIZE || self->count == GZ_MOST_COUNTERS) {
        self->refused++;
        return;
    }
    memcpy(self->items[self->count].name, name, size);
    self->items[self->count++].total = amount;
}
