/* The file of a TopologicalChangeProcessor: "T= time", and after it commands with their numbers. */
#pragma once

#include "base/array.h"
#include "base/report.h"
#include "world/mesh.h"

typedef enum command_kind {
    REMOVE,
    ADD_ELEMENTS,
    ADD_POINTS, /* A triangle and two barycentric weights for each. */
    INCISE,     /* A triangle, or -1 for the nearest, and a place for each point of the path. */
} command_kind;

typedef struct command {
    command_kind kind;
    gz_cell_kind cells; /* That it adds. */
    double time;
    uint64_t line;
    size_t block;        /* Commands under one "T=" share it. */
    size_t first, count; /* Its numbers. */
    size_t ancestors;    /* The numbers before those: one for each added element, or none. */
} command;

typedef struct script {
    GZ_ARRAY(command) commands;
    GZ_ARRAY(double) numbers;
    double last_time;
} script;

graze_status read_script(script *self, gz_report *report, const char *file, const char *text);
void script_free(script *self);
