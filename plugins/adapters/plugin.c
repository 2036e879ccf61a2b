/* The adapters between the engine and guests (host/adoption.h). Those of a shape and of a narrow
 * phase stand with the models and the trees, whose code they share. */
#include <graze/plugin.h>

extern const graze_component chained_method_adapter, last_method_adapter, response_adapter,
    controller_adapter, force_adapter;

GRAZE_PLUGIN(&chained_method_adapter, &last_method_adapter, &response_adapter, &controller_adapter,
             &force_adapter);
