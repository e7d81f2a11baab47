/* Runs a serialized pipeline again and again, each time in a process of its own in which another
 * call fails. Complains of each point at which something went wrong. Prints the number of points,
 * of those that were reached, and of the crashes that --fragile excused. */
#include <fcntl.h>
#include <ftw.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "io/file.h"
#include "plan.h"
#include "script.h"

static const char usage[] =
    "usage: fail_in_turn [OPTION...] PIPELINE [FILE_TO_FEED...]\n"
    "  --points N     try only N points of each kind of call, chosen by the seed\n"
    "  --seed N\n"
    "  --stacks FILE  try only the first call from each stack, and none that this file lists\n"
    "  --only KIND:N  try that one point; with + after it, the later calls fail too\n"
    "  --brief        take one batch, and pass over failures that persist\n"
    "  --first-use    load nothing beforehand, and allow for what is then kept for good\n"
    "  --own-heap     do not fail the allocations of shared libraries\n"
    "  --fragile      a shared library may crash when its own allocation fails\n"
    "  --plugin FILE  load this first\n"
    "  --empty DIR    remove the files in this folder before each run\n"
    "  --shard FILE --index FILE  begin by writing that index of that shard";

enum {
    DEADLOCK_SECONDS = 60,
    MOST_REPORTS = 100,
    LINGER_MS = 10000,
    WALK_DESCRIPTORS = 8,
    STACK_HASHES = 1 << 30,
    DECIMAL = 10
};

static struct {
    int64_t points, seed;
    const char *only, *folder_to_empty, *stacks;
    int is_first_use, is_own_heap, is_fragile, is_brief;
} options = {.points = INT64_MAX};

static scenario given;
static int64_t tried, struck, excused, wrong;

/* What the runs in which nothing fails leave for the others. */
static struct findings {
    answers right;
    int lasting_allocations;
} *found;

static hr_bytes read_file(const char *path) {
    hr_file file;
    void *data = hr_file_open(AT_FDCWD, path, &file) == HR_OK ? malloc(file.size) : NULL;
    if (!data || hr_file_read(&file, data) != HR_OK) {
        complain("%s: %s", path, hr_last_error());
    }
    hr_file_close(&file);
    return (hr_bytes){data, file.size};
}

static void take_option(int letter) {
    switch (letter) {
    case 0: /* a flag */
        break;
    case 'p':
        options.points = strtoll(optarg, NULL, DECIMAL);
        break;
    case 's':
        options.seed = strtoll(optarg, NULL, DECIMAL);
        break;
    case 't':
        options.stacks = optarg;
        break;
    case 'o':
        options.only = optarg;
        break;
    case 'e':
        options.folder_to_empty = optarg;
        break;
    case 'l':
        if (hr_load_plugin(optarg, false) != HR_OK) {
            complain("%s", hr_last_error());
        }
        break;
    case 'h':
        given.shard = optarg;
        break;
    case 'i':
        given.shard_index = optarg;
        break;
    default:
        complain("%s", usage);
    }
}

static void parse(int count, char **words) {
    const struct option known[] = {
        {"points", required_argument, NULL, 'p'},
        {"seed", required_argument, NULL, 's'},
        {"stacks", required_argument, NULL, 't'},
        {"only", required_argument, NULL, 'o'},
        {"plugin", required_argument, NULL, 'l'},
        {"empty", required_argument, NULL, 'e'},
        {"shard", required_argument, NULL, 'h'},
        {"index", required_argument, NULL, 'i'},
        {"brief", no_argument, &options.is_brief, 1},
        {"first-use", no_argument, &options.is_first_use, 1},
        {"own-heap", no_argument, &options.is_own_heap, 1},
        {"fragile", no_argument, &options.is_fragile, 1},
        {0},
    };
    for (int letter; (letter = getopt_long(count, words, "", known, NULL)) != -1;) {
        take_option(letter);
    }
    if (optind == count || count - optind - 1 > MOST_FED_FILES || options.points < 1) {
        complain("%s", usage);
    }
    given.is_brief = options.is_brief;
    given.serialized = read_file(words[optind++]);
    while (optind < count) {
        given.fed_files[given.fed_count++] = read_file(words[optind++]);
    }
}

static int remove_file(const char *path, const struct stat *info, int type) {
    (void)info;
    return type == FTW_F ? unlink(path) : 0;
}

static void require_none(int count, const char *what) {
    if (count != 0) {
        complain("%d %s leaked", count, what);
    }
}

static void *run_checks(void *unused) {
    run_script(&given, &found->right);
    return unused;
}

static void *record(void *unused) {
    record_answers(&given, &found->right);
    return unused;
}

/* Its stacks are then the same, whoever calls this. */
static void run_on_own_thread(void *(*body)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, NULL) != 0 || pthread_join(thread, NULL) != 0) {
        complain("cannot run the script's thread");
    }
}

static void run_and_count(void) {
    int descriptors = live_descriptors();
    int mappings = live_mappings();
    watch_heap(options.is_own_heap);
    run_on_own_thread(run_checks);
    /* The thread of transfers may be left to end alone. */
    for (int i = 0; has_detached_thread() && i < LINGER_MS && live_allocations() > 0; i++) {
        usleep(1000);
    }
    if (live_allocations() > found->lasting_allocations) {
        print_live_allocations();
        require_none(live_allocations() - found->lasting_allocations, "allocations");
    }
    require_none(live_descriptors() - descriptors, "descriptors");
    require_none(live_mappings() - mappings, "mappings");
    require_none(live_threads(), "threads");
    require_none(live_gpu_resources(), "GPU resources");
}

static void record_first_use(void) {
    watch_heap(options.is_own_heap);
    run_on_own_thread(record);
    found->lasting_allocations = live_allocations();
}

static void survey(void) {
    plan_survey();
    run_and_count();
}

static bool passes_in_child(void (*work)(void), failure_point point) {
    if (options.folder_to_empty) {
        ftw(options.folder_to_empty, remove_file, WALK_DESCRIPTORS);
    }
    pid_t child = fork();
    if (child == 0) {
        alarm(DEADLOCK_SECONDS);
        plan_begin(point);
        work();
        _exit(0);
    }
    int ending = 0;
    if (child < 0 || waitpid(child, &ending, 0) != child) {
        complain("cannot run a child: %m");
    }
    if (WIFSIGNALED(ending)) {
        int number = WTERMSIG(ending);
        fprintf(stderr, "%s\n", number == SIGALRM ? "Deadlock" : strsignal(number));
    }
    bool is_excused = WIFEXITED(ending) && WEXITSTATUS(ending) == LIBRARY_CRASHED;
    excused += is_excused;
    return ending == 0 || is_excused;
}

static void try_point(failure_point point) {
    char name[64];
    snprintf(name, sizeof name, "%s:%" PRId64 "%s", kind_name(point.kind), point.number,
             point.persists ? "+" : "");
    if (wrong >= MOST_REPORTS || (options.only && strcmp(options.only, name) != 0)) {
        return;
    }
    if (!passes_in_child(run_and_count, point)) {
        wrong++;
        fprintf(stderr, "  at point %s, which is\n", name);
        print_failed_call();
    }
    tried++;
    struck += has_struck(); /* how far the threads get ahead varies */
}

/* The file has a byte for each hash, and is mostly holes. */
static bool is_new_stack(uint64_t hash) {
    static int file = -1;
    file = file < 0 ? open(options.stacks, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE) : file;
    off_t place = (off_t)(hash % STACK_HASHES);
    bool is_listed = false;
    if (pread(file, &is_listed, 1, place) < 0 || pwrite(file, &(bool){true}, 1, place) != 1) {
        complain("%s: %m", options.stacks);
    }
    return !is_listed;
}

/* The calls are cut into as many stretches as there are to be points, each of which gets one. */
static void try_kind(call_kind kind) {
    int64_t calls = surveyed_calls(kind);
    int64_t points = HR_MIN(options.points, calls);
    for (int64_t i = 0; i < points; i++) {
        int64_t begin = i * calls / points;
        int64_t length = (i + 1) * calls / points - begin;
        int64_t number = begin + (int64_t)(hr_mix(hr_mix(options.seed, kind), i) % length);
        bool by_stack = options.stacks != NULL;
        if (by_stack && !is_new_stack(surveyed_stack(kind, number))) {
            continue;
        }
        try_point((failure_point){kind, number, by_stack, .persists = false});
        if (!options.is_brief) {
            try_point((failure_point){kind, number, by_stack, .persists = true});
        }
    }
}

int main(int count, char **words) {
    parse(count, words);
    found = allocate_shared(sizeof *found);
    if (options.is_fragile) {
        excuse_library_crashes();
    }
    watch_driver();
    plan_create();
    if (!options.is_first_use) {
        run_on_own_thread(record);
    }
    if ((options.is_first_use && !passes_in_child(record_first_use, NO_FAILURE)) ||
        !passes_in_child(survey, NO_FAILURE)) {
        complain("  though no call failed");
    }
    if (surveyed_calls(CALL_HEAP) == 0 || surveyed_calls(CALL_THREAD) == 0) {
        complain("the library's calls do not come here");
    }
    for (int kind = 0; kind < CALL_KINDS; kind++) {
        try_kind(kind);
    }
    printf("%" PRId64 " %" PRId64 " %" PRId64 "\n", tried, struck, excused);
    return wrong > 0;
}
