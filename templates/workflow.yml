name: Memory

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  memory:
    runs-on: ubuntu-latest
    env:
      MEMORY_DIR: "@FOLDER@"
      # Where pip finds the memory command: a git+https URL. The repository variable wins.
      MEMORY_SOURCE: ${{ vars.MEMORY_SOURCE || '@SOURCE@' }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          submodules: recursive
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "sphinx>=9" "sphinx-needs>=9.1,<10" ${MEMORY_SOURCE:+"$MEMORY_SOURCE"}
      - name: Summarise the change
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          if [ -n "$MEMORY_SOURCE" ]; then
            memory diff "$BASE" --format markdown
          else
            echo "Set the repository variable MEMORY_SOURCE to the git URL of ai-memory-protocol to see the memory diff here."
          fi >> "$GITHUB_STEP_SUMMARY"
      - name: Check
        if: env.MEMORY_SOURCE != ''
        run: memory check --format github
      - name: Gate
        if: ${{ !cancelled() }}
        run: sphinx-build -W -b html "$MEMORY_DIR" "$MEMORY_DIR/_build/html"
