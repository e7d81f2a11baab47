#include "graph/inference.h"

#include <stdio.h>

#include "tensor/sequence.h"

#define MOST_GUESSES 8

/* What a source that has declared no layout might be fed, by rank. */
static const char *const likely_layouts[HR_MAX_DIMS + 1][MOST_GUESSES] = {
    [1] = {"F", "t"},
    [2] = {"HW", "F*", "ft", "tf"},
    [3] = {"HWC", "CHW", "DHW", "FHW", "F**"},
    [4] = {"DHWC", "CDHW", "FHWC", "FCHW", "CFHW", "FDHW", "F***"},
    [5] = {"FDHWC", "FCDHW", "CFDHW"},
};

hr_status hr_step_infer(const hr_step *step, bool by_frames, hr_inference *inference) {
    inference->args = step->node->arguments.values;
    inference->state = step->state;
    inference->input_count = step->node->input_count;
    for (int i = 0; by_frames && i < inference->input_count; i++) {
        if (hr_spec_is_sequence(&inference->inputs[i])) {
            inference->inputs[i] = hr_frame_spec(&inference->inputs[i]);
        }
    }
    return step->op->infer(inference);
}

static bool is_known(const hr_spec *spec) {
    return spec->dtype != HR_NO_TYPE && spec->ndim >= 0 && spec->ndim <= HR_MAX_DIMS;
}

/* A value's spec; or, where that is open, its outline with one of the likely layouts or none. */
static hr_spec guess_spec(const hr_value *value, int guess) {
    if (!is_known(&value->outline)) {
        return value->spec;
    }
    const char *layout = likely_layouts[value->outline.ndim][guess];
    return hr_spec_of(value->outline.dtype, value->outline.ndim, layout ? layout : "");
}

static bool sees_frames(const hr_step *step, int guess) {
    for (int i = 0; i < step->operand_count; i++) {
        hr_spec spec = guess_spec(step->operands[i].value, guess);
        if (step->operands[i].leads_frames && hr_spec_is_sequence(&spec)) {
            return true;
        }
    }
    return false;
}

static hr_status infer_samples(const hr_step *step, int guess, hr_inference *inference) {
    *inference = (hr_inference){.outputs[0].dtype = hr_step_has(step, HR_OP_FED) ? HR_NO_TYPE : 0};
    for (int i = 0; i < step->node->input_count; i++) {
        inference->inputs[i] = guess_spec(step->operands[i].value, guess);
    }
    bool by_frames = sees_frames(step, guess);
    HR_TRY(hr_step_infer(step, by_frames, inference));
    for (int i = 0; by_frames && i < step->node->output_count; i++) {
        HR_TRY(hr_sequence_spec(&inference->outputs[i], &inference->outputs[i]));
    }
    return HR_OK;
}

/* Text may name the axes of a layout that is none of the likely ones. */
static bool is_given_text(const hr_step *step) {
    const hr_arguments *arguments = &step->node->arguments;
    for (int i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].slot.row->type == HR_ARG_STRING) {
            return true;
        }
    }
    return false;
}

static void narrow_outlines(hr_step *step, const hr_inference *inference, bool is_first) {
    for (int i = 0; i < step->node->output_count; i++) {
        hr_spec *outline = &step->outputs[i].outline;
        hr_spec found = hr_spec_of(inference->outputs[i].dtype, inference->outputs[i].ndim, "");
        if (is_first) {
            *outline = found;
        } else if (!hr_spec_equal(outline, &found)) {
            outline->dtype = HR_NO_TYPE;
        }
    }
}

/* For inputs that lack only their layouts. A failure that reads the same under each likely layout
 * does not depend on it, and nor do the types and ranks that all of them agree on. */
static hr_status infer_outlines(hr_step *step) {
    char first_message[HR_MESSAGE_SIZE] = "";
    hr_status status = HR_OK;
    int successes = 0;
    bool fails_alike = true;
    for (int guess = 0; guess < MOST_GUESSES; guess++) {
        hr_inference inference;
        status = infer_samples(step, guess, &inference);
        if (status == HR_OK) {
            narrow_outlines(step, &inference, successes++ == 0);
        } else if (guess == 0) {
            snprintf(first_message, sizeof first_message, "%s", hr_last_error());
        } else {
            fails_alike &= strcmp(first_message, hr_last_error()) == 0;
        }
    }
    return successes == 0 && fails_alike && !is_given_text(step) ? status : HR_OK;
}

static hr_status infer_specs(hr_step *step) {
    hr_inference inference;
    HR_TRY(infer_samples(step, 0, &inference));
    for (int i = 0; i < step->node->output_count; i++) {
        const hr_spec *spec = &inference.outputs[i];
        if (strcmp(spec->layout, HR_LAYOUT_FROM_DATA) == 0) {
            step->outputs[i].outline = hr_spec_of(spec->dtype, spec->ndim, "");
        } else {
            step->outputs[i].spec = *spec;
        }
    }
    return HR_OK;
}

static hr_status check_argument(const hr_step *step, const hr_step_operand *operand) {
    const hr_value *value = operand->value;
    hr_spec spec = is_known(&value->outline) ? value->outline : value->spec;
    /* An outline may yet turn out to be a sequence. */
    bool may_be_sequence = hr_spec_is_sequence(&spec) || is_known(&value->outline);
    if (operand->may_have_frames && step->may_see_frames && may_be_sequence && spec.ndim != 0) {
        spec = hr_frame_spec(&spec);
    }
    return spec.dtype == HR_NO_TYPE ? HR_OK : hr_arguments_check(operand->argument, &spec);
}

hr_status hr_step_infer_early(hr_step *step) {
    bool has_outlines = true;
    for (int i = 0; i < step->operand_count; i++) {
        const hr_step_operand *operand = &step->operands[i];
        const hr_value *value = operand->value;
        bool is_open = !is_known(&value->spec);
        if (is_open && (!operand->argument || operand->leads_frames)) {
            step->infers_late = true;
            has_outlines &= is_known(&value->outline);
        }
        step->may_see_frames |=
            operand->leads_frames && (is_open || hr_spec_is_sequence(&value->spec));
    }
    for (int i = step->node->input_count; i < step->operand_count; i++) {
        HR_TRY(check_argument(step, &step->operands[i]));
    }
    if (!step->infers_late) {
        return infer_specs(step);
    }
    return has_outlines ? infer_outlines(step) : HR_OK;
}
