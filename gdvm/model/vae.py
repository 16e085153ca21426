"""The variational autoencoder (Kingma and Welling, 2014), on the same encoder as GDVM."""

from torch import Tensor

from gdvm.model.decoder import Decoder
from gdvm.model.gdvm import GDVM, Method, Shapes


class VAEMethod(Method):
    """The negative ELBO: −log p(x|z) + β·KL, both summed. No label reaches the encoder.

    This β weighs the summed KL against all the pixels, so it is not on the scale of GDVM's.
    The loss does not train the head: the trainer fits a linear probe in its place.
    """

    stochastic = True

    def __init__(self, shapes: Shapes, beta: float = 1.0) -> None:
        super().__init__()
        self.beta = beta
        self.decoder = Decoder(shapes.latent_dim, shapes.inputs)

    def loss(self, model: GDVM, x: Tensor, y: Tensor) -> Tensor:
        mu, log_var = model.encode(x)
        z = model.sample(mu, log_var)
        return self.decoder.error(z, x) + self.beta * model.kl(mu, log_var)
