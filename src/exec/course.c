#include "exec/course.h"

#include <inttypes.h>

hr_batch_span hr_course_span(const hr_program *program, hr_mark mark, int count) {
    const hr_pace *pace = program->pace;
    if (!pace) {
        return (hr_batch_span){mark.cursor, 1, count, {mark.step + 1, mark.cursor + count}};
    }
    return (hr_batch_span){
        .first = hr_pace_first(pace, mark.cursor),
        .stride = hr_pace_stride(pace),
        .count = hr_pace_count(pace, mark.cursor),
        .end = {mark.step + 1, hr_pace_advance(pace, mark.cursor)},
    };
}

static hr_status check_count(const char *what, int64_t value, int64_t most) {
    if (value < 0 || value > most) {
        return hr_fail(HR_INVALID, "the %s must be from 0 to %" PRId64 ", but is %" PRId64, what,
                       most, value);
    }
    return HR_OK;
}

hr_status hr_course_find_step(const hr_program *program, int batch_size, int64_t step,
                              hr_mark *mark) {
    const hr_pace *pace = program->pace;
    if (!pace) {
        HR_TRY(check_count("step", step, HR_MAX_POSITION / batch_size));
        *mark = (hr_mark){step, step * batch_size};
        return HR_OK;
    }
    int64_t steps = hr_pace_steps_left(pace, 0);
    HR_TRY(check_count("step", step, HR_MAX_EPOCH * steps));
    *mark = (hr_mark){step, hr_position_at(step / steps, step % steps * pace->ranks * batch_size)};
    return HR_OK;
}

hr_status hr_course_find_epoch(const hr_program *program, int64_t epoch, hr_mark *mark) {
    if (!program->pace) {
        return hr_fail(HR_INVALID, "the pipeline counts no epochs: give its reader `sampling`");
    }
    HR_TRY(check_count("epoch", epoch, HR_MAX_EPOCH));
    *mark = (hr_mark){epoch * hr_pace_steps_left(program->pace, 0), hr_position_at(epoch, 0)};
    return HR_OK;
}

hr_run_progress hr_course_progress(const hr_program *program, hr_mark mark) {
    const hr_pace *pace = program->pace;
    if (!pace) {
        return (hr_run_progress){mark.step, -1, -1, -1};
    }
    return (hr_run_progress){
        .step = mark.step,
        .epoch = hr_position_epoch(mark.cursor),
        .steps_in_epoch = hr_pace_steps_left(pace, 0),
        .steps_left = hr_pace_steps_left(pace, mark.cursor),
    };
}

void hr_course_advance(const hr_program *program, hr_mark mark) {
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (step->op->reader && step->op->reader->advance) {
            step->op->reader->advance(step->state, mark.cursor);
        }
    }
}

static hr_status move_reader(const hr_step *step, hr_mark to, hr_bytes saved) {
    const hr_reader_hooks *hooks = step->op->reader;
    return hooks && hooks->move ? hooks->move(step->state, to.cursor, saved) : HR_OK;
}

hr_status hr_course_move(const hr_program *program, hr_mark from, hr_mark to,
                         const hr_bytes *saved) {
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        hr_status status = move_reader(step, to, saved ? saved[i] : (hr_bytes){0});
        if (status != HR_OK) {
            while (i-- > 0) {
                (void)HR_SUCCEEDS_QUIETLY(move_reader(&program->steps[i], from, (hr_bytes){0}));
            }
            return hr_node_blame(step->node, status);
        }
    }
    return HR_OK;
}
