/* The plugin author's kit. */
#pragma once

#include "cli/command.h"

graze_status gz_new_plugin(gz_invocation *call, const char *folder);
graze_status gz_verify_plugin(gz_invocation *call, const char *library);
