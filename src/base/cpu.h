/* What the processor offers. */
#ifndef HR_BASE_CPU_H
#define HR_BASE_CPU_H

enum {
    HR_CPU_AVX2 = 1 << 0, /* with BMI2 and F16C */
    HR_CPU_NEON = 1 << 1,
    HR_CPU_AVX512 = 1 << 2, /* with AVX2 and VPCLMULQDQ */
};

/* The features that fast paths may use. HEADRACE_CPU_MASK, a number, switches some off. */
unsigned hr_cpu_features(void);

/* The cores that this process may run on. */
int hr_cpu_count(void);

#endif
