- id: gradvet
  name: gradvet
  description: Finds where a PyTorch training job will crash, without running it
  entry: gradvet check --force-exclude
  language: golang
  # A setting or a launch script can cause a crash too. pre-commit has no type for Slurm or PBS scripts.
  files: \.(py|ipynb|ya?ml|json|toml|sh|bash|slurm|sbatch|pbs)$|(^|/)[^./]+$
  types: [text]
  # One run sees all the changed files, and analyses their project once.
  require_serial: true
  minimum_pre_commit_version: "3.0.0"
