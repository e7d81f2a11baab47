# The frameworks that these tests and the benchmark use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch
  - torchvision
  - datasets
  - numba
  - pillow
  - psutil
  - pytest
  - timm
  - tqdm
  - transformers
  - pip
  - pip:
      - opencv-python-headless
      - pytorch-lightning
      - ray[data,train]
