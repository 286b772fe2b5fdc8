site_name: Anyshot
theme:
  name: material
  font: false
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: white }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: black }
  features: [navigation.sections, content.code.copy]
exclude_docs: results/*.md
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - pymdownx.snippets: { base_path: [docs], check_paths: true }
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            members_order: source
            filters: ["!^_"]
nav:
  - index.md
  - Walk-throughs: [guides/photos.md, guides/texts.md, guides/attributes.md, guides/several-labels.md, guides/find.md, guides/week.md, guides/colleagues.md]
  - The page: [views/label.md, views/samples.md, views/learners.md, views/attributes.md, views/trust.md]
  - Reference:
      - sources.md
      - encoders.md
      - labels.md
      - exports.md
      - deploying.md
      - projects.md
      - large-projects.md
      - security.md
      - reference/cli.md
      - reference/python.md
      - reference/classifier.md
  - Methods: [methods/auto.md, methods/paper.md, methods/multilabel.md, methods/zeroshot.md, methods/cascade.md]
  - Benchmarks: [benchmarks/field.md, benchmarks/fewshot.md, benchmarks/zeroshot.md, benchmarks/speed.md, benchmarks/data.md]
  - architecture.md
