#include "headrace/checkpoint.h"

#include "api/pipeline.h"
#include "exec/checkpoint.h"

void hr_pipeline_progress(const hr_pipeline *pipeline, hr_run_progress *progress) {
    hr_mark mark = hr_scheduler_mark(hr_pipeline_scheduler_to_ask(pipeline));
    *progress = hr_course_progress(&pipeline->program, mark);
}

/* A move to where the pipeline stands keeps what was prefetched, unless that was fed. */
static hr_status move(hr_pipeline *pipeline, hr_mark mark) {
    hr_mark present = hr_scheduler_mark(pipeline->scheduler);
    if (mark.step == present.step && mark.cursor == present.cursor && !pipeline->program.is_fed) {
        return HR_OK;
    }
    return hr_scheduler_move(pipeline->scheduler, mark, NULL);
}

hr_status hr_pipeline_seek(hr_pipeline *pipeline, int64_t step) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    hr_mark mark;
    HR_TRY(hr_course_find_step(&pipeline->program, pipeline->resources.batch_size, step, &mark));
    return move(pipeline, mark);
}

hr_status hr_pipeline_seek_epoch(hr_pipeline *pipeline, int64_t epoch) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    hr_mark mark;
    HR_TRY(hr_course_find_epoch(&pipeline->program, epoch, &mark));
    return move(pipeline, mark);
}

hr_status hr_pipeline_checkpoint(hr_pipeline *pipeline, hr_bytes notes, hr_bytes *checkpoint) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    pipeline->checkpoint.count = 0;
    hr_mark mark = hr_scheduler_mark(pipeline->scheduler);
    HR_TRY(hr_checkpoint_write(&pipeline->program, mark, notes, &pipeline->checkpoint));
    *checkpoint = (hr_bytes){pipeline->checkpoint.items, pipeline->checkpoint.count};
    return HR_OK;
}

hr_status hr_pipeline_restore(hr_pipeline *pipeline, hr_bytes checkpoint, unsigned flags) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    if (flags & ~(unsigned)HR_RESTORE_ANY_GRAPH) {
        return hr_fail(HR_INVALID, "the flags have a bit that names nothing");
    }
    hr_resumption resumption;
    hr_status status = hr_checkpoint_read(&pipeline->program, checkpoint, flags, &resumption);
    if (status == HR_OK) {
        status = hr_scheduler_move(pipeline->scheduler, resumption.mark, resumption.saved);
    }
    if (status == HR_OK) {
        hr_program_set_keys(&pipeline->program, resumption.seed, resumption.keys);
    }
    hr_resumption_free(&resumption);
    return status;
}
