// Sorts statements into definitions, layers and those that stand only once.
#include "compiler/front/arguments.h"
#include "compiler/front/definitions.h"

#include <string.h>

typedef struct {
    Words keywords; // the layers', then the settings'
    int layer_keyword_count;
    int definitions, definition_bytes;
} Sorter;

const Statement *find_setting(const Checker *checker, const char *keyword) {
    for (int i = 0; i < checker->setting_count; i++)
        if (strcmp(keyword_of(checker->settings[i]), keyword) == 0)
            return checker->settings[i];
    return nullptr;
}

static void add_setting(Checker *checker, const Statement *statement) {
    const char *keyword = keyword_of(statement);
    if (statement->label && !statement->broken)
        report(checker->diagnostics, statement->label->span, "only a layer can have a label");
    if (!find_setting(checker, keyword)) {
        ARENA_PUSH(checker->arena, checker->settings, checker->setting_count, statement);
    } else if (!statement->broken) {
        report(checker->diagnostics, statement->terms.items[0]->span, "`%s` is given twice",
               keyword);
        hint(checker->diagnostics, "keep one of the two");
    }
}

static bool add_layer(Checker *checker, const Statement *statement) {
    if (checker->source_count == LAYER_LIMIT)
        return report(checker->diagnostics, statement->span, "a network may have at most %d layers",
                      LAYER_LIMIT);
    ARENA_PUSH(checker->arena, checker->sources, checker->source_count,
               (LayerSource){.statement = statement});
    return true;
}

static bool add_definition(Checker *checker, Sorter *sorter, const Statement *statement) {
    sorter->definition_bytes += statement->span.end - statement->span.start;
    if (++sorter->definitions > DEFINITION_LIMIT ||
        sorter->definition_bytes > DEFINITION_BYTES_LIMIT)
        return report(checker->diagnostics, statement->span,
                      "a description may have at most %d definitions, of %d bytes in all",
                      DEFINITION_LIMIT, DEFINITION_BYTES_LIMIT);
    declare_definition(checker, statement, false);
    return true;
}

// Reports the keyword, and returns a broken stand-in with the keyword that was likely meant.
static const Statement *replace_unknown(Checker *checker, const Sorter *sorter,
                                        const Statement *statement) {
    Diagnostics *diagnostics = checker->diagnostics;
    Node *keyword = arena_copy(checker->arena, statement->terms.items[0], 1, sizeof *keyword);
    const char *word = keyword->text, *meant = likely_meaning(word, sorter->keywords);
    report(diagnostics, keyword->span, "unknown statement `%s`", word);
    if (find_word(definition_names(checker, DEFINES_ACTIVATION), word) >= 0)
        hint(diagnostics, "an activation goes on its layer's line, as in `dense 16 %s`", word);
    else if (meant)
        hint(diagnostics, "did you mean `%s`?", keyword->text = meant);
    else if (strcmp(word, "flatten") == 0)
        hint(diagnostics, "`dense` flattens its input by itself");

    Statement *stand_in = arena_copy(checker->arena, statement, 1, sizeof *statement);
    stand_in->terms = nodes_append(checker->arena, (Nodes){}, keyword);
    stand_in->broken = true;
    return stand_in;
}

static bool sort_statement(Checker *checker, Sorter *sorter, const Statement *statement) {
    if (strcmp(keyword_of(statement), "define") == 0)
        return add_definition(checker, sorter, statement);
    if (!statement->broken && find_word(sorter->keywords, keyword_of(statement)) < 0)
        statement = replace_unknown(checker, sorter, statement);
    // What cannot be made out counts as a layer, so that no shape is inferred across it.
    if (find_word(sorter->keywords, keyword_of(statement)) < sorter->layer_keyword_count)
        return add_layer(checker, statement);
    add_setting(checker, statement);
    return true;
}

bool sort_statements(Checker *checker, const Tree *tree) {
    Sorter sorter = {};
    list_layer_keywords(checker->arena, &sorter.keywords);
    sorter.layer_keyword_count = sorter.keywords.count;
    list_setting_keywords(checker->arena, &sorter.keywords);
    for (int i = 0; i < tree->count; i++)
        if (checker->diagnostics->count > ERROR_LIMIT ||
            !sort_statement(checker, &sorter, &tree->statements[i]))
            return false;
    return true;
}
