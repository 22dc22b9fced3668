import _host
from torch.nn import functional as F
from torch.nn._module import Module

__exact_tensors__ = True


class _Loss(Module):
    def __init__(self, *args, reduction="mean", reduce=None, **kwargs):
        Module.__init__(self)
        # Each class has its own order of arguments, so one that is passed by position may be the reduction.
        is_told = not args and reduce is None
        self.reduction = reduction if is_told else _host.unknown()

    def forward(self, *args, **kwargs):
        return self._function(*args, reduction=self.reduction, **kwargs)


class _WeightedLoss(_Loss):
    def __init__(self, weight=None, *args, **kwargs):
        _Loss.__init__(self, *args, **kwargs)
        self.register_buffer("weight", weight)

    def forward(self, input, target):
        return self._function(input, target, self.weight, reduction=self.reduction)


class BCEWithLogitsLoss(_Loss):
    def __init__(self, weight=None, size_average=None, reduce=None, reduction="mean", pos_weight=None):
        _Loss.__init__(self, reduction=reduction, reduce=reduce)
        self.register_buffer("weight", weight)
        self.register_buffer("pos_weight", pos_weight)

    def forward(self, input, target):
        return F.binary_cross_entropy_with_logits(input, target, self.weight, reduction=self.reduction, pos_weight=self.pos_weight)


class KLDivLoss(_Loss):
    def __init__(self, size_average=None, reduce=None, reduction="mean", log_target=False):
        _Loss.__init__(self, reduction=reduction, reduce=reduce)
        self.log_target = log_target

    def forward(self, input, target):
        return F.kl_div(input, target, reduction=self.reduction, log_target=self.log_target)


class PoissonNLLLoss(_Loss):
    def __init__(self, log_input=True, full=False, size_average=None, eps=1e-8, reduce=None, reduction="mean"):
        _Loss.__init__(self, reduction=reduction, reduce=reduce)
        self.log_input = log_input

    def forward(self, log_input, target):
        return F.poisson_nll_loss(log_input, target, self.log_input, reduction=self.reduction)


def loss(name, function, base=_Loss):
    return type(name, (base,), {"_function": function})


CrossEntropyLoss = loss("CrossEntropyLoss", F.cross_entropy, _WeightedLoss)
NLLLoss = loss("NLLLoss", F.nll_loss, _WeightedLoss)
BCELoss = loss("BCELoss", F.binary_cross_entropy, _WeightedLoss)
MSELoss = loss("MSELoss", F.mse_loss)
L1Loss = loss("L1Loss", F.l1_loss)
SmoothL1Loss = loss("SmoothL1Loss", F.smooth_l1_loss)
HuberLoss = loss("HuberLoss", F.huber_loss)
CTCLoss = loss("CTCLoss", F.ctc_loss)
CosineEmbeddingLoss = loss("CosineEmbeddingLoss", F.cosine_embedding_loss)
GaussianNLLLoss = loss("GaussianNLLLoss", F.gaussian_nll_loss)
HingeEmbeddingLoss = loss("HingeEmbeddingLoss", F.hinge_embedding_loss)
MarginRankingLoss = loss("MarginRankingLoss", F.margin_ranking_loss)
MultiLabelSoftMarginLoss = loss("MultiLabelSoftMarginLoss", F.multilabel_soft_margin_loss)
MultiMarginLoss = loss("MultiMarginLoss", F.multi_margin_loss)
SoftMarginLoss = loss("SoftMarginLoss", F.soft_margin_loss)
TripletMarginLoss = loss("TripletMarginLoss", F.triplet_margin_loss)
