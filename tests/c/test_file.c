/* What only a race would show from outside: a file that changes between opening and reading. */
#include <fcntl.h>
#include <unistd.h>

#include "check.h"
#include "io/file.h"

int main(void) {
    char path[] = "file-XXXXXX";
    int writer = mkstemp(path);
    CHECK(writer >= 0 && write(writer, "abcdef", 6) == 6);
    hr_file file;
    hr_status opened = hr_file_open(AT_FDCWD, path, &file);
    CHECK(unlink(path) == 0);
    CHECK_OK(opened);

    char bytes[16] = {0};
    CHECK(write(writer, "gh", 2) == 2);
    CHECK_OK(hr_file_read(&file, bytes));
    CHECK(strcmp(bytes, "abcdef") == 0);

    CHECK(ftruncate(writer, 4) == 0);
    CHECK_FAILS(hr_file_read(&file, bytes), HR_BAD_SAMPLE, "ends after 4 of 6 bytes");

    hr_file_close(&file);
    close(writer);
    return 0;
}
