import torch
import transformers
from modeling import Grounder


def main():
    examples = [dict(features=torch.randn(6), labels=torch.rand(4) * 24) for _ in range(8)]
    training_args = transformers.TrainingArguments(
        output_dir="runs", max_steps=2, per_device_train_batch_size=4, use_cpu=True, report_to=[], save_strategy="no"
    )
    trainer = transformers.Trainer(model=Grounder(), args=training_args, train_dataset=examples)
    trainer.train()


if __name__ == "__main__":
    main()
