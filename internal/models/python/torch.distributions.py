"""Each distribution is reduced to what matters here: which results carry the graph of which parameters."""

import _host
import _outlines
import _torch
import torch

__exports_inner__ = True


class Distribution:
    """Each result depends on all parameters. A draw and a probability save tensors of their own; a moment may not."""

    def __init__(self, *args, **kwargs):
        self._parameters = (args, kwargs)

    def _derive(self, *values):
        return _torch.summarize((), (self._parameters, values), ())

    def sample(self, sample_shape=()):
        return torch.empty(())

    def rsample(self, sample_shape=()):
        return self._derive()

    def log_prob(self, value):
        return self._derive(value)

    def entropy(self):
        return _torch.differentiable_copy(self._parameters)

    cdf = icdf = log_prob
    mean = mode = stddev = variance = probs = logits = property(entropy)


def drawn(sample, outline, sample_shape):
    is_single = _host.is_known(sample_shape) and sample_shape == ()
    return _torch.describe(sample, outline if is_single else _torch.outline(outline, sizes=None))


class LocationScale(Distribution):
    def __init__(self, loc, scale, validate_args=None):
        self.loc, self.scale = loc, scale
        self._parameters, self._batch = (loc, scale), _outlines.broadcast(loc, scale)

    def sample(self, sample_shape=()):
        return drawn(torch.empty(()), self._batch, sample_shape)

    def rsample(self, sample_shape=()):
        return drawn(_torch.differentiable_copy((self.loc, self.scale * torch.empty(()))), self._batch, sample_shape)

    def log_prob(self, value):
        return _torch.describe(self._derive(value, self.scale**2), _outlines.broadcast(self._batch, value))

    def entropy(self):
        return _torch.describe(_torch.summarize((), self.scale, ()), self._batch)

    variance = stddev = property(entropy)


class Normal(LocationScale):
    def __init__(self, loc, scale, validate_args=None):
        LocationScale.__init__(self, loc, scale)
        self.mean = self.mode = loc
        self.stddev = scale

    def entropy(self):
        return _torch.describe(_torch.differentiable_copy(self.scale**2), self._batch)

    variance = property(entropy)


class Laplace(LocationScale):
    mean = mode = property(lambda self: self.loc)


class Gumbel(LocationScale):
    mode = property(lambda self: self.loc)


class Cauchy(Gumbel):
    mean = variance = stddev = property(Distribution.sample)


class MultivariateNormal(Distribution):
    def __init__(self, loc, covariance_matrix=None, precision_matrix=None, scale_tril=None, validate_args=None):
        self.loc = self.mean = self.mode = loc
        self._spread = _torch.summarize((), (covariance_matrix, precision_matrix, scale_tril), ())
        self._parameters = (loc, self._spread)

    def rsample(self, sample_shape=()):
        return _torch.differentiable_copy(self._parameters)

    def entropy(self):
        return _torch.differentiable_copy(self._spread)

    variance = stddev = property(entropy)


class Categorical(Distribution):
    def __init__(self, probs=None, logits=None, validate_args=None):
        self._parameters = logits - logits.logsumexp(-1) if probs is None else probs / probs.sum(-1)
        self._batch = _torch.outline(logits if probs is None else probs, sizes=(...,))

    def sample(self, sample_shape=()):
        return drawn(torch.LongTensor(), _torch.outline(self._batch, dtype=torch.int64), sample_shape)

    def log_prob(self, value):
        return _torch.describe(self._derive(value), _outlines.log_probability(self._batch, value))

    def entropy(self):
        return _torch.describe(self._derive(), self._batch)

    mode = property(sample)


class OneHotCategorical(Categorical):
    sample, log_prob = Distribution.sample, Distribution.log_prob
    mode = property(sample)


class Bernoulli(Distribution):
    def entropy(self):
        return self._derive()

    mode = property(Distribution.sample)


class Independent(Distribution):
    def __init__(self, base_distribution, reinterpreted_batch_ndims, validate_args=None):
        self.base_dist = base_distribution
        self._parameters = base_distribution._parameters

    def sample(self, sample_shape=()):
        return self.base_dist.sample(sample_shape)

    def rsample(self, sample_shape=()):
        return self.base_dist.rsample(sample_shape)

    def log_prob(self, value):
        return _torch.differentiable_copy(self.base_dist.log_prob(value))

    def entropy(self):
        return _torch.differentiable_copy(self.base_dist.entropy())

    mean = property(lambda self: self.base_dist.mean)
    mode = property(lambda self: self.base_dist.mode)
    stddev = variance = property(lambda self: _torch.differentiable_copy(self.base_dist.variance))


class AffineTransform:
    __holds_tensors__ = True

    def __init__(self, loc, scale, event_dim=0, cache_size=0):
        self.loc, self.scale = loc, scale

    def __call__(self, x):
        return self.loc + self.scale * x


class TransformedDistribution(Distribution):
    def __init__(self, base_distribution, transforms, validate_args=None):
        self.base_dist, self.transforms = base_distribution, transforms
        self._parameters = (base_distribution._parameters, transforms)

    def rsample(self, sample_shape=()):
        return _torch.differentiable_copy((self.base_dist.rsample(sample_shape), self.transforms))


Beta = Dirichlet = Exponential = Gamma = LogNormal = Poisson = Uniform = Distribution
RelaxedBernoulli = RelaxedOneHotCategorical = Distribution


def kl_divergence(p, q):
    return p._derive(q._parameters)
