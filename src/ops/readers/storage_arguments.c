#include "ops/readers/reader.h"

#define ROW(field, type) HR_FIELD(hr_storage_options, field, type), .flags = HR_ARG_UNRECORDED

const hr_arg_info hr_storage_rows[] = {
    {ROW(cache_dir, HR_ARG_STRING),
     .help = "A local folder that keeps what is read from URLs. Ranks and runs may share it."},
    {ROW(cache_bytes, HR_ARG_INT), HR_RANGE(1, (int64_t)1 << 50),
     .help = "The most that cache_dir may hold, for all who share it."},
    {ROW(remote_timeout, HR_ARG_FLOAT), HR_DEFAULT(HR_DEFAULT_TIMEOUT), HR_RANGE(0.01, 86400),
     .help = "The seconds for which a server may send nothing, before the attempt is given up."},
    {ROW(remote_attempts, HR_ARG_INT), HR_DEFAULT(HR_DEFAULT_ATTEMPTS), HR_RANGE(1, 1000000),
     .help = "How often a request is made before its failure is an error. The waits in between "
             "grow from 0.1 s to 20 s."},
    {ROW(remote_connections, HR_ARG_INT), HR_RANGE(1, 4096),
     .help = "The most connections that read ahead. By default 512, or a quarter of the limit on "
             "open files if that is less."},
    {0},
};
