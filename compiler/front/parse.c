// The whole text is cut into tokens first. Only so can a bracket that is never closed be told from
// one that spans lines, and be kept from swallowing the rest of the file.
#include "compiler/front/parse.h"

#include "compiler/front/spell.h"
#include "compiler/front/utf8.h"
#include "grammar/parser.h"

#include "grammar/lexer.h" // needs the parser's types

#include <string.h>

static bool scan_tokens(Parser *parser, yyscan_t scanner) {
    Span span = {};
    for (int kind; (kind = scan(&span, scanner)) != TOKEN_END;) {
        if (parser->token_count == TOKEN_LIMIT)
            return report(parser->diagnostics, span, "a description may hold at most %d tokens",
                          TOKEN_LIMIT);
        if (span.end - span.start > TOKEN_BYTES_LIMIT)
            return report(parser->diagnostics, span,
                          "a word, number or string may be at most %d bytes long",
                          TOKEN_BYTES_LIMIT);
        ARENA_PUSH(parser->arena, parser->tokens, parser->token_count, (Token){kind, span, false});
    }
    ARENA_PUSH(parser->arena, parser->tokens, parser->token_count,
               (Token){TOKEN_LINE_END, span, false});
    return true;
}

static bool tokenise(Parser *parser) {
    yyscan_t scanner;
    if (yylex_init(&scanner) != 0)
        out_of_memory();
    yy_scan_string(parser->diagnostics->text, scanner);
    bool within_limits = scan_tokens(parser, scanner);
    yylex_destroy(scanner);
    return within_limits;
}

static void match_brackets(Parser *parser) {
    Token **parentheses = allocate(parser->token_count, sizeof *parentheses), *brace = nullptr;
    int depth = 0;
    for (Token *token = parser->tokens; token < parser->tokens + parser->token_count; token++) {
        if (token->kind == '(') {
            parentheses[depth++] = token;
        } else if (token->kind == ')' && depth > 0) {
            parentheses[--depth]->closed = token->closed = true;
        } else if (token->kind == '{' || token->kind == '}') {
            if (token->kind == '}' && brace)
                brace->closed = true;
            brace = token->kind == '{' ? token : nullptr;
            depth = 0;
        }
    }
    free(parentheses);
}

// Drops the line ends that end no statement: in parentheses, before `{`, and on empty lines.
static void join_lines(Parser *parser) {
    int kept = 0, depth = 0;
    for (int i = 0; i < parser->token_count; i++) {
        Token token = parser->tokens[i];
        bool starts_line = kept > 0 && parser->tokens[kept - 1].kind == TOKEN_LINE_END;
        if (token.closed)
            depth += (token.kind == '(') - (token.kind == ')');
        if (token.kind == '{' && starts_line)
            kept--;
        if (token.kind != TOKEN_LINE_END || (depth == 0 && !starts_line))
            parser->tokens[kept++] = token;
    }
    parser->token_count = kept;
}

static int kind_at(const Parser *parser, int index) {
    return index < parser->token_count ? parser->tokens[index].kind : TOKEN_END;
}

static const char *text_of(const Parser *parser, Span span) {
    return arena_text(parser->arena, parser->diagnostics->text + span.start, span.end - span.start);
}

static bool holds_bad_bytes(const Parser *parser, Span span) {
    const char *text = parser->diagnostics->text;
    for (int at = span.start; at < span.end; at += utf8_first(text + at).bytes)
        if (utf8_first(text + at).code == NOT_UTF8)
            return true;
    return false;
}

static Node *leaf(Parser *parser, NodeKind kind, Span span) {
    Node *node = ARENA_NEW(parser->arena, Node, 1);
    *node = (Node){.kind = kind, .text = text_of(parser, span), .span = span, .whole = span};
    if (kind != NODE_STRING)
        return node;
    const char *value = string_value(parser->arena, node->text);
    if (value) {
        node->text = value;
    } else if (!holds_bad_bytes(parser, span)) {
        report(parser->diagnostics, span, "this string has an escape that stands for no text");
        hint(parser->diagnostics, "escapes are C's, and a backslash itself is `\\\\`");
    }
    return node;
}

static Node *value_of(Parser *parser, Token token) {
    switch (token.kind) {
    case TOKEN_WORD:
    case TOKEN_DEFINE:
        return leaf(parser, NODE_WORD, token.span);
    case TOKEN_NUMBER:
        return leaf(parser, NODE_NUMBER, token.span);
    case TOKEN_SHAPE:
        return leaf(parser, NODE_SHAPE, token.span);
    case TOKEN_STRING:
        return leaf(parser, NODE_STRING, token.span);
    case TOKEN_COMPARISON:
    case TOKEN_SIGN:
    case TOKEN_PRODUCT:
    case TOKEN_POWER:
        return leaf(parser, NODE_OPERATOR, token.span);
    default:
        return nullptr;
    }
}

// `a: number` does, and the labelled layer `a: dense 4` does not.
static bool starts_column(const Parser *parser, int index) {
    int fourth = kind_at(parser, index + 3);
    return kind_at(parser, index + 1) == ':' && fourth != TOKEN_NUMBER && fourth != TOKEN_WORD;
}

int yylex(YYSTYPE *value, Span *span, Parser *parser) {
    if (parser->next == parser->token_count)
        return TOKEN_END;
    Token token = parser->tokens[parser->next];
    *span = token.span;
    // A block that is never closed ends before the first line that is no column.
    if (parser->in_unclosed_block && token.kind == TOKEN_LINE_END &&
        !starts_column(parser, parser->next + 1)) {
        parser->in_unclosed_block = false;
        return '}';
    }
    if (token.kind == '{' && !token.closed) {
        parser->in_unclosed_block = true;
        report(parser->diagnostics, token.span, "this `{` is never closed");
        hint(parser->diagnostics, "put `}` after the last column");
    }
    parser->next++;
    value->TOKEN_WORD = value_of(parser, token); // every token's value is a node
    return token.kind;
}

void yyerror(const Span *span, Parser *parser, const char *) {
    // The message is always that the parser's stack is full.
    report(parser->diagnostics, *span, "this is nested too deeply");
}

static void report_stray(Parser *parser, Span span) {
    Diagnostics *diagnostics = parser->diagnostics;
    const char *text = text_of(parser, span);
    int code = utf8_first(text).code;
    if (code == '"') {
        report(diagnostics, span, "this string is never closed");
        hint(diagnostics, "end it with `\"` on the same line");
    } else if (code > '~' || (code != NOT_UTF8 && is_control(code))) {
        report(diagnostics, span, "unexpected character U+%04X", code);
    } else if (code != NOT_UTF8) { // which has been reported
        report(diagnostics, span, "unexpected `%s`", text);
    }
    if (code == '\'' || (code >= 0x2018 && code <= 0x201E))
        hint(diagnostics, "strings go in plain double quotes: \"...\"");
    if (code == ';')
        hint(diagnostics, "put each statement on a line of its own");
}

static void report_unexpected(Parser *parser, Token token, const char *expected) {
    const char *found = token.kind == TOKEN_LINE_END
                            ? "the end of the line"
                            : arena_format(parser->arena, "`%s`", text_of(parser, token.span));
    if (expected)
        report(parser->diagnostics, token.span, "expected %s, but found %s", expected, found);
    else
        report(parser->diagnostics, token.span, "unexpected %s", found);
    if (strcmp(found, "`/`") == 0 && !expected)
        hint(parser->diagnostics, "a comment starts with `#`");
    if (strcmp(found, "`*`") == 0 && expected)
        hint(parser->diagnostics, "a power is written `x^2`");
    if (token.kind == '=' && !expected)
        hint(parser->diagnostics, "settings take no `=`, and arguments go in parentheses, as in "
                                  "`optimizer adam(rate = 0.01)`");
    if (expected && strcmp(expected, "`:`") == 0)
        hint(parser->diagnostics, "a column is `name: number` or `name: category(...)`, with "
                                  "quotes around a name that is not one word");
}

void report_syntax_error(Parser *parser, const char *expected) {
    Token token = parser->tokens[parser->next - 1];
    if (token.kind == TOKEN_STRAY)
        report_stray(parser, token.span);
    else
        report_unexpected(parser, token, expected);
    if (token.kind == TOKEN_LINE_END)
        return;
    bool in_skipped_block = token.kind == '{' && token.closed;
    for (; parser->next < parser->token_count - 1; parser->next++) {
        Token skipped = parser->tokens[parser->next];
        if (!in_skipped_block && (skipped.kind == TOKEN_LINE_END || skipped.kind == '}'))
            break;
        if (skipped.kind == '{' || skipped.kind == '}')
            in_skipped_block = skipped.closed;
    }
}

void add_statement(Parser *parser, Statement statement, Span span) {
    statement.span = span;
    ARENA_PUSH(parser->arena, parser->tree->statements, parser->tree->count, statement);
}

void add_broken_statement(Parser *parser, Span span) {
    Statement statement = {.broken = true};
    int at = parser->next - 1;
    while (at > 0 && parser->tokens[at].span.start > span.start)
        at--;
    if (kind_at(parser, at) == TOKEN_WORD && kind_at(parser, at + 1) == ':') {
        statement.label = value_of(parser, parser->tokens[at]);
        at += 2;
    }
    for (; kind_at(parser, at) == TOKEN_WORD || kind_at(parser, at) == TOKEN_DEFINE; at++)
        statement.terms =
            nodes_append(parser->arena, statement.terms, value_of(parser, parser->tokens[at]));
    add_statement(parser, statement, span);
}

bool parse(Diagnostics *diagnostics, Tree *tree) {
    Parser parser = {.arena = diagnostics->arena, .diagnostics = diagnostics, .tree = tree};
    if (!tokenise(&parser))
        return false;
    match_brackets(&parser);
    join_lines(&parser);
    return yyparse(&parser) == 0;
}
