#include "scene/expand/params.h"

#include <string.h>

graze_status gz_declare_param(gz_params *params, gz_arena *arena, gz_param given) {
    const size_t length = strlen(given.name);
    gz_param *hidden = gz_name_map_get(&params->by_name, NULL, given.name, length);
    gz_param *param = params->unused ? params->unused : GZ_NEW(arena, gz_param, 1);
    GZ_NEED(param && gz_name_map_put(&params->by_name, NULL, given.name, length, param));
    params->unused = param->earlier;
    *param = (gz_param){given.name, given.text, given.number, hidden, params->latest};
    params->latest = param;
    return GRAZE_OK;
}

const gz_param *gz_find_param(const gz_params *params, gz_word name) {
    return gz_name_map_get(&params->by_name, NULL, name.text, name.length);
}

void gz_forget_params(gz_params *params, const gz_param *mark) {
    while (params->latest != mark) {
        gz_param *param = params->latest;
        /* Replacing a value never allocates. */
        gz_name_map_put(&params->by_name, NULL, param->name, strlen(param->name), param->hidden);
        params->latest = param->earlier;
        param->earlier = params->unused;
        params->unused = param;
    }
}
