/* The former names of geometry/buckets.h. */
#pragma once

#include "geometry/buckets.h"

#define gz_groups gz_buckets
#define gz_group_by_key gz_bucket_by_key
