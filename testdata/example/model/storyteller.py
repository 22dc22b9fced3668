from torch import nn

from model.memory import Memory


class Storyteller(nn.Module):
    def __init__(self, vocabulary, width):
        super().__init__()
        self.embed = nn.Embedding(vocabulary, width)
        self.memory = Memory(width)
        self.head = nn.Linear(width, vocabulary)

    def forward(self, words):
        return self.head(self.memory(self.embed(words)))
