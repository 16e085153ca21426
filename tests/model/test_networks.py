from functools import partial

import pytest
import torch

from gdvm.model import networks
from gdvm.model.layers import Dropout

dropout = partial(Dropout, 0.5, None)


def test_the_papers_mnist_trunk_has_the_published_layers():
    trunk = networks.paper_mnist((1, 28, 28), dropout)
    shapes = [tuple(p.shape) for name, p in trunk.named_parameters() if name.endswith("weight")]
    assert shapes == [(1, 1, 2, 2), (64, 1, 2, 2), (64, 64, 3, 3), (64, 64, 3, 3), (128, 12544)]


@pytest.mark.parametrize("name", networks.TRUNKS)
@pytest.mark.parametrize("shape", [(1, 28, 28), (3, 13, 22)])
def test_every_trunk_takes_any_image_size(name, shape):
    assert networks.TRUNKS[name](shape, dropout)(torch.zeros(2, *shape)).shape == (2, 128)


def test_the_lone_first_channel_never_starts_dead():
    trunk = networks.paper_mnist((1, 4, 4), dropout)
    for seed in range(20):
        networks.initialise(trunk, torch.Generator().manual_seed(seed))
        assert trunk[2](trunk[1](torch.ones(1, 1, 2, 2))) > 0


def test_the_folded_head_gives_the_heads_outputs():
    head, z = networks.head(5, 3, dropout).eval(), torch.randn(8, 5)
    weight, bias = networks.fold(head, 5, z.device)
    torch.testing.assert_close(z @ weight.T + bias, head(z))


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = Dropout(0.3, torch.Generator().manual_seed(0))(torch.ones(100_000))
    assert (dropped == 0).float().mean().item() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
