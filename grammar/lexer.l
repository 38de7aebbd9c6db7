/* The tokens of a description. Line ends have been made \n, and there is no NUL. */
%option reentrant nodefault 8bit noyywrap nounput noinput never-interactive

%top{
#include "grammar/parser.h"

#define YY_DECL int scan(Span *span, void *yyscanner)
YY_DECL;
}

%{
#define YY_USER_ACTION *span = (Span){span->end, span->end + yyleng};
%}

/* A word may be in any script. It leaves out the signs of Latin-1 and U+2000 to U+2FFF, which hold
   the curly quotes and dashes that word processors slip in. */
tail      [\x80-\xBF]
letter    [A-Za-z_]|\xC3[\x80-\x96\x98-\xBF]|[\xC4-\xE1\xE3-\xF4]{tail}+
digits    [0-9]+
times     x|X|\xC3\x97
no_break  \xC2\xA0
in_string [^"\\\n]|\\.

%%

([ \t\f\v]|{no_break})+   ;
#.*                       ;
\n                        return TOKEN_LINE_END;

define                    return TOKEN_DEFINE;
{letter}({letter}|[0-9])* return TOKEN_WORD;
{digits}({times}{digits})+ return TOKEN_SHAPE;
({digits}\.?[0-9]*|\.{digits})([eE][-+]?{digits})? return TOKEN_NUMBER;
\"{in_string}*\"          return TOKEN_STRING;

[<>]=?|[=!]=              return TOKEN_COMPARISON;
[-+]                      return TOKEN_SIGN;
[*/]                      return TOKEN_PRODUCT;
\^                        return TOKEN_POWER;
[(){}:,=]                 return yytext[0];

\"{in_string}*            |
[\xC2-\xF4]{tail}+        |
.                         return TOKEN_STRAY;

<<EOF>>                   { span->start = span->end; return TOKEN_END; }
