from torch.multiprocessing import Process as Thread
