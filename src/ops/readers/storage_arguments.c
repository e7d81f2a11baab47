#include "ops/readers/reader.h"

const hr_arg_info hr_storage_rows[] = {
    {0},
};
