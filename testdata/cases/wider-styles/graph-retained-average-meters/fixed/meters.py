from collections import defaultdict


class AverageMeter:
    def __init__(self):
        self.sum, self.count = 0, 0

    def update(self, val, n=1):
        self.sum += val * n
        self.count += n


class MetricLogger:
    def __init__(self):
        self.meters = defaultdict(AverageMeter)

    def update(self, n, **values):
        for name, value in values.items():
            self.meters[name].update(value, n)
