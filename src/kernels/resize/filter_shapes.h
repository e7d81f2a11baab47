/* The shapes of the resampling filters. Like DALI's, the curved ones are straight between knots,
 * so they need no libm, whose results differ between devices. */
#ifndef HR_KERNELS_RESIZE_FILTER_SHAPES_H
#define HR_KERNELS_RESIZE_FILTER_SHAPES_H

#include <math.h>

#include "base/common.h"
#include "headrace/core.h"

/* The steps from a filter's centre to its edge. */
#define HR_CUBIC_KNOTS 64
#define HR_LANCZOS_KNOTS 96
#define HR_GAUSSIAN_KNOTS 32

/* The Catmull-Rom spline, for x from 0 to 2. */
HR_INLINE float hr_cubic_knot(int32_t knot) {
    float x = (float)knot * (2.0F / HR_CUBIC_KNOTS);
    if (x < 1) {
        return (1.5F * x - 2.5F) * x * x + 1;
    }
    return x < 2 ? ((2.5F - 0.5F * x) * x - 4) * x + 2 : 0;
}

/* sinc(x) sinc(x / 3), for x from 0 to 3. */
HR_INLINE float hr_lanczos_knot(int32_t knot) {
    static const float values[HR_LANCZOS_KNOTS + 1] = {
        1.0000000F,  0.9982162F,  0.9928776F,  0.9840227F,  0.9717148F,  0.9560422F,  0.9371167F,
        0.9150729F,  0.8900671F,  0.8622753F,  0.8318922F,  0.7991291F,  0.7642122F,  0.7273802F,
        0.6888825F,  0.6489769F,  0.6079271F,  0.5660008F,  0.5234671F,  0.4805941F,  0.4376470F,
        0.3948856F,  0.3525622F,  0.3109198F,  0.2701898F,  0.2305908F,  0.1923265F,  0.1555843F,
        0.1205346F,  0.0873289F,  0.0560998F,  0.0269595F,  0.0000000F,  -0.0247073F, -0.0471119F,
        -0.0671835F, -0.0849125F, -0.1003083F, -0.1133995F, -0.1242326F, -0.1328710F, -0.1393937F,
        -0.1438942F, -0.1464787F, -0.1472652F, -0.1463811F, -0.1439623F, -0.1401512F, -0.1350949F,
        -0.1289438F, -0.1218497F, -0.1139645F, -0.1054384F, -0.0964184F, -0.0870471F, -0.0774614F,
        -0.0677913F, -0.0581588F, -0.0486768F, -0.0394490F, -0.0305685F, -0.0221177F, -0.0141679F,
        -0.0067791F, 0.0000000F,  0.0061321F,  0.0115909F,  0.0163608F,  0.0204367F,  0.0238229F,
        0.0265332F,  0.0285894F,  0.0300211F,  0.0308644F,  0.0311615F,  0.0309590F,  0.0303080F,
        0.0292620F,  0.0278769F,  0.0262096F,  0.0243171F,  0.0222557F,  0.0200805F,  0.0178440F,
        0.0155962F,  0.0133833F,  0.0112479F,  0.0092277F,  0.0073559F,  0.0056607F,  0.0041650F,
        0.0028863F,  0.0018369F,  0.0010240F,  0.0004495F,  0.0001106F,  0.0000000F,
    };
    return values[HR_MIN(knot, HR_LANCZOS_KNOTS)];
}

/* exp(-x * x), for x from 0 to 2. It falls to zero at the knot after that. */
HR_INLINE float hr_gaussian_knot(int32_t knot) {
    static const float values[HR_GAUSSIAN_KNOTS + 2] = {
        1.0000000F, 0.9961014F, 0.9844964F, 0.9654546F, 0.9394131F, 0.9069606F, 0.8688151F,
        0.8257970F, 0.7788008F, 0.7287633F, 0.6766338F, 0.6233443F, 0.5697828F, 0.5167706F,
        0.4650432F, 0.4152368F, 0.3678794F, 0.3233868F, 0.2820630F, 0.2441051F, 0.2096114F,
        0.1785911F, 0.1509774F, 0.1266401F, 0.1053992F, 0.0870384F, 0.0713167F, 0.0579801F,
        0.0467706F, 0.0374347F, 0.0297292F, 0.0234261F, 0.0183156F, 0.0000000F,
    };
    return values[HR_MIN(knot, HR_GAUSSIAN_KNOTS + 1)];
}

HR_INLINE float hr_shape_knot(hr_interp shape, int32_t knot) {
    if (shape == HR_INTERP_CUBIC) {
        return hr_cubic_knot(knot);
    }
    return shape == HR_INTERP_LANCZOS3 ? hr_lanczos_knot(knot) : hr_gaussian_knot(knot);
}

/* `distance` is from the centre, in knots. The triangle's edge is its first knot. */
HR_INLINE float hr_shape_at(hr_interp shape, float distance) {
    if (shape == HR_INTERP_LINEAR) {
        return distance < 1 ? 1 - distance : 0;
    }
    int32_t knot = (int32_t)distance;
    float inner = hr_shape_knot(shape, knot);
    float outer = hr_shape_knot(shape, knot + 1);
    return inner + (distance - (float)knot) * (outer - inner);
}

#endif
