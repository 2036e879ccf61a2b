#include "host/adoption.h"

#include "host/attribute.h"

#include <graze/controller.h>
#include <graze/force.h>
#include <graze/intersection.h>
#include <graze/narrow_phase.h>
#include <graze/response.h>
#include <graze/shape.h>

const char *gz_adapter_for(const gz_class *class) {
    static const struct {
        const char *name;
        uint32_t version;
    } adapters[] = {{GZ_ADAPTER GRAZE_NARROW_PHASE_ID, GRAZE_NARROW_PHASE_VERSION},
                    {GZ_ADAPTER GRAZE_INTERSECTION_ID, GRAZE_INTERSECTION_VERSION},
                    {GZ_ADAPTER GRAZE_RESPONSE_ID, GRAZE_RESPONSE_VERSION},
                    {GZ_ADAPTER GRAZE_SHAPE_ID, GRAZE_SHAPE_VERSION},
                    {GZ_ADAPTER GRAZE_CONTROLLER_ID, GRAZE_CONTROLLER_VERSION},
                    {GZ_ADAPTER GRAZE_FORCE_ID, GRAZE_FORCE_VERSION}};
    if (gz_class_interface(class, GRAZE_BROAD_PHASE_ID, GRAZE_BROAD_PHASE_VERSION)) {
        return NULL;
    }
    const graze_intersection *method =
        gz_class_interface(class, GRAZE_INTERSECTION_ID, GRAZE_INTERSECTION_VERSION);
    if (method && method->traits & GRAZE_INTERSECTION_LAST) {
        return GZ_ADAPTER GRAZE_INTERSECTION_ID GZ_LAST_IN_CHAIN;
    }
    for (size_t i = 0; i < GZ_COUNT(adapters); i++) {
        if (gz_class_interface(class, adapters[i].name + strlen(GZ_ADAPTER), adapters[i].version)) {
            return adapters[i].name;
        }
    }
    return NULL;
}

static graze_status check_names(const gz_class *class, const graze_component *adapter,
                                gz_report *report) {
    const graze_component *own = &class->about;
    if (own->attribute_count + adapter->attribute_count > GZ_MOST_ATTRIBUTES) {
        return gz_error(report, GZ_NOWHERE, "in \"%s\", %s has over %zu attributes", class->library,
                        own->name, GZ_MOST_ATTRIBUTES - adapter->attribute_count);
    }
    for (size_t i = 0; i < own->attribute_count; i++) {
        const char *name = own->attributes[i].name;
        if (*name && gz_find_attribute(adapter, name)) {
            return gz_error(report, GZ_NOWHERE,
                            "in \"%s\", %s has an attribute \"%s\", but the host gives that one to "
                            "every component of its kind" GZ_HINT "choose another name",
                            class->library, own->name, name);
        }
    }
    return GRAZE_OK;
}

graze_status gz_adopt(gz_class *class, const gz_class *adapter, gz_arena *arena,
                      gz_report *report) {
    graze_component *own = &class->about;
    const graze_component *added = &adapter->about;
    GZ_TRY(check_names(class, added, report));
    /* So that the guest's instance starts a cache line, as a broad phase's does. */
    const size_t offset = (added->instance_size / GZ_ALIGNED_SIZE + 1) * GZ_ALIGNED_SIZE;
    const size_t count = own->attribute_count + added->attribute_count;
    graze_attribute *rows = GZ_NEW(arena, graze_attribute, count);
    char *defaults = gz_arena_alloc(arena, 1, offset + own->instance_size);
    GZ_NEED(rows && defaults);
    for (size_t i = 0; i < count; i++) {
        const bool is_own = i < own->attribute_count;
        rows[i] = is_own ? own->attributes[i] : added->attributes[i - own->attribute_count];
        rows[i].offset += is_own ? offset : 0;
    }
    memcpy(defaults, adapter->defaults, added->instance_size);
    memcpy(defaults + offset, class->defaults, own->instance_size);
    class->defaults = defaults;
    class->guest_offset = offset;
    class->guest_interface = own->find_interface;
    own->find_interface = added->find_interface;
    own->attributes = rows;
    own->attribute_count = count;
    own->instance_size += offset;
    return GRAZE_OK;
}
