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
      # What a pull request or a push is compared with.
      BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
      DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          submodules: recursive
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Sphinx
        run: pip install "sphinx>=9" "sphinx-needs>=9.1,<9.2"
      - name: Install memory
        if: env.MEMORY_SOURCE != ''
        run: |
          pip install "$MEMORY_SOURCE" || {
            echo "::error title=Memory checks not run::MEMORY_SOURCE could not be installed, so rules and drift are not checked."
            exit 1
          }
      - name: Say what is not checked
        if: env.MEMORY_SOURCE == ''
        run: |
          why="Rules and drift are not checked, as memory is not installed. Set the repository variable MEMORY_SOURCE to the git+https URL of ai-memory-protocol."
          echo "::warning title=Memory checks not run::$why"
          echo "$why" >> "$GITHUB_STEP_SUMMARY"
      - name: Summarise the change
        if: env.MEMORY_SOURCE != '' && github.event_name == 'pull_request'
        run: memory diff "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Check
        if: env.MEMORY_SOURCE != ''
        run: |
          # The first push of a branch, and a forced one, have no earlier commit here.
          if ! git cat-file -e "$BASE^{commit}" 2>/dev/null; then
            BASE="origin/$DEFAULT_BRANCH"
          fi
          memory check --drift --since "$BASE" --format github
      - name: Gate
        if: ${{ !cancelled() }}
        run: sphinx-build -W -b html "$MEMORY_DIR" "$MEMORY_DIR/_build/html"
