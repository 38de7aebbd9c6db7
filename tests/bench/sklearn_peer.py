"""Training in scikit-learn, which has no dropout and so does less work where a network has it."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn import config_context
from sklearn.neural_network import MLPClassifier, MLPRegressor

from tests.parity.network import Network


def configurations(network: Network, x: np.ndarray, y: np.ndarray) -> Iterator[Callable[[], float]]:
    hidden = [layer for layer in network.layers[:-1] if layer.kind == "dense"]
    classifies = network.loss == "cross_entropy"
    model = (MLPClassifier if classifies else MLPRegressor)(
        hidden_layer_sizes=[layer.size for layer in hidden],
        activation=hidden[0].activation.replace("sigmoid", "logistic"),
        solver=network.optimizer,
        alpha=0,
        batch_size=network.batch,
        learning_rate_init=network.optimizer_arguments["rate"],
        momentum=network.optimizer_arguments.get("momentum", 0),
        nesterovs_momentum=False,
        random_state=0,
    )
    classes = {"classes": np.arange(network.layers[-1].size)} if classifies else {}

    def epoch() -> float:
        with config_context(assume_finite=True):
            return float(model.partial_fit(x, y.squeeze(), **classes).loss_)

    yield epoch
