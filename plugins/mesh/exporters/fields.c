#include "fields.h"

#include "base/number.h"
#include "base/words.h"
#include "dynamics/results.h"
#include "graph/link.h"

#include <string.h>

bool names_a_picture(const gz_component *asker, const char *text) {
    const char *dot = text && *gz_skip_space(text) == '@' ? strrchr(text, '.') : NULL;
    const char *path =
        dot ? gz_arena_text(&asker->node->graph->loading, text, (size_t)(dot - text)) : NULL;
    const gz_component *target = path ? gz_link_target(asker, path, GZ_ROLE_ANY) : NULL;
    return target && gz_role_of(target) == GZ_ROLE_VISUAL;
}

/* SOFA's first method takes the shape functions in the world's axes and the displacements in the
 * element's. */
static void warn_of_stress_method(const gz_component *asker, const gz_component *elements) {
    const graze_attribute *row =
        gz_find_attribute(&elements->class->about, "computeVonMisesStress");
    if (row &&
        gz_word_index(*(const char **)((char *)elements->instance + row->offset), "1") == 0) {
        gz_warn(
            asker,
            "with computeVonMisesStress=\"1\" SOFA's stress depends on how each element lies in "
            "space, and this one does not" GZ_HINT "the two programs agree with \"2\"");
    }
}

static gz_quantity quantity_named(const gz_component *source, const char *name) {
    const gz_role role = gz_role_of(source);
    if (role == GZ_ROLE_STATE && !((const gz_state *)source->product)->body) {
        return (gz_quantity)(GZ_POSITIONS +
                             gz_word_index("position rest_position velocity force", name));
    }
    const int stress = gz_word_index("vonMisesPerNode vonMisesPerElement", name);
    return stress >= 0 && gz_stressed_force_of(source) ? (gz_quantity)(GZ_POINT_STRESSES + stress)
                                                       : GZ_NO_QUANTITY;
}

/* A topology's own lists follow its remeshes, and hold the elements that it derives. */
static bool find_in_topology(const char *name, gz_export_field *field) {
    const gz_topology *topology = field->source->product;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        if (!strcmp(name, gz_cells_name(kind))) {
            field->quantity = GZ_INDEX_LIST;
            field->list = &topology->mesh.cells[kind];
        }
    }
    if (!strcmp(name, "position")) {
        field->quantity = GZ_REAL_LIST;
        field->list = &topology->mesh.points;
    }
    return field->list;
}

static graze_status find_list(const gz_component *asker, const char *name, gz_export_field *field) {
    const gz_component *source = field->source;
    const graze_attribute *row = gz_find_attribute(&source->class->about, name);
    if (row && gz_role_of(source) == GZ_ROLE_TOPOLOGY && find_in_topology(row->name, field)) {
        return GRAZE_OK;
    }
    if (!row || !source->instance || (row->type != GRAZE_REALS && row->type != GRAZE_INDICES)) {
        return gz_refuse(asker, "it asks for \"%s\", but %s offers no such list", name,
                         source->tag);
    }
    field->quantity = row->type == GRAZE_REALS ? GZ_REAL_LIST : GZ_INDEX_LIST;
    field->list = (const char *)source->instance + row->offset;
    if (source->builder->flags & GZ_BUILD_ONLY) {
        GZ_NEED(field->list =
                    gz_arena_copy(asker->node->graph->arena, field->list, 1, gz_field_size(row)));
    }
    return GRAZE_OK;
}

static graze_status follow(gz_component *asker, const char *link, const char *usual_name,
                           gz_export_field *field) {
    const char *name;
    GZ_TRY(gz_follow_attribute_link(asker, link, &field->source, &name));
    name = name ? name : usual_name;
    if (!name || gz_role_of(field->source) == GZ_ROLE_VISUAL) {
        return gz_refuse(asker,
                         "\"%s\" names no value of the simulation" GZ_HINT
                         "write it as component.attribute, such as dofs.velocity",
                         link);
    }
    GZ_TRY(gz_build(field->source)); /* A loader that nothing else needs. */
    GZ_TRY(gz_note_link(asker, field->source));
    GZ_NEED(field->name = gz_arena_text(asker->node->graph->arena, name, strlen(name)));
    field->quantity = quantity_named(field->source, name);
    if (field->quantity >= GZ_POINT_STRESSES) {
        warn_of_stress_method(asker, field->source);
    }
    return field->quantity ? GRAZE_OK : find_list(asker, name, field);
}

graze_status read_field(gz_component *asker, const char *attribute, const char *text,
                        graze_attribute row, gz_export_field *field) {
    if (*gz_skip_space(text) == '@') {
        return follow(asker, text, attribute, field);
    }
    gz_parsing parsing = {.arena = asker->node->graph->arena};
    void *list = gz_arena_alloc(parsing.arena, 1, gz_field_size(&row));
    GZ_NEED(list);
    *field = (gz_export_field){attribute, row.type == GRAZE_REALS ? GZ_REAL_LIST : GZ_INDEX_LIST,
                               asker, list};
    const graze_status status = gz_parse_attribute(&row, text, list, &parsing);
    return status == GRAZE_BAD_INPUT ? gz_refuse(asker, "\"%s\" %s", attribute, parsing.problem)
                                     : status;
}

graze_status read_fields(gz_component *asker, const char *text, gz_export_fields *fields) {
    gz_arena *arena = asker->node->graph->arena;
    gz_word word;
    for (const char *rest = text; gz_next_word(&rest, &word);) {
        fields->count++;
    }
    GZ_NEED(fields->items = GZ_NEW(arena, gz_export_field, fields->count));
    for (gz_export_field *field = fields->items; gz_next_word(&text, &word); field++) {
        char *name = gz_arena_text(arena, word.text, word.length);
        GZ_NEED(name);
        char *equals = strchr(name, '=');
        GZ_TRY(follow(asker, equals ? equals + 1 : name, NULL, field));
        if (equals && equals > name) {
            *equals = '\0';
            field->name = name;
        }
    }
    return GRAZE_OK;
}
