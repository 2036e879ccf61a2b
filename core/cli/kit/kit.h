/* The plugin author's kit. Each returns the exit code. */
#pragma once

#include "cli/command.h"

int gz_new_plugin(gz_invocation *call, const char *folder);
int gz_verify_plugin(gz_invocation *call, const char *library);
