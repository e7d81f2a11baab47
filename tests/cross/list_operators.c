/* Prints each operator with its arguments, for comparing builds. */
#include <stdio.h>

#include <headrace/operators.h>

int main(void) {
    for (int i = 0; hr_operator_at(i); i++) {
        const hr_operator_info *info = hr_operator_at(i);
        printf("%s", info->name);
        for (int j = 0; hr_operator_arg_at(info, j); j++) {
            printf(" %s", hr_operator_arg_at(info, j)->name);
        }
        putchar('\n');
    }
    return 0;
}
