- id: memory-check
  name: memory check
  description: Gate the memory workspace without Sphinx, and hold new code to the enforced rules.
  entry: memory check --since HEAD
  language: python
  pass_filenames: false
  always_run: true
