"""Repeats run 7b857c8f1e2b6ab7 with gdvm 0.2.0. The same hardware gives the same figures.

CNN had 77.8%.
GSNN had 81.5%.
GDVM had 81.1%.
"""

import torch

from gdvm import Recipe, Trainer
from gdvm.export.figures import latent_spaces
from gdvm.training.devices import Device

torch.set_num_threads(1)  # As in the app: sums over several threads round differently.

shared = dict(
    data='moons',
    n_train=100,
    latent_dim=2,
    epochs=2,
    dropout=0.0,
    augment=False,
    label_noise=0.0,
    learning_rate=0.003,
    network='mlp',
    seed=0,
    optimizer='adam',
    batch_size=100,
    kl_reduction='mean',
    weight_decay=0.0,
    latent_relu='none',
    head='linear',
    stage='live',
)
recipes = {
    'CNN': Recipe(**shared, variant='cnn', beta=0.0),
    'GSNN': Recipe(**shared, variant='gsnn', beta=0.0),
    'GDVM': Recipe(**shared, variant='gdvm', beta=0.3),
}

ends = {}
for name, recipe in recipes.items():
    trainer = Trainer(recipe, Device('cpu', 'float32'))
    *_, last = trainer.frames()
    ends[name] = recipe, last
    print(name, "on test examples:", trainer.test())
    # trainer.model is the trained torch module.

latent_spaces(ends).savefig("repeated.png")
