#include "output/export/values.h"

#include "base/elementary.h"
#include "dynamics/results.h"

#include <string.h>

/* Null stands for zeros. */
static const double *numbers_of(const gz_engine *engine, const gz_state *state,
                                gz_quantity quantity) {
    return quantity == GZ_POSITIONS        ? state->x
           : quantity == GZ_REST_POSITIONS ? state->rest
           : quantity == GZ_VELOCITIES     ? state->v
                                           : gz_last_forces(engine, state);
}

graze_status gz_state_column(const gz_engine *engine, const gz_state *state, gz_quantity quantity,
                             gz_arena *arena, gz_column *column) {
    const bool places = quantity <= GZ_REST_POSITIONS;
    const size_t stride = places ? gz_position_width(state) : gz_velocity_width(state);
    const size_t width = state->axes ? gz_axis_count(state) : stride;
    const double *from = numbers_of(engine, state, quantity);
    double *to = GZ_NEW(arena, double, state->size *width);
    GZ_NEED(to);
    *column = (gz_column){NULL, to, state->size, width};
    for (size_t i = 0; from && i < state->size; i++, from += stride, to += width) {
        memcpy(to, from, width * sizeof *to);
        if (state->axes == GZ_TURNING_IN_PLANE) {
            to[2] = places ? 2 * gz_atan2(from[5], from[6]) : from[5];
        }
    }
    return GRAZE_OK;
}

/* A state's points in space, whatever its template. */
static graze_status gather_points(const gz_exporter *exporter, gz_arena *arena,
                                  graze_reals *points) {
    const gz_export_field *field = &exporter->points;
    if (field->quantity == GZ_REAL_LIST && ((const graze_reals *)field->list)->count % 3 == 0) {
        *points = *(const graze_reals *)field->list;
        return GRAZE_OK;
    }
    if (field->quantity > GZ_REST_POSITIONS) {
        return gz_refuse(exporter->source, "\"position\" is no list of points");
    }
    const gz_state *state = field->source->product;
    const double *from = field->quantity == GZ_POSITIONS ? state->x : state->rest;
    double *to = GZ_NEW(arena, double, 3 * (size_t)state->size);
    GZ_NEED(to);
    for (size_t i = 0; i < state->size; i++) {
        gz_store3(to + 3 * i, gz_load3(from + i * gz_position_width(state)));
    }
    *points = (graze_reals){to, 3 * (size_t)state->size};
    return GRAZE_OK;
}

static graze_status gather_cells(const gz_exporter *exporter, gz_cell_kind kind, gz_mesh *mesh) {
    const gz_export_field *field = &exporter->cells[kind];
    if (!field->quantity) {
        return GRAZE_OK;
    }
    const graze_indices *corners = field->list;
    if (field->quantity != GZ_INDEX_LIST || corners->count % gz_corner_count(kind)) {
        return gz_refuse(exporter->source, "\"%s\" is no list of %s", field->name,
                         gz_cells_name(kind));
    }
    for (size_t i = 0; i < corners->count; i++) {
        if (corners->values[i] >= mesh->points.count / 3) {
            return gz_refuse(exporter->source, "its %s have point %u, but it has %zu points",
                             gz_cells_name(kind), corners->values[i], mesh->points.count / 3);
        }
    }
    mesh->cells[kind] = *corners;
    return GRAZE_OK;
}

static graze_status gather_stresses(const gz_export_field *field, gz_arena *arena,
                                    graze_reals *numbers) {
    const gz_force *force = gz_stressed_force_of(field->source);
    gz_stresses found = {0};
    const graze_status status = force->find_stresses(force, &found);
    const bool on_points = field->quantity == GZ_POINT_STRESSES;
    const double *from = on_points ? found.of_points.items : found.of_elements.items;
    const size_t count = on_points ? found.of_points.count : found.of_elements.count;
    double *to = status == GRAZE_OK ? GZ_NEW(arena, double, count) : NULL;
    for (size_t i = 0; to && i < count; i++) {
        to[i] = isnan(from[i]) ? 0 : from[i];
    }
    gz_stresses_free(&found);
    *numbers = (graze_reals){to, count};
    GZ_NEED(to);
    return GRAZE_OK;
}

static graze_status gather_numbers(const gz_engine *engine, const gz_export_field *field,
                                   gz_arena *arena, graze_reals *numbers) {
    if (field->quantity <= GZ_FORCES) {
        gz_column column;
        GZ_TRY(gz_state_column(engine, field->source->product, field->quantity, arena, &column));
        *numbers = (graze_reals){column.values, column.count * column.width};
    } else if (field->quantity == GZ_REAL_LIST) {
        *numbers = *(const graze_reals *)field->list;
    } else if (field->quantity == GZ_INDEX_LIST) {
        const graze_indices *indices = field->list;
        double *to = GZ_NEW(arena, double, indices->count);
        GZ_NEED(to);
        for (size_t i = 0; i < indices->count; i++) {
            to[i] = indices->values[i];
        }
        *numbers = (graze_reals){to, indices->count};
    } else {
        return gather_stresses(field, arena, numbers);
    }
    return GRAZE_OK;
}

/* A number for each cell of one kind, such as a stress, leaves zeros on the other kinds. */
static graze_status spread_over_cells(const gz_mesh *mesh, gz_arena *arena, graze_reals *numbers) {
    const size_t total = gz_all_cells(mesh);
    size_t first = total;
    for (gz_cell_kind kind = GZ_CELL_KINDS; kind--;) {
        first -= gz_cell_count(mesh, kind);
        if (numbers->count && numbers->count == gz_cell_count(mesh, kind)) {
            double *all = GZ_NEW(arena, double, total);
            GZ_NEED(all);
            memcpy(all + first, numbers->values, numbers->count * sizeof *all);
            *numbers = (graze_reals){all, total};
            break;
        }
    }
    return GRAZE_OK;
}

static graze_status gather_columns(const gz_engine *engine, const gz_exporter *exporter,
                                   bool on_cells, gz_arena *arena, gz_exported_mesh *gathered) {
    const gz_export_fields fields = on_cells ? exporter->on_cells : exporter->on_points;
    const size_t items = on_cells ? gz_all_cells(&gathered->mesh) : gathered->mesh.points.count / 3;
    gz_column *columns = GZ_NEW(arena, gz_column, fields.count);
    GZ_NEED(*(on_cells ? &gathered->on_cells : &gathered->on_points) = columns);
    for (size_t i = 0; i < fields.count; i++) {
        const gz_export_field *field = &fields.items[i];
        graze_reals numbers;
        GZ_TRY(gather_numbers(engine, field, arena, &numbers));
        GZ_TRY(on_cells ? spread_over_cells(&gathered->mesh, arena, &numbers) : GRAZE_OK);
        const size_t width =
            items && numbers.count > items && field->quantity != GZ_ELEMENT_STRESSES
                ? numbers.count / items
                : 1;
        if (numbers.count != width * items) {
            return gz_refuse(exporter->source,
                             "\"%s\" has %zu numbers, but the file has %zu %s" GZ_HINT "%s",
                             field->name, numbers.count, items, on_cells ? "cells" : "points",
                             on_cells ? "write the kind that it is for, as with tetras=\"1\"" : "");
        }
        columns[i] = (gz_column){field->name, numbers.values, items, width};
    }
    return GRAZE_OK;
}

graze_status gz_gather_mesh(const gz_engine *engine, const gz_exporter *exporter, gz_arena *arena,
                            gz_exported_mesh *gathered) {
    *gathered = (gz_exported_mesh){.point_columns = exporter->on_points.count,
                                   .cell_columns = exporter->on_cells.count};
    GZ_TRY(gather_points(exporter, arena, &gathered->mesh.points));
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        GZ_TRY(gather_cells(exporter, kind, &gathered->mesh));
    }
    GZ_TRY(gather_columns(engine, exporter, false, arena, gathered));
    return gather_columns(engine, exporter, true, arena, gathered);
}
