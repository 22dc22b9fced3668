from torch.nn import functional as F
from torch.nn._module import Module


class _Loss(Module):
    def __init__(self, *args, reduction="mean", **kwargs):
        Module.__init__(self)
        self.reduction = reduction

    def forward(self, *args, **kwargs):
        return self._function(*args, **kwargs)


class _WeightedLoss(_Loss):
    def __init__(self, weight=None, *args, **kwargs):
        _Loss.__init__(self, **kwargs)
        self.register_buffer("weight", weight)


def loss(name, function, base=_Loss):
    return type(name, (base,), {"_function": function})


CrossEntropyLoss = loss("CrossEntropyLoss", F.cross_entropy, _WeightedLoss)
NLLLoss = loss("NLLLoss", F.nll_loss, _WeightedLoss)
BCELoss = loss("BCELoss", F.binary_cross_entropy, _WeightedLoss)
BCEWithLogitsLoss = loss("BCEWithLogitsLoss", F.binary_cross_entropy_with_logits, _WeightedLoss)
MSELoss = loss("MSELoss", F.mse_loss)
L1Loss = loss("L1Loss", F.l1_loss)
SmoothL1Loss = loss("SmoothL1Loss", F.smooth_l1_loss)
HuberLoss = loss("HuberLoss", F.huber_loss)
KLDivLoss = loss("KLDivLoss", F.kl_div)
CTCLoss = loss("CTCLoss", F.ctc_loss)
CosineEmbeddingLoss = loss("CosineEmbeddingLoss", F.cosine_embedding_loss)
GaussianNLLLoss = loss("GaussianNLLLoss", F.gaussian_nll_loss)
HingeEmbeddingLoss = loss("HingeEmbeddingLoss", F.hinge_embedding_loss)
MarginRankingLoss = loss("MarginRankingLoss", F.margin_ranking_loss)
MultiLabelSoftMarginLoss = loss("MultiLabelSoftMarginLoss", F.multilabel_soft_margin_loss)
PoissonNLLLoss = loss("PoissonNLLLoss", F.poisson_nll_loss)
SoftMarginLoss = loss("SoftMarginLoss", F.soft_margin_loss)
TripletMarginLoss = loss("TripletMarginLoss", F.triplet_margin_loss)
