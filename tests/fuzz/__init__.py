"""The fuzz targets' seeds, and the program that runs the targets. See docs/fuzzing.md."""
