/* What our own decoder needs from the headers of a progressive JPEG file. */
#ifndef HR_CODECS_JPEG_PROGRESSION_H
#define HR_CODECS_JPEG_PROGRESSION_H

#include "codecs/jpeg/header.h"

/* Encoders write about ten. */
#define HR_JPEG_MAX_SCANS 32

/* A scan brings some bits of a band of coefficients: the DC value alone, or AC values alone. */
typedef struct hr_jpeg_scan {
    uint32_t begin, end;                     /* of its data, in the file */
    uint32_t tables[HR_JPEG_MAX_COMPONENTS]; /* the Huffman table of each, if the scan needs one */
    unsigned components;                     /* a bit for each that it has; one alone for AC */
    int first, last;                         /* of the band, in zigzag order */
    int shift;                               /* of the lowest bit that it brings */
    bool refines;                            /* an earlier scan has brought the bits above that */
} hr_jpeg_scan;

typedef struct hr_jpeg_progression {
    hr_jpeg_header header; /* with no scan and no Huffman tables */
    hr_jpeg_scan scans[HR_JPEG_MAX_SCANS];
    int scan_count;
} hr_jpeg_progression;

/* Accepts the images that hr_jpeg_parse_header() does, where they are progressive, have no restart
 * markers, and their scans bring each bit of each coefficient once, in order, and then end. */
bool hr_jpeg_parse_progression(const uint8_t *file, size_t size, hr_jpeg_progression *progression);

#endif
