site_name: tsir-ref
site_description: Shrink a time-series training set for 1-NN DTW, and read how it is done.

theme:
  name: material
  variant: classic # Zensical's name for the look of mkdocs-material
  font: false # web fonts would come from another host
  features: [navigation.sections, navigation.footer, toc.integrate, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: { icon: material/weather-night, name: Switch to dark }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: { icon: material/weather-sunny, name: Switch to light }

extra_css: [assets/site.css]
extra_javascript: [assets/copy-examples.js, assets/step-through.js]
exclude_docs: |
  _extension/
  conftest.py
  __pycache__/
watch: [tsir_ref, csrc, tests, docs/_extension, docs/reference/paper-index.md]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

extra:
  # Puts live_content on sys.path. Neither MkDocs nor Zensical has a setting for a local extension.
  extension_path: !!python/object/apply:site.addsitedir [docs/_extension]

markdown_extensions:
  - live_content:LiveContent
  - admonition
  - tables
  - toc: { permalink: true, toc_depth: 3 }
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            members_order: source
            docstring_section_style: list
            docstring_options: { warn_missing_types: false, returns_multiple_items: false }
            filters: ["!^_"]

nav:
  - Home: index.md
  - Read along:
      - The ten series: read-along/index.md
      - DTW and its band: read-along/dtw.md
      - Nearest neighbour: read-along/nearest-neighbor.md
      - Dis_Norm: read-along/dis-norm.md
      - Entropy: read-along/entropy.md
      - Description length: read-along/description-length.md
      - Naive Rank: read-along/naive-rank.md
      - INSIGHT: read-along/insight.md
      - AWARD and the best window: read-along/award.md
      - Editing: read-along/editing.md
      - CR and SIM: read-along/compression-rate.md
      - IR_M and its strategies: read-along/irm.md
      - The OSP: read-along/osp.md
      - Step through IR_M: read-along/step-through.md
      - CID, CRD and IR_M then INSIGHT: read-along/future-work.md
      - Shapelets and the split: read-along/shapelets.md
      - The tree and the forest: read-along/forest.md
      - Bias and variance: read-along/bias-variance.md
      - Strength and correlation: read-along/strength-correlation.md
      - Prototypes: read-along/prototypes.md
      - Learn the distance: read-along/learned-distance.md
  - Guides:
      - Classify your own data: guides/your-data.md
      - From a logger to a device: guides/device.md
      - Choose a method and budget: guides/choose.md
      - scikit-learn and imbalanced-learn: guides/scikit-learn.md
      - aeon: guides/aeon.md
      - From the equation to SIMD: guides/simd.md
      - Run a benchmark: guides/benchmark.md
      - Add a method: guides/add-a-method.md
  - Reference:
      - Installing and tested systems: reference/install.md
      - Python API: reference/api.md
      - Command line: reference/cli.md
      - File formats: reference/formats.md
      - Directories: reference/directories.md
      - Label files: reference/label-files.md
      - Model files: reference/models.md
      - Spotting: reference/spotting.md
      - Export to C: reference/export.md
      - Archive sets: reference/archive.md
      - Built-in data: reference/builtin-data.md
      - Limits: reference/limits.md
      - Glossary: reference/glossary.md
      - Paper to code: reference/paper-index.md
      - What reproduces: reference/reproduction.md
      - Errata and readings: reference/errata.md
      - Results: reference/results.md
      - Speed: reference/speed.md
      - Architecture: reference/architecture.md
  - Source:
      - Package: source/tsir_ref.md
      - Tests: source/tests.md
