trainer:
  accelerator: cpu
  max_epochs: 1
  logger: false
  enable_checkpointing: false
  enable_progress_bar: false
  precision: bf16-mixed
  callbacks:
    - class_path: _cli_parts.Greeter
      init_args:
        word: hello
model:
  width: 3
  activation:
    class_path: torch.nn.ReLU
    init_args:
      inplace: true
