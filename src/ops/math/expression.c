#include "ops/math/expression.h"

#include "ops/math/promotion.h"

/* A formula's tree, with the types that one set of inputs gives it. */
typedef struct typed_term {
    int operands[HR_MAX_OPERANDS];
    hr_dtype operand_type; /* of a call */
    hr_spec spec;
} typed_term;

typedef struct compiler {
    const hr_formula *formula;
    typed_term typed[HR_MAX_TERMS];
    hr_expression *expression;
} compiler;

static bool ends_with(const char *text, const char *ending) {
    size_t text_length = strlen(text);
    size_t length = strlen(ending);
    return length <= text_length && strcmp(text + text_length - length, ending) == 0;
}

/* Operands line up at their last axes, where their layouts must agree. */
static hr_status type_call(const hr_term *call, const typed_term *all, typed_term *typed) {
    hr_dtype types[HR_MAX_OPERANDS] = {0};
    const char *longest = "";
    int ndim = 0;
    for (int k = 0; k < call->operand_count; k++) {
        const hr_spec *operand = &all[typed->operands[k]].spec;
        if (ends_with(operand->layout, longest)) {
            longest = operand->layout;
        } else if (!ends_with(longest, operand->layout)) {
            return hr_fail(HR_INVALID, "the operands' layouts \"%s\" and \"%s\" disagree", longest,
                           operand->layout);
        }
        ndim = HR_MAX(ndim, operand->ndim);
        types[k] = operand->dtype;
    }
    hr_promotion promotion = {0};
    HR_TRY(hr_promote(call->function, types, call->operand_count, &promotion));
    typed->operand_type = promotion.operands;
    typed->spec = hr_spec_of(promotion.result, ndim, (int)strlen(longest) == ndim ? longest : "");
    return HR_OK;
}

static hr_status type_terms(const hr_formula *formula, const hr_spec *inputs, typed_term *typed) {
    int stack[HR_MAX_TERMS] = {0};
    int depth = 0;
    for (int i = 0; i < formula->count; i++) {
        const hr_term *term = &formula->terms[i];
        depth -= term->operand_count;
        memcpy(typed[i].operands, &stack[depth], term->operand_count * sizeof *stack);
        stack[depth++] = i;
        if (term->action == HR_ACTION_LOAD) {
            typed[i].spec = inputs[term->input];
        } else if (term->action == HR_ACTION_CONSTANT) {
            typed[i].spec = hr_spec_of(term->dtype, 0, "");
        } else if (term->action == HR_ACTION_CAST) {
            typed[i].spec = typed[i - 1].spec;
            typed[i].spec.dtype = term->dtype;
        } else {
            HR_TRY(type_call(term, typed, &typed[i]));
        }
    }
    return HR_OK;
}

static hr_instruction *latest(hr_expression *expression) {
    return &expression->instructions[expression->count - 1];
}

static void emit(hr_expression *expression, hr_instruction step) {
    for (int k = step.operand_count; k < HR_MAX_OPERANDS; k++) {
        step.operands[k] = step.operands[0];
    }
    expression->instructions[expression->count++] = step;
}

/* Converts the latest result. */
static void emit_cast(hr_expression *expression, hr_dtype to) {
    hr_instruction *source = latest(expression);
    if (source->to == to) {
        return;
    }
    if (source->action == HR_ACTION_CONSTANT) {
        hr_cell converted = {0};
        hr_cast_value(&source->constant, source->to, 0, &converted, to, 0);
        source->constant = converted;
        source->to = to;
        return;
    }
    emit(expression, (hr_instruction){.action = HR_ACTION_CAST,
                                      .operand_count = 1,
                                      .operands = {expression->count - 1},
                                      .from = source->to,
                                      .to = to});
}

/* Puts the call in a form that has a fast loop, where there is one. */
static void simplify(hr_expression *expression, hr_instruction *call) {
    const hr_instruction *last = latest(expression);
    bool is_power = call->function == HR_MATH_POW || call->function == HR_MATH_FPOW;
    if (is_power && last->action == HR_ACTION_CONSTANT &&
        hr_load_double(&last->constant, last->to, 0) == 2) {
        call->function = HR_MATH_SQUARE;
        call->operand_count--;
        expression->count--;
    } else if (call->function == HR_MATH_QUOTIENT && hr_dtype_is_float(call->from)) {
        call->function = HR_MATH_DIVIDE;
    }
}

static void emit_term(compiler *state, int index);

static void emit_call(compiler *state, const hr_term *term, const typed_term *typed) {
    hr_expression *expression = state->expression;
    bool gives_bool = typed->spec.dtype == HR_BOOL;
    hr_instruction call = {
        .action = HR_ACTION_CALL,
        .function = term->function,
        .operand_count = term->operand_count,
        .from = typed->operand_type,
        .to = gives_bool ? HR_BOOL : typed->operand_type,
    };
    for (int k = 0; k < term->operand_count; k++) {
        emit_term(state, typed->operands[k]);
        /* No type holds both uint64 and a signed one. Arithmetic then takes the bits as int64,
         * and comparisons are exact. */
        bool keeps_bits = latest(expression)->to == HR_UINT64 && call.from == HR_INT64;
        if (!keeps_bits) {
            emit_cast(expression, call.from);
        }
        call.operands[k] = expression->count - 1;
        call.signed_operands |= (hr_dtype_is_signed(call.from) && !(keeps_bits && gives_bool)) << k;
    }
    simplify(expression, &call);
    emit(expression, call);
}

static void emit_term(compiler *state, int index) {
    const hr_term *term = &state->formula->terms[index];
    const typed_term *typed = &state->typed[index];
    if (term->action == HR_ACTION_CALL) {
        emit_call(state, term, typed);
    } else if (term->action == HR_ACTION_CAST) {
        emit_term(state, typed->operands[0]);
    } else {
        emit(state->expression, (hr_instruction){.action = term->action,
                                                 .input = term->input,
                                                 .to = typed->spec.dtype,
                                                 .constant = term->constant});
    }
    emit_cast(state->expression, typed->spec.dtype);
}

hr_status hr_formula_infer(const hr_formula *formula, const hr_spec *inputs, hr_spec *result) {
    typed_term typed[HR_MAX_TERMS];
    HR_TRY(type_terms(formula, inputs, typed));
    *result = typed[formula->count - 1].spec;
    return HR_OK;
}

hr_status hr_formula_compile(const hr_formula *formula, const hr_spec *inputs, int input_count,
                             hr_expression *expression) {
    compiler state = {.formula = formula, .expression = expression};
    HR_TRY(type_terms(formula, inputs, state.typed));
    expression->count = 0;
    expression->input_count = input_count;
    emit_term(&state, formula->count - 1);
    return HR_OK;
}
