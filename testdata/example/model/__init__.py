from model.storyteller import Storyteller

__all__ = ["Storyteller"]
