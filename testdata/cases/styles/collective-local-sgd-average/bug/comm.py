import torch.distributed as dist


class Averager:
    def __init__(self, tensors, period):
        self.tensors = list(tensors)
        self.period = period
        self.ticks = 0

    def tick(self):
        self.ticks += 1
        if self.ticks % self.period == 0:
            pending = [dist.all_reduce(t, op=dist.ReduceOp.AVG, async_op=True) for t in self.tensors]  # expect
            for work in pending:
                work.wait()
