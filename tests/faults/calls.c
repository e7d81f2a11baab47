/* What the linker's --wrap sends the product's calls to. CMakeLists.txt lists the same names. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "device/arena.h"
#include "plan.h"

#define DESCRIPTORS_SEEN 256

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define WRAPPER(type, name, parameters)                                                            \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters

#define FAILING(kind, failure, type, name, parameters, arguments)                                  \
    WRAPPER(type, name, parameters) {                                                              \
        return must_fail(kind) ? failure : real_##name arguments;                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
FAILING(CALL_THREAD, -1, pid_t, fork, (void), ())

FAILING(CALL_OPEN, -1, int, open, (const char *path, int flags, int mode), (path, flags, mode))
FAILING(CALL_OPEN, -1, int, openat, (int folder, const char *path, int flags, int mode),
        (folder, path, flags, mode))
FAILING(CALL_OPEN, NULL, FILE *, fopen, (const char *path, const char *mode), (path, mode))
FAILING(CALL_OPEN, -1, int, memfd_create, (const char *name, unsigned flags), (name, flags))
FAILING(CALL_OPEN, -1, int, epoll_create1, (int flags), (flags))
FAILING(CALL_OPEN, -1, int, eventfd, (unsigned value, int flags), (value, flags))

FAILING(CALL_READ, -1, ssize_t, pread, (int file, void *data, size_t size, off_t offset),
        (file, data, size, offset))
FAILING(CALL_READ, -1, int, fstat, (int file, struct stat *info), (file, info))
FAILING(CALL_READ, -1, int, fstatat, (int folder, const char *path, struct stat *info, int flags),
        (folder, path, info, flags))
FAILING(CALL_READ, NULL, struct dirent *, readdir, (DIR *folder), (folder))

FAILING(CALL_WRITE, -1, ssize_t, writev, (int file, const struct iovec *parts, int count),
        (file, parts, count))
FAILING(CALL_WRITE, -1, ssize_t, pwrite, (int file, const void *data, size_t size, off_t offset),
        (file, data, size, offset))
FAILING(CALL_WRITE, -1, int, ftruncate, (int file, off_t size), (file, size))
FAILING(CALL_WRITE, -1, int, rename, (const char *from, const char *to), (from, to))
FAILING(CALL_WRITE, -1, int, renameat, (int here, const char *from, int there, const char *to),
        (here, from, there, to))
// clang-format on

/* Waiting for the disk would take most of a sweep's time. */
WRAPPER(int, fsync, (int file)) {
    (void)file;
    return must_fail(CALL_WRITE) ? -1 : 0;
}

WRAPPER(size_t, fread, (void *data, size_t size, size_t count, FILE *file)) {
    if (must_fail(CALL_READ)) {
        file->_flags |= _IO_ERR_SEEN;
        return 0;
    }
    return real_fread(data, size, count, file);
}

WRAPPER(void *, hr_arena_allocate, (hr_arena * arena, size_t size)) {
    if (must_fail(CALL_ARENA)) {
        hr_set_message("out of memory");
        return NULL;
    }
    return real_hr_arena_allocate(arena, size);
}

static atomic_int mappings, threads, detached_threads;

WRAPPER(void *, mmap, (void *at, size_t size, int access, int flags, int file, off_t offset)) {
    if (must_fail(CALL_HEAP)) {
        return MAP_FAILED;
    }
    mappings++;
    return real_mmap(at, size, access, flags, file, offset);
}

WRAPPER(int, munmap, (void *at, size_t size)) {
    mappings--;
    return real_munmap(at, size);
}

typedef struct thread_work {
    void *(*body)(void *);
    void *input;
} thread_work;

static void *run_watched(void *allocated) {
    thread_work work = *(thread_work *)allocated;
    free(allocated);
    sparing--;
    void *result = work.body(work.input);
    sparing++;
    return result;
}

/* The C library keeps a thread's own memory for the next one. */
WRAPPER(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *settings, void *(*body)(void *), void *input)) {
    if (must_fail(CALL_THREAD)) {
        return errno;
    }
    sparing++;
    thread_work *work = malloc(sizeof *work);
    if (!work) {
        complain("there is no memory for a thread");
    }
    *work = (thread_work){body, input};
    if (real_pthread_create(thread, settings, run_watched, work) != 0) {
        complain("a thread cannot be started");
    }
    sparing--;
    threads++;
    return 0;
}

static int note_thread_end(int error) {
    threads -= error == 0;
    return error;
}

WRAPPER(int, pthread_join, (pthread_t thread, void **result)) {
    return note_thread_end(real_pthread_join(thread, result));
}

WRAPPER(int, pthread_timedjoin_np, (pthread_t thread, void **result, const struct timespec *end)) {
    return note_thread_end(real_pthread_timedjoin_np(thread, result, end));
}

WRAPPER(int, pthread_detach, (pthread_t thread)) {
    detached_threads++;
    return note_thread_end(real_pthread_detach(thread));
}

int live_threads(void) {
    return threads;
}

bool has_detached_thread(void) {
    return detached_threads > 0;
}

int live_mappings(void) {
    return mappings;
}

int live_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS_SEEN; descriptor++) {
        count += fcntl(descriptor, F_GETFD) >= 0;
    }
    return count;
}
