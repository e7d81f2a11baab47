# Built by `make docs`. The hooks add index.md, which is the README, and reference/.
site_name: Headrace
site_dir: build/manual
strict: true
use_directory_urls: false # so that it opens from a disk
hooks: [scripts/manual/hooks.py]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer]
extra_css: [manual.css]

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - start.md
  - install.md
  - Coming from DALI:
      - Switching: dali.md
      - operators/boxes.md
      - operators/color.md
      - operators/formats.md
      - operators/geometry.md
      - operators/math.md
      - operators/tensor.md
      - operators/usercode.md
  - torchvision.md
  - The Loader:
      - loader.md
      - detection.md
      - recipes.md
  - tools.md
  - Pipelines:
      - pipelines.md
      - conditionals.md
      - auto-augment.md
      - dynamic.md
      - serialization.md
  - Data sets:
      - Which reader: datasets.md
      - readers.md
      - containers.md
      - array-readers.md
      - remote.md
      - sampling.md
  - Images, audio and video:
      - images.md
      - resize.md
      - audio.md
      - video.md
  - Many GPUs and resuming:
      - clusters.md
      - checkpoints.md
  - Frameworks:
      - pytorch.md
      - frameworks.md
      - tensorflow.md
      - c.md
  - Extending:
      - user-code.md
      - operators/writing.md
      - architecture.md
      - building.md
      - fuzzing.md
  - Performance:
      - Figures: performance.md
      - jpeg-index.md
  - limits.md
  - reliability.md
  - compatibility.md
  - reference/index.md
