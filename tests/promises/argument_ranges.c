/* Prints the range of each argument that has one, which Python is not told. */
#include <headrace/operators.h>
#include <stdio.h>

int main(void) {
    for (int i = 0; hr_operator_at(i); i++) {
        const hr_operator_info *op = hr_operator_at(i);
        for (int j = 0; hr_operator_arg_at(op, j); j++) {
            const hr_arg_info *arg = hr_operator_arg_at(op, j);
            if (arg->bounded) {
                printf("%s %s %.15g..%.15g\n", op->name, arg->name, arg->min, arg->max);
            }
        }
    }
    return 0;
}
