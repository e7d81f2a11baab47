# The S3 server that test_s3.py starts.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - seaweedfs=4.18
