# These use the tools that scripts/test installs, so activate .venv first.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^src/
        pass_filenames: false
      - id: memory-check
        name: memory check
        entry: memory check --drift --since HEAD
        language: system
        pass_filenames: false
        always_run: true
