/* Pillow interpolates in a grid of colours. Near the edge of sRGB that is several levels away from
 * the formula, so we use the same grid. */
#include "codecs/lab.h"

#include <pthread.h>

#define AXES 3
#define STEPS 32

static float grid[STEPS + 1][STEPS + 1][STEPS + 1][AXES];

/* The numbers are those of the two standards. */
static void convert(float lightness, float a, float b, float *rgb) {
    static const float from_shares[AXES][AXES] = {
        {3.0217F, -1.6169F, -0.4048F},
        {-0.9437F, 1.9161F, 0.0276F},
        {0.0694F, -0.2290F, 1.1596F},
    };
    const float knee = 6.0F / 29;
    float middle = (lightness + 16) / 116;
    float roots[AXES] = {middle + a / 500, middle, middle - b / 200};
    for (int k = 0; k < AXES; k++) {
        float light = 0;
        for (int axis = 0; axis < AXES; axis++) {
            float root = roots[axis];
            float share = root > knee ? root * root * root : 3 * knee * knee * (root - 4.0F / 29);
            light += from_shares[k][axis] * share;
        }
        light = HR_CLAMP(light, 0, 1);
        rgb[k] = light > 0.0031308F ? 1.055F * powf(light, 1 / 2.4F) - 0.055F : 12.92F * light;
    }
}

static float chroma_at(int step) {
    return (float)(step * UINT8_MAX) / STEPS + INT8_MIN;
}

static void fill_grid(void) {
    for (int l = 0; l <= STEPS; l++) {
        for (int a = 0; a <= STEPS; a++) {
            for (int b = 0; b <= STEPS; b++) {
                convert((float)l * 100 / STEPS, chroma_at(a), chroma_at(b), grid[l][a][b]);
            }
        }
    }
}

/* Tetrahedral interpolation: a walk across the cell, largest fraction first. */
hr_pixel hr_pixel_of_lab(const float *levels) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_grid);
    int place[AXES];
    float fractions[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        place[axis] = HR_MIN((int)(levels[axis] * STEPS), STEPS - 1);
        fractions[axis] = levels[axis] * STEPS - (float)place[axis];
    }
    const float *from = grid[place[0]][place[1]][place[2]];
    hr_pixel pixel = {from[0], from[1], from[2], 1};
    for (int step = 0; step < AXES; step++) {
        int axis = fractions[1] > fractions[0] ? 1 : 0;
        axis = fractions[2] > fractions[axis] ? 2 : axis;
        place[axis]++;
        const float *to = grid[place[0]][place[1]][place[2]];
        pixel.red += fractions[axis] * (to[0] - from[0]);
        pixel.green += fractions[axis] * (to[1] - from[1]);
        pixel.blue += fractions[axis] * (to[2] - from[2]);
        fractions[axis] = -1;
        from = to;
    }
    return pixel;
}
