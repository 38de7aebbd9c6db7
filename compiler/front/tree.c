#include "compiler/front/tree.h"

#include "compiler/front/spell.h"

#include <stdlib.h>
#include <string.h>

Nodes nodes_append(Arena *arena, Nodes nodes, Node *node) {
    ARENA_PUSH(arena, nodes.items, nodes.count, node);
    return nodes;
}

Node *node_with_arguments(Node *node, Nodes arguments, Span whole) {
    node->arguments = arguments;
    node->is_call = node->kind != NODE_OPERATOR;
    node->whole = whole;
    for (int i = 0; i < arguments.count; i++)
        if (arguments.items[i]->depth >= node->depth)
            node->depth = arguments.items[i]->depth + 1;
    return node;
}

Node *node_operation(Arena *arena, Node *left, Node *symbol, Node *right) {
    Span whole = span_over(left ? left->whole : symbol->span, right->whole);
    if (!left && right->kind == NODE_NUMBER && !strchr("+-", right->text[0])) {
        right->text = arena_format(arena, "%s%s", symbol->text, right->text);
        right->span = right->whole = whole;
        return right;
    }
    Nodes operands = left ? nodes_append(arena, (Nodes){}, left) : (Nodes){};
    return node_with_arguments(symbol, nodes_append(arena, operands, right), whole);
}

bool is_word(const Node *node, const char *word) {
    return node->kind == NODE_WORD && !node->is_call && strcmp(node->text, word) == 0;
}

const char *keyword_of(const Statement *statement) {
    return statement->terms.count ? statement->terms.items[0]->text : "";
}

static void spell_token(const Node *node, FILE *stream) {
    Arena scratch = {};
    fputs(node->kind == NODE_STRING   ? spell_string(&scratch, node->text)
          : node->kind == NODE_NUMBER ? spell_number(&scratch, strtod(node->text, nullptr))
                                      : node->text,
          stream);
    arena_free(&scratch);
}

static void spell_operand(const Node *node, FILE *stream) {
    bool bare = node->kind != NODE_OPERATOR && node->text[0] != '-';
    fputs(bare ? "" : "(", stream);
    node_spell(node, stream);
    fputs(bare ? "" : ")", stream);
}

void node_spell(const Node *node, FILE *stream) {
    Nodes arguments = node->arguments;
    if (node->name)
        fprintf(stream, "%s = ", node->name->text);
    if (node->kind == NODE_OPERATOR) {
        if (arguments.count == 2)
            spell_operand(arguments.items[0], stream);
        fprintf(stream, arguments.count == 2 ? " %s " : "%s", node->text);
        spell_operand(arguments.items[arguments.count - 1], stream);
        return;
    }
    spell_token(node, stream);
    for (int i = 0; i < arguments.count; i++) {
        fputs(i ? ", " : "(", stream);
        node_spell(arguments.items[i], stream);
    }
    fputs(arguments.count ? ")" : "", stream);
}

static void dump_node(const Node *node, const char *role, int level, FILE *stream) {
    static const char *const kinds[] = {"word", "number", "shape", "string", "operator"};
    fprintf(stream, "%*s%s", 2 * level, "", role);
    if (node->name) {
        spell_token(node->name, stream);
        fputs(": ", stream);
    }
    fprintf(stream, "%s ", kinds[node->kind]);
    spell_token(node, stream);
    fputs(level > FORMULA_DEPTH_LIMIT ? " ...\n" : "\n", stream);
    for (int i = 0; i < node->arguments.count && level <= FORMULA_DEPTH_LIMIT; i++)
        dump_node(node->arguments.items[i], "", level + 1, stream);
}

void tree_dump(const Tree *tree, FILE *stream) {
    for (int i = 0; i < tree->count; i++) {
        const Statement *statement = &tree->statements[i];
        fputs(statement->broken ? "broken statement\n" : "statement\n", stream);
        if (statement->label)
            dump_node(statement->label, "label ", 1, stream);
        for (int k = 0; k < statement->terms.count; k++)
            dump_node(statement->terms.items[k], "", 1, stream);
        for (int k = 0; k < statement->columns.count; k++)
            dump_node(statement->columns.items[k], "column ", 1, stream);
        if (statement->body)
            dump_node(statement->body, "body ", 1, stream);
    }
}
