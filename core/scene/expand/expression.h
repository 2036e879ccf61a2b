/* The {...} expressions in attribute values. */
#pragma once

#include "base/array.h"
#include "host/attribute.h"
#include "scene/expand/params.h"

/* Neither reports: GRAZE_BAD_INPUT comes with a `problem`. */

graze_status gz_evaluate(const gz_params *params, gz_word expression, double *value,
                         char problem[GZ_PROBLEM_SIZE]);

typedef GZ_ARRAY(char) gz_letters;

/* Fills `result` with `text`, terminated, each {...} replaced by its value. */
graze_status gz_substitute(const gz_params *params, const char *text, gz_letters *result,
                           char problem[GZ_PROBLEM_SIZE]);

/* Whether it can name a param: letters, digits and _, with no digit first. */
bool gz_is_identifier(const char *text);
