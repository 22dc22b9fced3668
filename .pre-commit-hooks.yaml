- id: gradvet
  name: gradvet
  description: Finds where a PyTorch training job will crash, without running it
  entry: gradvet check --force-exclude
  language: golang
  types_or: [python, jupyter]
  # One run sees all the changed files, and analyses their project once.
  require_serial: true
  minimum_pre_commit_version: "3.0.0"
