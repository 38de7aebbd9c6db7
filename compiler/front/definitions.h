// The activations and losses that the prelude and the description define, in any order.
//
// A description's own definition hides a built-in of the same name, so that a release that adds a
// built-in changes no old description. Inside that definition the name still means the built-in,
// and built-ins never see a description's definitions.
#ifndef COMPILER_FRONT_DEFINITIONS_H
#define COMPILER_FRONT_DEFINITIONS_H

#include "compiler/front/checker.h"

void declare_definition(Checker *checker, const Statement *statement, bool built_in);
// Checks those that nothing has used yet, so that their errors are reported too.
void read_definitions(Checker *checker);

// What the name means in the body of `scope`, or in a statement if that is null.
Definition *find_definition(const Checker *checker, const char *name, const Definition *scope);
Definition *find_built_in(const Checker *checker, const char *name);
// The definition that a term of a statement names, or null with an error.
Definition *resolve_term(Checker *checker, const Node *term, DefinitionKind kind);
// Whether the definition has a formula for this call to use.
bool use_definition(Checker *checker, Definition *definition, const Node *call);

bool is_built_in(const Definition *definition, const char *name);
bool is_compilers_own(const char *name);
Words definition_names(Checker *checker, DefinitionKind kind);
bool report_recursion(Checker *checker, const Node *call);

// " where mish(x) = x * tanh(softplus(x))", for it and all of the user's that it calls; or "".
const char *spell_definitions(Checker *checker, Definition *definition);

#endif
