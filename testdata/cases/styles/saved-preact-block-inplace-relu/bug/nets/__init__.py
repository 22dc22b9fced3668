from .disc import Critic

__all__ = ["Critic"]
