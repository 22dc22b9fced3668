"""Each distribution is reduced to what matters here: which results carry the graph of its parameters."""

import _torch
import torch


class Distribution:
    def __init__(self, *args, validate_args=None, **kwargs):
        self._parameters = _torch.summarize((), (args, kwargs), ())

    def _derive(self, *values):
        return _torch.summarize((), (self._parameters, values), ())

    def sample(self, sample_shape=()):
        return torch.empty(())

    def rsample(self, sample_shape=()):
        return self._derive()

    def log_prob(self, value):
        return self._derive(value)

    cdf = icdf = log_prob
    entropy = rsample
    mean = mode = stddev = variance = probs = logits = property(rsample)


class Normal(Distribution):
    def __init__(self, loc, scale, validate_args=None):
        self.loc = self.mean = loc
        self.scale = self.stddev = scale
        self._parameters = (loc, scale)


class Categorical(Distribution):
    def __init__(self, probs=None, logits=None, validate_args=None):
        self._parameters = logits - logits.logsumexp(-1) if probs is None else probs / probs.sum(-1)

    def sample(self, sample_shape=()):
        return torch.LongTensor()


class Independent(Distribution):
    def __init__(self, base_distribution, *args, **kwargs):
        self.base_dist = base_distribution
        self._parameters = base_distribution._parameters


TransformedDistribution = Independent
Bernoulli = Beta = Dirichlet = Gamma = Gumbel = Laplace = LogNormal = MultivariateNormal = Distribution
OneHotCategorical = Poisson = RelaxedBernoulli = RelaxedOneHotCategorical = Uniform = Distribution
__exports_inner__ = True


def kl_divergence(p, q):
    return p._derive(q._parameters)
