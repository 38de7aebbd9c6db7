// The syntax of a description. Layers, settings and built-ins are plain words here, and get their
// meaning in compiler/front.
%require "3.8"
%define api.pure full
%define api.value.type union
%define api.location.type {Span}
%define api.token.prefix {TOKEN_}
%define parse.error custom
%define parse.lac full
%locations
%expect 0
%param {Parser *parser}

%code requires {
#include "compiler/front/parse.h"
}

%code provides {
int yylex(YYSTYPE *value, Span *span, Parser *parser);
void yyerror(const Span *span, Parser *parser, const char *message);
}

%code {
#define YYLLOC_DEFAULT(span, parts, count)                                                         \
    ((span) = span_over(YYRHSLOC(parts, (count) ? 1 : 0), YYRHSLOC(parts, count)))
#define APPEND(nodes, node) nodes_append(parser->arena, nodes, node)
#define LIST(node) APPEND((Nodes){}, node)
#define OPERATION(left, symbol, right) node_operation(parser->arena, left, symbol, right)
}

%token END 0 LINE_END STRAY
%token <Node *> WORD DEFINE "define" NUMBER SHAPE STRING COMPARISON SIGN PRODUCT POWER

%nterm <Statement> statement command columns
%nterm <Nodes> terms arguments argument_list
%nterm <Node *> word keyword term column column_name call argument expression

%nonassoc COMPARISON
%left SIGN
%left PRODUCT
%precedence UNARY
%right POWER

%initial-action { (void)yynerrs; } // diagnostics keep their own count

%%

description:
  %empty
| description LINE_END
| description statement LINE_END { add_statement(parser, $statement, @statement); }
| description error LINE_END     { add_broken_statement(parser, @error); yyerrok; }
;

statement:
  command
| word[label] ':' command { $$ = $command; $$.label = $label; }
| "define"[define] word[kind] call '=' expression
    { $$ = (Statement){.terms = APPEND(APPEND(LIST($define), $kind), $call), .body = $expression}; }
;

command:
  terms                 { $$ = (Statement){.terms = $terms}; }
| terms '{' columns '}' { $$ = $columns; $$.terms = $terms; $$.has_block = true; }
;

terms:
  keyword          { $$ = LIST($keyword); }
| terms[list] term { $$ = APPEND($list, $term); }
;

keyword:
  WORD
| WORD arguments { $$ = node_with_arguments($WORD, $arguments, @$); }
;

term:
  word
| call
| SHAPE
| STRING
| NUMBER
| NUMBER arguments { $$ = node_with_arguments($NUMBER, $arguments, @$); }
| SIGN NUMBER      { $$ = OPERATION(nullptr, $SIGN, $NUMBER); }
;

columns:
  %empty                         { $$ = (Statement){}; }
| column                         { $$ = (Statement){.columns = LIST($column)}; }
| error                          { $$ = (Statement){.broken = true}; }
| columns[list] separator        { $$ = $list; }
| columns[list] separator column { $$ = $list; $$.columns = APPEND($list.columns, $column); }
| columns[list] separator error  { $$ = $list; $$.broken = true; }
;

separator: LINE_END { yyerrok; } | ',';

column: column_name ':' term { $$ = $term; $$->name = $column_name; };

column_name: word | STRING | NUMBER;

word: WORD | "define";

call: word arguments { $$ = node_with_arguments($word, $arguments, @$); };

arguments:
  '(' ')'                   { $$ = (Nodes){}; }
| '(' argument_list ')'     { $$ = $argument_list; }
| '(' argument_list ',' ')' { $$ = $argument_list; }
;

argument_list:
  argument                         { $$ = LIST($argument); }
| argument_list[list] ',' argument { $$ = APPEND($list, $argument); }
;

argument:
  expression
| word '=' expression { $$ = $expression; $$->name = $word; }
;

expression:
  word
| call
| NUMBER
| SHAPE
| STRING
| '(' expression[inner] ')'              { $$ = $inner; $$->whole = @$; }
| SIGN expression[b] %prec UNARY         { $$ = OPERATION(nullptr, $SIGN, $b); }
| expression[a] COMPARISON expression[b] { $$ = OPERATION($a, $COMPARISON, $b); }
| expression[a] SIGN expression[b]       { $$ = OPERATION($a, $SIGN, $b); }
| expression[a] PRODUCT expression[b]    { $$ = OPERATION($a, $PRODUCT, $b); }
| expression[a] POWER expression[b]      { $$ = OPERATION($a, $POWER, $b); }
;

%%

static bool expects(const yypcontext_t *context, int token) {
    yysymbol_kind_t symbols[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    for (int i = 0; i < count; i++)
        if (symbols[i] == YYTRANSLATE(token))
            return true;
    return false;
}

// The first row whose tokens could all come next says, in a person's words, what is missing.
static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser) {
    static const struct {
        int token, other;
        const char *words;
    } expectations[] = {
        {TOKEN_LINE_END, TOKEN_LINE_END, nullptr},
        {TOKEN_NUMBER, TOKEN_WORD, "a value"},
        {',', ')', "`,` or `)`"},
        {')', ')', "`)`"},
        {':', TOKEN_WORD, "a name"},
        {':', ':', "`:`"},
        {'=', '=', "`=`"},
        {'(', '(', "`(`"},
        {TOKEN_NUMBER, TOKEN_NUMBER, "a number"},
        {TOKEN_WORD, TOKEN_WORD, "a name"},
    };
    int row = 0;
    while (row + 1 < COUNT_OF(expectations) &&
           !(expects(context, expectations[row].token) && expects(context, expectations[row].other)))
        row++;
    report_syntax_error(parser, expectations[row].words);
    return 0;
}
