from torch.multiprocessing import Process
