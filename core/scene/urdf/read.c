#include "base/eigen.h"
#include "base/elementary.h"
#include "base/number.h"
#include "scene/urdf/urdf.h"

#include <string.h>

/* In m^2, for each kg: a link that is written as a point turns like one of a tenth of a millimetre.
 */
static const double least_gyration = 1e-8;
/* Against the largest moment: one that is further below zero is no rounding of the file's digits.
 */
static const double rounding = 1e-3;

const gz_element *gz_urdf_child(const gz_element *element, const char *tag,
                                const gz_element *after) {
    const gz_element *child = after ? after->next : element ? element->first_child : NULL;
    while (child && strcmp(child->tag, tag) != 0) {
        child = child->next;
    }
    return child;
}

graze_status gz_urdf_numbers(const gz_urdf *self, const gz_element *element, const char *name,
                             bool required, double *numbers, size_t count) {
    const char *text = element ? gz_element_value(element, name) : NULL, *rest = text;
    if (!text) {
        return element && required
                   ? gz_urdf_error(self, element, "<%s> needs \"%s\"", element->tag, name)
                   : GRAZE_OK;
    }
    size_t found = 0;
    bool sound = true;
    for (gz_word word; sound && gz_next_word(&rest, &word); found++) {
        sound =
            found < count && gz_scan_real(word.text, &numbers[found]) == word.text + word.length;
    }
    return sound && found == count
               ? GRAZE_OK
               : gz_urdf_error(self, element, "<%s>: \"%s\" is \"%.60s\", but takes %zu number%s%s",
                               element->tag, name, text, count, count > 1 ? "s" : "",
                               strchr(text, '$') ? GZ_HINT "run xacro on the file first" : "");
}

graze_status gz_urdf_origin(const gz_urdf *self, const gz_element *element, gz_pose *pose) {
    const gz_element *origin = gz_urdf_child(element, "origin", NULL);
    double xyz[3] = {0}, rpy[3] = {0};
    GZ_TRY(gz_urdf_numbers(self, origin, "xyz", false, xyz, 3));
    GZ_TRY(gz_urdf_numbers(self, origin, "rpy", false, rpy, 3));
    *pose = (gz_pose){gz_load3(xyz), gz_quat_from_degrees(gz_scale(gz_load3(rpy), 180 / GZ_PI))};
    return GRAZE_OK;
}

const char *gz_urdf_name(const gz_urdf *self, const char *name) {
    char *copy = gz_arena_text(&self->loader->graph->loading, name, strlen(name));
    for (char *at = copy; at && *at; at++) {
        if (*at == '/' || gz_is_space(*at) || (*at == '.' && at == copy)) {
            *at = '_';
        }
    }
    return copy;
}

static graze_status require_name(const gz_urdf *self, const gz_element *element,
                                 const char **name) {
    *name = gz_element_value(element, "name");
    return *name && **name ? GRAZE_OK
                           : gz_urdf_error(self, element, "<%s> needs \"name\"", element->tag);
}

static graze_status read_inertial(const gz_urdf *self, gz_urdf_link *link) {
    static const char *const names[] = {"ixx", "ixy", "ixz", "iyy", "iyz", "izz"};
    const gz_element *inertial = gz_urdf_child(link->element, "inertial", NULL);
    const gz_element *mass = gz_urdf_child(inertial, "mass", NULL),
                     *inertia = gz_urdf_child(inertial, "inertia", NULL);
    GZ_TRY(gz_urdf_numbers(self, mass, "value", true, &link->mass, 1));
    if (inertial && (!mass || link->mass < 0 || (link->mass > 0 && !inertia))) {
        return gz_urdf_error(self, inertial,
                             "<inertial> needs a <mass> that is not negative, and an <inertia>");
    }
    if (link->mass == 0) {
        return GRAZE_OK;
    }
    double i[GZ_COUNT(names)];
    for (size_t k = 0; k < GZ_COUNT(names); k++) {
        GZ_TRY(gz_urdf_numbers(self, inertia, names[k], true, &i[k], 1));
    }
    GZ_TRY(gz_urdf_origin(self, inertial, &link->principal));
    const gz_eigen eigen =
        gz_symmetric_eigen((gz_mat3){{{i[0], i[1], i[2]}, {i[1], i[3], i[4]}, {i[2], i[4], i[5]}}});
    const gz_vec3 m = eigen.values;
    const double least = gz_min(gz_min(m.x, m.y), m.z),
                 floor = least > 0 ? 0 : least_gyration * link->mass;
    if (!(least >= -rounding * gz_max(gz_max(m.x, m.y), gz_max(m.z, floor)))) {
        return gz_urdf_error(self, inertia, "no body has this inertia: a principal moment is %g",
                             least);
    }
    link->moments = gz_max_each(m, gz_v3(floor, floor, floor));
    link->principal.rotation =
        gz_quat_mul(link->principal.rotation, gz_quat_from_matrix(eigen.vectors));
    return GRAZE_OK;
}

static graze_status read_links(gz_urdf *self, const gz_element *root, gz_name_map *by_name) {
    for (const gz_element *at = root->first_child; at; at = at->next) {
        self->count += strcmp(at->tag, "link") == 0;
        if (gz_starts_with(at->tag, "xacro:")) {
            return gz_urdf_error(self, at, "<%s> is a macro" GZ_HINT "run xacro on the file first",
                                 at->tag);
        }
    }
    if (!self->count) {
        return gz_urdf_error(self, root, "the robot has no <link>");
    }
    GZ_NEED(self->links = GZ_NEW(&self->loader->graph->loading, gz_urdf_link, self->count));
    GZ_NEED(self->order = GZ_NEW(&self->loader->graph->loading, gz_urdf_link *, self->count));
    gz_urdf_link *link = self->links;
    for (const gz_element *at = NULL; (at = gz_urdf_child(root, "link", at)); link++) {
        const char *name;
        GZ_TRY(require_name(self, at, &name));
        if (gz_name_map_get(by_name, NULL, name, strlen(name))) {
            return gz_urdf_error(self, at, "there is a link \"%s\" already", name);
        }
        link->element = at;
        GZ_NEED((link->name = gz_urdf_name(self, name)) &&
                gz_name_map_put(by_name, NULL, name, strlen(name), link));
        GZ_TRY(read_inertial(self, link));
    }
    return GRAZE_OK;
}

static graze_status find_end(const gz_urdf *self, const gz_element *joint, const char *tag,
                             const gz_name_map *by_name, gz_urdf_link **link) {
    const gz_element *end = gz_urdf_child(joint, tag, NULL);
    const char *name = end ? gz_element_value(end, "link") : NULL;
    if (!name) {
        return gz_urdf_error(self, joint, "<joint> needs <%s link=\"...\"/>", tag);
    }
    *link = gz_name_map_get(by_name, NULL, name, strlen(name));
    return *link ? GRAZE_OK : gz_urdf_error(self, end, "there is no link \"%s\"", name);
}

static graze_status read_joint(const gz_urdf *self, const gz_element *joint,
                               const gz_name_map *by_name) {
    const char *name, *type = gz_element_value(joint, "type");
    const int known = gz_word_index("fixed revolute continuous prismatic", type ? type : "");
    const gz_element *mimic = gz_urdf_child(joint, "mimic", NULL);
    GZ_TRY(require_name(self, joint, &name));
    if (known < 0) {
        return gz_urdf_error(self, joint,
                             "the joint \"%s\" has the type \"%s\", which is not supported" GZ_HINT
                             "Graze reads revolute, continuous, prismatic and fixed joints",
                             name, type ? type : "");
    }
    if (mimic) {
        return gz_urdf_error(self, mimic,
                             "the joint \"%s\" has a <mimic>, which is not supported" GZ_HINT
                             "take it out, and give both joints the same target",
                             name);
    }
    gz_urdf_link *parent, *child;
    GZ_TRY(find_end(self, joint, "parent", by_name, &parent));
    GZ_TRY(find_end(self, joint, "child", by_name, &child));
    if (child->joint) {
        return gz_urdf_error(self, joint,
                             "the link \"%s\" has a parent already" GZ_HINT
                             "close a loop with a joint in the scene",
                             child->name);
    }
    child->joint = joint;
    child->type = (gz_urdf_joint)known;
    child->parent = parent;
    child->next_child = parent->first_child;
    parent->first_child = child;
    return gz_urdf_origin(self, joint, &child->pose);
}

static graze_status place_links(gz_urdf *self, gz_pose base) {
    size_t count = 0;
    for (gz_urdf_link *link = self->links; link < self->links + self->count; link++) {
        if (!link->parent && count) {
            return gz_urdf_error(self, link->element,
                                 "no joint ties the link \"%s\" to the root, \"%s\"", link->name,
                                 self->order[0]->name);
        }
        if (!link->parent) {
            link->pose = base;
            self->order[count++] = link;
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (gz_urdf_link *child = self->order[i]->first_child; child; child = child->next_child) {
            child->pose = gz_pose_mul(self->order[i]->pose, child->pose);
            self->order[count++] = child;
        }
    }
    return count == self->count ? GRAZE_OK
                                : gz_urdf_error(self, self->links->element,
                                                "the joints form a loop, but must form a tree");
}

/* A link with no mass goes with the parent that it is fixed to; or if there is none, with a link
 * that is fixed to it. A fixed root is a static body only if it has a shape to carry. */
static graze_status find_hosts(const gz_urdf *self, bool fixed_base) {
    for (size_t i = self->count; i-- > 0;) {
        gz_urdf_link *link = self->order[i];
        link->host = link->mass > 0 ? link : link->host;
        if (link->parent && link->type == GZ_URDF_FIXED && link->host) {
            link->parent->host = link->host;
        }
    }
    gz_urdf_link *root = self->order[0];
    root->host = fixed_base ? root : root->host;
    bool solid = root->mass > 0;
    for (size_t i = 0; i < self->count; i++) {
        gz_urdf_link *link = self->order[i];
        if (link->mass == 0 && link->parent && link->type == GZ_URDF_FIXED) {
            link->host = link->parent->host;
        }
        if (!link->host) {
            return gz_urdf_error(self, link->element,
                                 "the link \"%s\" can move, but has no mass" GZ_HINT
                                 "give it an <inertial>%s",
                                 link->name, link->parent ? "" : ", or write fixedBase=\"true\"");
        }
        solid |= link->host == root && gz_urdf_child(link->element, "collision", NULL);
    }
    for (size_t i = 0; i < self->count && !solid; i++) {
        self->order[i]->host = self->order[i]->host == root ? NULL : self->order[i]->host;
    }
    return GRAZE_OK;
}

graze_status gz_read_urdf(gz_urdf *self, const gz_element *root, gz_pose base, bool fixed_base) {
    if (strcmp(root->tag, "robot") != 0) {
        return gz_urdf_error(self, root, "the root element is <%s>, but must be <robot>",
                             root->tag);
    }
    gz_name_map by_name = {0};
    graze_status status = read_links(self, root, &by_name);
    for (const gz_element *at = NULL;
         status == GRAZE_OK && (at = gz_urdf_child(root, "joint", at));) {
        status = read_joint(self, at, &by_name);
    }
    gz_name_map_free(&by_name);
    GZ_TRY(status);
    GZ_TRY(place_links(self, base));
    return find_hosts(self, fixed_base);
}
