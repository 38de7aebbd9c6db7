// The editors' syntax files know every word of the language.
#include "compiler/front/kinds.h"
#include "tests/support/description.h"

#include <jansson.h>
#include <regex.h>
#include <stdlib.h>

SANDBOXED_SUITE(syntax);

// The prelude's names and parameters, and the words in the front end's tables, where each is the
// first member of a row or stands in a list of `words`.
static const char *const find_words =
    "cd \"$0\" && { grep -o '^define [^)]*' grammar/prelude.nn | grep -oE '[a-z][a-z_0-9]+';"
    "grep -ohE '\\{\"\\w+\",|\\.words = \\{[^}]*|kind_names.*' --exclude=tree.c compiler/front/*.c "
    "|"
    "grep -oE '\"\\w+\"' | tr -d '\"'; } | sort -u";

static Words words_of_language(void) {
    Words words = {};
    char *rest = RUN_OK("sh", "-c", find_words, SOURCE_DIR).out;
    for (const char *word; (word = strtok_r(nullptr, "\n", &rest));)
        ARENA_PUSH(&test_arena, words.items, words.count, word);
    cr_assert(words.count > 70, "the tables have changed their form");
    list_layer_keywords(&test_arena, &words);
    list_setting_keywords(&test_arena, &words);
    ARENA_PUSH(&test_arena, words.items, words.count, "if");
    for (Op op = 0; op < OP_COUNT; op++)
        if (op_info[op].callable)
            ARENA_PUSH(&test_arena, words.items, words.count, op_info[op].name);
    return words;
}

Test(syntax, vim_colours_every_word) {
    Words words = words_of_language();
    const char *text = "stranger\n";
    for (int i = 0; i < words.count; i++)
        text = arena_format(&test_arena, "%s%s\n", text, words.items[i]);
    write_text("words.nn", arena_format(&test_arena, "%s1x28x28\n.5\n\"a\"\n# b\n", text));
    const char *load = "set runtimepath^=" SOURCE_DIR "/grammar/vim | syntax on";
    RUN_OK("vim", "-Nes", "-u", "NONE", "-i", "NONE", "--cmd", load, "words.nn", "-c",
           "call writefile(filter(getline(1, '$'), '!synID(v:key + 1, 1, 0)'), 'plain')", "-c",
           "quit");
    cr_assert(eq(str, read_text("plain"), "stranger\n"));
}

static bool textmate_knows(const json_t *grammar, const char *word) {
    const json_t *patterns = json_object_get(grammar, "patterns");
    bool known = false;
    for (size_t i = 0; i < json_array_size(patterns) && !known; i++) {
        const char *pattern =
            json_string_value(json_object_get(json_array_get(patterns, i), "match"));
        regex_t compiled;
        regmatch_t match;
        cr_assert(regcomp(&compiled, pattern, REG_EXTENDED) == 0, "%s", pattern);
        known = regexec(&compiled, word, 1, &match, 0) == 0 && !match.rm_so && !word[match.rm_eo];
        regfree(&compiled);
    }
    return known;
}

Test(syntax, textmate_colours_every_word) {
    json_t *grammar = json_load_file(SOURCE_DIR "/grammar/bakeprop.tmLanguage.json", 0, nullptr);
    Words words = words_of_language();
    for (int i = 0; i < words.count; i++)
        cr_expect(textmate_knows(grammar, words.items[i]), "it lacks %s", words.items[i]);
    cr_assert(not(textmate_knows(grammar, "stranger")));
    json_decref(grammar);
}
