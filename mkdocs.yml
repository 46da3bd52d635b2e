site_name: halfpoint
site_dir: build/docs
strict: true
hooks: [scripts/docs_hooks.py]
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
plugins: [search, offline]  # offline makes links and search work in pages that are opened as files
markdown_extensions:
  - tables
  - toc: {permalink: true}
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - {name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format ""}
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
not_in_nav: |
  /source/
  /models/
  /lessons/solutions/
nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides: [forecaster.md, teacher.md, researcher.md, adding-a-model.md, other-tools.md]
  - Lessons: []  # the hooks fill this in
  - Reference:
      - commands.md
      - python.md
      - output.md
      - data.md
      - events.md
      - rules.md
      - The zoo: models/README.md
      - models.md
      - page.md
      - stored-formats.md
  - Explanation: [method.md, track-record.md, published.md, speed.md, architecture.md]
