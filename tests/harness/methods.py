"""Files of users' own methods, as a researcher would write them."""

HEAD = """\
import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy

import gdvm

"""

CENTRE_LOSS = """
class CentreLoss(gdvm.Method):
    def __init__(self, shapes, weight: float = 0.1):
        super().__init__()
        self.weight = weight
        self.centres = nn.Parameter(torch.zeros(shapes.classes, shapes.latent_dim))

    def loss(self, model, x, y):
        mu, _ = model.encode(x)
        return cross_entropy(model.head(mu), y) + self.weight * (mu - self.centres[y]).square().mean()
"""  # noqa: E501

MIXUP = """
class Mixup(gdvm.Method):
    def __init__(self, shapes, alpha=0.4):
        super().__init__()
        self.alpha = alpha

    def loss(self, model, x, y):
        share, others = np.random.beta(self.alpha, self.alpha), torch.randperm(len(x))
        outputs = model(share * x + (1 - share) * x[others])
        return share * cross_entropy(outputs, y) + (1 - share) * cross_entropy(outputs, y[others])
"""

CLASS_PRIOR = """
class ClassPrior(gdvm.Method):
    stochastic = True

    def __init__(self, shapes):
        super().__init__()
        self.means = nn.Embedding(shapes.classes, shapes.latent_dim)

    def loss(self, model, x, y):
        mu, log_var = model.encode(x)
        task_loss = model.task_loss(model.head(model.sample(mu, log_var)), y)
        return task_loss + model.kl_weight * model.kl(mu - self.means(y), log_var)
"""

BROKEN = """
class Broken(gdvm.Method):
    def __init__(self, shapes, early: bool = False):
        super().__init__()
        assert not early, "too early"

    def loss(self, model, x, y):
        return model(x).no_such_thing()
"""

ALL = HEAD + CENTRE_LOSS + MIXUP + CLASS_PRIOR + BROKEN
