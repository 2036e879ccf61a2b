/* From a scene file's bytes to UTF-8. */
#pragma once

#include "base/file.h"

/* Replaces `bytes`, going by a byte-order mark or the XML declaration. The mark is dropped. */
graze_status gz_xml_to_utf8(gz_report *report, const char *file, gz_bytes *bytes);
