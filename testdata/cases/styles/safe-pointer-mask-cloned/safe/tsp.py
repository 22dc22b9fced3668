import torch


class Tour:
    def __init__(self, coords):
        self.coords = coords
        self.seen = torch.zeros(coords.shape[:2], dtype=torch.bool)
        self.here = coords[:, 0]
        self.length = torch.zeros(len(coords))

    def visit(self, city):
        rows = torch.arange(len(city))
        self.seen = self.seen.clone()
        self.seen[rows, city] = True
        there = self.coords[rows, city]
        self.length += (there - self.here).norm(dim=-1)
        self.here = there

    def done(self):
        return bool(self.seen.all())
