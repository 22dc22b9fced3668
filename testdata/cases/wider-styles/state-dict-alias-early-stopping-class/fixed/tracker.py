class BestTracker:
    def __init__(self):
        self.score, self.weights = float("inf"), None

    def offer(self, score, module):
        if score < self.score:
            self.score = score
            self.weights = {k: v.detach().clone() for k, v in module.state_dict().items()}

    def restore(self, module):
        module.load_state_dict(self.weights)
