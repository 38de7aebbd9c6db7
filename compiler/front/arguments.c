#include "compiler/front/arguments.h"

#include "compiler/front/formula.h"

#include <float.h>
#include <math.h>
#include <string.h>

// The bounds hold once the values are floats: 0.99999999 would be 1, and 1e-50 would be 0.
const Domain boolean_values = {.words = {"false", "true"}};
const Domain positive_values = {.low = FLT_MIN, .high = FLT_MAX, .text = "a number above 0"};
const Domain non_negative_values = {.high = FLT_MAX, .text = "a number, 0 or more"};
const Domain fraction_values = {.high = 1 - FLT_EPSILON / 2, .text = "at least 0 and below 1"};

int find_word(Words words, const char *word) {
    for (int i = 0; i < words.count; i++)
        if (strcmp(words.items[i], word) == 0)
            return i;
    return -1;
}

bool check_operands(Checker *checker, const Statement *statement, int fewest, int most,
                    const char *example) {
    Diagnostics *diagnostics = checker->diagnostics;
    if (statement->broken)
        return false;
    Nodes terms = statement->terms;
    const Node *keyword = terms.items[0];
    if (keyword->is_call)
        report(diagnostics, keyword->whole, "`%s` takes no parentheses here", keyword->text);
    else if (statement->has_block)
        report(diagnostics, keyword->span, "`%s` takes no block of columns", keyword->text);
    else if (terms.count - 1 < fewest)
        report(diagnostics, keyword->span, "`%s` needs a value", keyword->text);
    else if (terms.count - 1 > most)
        report(diagnostics, span_over(terms.items[most + 1]->span, statement->span),
               "`%s` should end before this", keyword->text);
    else
        return true;
    return hint(diagnostics, "write it like `%s`", example);
}

const Node *sole_operand(Checker *checker, const Statement *statement, const char *example) {
    return statement && check_operands(checker, statement, 1, 1, example)
               ? statement->terms.items[1]
               : nullptr;
}

bool check_no_arguments(Checker *checker, const Node *node) {
    return !node->is_call || node->arguments.count == 0 ||
           report(checker->diagnostics, node->whole, "`%s` takes no arguments", node->text);
}

static bool read_choice(Checker *checker, const Node *node, const char *what, const Domain *domain,
                        double *value) {
    Words words = {(const char **)domain->words, 0};
    while (domain->words[words.count])
        words.count++;
    int index = node->kind == NODE_WORD ? find_word(words, node->text) : -1;
    if (index < 0) {
        report(checker->diagnostics, node->span, "%s cannot be %s`%s`", what,
               node->kind == NODE_STRING ? "the string " : "", node->text);
        return suggest(checker->diagnostics, node->text, words);
    }
    *value = index;
    return true;
}

bool read_value(Checker *checker, const Node *node, const char *what, const Domain *domain,
                double *value) {
    if (domain->words[0])
        return read_choice(checker, node, what, domain, value);
    double number = NAN;
    bool numeric = node->kind == NODE_NUMBER || node->kind == NODE_OPERATOR ||
                   (node->kind == NODE_WORD && node->is_call);
    if (numeric && !read_constant(checker, node, &number))
        return false;
    if (number >= domain->low && number <= domain->high &&
        (!domain->whole || number == floor(number))) {
        *value = number;
        return true;
    }
    Span span = node->kind == NODE_NUMBER ? node->span : node->whole;
    if (domain->whole)
        return report(checker->diagnostics, span, "%s must be a whole number from %.0f to %.0f",
                      what, domain->low, domain->high);
    return report(checker->diagnostics, span, "%s must be %s", what, domain->text);
}

// The index of the parameter that argument `place` is for, or -1.
static int parameter_for(Checker *checker, const Node *argument, int place, const char *callee,
                         Words names, int positional) {
    Diagnostics *diagnostics = checker->diagnostics;
    if (argument->name) {
        int index = find_word(names, argument->name->text);
        if (index < 0) {
            report(diagnostics, argument->name->span, "`%s` has no argument `%s`", callee,
                   argument->name->text);
            suggest(diagnostics, argument->name->text, names);
        }
        return index;
    }
    if (place >= names.count) {
        report(diagnostics, argument->whole, "too many arguments for `%s`", callee);
    } else if (place >= positional) {
        report(diagnostics, argument->whole, "this argument of `%s` needs its name", callee);
        hint(diagnostics, "did you mean `%s = ...`?", names.items[place]);
    }
    return place < names.count && place < positional ? place : -1;
}

bool bind_arguments(Checker *checker, const Node *call, const char *callee, Words names,
                    int positional, const Node **given) {
    bool valid = true;
    for (int i = 0; i < call->arguments.count; i++) {
        const Node *argument = call->arguments.items[i];
        int index = parameter_for(checker, argument, i, callee, names, positional);
        if (index < 0)
            valid = false;
        else if (given[index])
            valid = report(checker->diagnostics,
                           argument->name ? argument->name->span : argument->whole,
                           "`%s` is given twice", names.items[index]);
        else
            given[index] = argument;
    }
    return valid;
}

bool read_arguments(Checker *checker, const Node *call, const char *callee, const Slot *slots,
                    double *values) {
    const char *names[MOST_SLOTS];
    const Node *given[MOST_SLOTS] = {};
    int count = 0;
    for (; slots[count].name; count++)
        names[count] = slots[count].name;
    bool bound = bind_arguments(checker, call, callee, (Words){names, count}, 1, given);
    bool valid = bound;
    for (int i = 0; i < count; i++) {
        values[i] = slots[i].fallback;
        if (given[i] && slots[i].domain->words[0] && !check_no_arguments(checker, given[i]))
            valid = false;
        else if (given[i])
            valid &= read_value(checker, given[i], arena_format(checker->arena, "`%s`", names[i]),
                                slots[i].domain, &values[i]);
        else if (isnan(values[i]) && bound)
            valid = report(checker->diagnostics, call->whole, "`%s` needs the argument `%s`",
                           callee, names[i]);
    }
    return valid;
}
