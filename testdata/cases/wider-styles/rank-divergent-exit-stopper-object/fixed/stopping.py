class GoodEnough:
    def __init__(self, threshold):
        self.threshold = threshold
        self.stop = False

    def __call__(self, value):
        if value < self.threshold:
            self.stop = True
