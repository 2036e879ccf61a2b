#include "cli/bench/settings.h"

#include "collision/broad/driver.h"
#include "host/attribute.h"

static const graze_attribute *attribute_of_key(const gz_class *class, const char *key) {
    return gz_find_attribute(&class->about, strchr(key, '.') + 1);
}

graze_status gz_class_of_key(gz_report *report, const graze_context *context, gz_arena *arena,
                             const char *key, const gz_class **class) {
    const size_t length = strcspn(key, ".");
    if (!length || !key[length]) {
        return gz_error(report, GZ_NOWHERE,
                        "\"%s\" is not of the form Class.attribute" GZ_HINT
                        "such as SweepBroadPhase.axis",
                        key);
    }
    const char *name = gz_arena_text(arena, key, length);
    GZ_NEED(name);
    GZ_TRY(gz_require_class(context->registry, report, GZ_NOWHERE, name, class));
    if (!gz_is_broad_phase(*class)) {
        return gz_error(report, GZ_NOWHERE, "%s is not a broad phase", name);
    }
    if (!attribute_of_key(*class, key)) {
        return gz_error(report, GZ_NOWHERE,
                        "%s has no attribute \"%s\"" GZ_HINT "`graze describe %s` lists them", name,
                        key + length + 1, name);
    }
    return GRAZE_OK;
}

graze_status gz_apply_setting(gz_report *report, gz_arena *arena, const gz_class *class,
                              gz_override setting, void *instance) {
    gz_parsing parsing = {.arena = arena};
    const graze_status status =
        gz_parse_attribute(attribute_of_key(class, setting.key), setting.value, instance, &parsing);
    if (status == GRAZE_BAD_INPUT || (status == GRAZE_OK && parsing.surplus)) {
        return gz_error(report, GZ_NOWHERE, "%s %s", setting.key,
                        status == GRAZE_OK ? "has too many numbers" : parsing.problem);
    }
    return status;
}

graze_status gz_configure(gz_report *report, const graze_context *context, gz_arena *arena,
                          const gz_class *class, void **instance) {
    GZ_NEED(*instance = gz_arena_alloc(arena, 1, class->about.instance_size));
    if (class->defaults) {
        memcpy(*instance, class->defaults, class->about.instance_size);
    }
    for (size_t i = 0; i < context->overrides.count; i++) {
        const gz_override setting = context->overrides.items[i];
        const gz_class *named;
        GZ_TRY(gz_class_of_key(report, context, arena, setting.key, &named));
        GZ_TRY(named == class ? gz_apply_setting(report, arena, class, setting, *instance)
                              : GRAZE_OK);
    }
    return GRAZE_OK;
}
