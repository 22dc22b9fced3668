lr: 0.0001
steps: 2
gradient_checkpointing: true
