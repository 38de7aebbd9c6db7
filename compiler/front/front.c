#include "compiler/front/front.h"

#include "compiler/embedded.h"
#include "compiler/front/definitions.h"
#include "compiler/front/parse.h"
#include "compiler/front/source.h"

static void read_prelude(Checker *checker) {
    Diagnostics *diagnostics = checker->diagnostics;
    diagnostics->text = embedded_text("grammar/prelude.nn");
    Tree tree = {};
    parse(diagnostics, &tree);
    for (int i = 0; i < tree.count; i++)
        declare_definition(checker, &tree.statements[i], true);
    read_definitions(checker);
}

static void read_description(Checker *checker, const Description *description) {
    Tree tree = {};
    if (!take_source(checker->diagnostics, description->text, description->length) ||
        !parse(checker->diagnostics, &tree))
        return;
    if (description->tree_dump)
        tree_dump(&tree, description->tree_dump);
    if (!sort_statements(checker, &tree))
        return;
    read_definitions(checker);
    read_name(checker, description->path);
    read_input(checker);
    read_target(checker);
    read_layers(checker);
    read_objective(checker);
    read_settings(checker);
    choose_target_scale(checker);
    check_learning(checker);
}

Network *read_network(Arena *arena, const Description *description, FILE *diagnostics) {
    Network *network = ARENA_NEW(arena, Network, 1);
    network->pool = ARENA_NEW(arena, ExprPool, 1);
    network->pool->arena = arena;
    Diagnostics errors = {.arena = arena, .path = "grammar/prelude.nn"};
    Checker checker = {arena, &errors, network, .for_training = description->for_training};

    read_prelude(&checker);
    if (errors.count == 0) {
        errors.path = description->path;
        read_description(&checker, description);
    }
    if (errors.count > 0) {
        diagnostics_print(&errors, diagnostics);
        return nullptr;
    }
    network->blueprint.description = errors.text;
    network->blueprint.architecture = spell_architecture(arena, network);
    return network;
}
