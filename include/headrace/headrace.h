/* The Headrace C API. It needs no CUDA header; examples/train_loader.c shows the usual calls. */
#ifndef HEADRACE_HEADRACE_H
#define HEADRACE_HEADRACE_H

#include "headrace/batch.h"
#include "headrace/checkpoint.h"
#include "headrace/core.h"
#include "headrace/features.h"
#include "headrace/graph.h"
#include "headrace/limits.h"
#include "headrace/memory.h"
#include "headrace/operators.h"
#include "headrace/pipeline.h"
#include "headrace/plugin.h"
#include "headrace/serialize.h"
#include "headrace/shards.h"
#include "headrace/statistics.h"

#endif
