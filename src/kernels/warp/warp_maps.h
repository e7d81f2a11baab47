/* The maps of a warp, which say where in the input each output pixel comes from. */
#ifndef HR_KERNELS_WARP_WARP_MAPS_H
#define HR_KERNELS_WARP_WARP_MAPS_H

#include <math.h>

#include "base/random.h"

typedef struct hr_point {
    float x, y, z;
} hr_point;

typedef enum hr_map_kind {
    HR_MAP_AFFINE,
    HR_MAP_TABLES,
    HR_MAP_WAVES,
    HR_MAP_SPHERE,
    HR_MAP_JITTER,
    HR_MAP_GRID,
} hr_map_kind;

/* Each row gives one coordinate: the factors of x, y and z, then a shift. */
typedef struct hr_affine {
    float rows[3][4];
} hr_affine;

/* HR_MAP_TABLES has a position for each pixel, to which `shift` is added. HR_MAP_WAVES has a
 * displacement in x for each row, and one in y for each column. */
typedef struct hr_map_tables {
    const float *x, *y;
    int32_t width;
    float shift;
} hr_map_tables;

typedef struct hr_map_sphere {
    float centre_x, centre_y, radius;
} hr_map_sphere;

/* Along each axis, a pixel moves by one of `choices` steps, from -(choices / 2) up. */
typedef struct hr_map_jitter {
    uint64_t key;
    uint32_t choices;
} hr_map_jitter;

/* Leaves pixels in place, but sends those in the grid's squares out of the input. Its unit is the
 * grid's period. */
typedef struct hr_map_grid {
    float cosine, sine;
    float shift_x, shift_y;
    float side;
} hr_map_grid;

typedef struct hr_map {
    hr_map_kind kind;
    union {
        hr_affine affine;
        hr_map_tables tables;
        hr_map_sphere sphere;
        hr_map_jitter jitter;
        hr_map_grid grid;
    };
} hr_map;

/* For values that an int32_t holds. Unlike floorf, it needs no call on any processor. */
HR_INLINE int32_t hr_floor_to_int(float value) {
#ifdef __CUDA_ARCH__
    return __float2int_rd(value);
#else
    int32_t whole = (int32_t)value;
    return whole - ((float)whole > value);
#endif
}

HR_INLINE hr_point hr_pixel_centre(int32_t x, int32_t y, int32_t z) {
    hr_point centre = {(float)x + 0.5F, (float)y + 0.5F, (float)z + 0.5F};
    return centre;
}

/* The part that is constant along a row of the output is summed first. */
HR_INLINE float hr_affine_row(const float row[4], hr_point point) {
    return row[0] * point.x + (row[1] * point.y + (row[2] * point.z + row[3]));
}

HR_INLINE hr_point hr_map_by_affine(const hr_affine *affine, hr_point centre) {
    hr_point point = {hr_affine_row(affine->rows[0], centre),
                      hr_affine_row(affine->rows[1], centre),
                      hr_affine_row(affine->rows[2], centre)};
    return point;
}

HR_INLINE hr_point hr_map_by_tables(const hr_map_tables *tables, int32_t x, int32_t y) {
    int64_t pixel = (int64_t)y * tables->width + x;
    hr_point point = {tables->x[pixel] + tables->shift, tables->y[pixel] + tables->shift, 0};
    return point;
}

HR_INLINE hr_point hr_map_by_waves(const hr_map_tables *waves, int32_t x, int32_t y) {
    hr_point point = {(float)x + waves->x[y], (float)y + waves->y[x], 0};
    return point;
}

HR_INLINE hr_point hr_map_by_sphere(const hr_map_sphere *sphere, hr_point centre) {
    float x = centre.x - sphere->centre_x;
    float y = centre.y - sphere->centre_y;
    float stretch = sqrtf(x * x + y * y) / sphere->radius;
    hr_point point = {sphere->centre_x + stretch * x, sphere->centre_y + stretch * y, 0};
    return point;
}

HR_INLINE int32_t hr_jitter_step(const hr_map_jitter *jitter, uint32_t bits) {
    return (int32_t)((uint64_t)bits * jitter->choices >> 32) - (int32_t)(jitter->choices / 2);
}

HR_INLINE hr_point hr_map_by_jitter(const hr_map_jitter *jitter, int32_t x, int32_t y) {
    uint64_t bits = hr_mix(jitter->key, (uint64_t)y << 32 | (uint32_t)x);
    return hr_pixel_centre(x + hr_jitter_step(jitter, (uint32_t)bits),
                           y + hr_jitter_step(jitter, (uint32_t)(bits >> 32)), 0);
}

HR_INLINE int32_t hr_grid_covers(const hr_map_grid *grid, float position) {
    return position - (float)hr_floor_to_int(position) < grid->side;
}

HR_INLINE hr_point hr_map_by_grid(const hr_map_grid *grid, int32_t x, int32_t y) {
    float across = (-grid->shift_x - (float)y * grid->sine) + (float)x * grid->cosine;
    float down = (-grid->shift_y + (float)y * grid->cosine) + (float)x * grid->sine;
    /* A covered pixel is mirrored to the left of the input, with no branch. */
    int32_t covered = hr_grid_covers(grid, across) & hr_grid_covers(grid, down);
    return hr_pixel_centre(x ^ -covered, y, 0);
}

/* `kind` is the map's. Where it is a constant, the switch is compiled away. */
HR_INLINE hr_point hr_map_pixel(const hr_map *map, hr_map_kind kind, int32_t x, int32_t y,
                                int32_t z) {
    switch (kind) {
    case HR_MAP_AFFINE:
        return hr_map_by_affine(&map->affine, hr_pixel_centre(x, y, z));
    case HR_MAP_TABLES:
        return hr_map_by_tables(&map->tables, x, y);
    case HR_MAP_WAVES:
        return hr_map_by_waves(&map->tables, x, y);
    case HR_MAP_SPHERE:
        return hr_map_by_sphere(&map->sphere, hr_pixel_centre(x, y, z));
    case HR_MAP_JITTER:
        return hr_map_by_jitter(&map->jitter, x, y);
    default:
        return hr_map_by_grid(&map->grid, x, y);
    }
}

#endif
