- name: Install the project's memory
  shell: bash
  env:
    # Where pipx finds the memory command: a git+https URL. The repository variable wins.
    MEMORY_SOURCE: ${{ vars.MEMORY_SOURCE || '@SOURCE@' }}
  run: |
    if [ -z "$MEMORY_SOURCE" ]; then
      echo "::warning::The agent gets no memories. Set the repository variable MEMORY_SOURCE to the git URL of ai-memory-protocol."
      exit 0
    fi
    pipx install "ai-memory-protocol[semantic] @ $MEMORY_SOURCE"
    # The agent's firewall goes up after these steps, so the model must be fetched now.
    memory model fetch || echo "::warning::The model could not be fetched, so recall uses keywords alone."
