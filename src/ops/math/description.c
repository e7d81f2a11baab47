#include "ops/math/description.h"

#include <ctype.h>
#include <stdlib.h>

#include "ops/math/promotion.h"

const hr_arg_info hr_description_rows[] = {
    {HR_FIELD(hr_description, expression_desc, HR_ARG_STRING), .flags = HR_ARG_REQUIRED,
     .help = "Calls whose operands are separated by spaces, as in \"add(&0 mul(&1 $0:int8))\". "
             "&k is input k, and $k:type is constant k of the list for that type."},
    {HR_FIELD(hr_description, integer_constants, HR_ARG_INTS),
     .help = "The constants of integer types."},
    {HR_FIELD(hr_description, real_constants, HR_ARG_FLOATS),
     .help = "The constants of float types."},
    {0},
};

/* Where DALI's name for a function is not ours. */
static const struct {
    const char *name;
    hr_math_function function;
} short_names[] = {
    {"sub", HR_MATH_SUBTRACT}, {"mul", HR_MATH_MULTIPLY},   {"div", HR_MATH_QUOTIENT},
    {"fdiv", HR_MATH_DIVIDE},  {"mod", HR_MATH_REMAINDER},  {"minus", HR_MATH_NEGATE},
    {"eq", HR_MATH_EQUAL},     {"neq", HR_MATH_NOT_EQUAL},  {"lt", HR_MATH_LESS},
    {"gt", HR_MATH_GREATER},   {"leq", HR_MATH_LESS_EQUAL}, {"geq", HR_MATH_GREATER_EQUAL},
    {"bitand", HR_MATH_AND},   {"bitor", HR_MATH_OR},       {"bitxor", HR_MATH_XOR},
};

typedef struct parser {
    const hr_description *description;
    const char *next;
    int input_count;
    uint64_t inputs_used; /* a bit for each */
    hr_formula *formula;
} parser;

static hr_status expected(const parser *state, const char *what) {
    return hr_fail(HR_INVALID, "expression_desc needs %s at \"%s\"", what, state->next);
}

static hr_status too_long(void) {
    return hr_fail(HR_INVALID, "expression_desc has more than %d terms", HR_MAX_TERMS);
}

static bool take(parser *state, char symbol) {
    bool found = *state->next == symbol;
    state->next += found;
    return found;
}

static bool take_word(parser *state, const char *word) {
    size_t length = strlen(word);
    bool found = strncmp(state->next, word, length) == 0 && state->next[length] != '_' &&
                 !isalnum((unsigned char)state->next[length]);
    state->next += found ? length : 0;
    return found;
}

/* Negative where there is none. */
static long take_index(parser *state) {
    if (!isdigit((unsigned char)*state->next)) {
        return -1;
    }
    char *end = NULL;
    long index = strtol(state->next, &end, 10);
    state->next = end;
    return index;
}

static hr_status parse_constant(parser *state, hr_term *term) {
    long index = take_index(state);
    if (index < 0 || !take(state, ':')) {
        return expected(state, "a constant's index and a colon");
    }
    hr_dtype dtype = HR_UINT8;
    while (!take_word(state, hr_dtype_name(dtype))) {
        if (dtype++ == HR_BOOL) {
            return expected(state, "a type");
        }
    }
    hr_ints integers = state->description->integer_constants;
    hr_floats reals = state->description->real_constants;
    bool is_real = hr_dtype_is_float(dtype);
    if (index >= (is_real ? reals.count : integers.count)) {
        return hr_fail(HR_INVALID, "%s_constants has no item %ld", is_real ? "real" : "integer",
                       index);
    }
    *term = (hr_term){.action = HR_ACTION_CONSTANT, .dtype = dtype};
    if (is_real) {
        hr_store_float(&term->constant, dtype, 0, reals.values[index]);
    } else {
        hr_store_integer(&term->constant, dtype, 0, integers.values[index]);
    }
    return HR_OK;
}

static hr_status parse_function(parser *state, hr_term *term) {
    for (int i = 0; i < HR_COUNT(short_names); i++) {
        if (take_word(state, short_names[i].name)) {
            *term = hr_term_call(short_names[i].function, 0);
            return HR_OK;
        }
    }
    for (int function = 0; hr_math_names[function]; function++) {
        if (take_word(state, hr_math_names[function])) {
            *term = hr_term_call(function, 0);
            return HR_OK;
        }
    }
    return expected(state, "a function, an input or a constant");
}

static hr_status parse_term(parser *state, int depth);

static hr_status parse_operands(parser *state, int depth, int most, int *count) {
    if (!take(state, '(')) {
        return expected(state, "an opening parenthesis");
    }
    do {
        HR_TRY(parse_term(state, depth + 1));
    } while (++*count < most && take(state, ' '));
    return take(state, ')') ? HR_OK : expected(state, "a closing parenthesis");
}

static hr_status parse_term(parser *state, int depth) {
    hr_term term = {0};
    if (depth == HR_MAX_TERMS) {
        return too_long();
    }
    if (take_word(state, "plus")) {
        return parse_operands(state, depth, 1, &term.operand_count);
    }
    if (take(state, '&')) {
        long input = take_index(state);
        if (input < 0 || input >= state->input_count) {
            return hr_fail(HR_INVALID, "expression_desc may name inputs &0 to &%d",
                           state->input_count - 1);
        }
        state->inputs_used |= (uint64_t)1 << input;
        term = hr_term_load((int)input);
    } else if (take(state, '$')) {
        HR_TRY(parse_constant(state, &term));
    } else {
        HR_TRY(parse_function(state, &term));
        HR_TRY(parse_operands(state, depth, HR_MAX_OPERANDS, &term.operand_count));
    }
    return hr_formula_add(state->formula, term) ? HR_OK : too_long();
}

hr_status hr_description_parse(const hr_description *description, int input_count,
                               hr_formula *formula) {
    parser state = {description, description->expression_desc, input_count, 0, formula};
    HR_TRY(parse_term(&state, 0));
    if (*state.next) {
        return expected(&state, "to end");
    }
    bool uses_all = state.inputs_used == ((uint64_t)1 << input_count) - 1;
    return uses_all ? HR_OK : hr_fail(HR_INVALID, "expression_desc leaves an input unused");
}
