#include "base/number.h"
#include "graph/data_path.h"
#include "graph/robot.h"
#include "scene/language.h"
#include "scene/urdf/urdf.h"

#include <string.h>
#include <xxhash.h>

enum {
    MOST_SETTINGS = 12,
    MOST_PACKAGE_DEPTH = 6, /* Folders between a package and its URDF file. */
    FIRST_GROUP = 1 << 30,  /* Far above those that a scene writes. */
};

typedef struct robot {
    gz_urdf urdf;
    gz_robot_tag tag;
    const char *group; /* That its shapes share, or null. */
    /* Of the component that is being made. A null value means that memory ran out. */
    gz_setting settings[MOST_SETTINGS];
    uint32_t setting_count;
} robot;

static gz_arena *arena_of(const robot *self) {
    return &self->urdf.loader->graph->loading;
}

static void set_text(robot *self, const char *name, const char *value) {
    self->settings[self->setting_count++] = (gz_setting){name, value};
}

static void set_numbers(robot *self, const char *name, const double *numbers, size_t count) {
    const char *text = "";
    for (size_t i = 0; i < count && text; i++) {
        char number[GZ_REAL_TEXT_SIZE];
        text = gz_arena_format(arena_of(self), "%s%s%s", text, i ? " " : "",
                               gz_format_real(numbers[i], number));
    }
    set_text(self, name, text);
}

static void set_vec3(robot *self, const char *name, gz_vec3 value) {
    set_numbers(self, name, (const double[]){value.x, value.y, value.z}, 3);
}

static void set_pose(robot *self, const char *position, const char *orientation, gz_pose pose) {
    const gz_quat q = pose.rotation;
    set_vec3(self, position, pose.position);
    set_numbers(self, orientation, (const double[]){q.x, q.y, q.z, q.w}, 4);
}

/* With the settings so far. */
static graze_status add(robot *self, gz_urdf_link *link, gz_robot_part part,
                        const gz_element *from) {
    gz_loader *loader = self->urdf.loader;
    gz_component draft = {
        .tag = gz_robot_parts[part], .place = from->place, .setting_count = self->setting_count};
    for (uint32_t i = 0; i < draft.setting_count; i++) {
        GZ_NEED(self->settings[i].value);
    }
    self->setting_count = 0;
    GZ_NEED(draft.settings = gz_arena_copy(arena_of(self), self->settings, draft.setting_count,
                                           sizeof(gz_setting)));
    GZ_TRY(gz_require_class(loader->context->registry, loader->report, from->place, draft.tag,
                            &draft.class));
    return gz_add_component(loader, &link->node, draft);
}

static graze_status add_body(robot *self, gz_urdf_link *link) {
    set_pose(self, "position", "orientation", link->pose);
    if (!link->parent && self->tag.fixed_base) {
        set_text(self, "motion", "static");
    } else {
        set_numbers(self, "mass", &link->mass, 1);
        set_vec3(self, "inertia", link->moments);
        set_pose(self, "centerOfMass", "inertiaOrientation", link->principal);
    }
    return add(self, link, GZ_ROBOT_BODY, link->element);
}

/* The name under which the search path has it. A package is also sought above the URDF file. */
static graze_status find_mesh(const robot *self, const gz_element *mesh, const char **name) {
    const char *written = gz_element_value(mesh, "filename"), *path = NULL;
    if (!written) {
        return gz_urdf_error(&self->urdf, mesh, "<mesh> needs \"filename\"");
    }
    const bool packaged = gz_starts_with(written, "package://");
    *name = packaged || gz_starts_with(written, "file://") ? strstr(written, "://") + 3 : written;
    for (int depth = 0; !path && depth <= (packaged ? MOST_PACKAGE_DEPTH : 0); depth++) {
        GZ_NEED(!depth || (*name = gz_arena_format(arena_of(self), "../%s", *name)));
        GZ_TRY(gz_find_data_file(self->urdf.loader->graph, mesh->place.file, *name, &path));
    }
    return path ? GRAZE_OK
                : gz_urdf_error(&self->urdf, mesh, "cannot find the mesh \"%s\"" GZ_HINT "%s",
                                written,
                                packaged ? "give --path the folder that holds the package's folder"
                                         : "it is sought beside this file, then in each --path");
}

/* Sets the sizes of a shape, and says what it is. */
static graze_status size_shape(robot *self, const gz_element *shape, gz_robot_part *part) {
    const gz_urdf *urdf = &self->urdf;
    const int known = gz_word_index("box sphere cylinder mesh", shape->tag);
    double sizes[3] = {1, 1, 1};
    if (known < 0) {
        return gz_urdf_error(urdf, shape,
                             "<%s> is no geometry that is supported" GZ_HINT
                             "Graze reads box, sphere, cylinder and mesh",
                             shape->tag);
    }
    *part = (gz_robot_part)(GZ_ROBOT_BOX + known);
    if (*part == GZ_ROBOT_BOX) {
        GZ_TRY(gz_urdf_numbers(urdf, shape, "size", true, sizes, 3));
        set_vec3(self, "extents", gz_scale(gz_load3(sizes), 0.5));
    } else if (*part == GZ_ROBOT_HULL) {
        const char *name;
        GZ_TRY(find_mesh(self, shape, &name));
        GZ_TRY(gz_urdf_numbers(urdf, shape, "scale", false, sizes, 3));
        set_text(self, "filename", name);
        set_numbers(self, "scale", sizes, 3);
    } else {
        GZ_TRY(gz_urdf_numbers(urdf, shape, "radius", true, sizes, 1));
        set_numbers(self, "radius", sizes, 1);
    }
    if (*part == GZ_ROBOT_CYLINDER) {
        GZ_TRY(gz_urdf_numbers(urdf, shape, "length", true, sizes, 1));
        set_numbers(self, "halfLength", &(double){sizes[0] / 2}, 1);
    }
    return GRAZE_OK;
}

static graze_status add_shape(robot *self, const gz_urdf_link *link, const gz_element *collision) {
    const gz_element *geometry = gz_urdf_child(collision, "geometry", NULL);
    if (!geometry || !geometry->first_child) {
        return gz_urdf_error(&self->urdf, collision, "<collision> needs a <geometry> with a shape");
    }
    gz_pose pose;
    gz_robot_part part;
    GZ_TRY(gz_urdf_origin(&self->urdf, collision, &pose));
    GZ_TRY(size_shape(self, geometry->first_child, &part));
    if (part == GZ_ROBOT_CYLINDER) { /* The file's lies along z, and ours along y. */
        pose.rotation = gz_quat_mul(pose.rotation, gz_quat_from_degrees(gz_v3(90, 0, 0)));
    }
    set_pose(self, "center", "orientation",
             link->host == link
                 ? pose
                 : gz_pose_mul(gz_pose_relative(link->host->pose, link->pose), pose));
    if (self->group) {
        set_text(self, "group", self->group);
    }
    return add(self, link->host, part, geometry->first_child);
}

static graze_status set_drive(robot *self, const gz_urdf_link *link) {
    const gz_urdf *urdf = &self->urdf;
    const gz_element *limit = gz_urdf_child(link->joint, "limit", NULL),
                     *dynamics = gz_urdf_child(link->joint, "dynamics", NULL);
    double axis[3] = {1, 0, 0}, range[2] = {0}, damping = 0, friction = 0, effort = 0;
    if (!limit && link->type != GZ_URDF_CONTINUOUS) {
        return gz_urdf_error(urdf, link->joint, "a revolute or prismatic <joint> needs a <limit>");
    }
    GZ_TRY(gz_urdf_numbers(urdf, gz_urdf_child(link->joint, "axis", NULL), "xyz", true, axis, 3));
    GZ_TRY(gz_urdf_numbers(urdf, limit, "lower", false, &range[0], 1));
    GZ_TRY(gz_urdf_numbers(urdf, limit, "upper", false, &range[1], 1));
    GZ_TRY(gz_urdf_numbers(urdf, limit, "effort", false, &effort, 1));
    GZ_TRY(gz_urdf_numbers(urdf, dynamics, "damping", false, &damping, 1));
    GZ_TRY(gz_urdf_numbers(urdf, dynamics, "friction", false, &friction, 1));
    set_vec3(self, "axis", gz_rotate(link->pose.rotation, gz_load3(axis)));
    set_numbers(self, "damping", &damping, 1);
    set_numbers(self, "friction", &friction, 1);
    if (link->type != GZ_URDF_CONTINUOUS) {
        set_numbers(self, "limits", range, 2);
    }
    if (self->tag.hold) {
        set_text(self, "targetPosition", "0");
        set_numbers(self, "maxForce", &effort, 1);
    }
    if (self->tag.hold && effort == 0) {
        gz_warning(urdf->loader->report, link->joint->place,
                   "the joint has no \"effort\", so its motor holds nothing" GZ_HINT
                   "set its \"maxForce\"");
    }
    return GRAZE_OK;
}

static graze_status add_joint(robot *self, gz_urdf_link *link) {
    const gz_urdf_link *ends[2] = {link->parent->host, link->host};
    set_text(self, "name", gz_urdf_name(&self->urdf, gz_element_value(link->joint, "name")));
    for (int side = 0; side < 2; side++) {
        if (ends[side]) {
            set_text(self, side ? "body2" : "body1",
                     gz_arena_format(arena_of(self), "@../%s", ends[side]->name));
        }
    }
    set_vec3(self, "anchor", link->pose.position);
    GZ_TRY(link->type == GZ_URDF_FIXED ? GRAZE_OK : set_drive(self, link));
    return add(self, link,
               link->type == GZ_URDF_FIXED       ? GZ_ROBOT_WELD
               : link->type == GZ_URDF_PRISMATIC ? GZ_ROBOT_SLIDER
                                                 : GZ_ROBOT_HINGE,
               link->joint);
}

static graze_status add_links(robot *self, gz_open_node *parent) {
    const gz_urdf *urdf = &self->urdf;
    for (gz_urdf_link *link = urdf->links; link < urdf->links + urdf->count; link++) {
        GZ_TRY(gz_add_node(urdf->loader, parent, link->name, link->element->place, &link->node));
        if (link->node.node->repeat > 1) {
            return gz_urdf_error(urdf, link->element,
                                 "the robot's node has a \"%s\" already" GZ_HINT
                                 "give each robot a <Node> of its own",
                                 link->name);
        }
        GZ_TRY(link->host == link ? add_body(self, link) : GRAZE_OK);
    }
    for (gz_urdf_link *link = urdf->links; link < urdf->links + urdf->count; link++) {
        for (const gz_element *at = NULL; (at = gz_urdf_child(link->element, "collision", at));) {
            GZ_TRY(add_shape(self, link, at));
        }
        GZ_TRY(link->parent && link->parent->host != link->host ? add_joint(self, link) : GRAZE_OK);
    }
    return GRAZE_OK;
}

/* It says nothing of a bad attribute, as the tag does so when it is built. */
static graze_status read_tag(robot *self, const gz_component *tag) {
    gz_parsing parsing = {.arena = arena_of(self)};
    self->tag = *(const gz_robot_tag *)tag->class->defaults;
    for (uint32_t i = 0; i < tag->setting_count; i++) {
        const gz_setting setting = tag->settings[i];
        const graze_attribute *row = gz_find_attribute(&tag->class->about, setting.name);
        GZ_TRY(*setting.value == '@' ? GRAZE_BAD_INPUT
               : row                 ? gz_parse_attribute(row, setting.value, &self->tag, &parsing)
                                     : GRAZE_OK);
    }
    GZ_TRY(self->tag.filename ? GRAZE_OK : GRAZE_BAD_INPUT);
    GZ_TRY(gz_find_data_file(self->urdf.loader->graph, tag->place.file, self->tag.filename,
                             &self->tag.filename));
    return self->tag.filename ? GRAZE_OK : GRAZE_BAD_INPUT;
}

graze_status gz_add_robot(gz_loader *loader, gz_component *tag, gz_open_node *parent) {
    robot self = {.urdf = {.loader = loader}};
    GZ_TRY(gz_override_early(loader, tag));
    GZ_TRY(read_tag(&self, tag));
    tag->product = tag;
    if (!self.tag.self_collision) {
        const char *path = gz_node_path(parent->node);
        GZ_NEED(path);
        GZ_NEED(self.group = gz_arena_format(
                    arena_of(&self), "%u",
                    FIRST_GROUP + (uint32_t)(XXH3_64bits(path, strlen(path)) % FIRST_GROUP)));
    }
    gz_element *root;
    GZ_TRY(gz_load_document(loader, tag->place, self.tag.filename, &root));
    const gz_pose base = {gz_load3(self.tag.position),
                          gz_quat_from_degrees(gz_load3(self.tag.rotation))};
    GZ_TRY(gz_read_urdf(&self.urdf, root, base, self.tag.fixed_base));
    return add_links(&self, parent);
}
