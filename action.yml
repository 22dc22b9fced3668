name: gradvet
description: Finds where a PyTorch training job will crash, without running it
branding:
  icon: activity
  color: orange

inputs:
  paths:
    description: Files and folders to lint, one on each line
    default: .
  args:
    description: Further flags for `gradvet check`, separated by spaces
    default: ""
  output-format:
    description: The format of findings; `github` annotates the pull request
    default: github

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build gradvet
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        CGO_ENABLED=1 go build -buildvcs=false -o "$RUNNER_TEMP/gradvet/" ./cmd/gradvet
        echo "$RUNNER_TEMP/gradvet" >>"$GITHUB_PATH"
    - name: Run gradvet
      shell: bash
      # Inputs pass through the environment, so that the shell never reads them as code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUTPUT_FORMAT: ${{ inputs.output-format }}
      run: |
        set -o noglob
        command=("$RUNNER_TEMP/gradvet/gradvet" check --output-format "$INPUT_OUTPUT_FORMAT" $INPUT_ARGS --)
        while IFS= read -r path; do
          [[ -z $path ]] || command+=("$path")
        done <<<"$INPUT_PATHS"
        "${command[@]}"
