/* Scene files as people save them, and those that must be refused. */
#include "support/testing.h"

#include <iconv.h>
#include <string.h>

#define POINT_AT_2 "<MechanicalObject position='2 0 0'/>"

static void expect_point(trial *scene, const char *node, const char *warning) {
    assert_near(state_in(scene, node)->x[0], 2, 0);
    if (warning) {
        assert_contains(scene->messages, warning);
    } else {
        assert_string_equal(scene->messages, "");
    }
    close_trial(scene);
}

static trial *load_encoded(const char *text, const char *encoding) {
    char bytes[1024], *in = (char *)text, *out = bytes;
    size_t unread = strlen(text), room = sizeof bytes;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &in, &unread, &out, &room), 0);
    iconv_close(converter);
    trial *scene = open_trial();
    const char *path = write_scratch_bytes("encoded.scn", bytes, (size_t)(out - bytes));
    if (graze_load_file(scene->context, path, &scene->simulation) == GRAZE_OK) {
        scene->world = &scene->simulation->engine.world;
    }
    return scene;
}

static void every_usual_encoding_gives_the_same_scene(void **state) {
    (void)state;
#define ACCENTED "<Node>\r\n\t<Node name='caf\xc3\xa9'>" POINT_AT_2 "</Node></Node>"
#define MARK "\xef\xbb\xbf"
    const char *const forms[][2] = {
        {ACCENTED, "UTF-8"},
        {MARK "<?xml version='1.0' encoding='UTF-8'?>" ACCENTED, "UTF-8"},
        {"<?xml version='1.0' encoding='UTF-16'?>" ACCENTED, "UTF-8"},
        {MARK ACCENTED, "UTF-16LE"},
        {MARK "<?xml version='1.0' encoding='UTF-16'?>" ACCENTED, "UTF-16BE"},
        {"<?xml version='1.0' encoding='ISO-8859-1'?>" ACCENTED, "ISO-8859-1"},
        {"<?xml standalone='yes' encoding='windows-1252'?>" ACCENTED, "CP1252"},
        {"<?xml version='1.0'?>" ACCENTED, "UTF-16BE"},
        {MARK "<?xml version='1.0' encoding='ISO-8859-1'?>" ACCENTED, "UTF-8"},
        {MARK "<?xml version='1.0' encoding='ISO-8859-1'?>" ACCENTED, "UTF-16LE"},
    };
    for (size_t i = 0; i < GZ_COUNT(forms); i++) {
        expect_point(load_encoded(forms[i][0], forms[i][1]), "/caf\xc3\xa9", NULL);
    }
    trial *undeclared = load_encoded(ACCENTED, "ISO-8859-1");
    assert_contains(undeclared->messages, "encoded.scn:2: error");
    assert_contains(undeclared->messages, "save the file as UTF-8");
    close_trial(undeclared);
    trial *unknown = load_encoded("<?xml version='1.0' encoding='runes'?>" ACCENTED, "UTF-8");
    assert_contains(unknown->messages, "encoded.scn:1: error: unknown encoding \"runes\"");
    close_trial(unknown);
}

static void the_faults_that_sofa_lets_through_are_mended_with_a_warning(void **state) {
    (void)state;
    const char *const mended[][3] = {
        {"<Node><Node name='a<b'>" POINT_AT_2 "</Node></Node>", "/a<b", "holds <"},
        {"<Node><Node name='a&b&amp;'>" POINT_AT_2 "</Node></Node>", "/a&b&", "holds &"},
        {"<Node><MechanicalObject name='m'position='2 0 0'/></Node>", "/", "no space"},
        {"<Node>" POINT_AT_2 "</Node></Node>", "/", "surplus"},
        {"<Node>\n</Node>\n" POINT_AT_2 "</Node>", "/", ":2: warning"},
        {"<!-- a -- b --><?xml version='1.0'?><Node>" POINT_AT_2 "</Node>", "/", "not first"},
        {"<Node><-- note -->" POINT_AT_2 "</Node>", "/", "<--"},
    };
    for (size_t i = 0; i < GZ_COUNT(mended); i++) {
        expect_point(load_scene(mended[i][0]), mended[i][1], mended[i][2]);
    }
}

static void other_faults_are_refused_at_their_line(void **state) {
    (void)state;
    const char *const refused[][2] = {
        {"", ":1: error: there is no XML element"},
        {"<Node>\n<Node>\n</Nod></Node>", ":3: error: not well-formed"},
        {"<Node>\n<Node a='1' a='2'/></Node>", ":2: error: not well-formed"},
        {"<Node>\n<Node name='a></Node>", ":2: error: this attribute's value has no closing"},
        {"<Node>\n<!-- \n</Node>", ":2: error: this comment never ends"},
        {"<Node></Node>\n<Node></Node>", ":1: error: the root node closes here"},
        {"\n<!DOCTYPE Node [<!ENTITY a 'b'>]><Node/>", ":2: error: a DOCTYPE"},
        {"<Scene/>", "must be <Node>"},
        {"<Node><MechanicalObject>\n<UniformMass/></MechanicalObject></Node>",
         ":2: error: <UniformMass> is inside"},
    };
    for (size_t i = 0; i < GZ_COUNT(refused); i++) {
        assert_contains(refusal_of(refused[i][0]), refused[i][1]);
    }
}

static void a_message_names_the_line_at_which_a_tag_starts_however_late(void **state) {
    (void)state;
    static char blank[70001];
    memset(blank, '\n', sizeof blank - 1);
    assert_contains(refusal_of(format_text("<Node>%s<Nonsense\n\na='1'\n/></Node>", blank)),
                    ":70001: error");
}

static const char *nested(int depth) {
    const char *text = "";
    for (int i = 0; i < depth; i++) {
        text = format_text("<Node>%s</Node>", text);
    }
    return text;
}

static void nesting_is_limited_to_256(void **state) {
    (void)state;
    close_trial(load_scene(nested(256)));
    assert_contains(refusal_of(nested(257)), "limit of 256");
}

static void the_long_forms_equal_the_short(void **state) {
    (void)state;
    expect_point(
        load_scene("<Node><Object type='MechanicalObject' position='9 9 9'>"
                   "<Attribute type='position'><Data value='2 0 0'/></Attribute></Object></Node>"),
        "/", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_usual_encoding_gives_the_same_scene),
        cmocka_unit_test(the_faults_that_sofa_lets_through_are_mended_with_a_warning),
        cmocka_unit_test(other_faults_are_refused_at_their_line),
        cmocka_unit_test(a_message_names_the_line_at_which_a_tag_starts_however_late),
        cmocka_unit_test(nesting_is_limited_to_256),
        cmocka_unit_test(the_long_forms_equal_the_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
