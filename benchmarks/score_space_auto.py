"""`ScoreSpaceClassifier` with "auto" against its defaults: test accuracy and the cost of `fit`.

python -m benchmarks.score_space_auto TRAIN.ts TEST.ts
"""

import argparse
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from gdvm import ScoreSpaceClassifier
from gdvm.data import sequences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", type=Path, nargs=2, help="sequences to train on, and to test on")
    train, test = map(sequences.read, parser.parse_args().paths)
    for options in ({}, {"topology": "auto", "n_components": "auto"}):
        model, began = (
            ScoreSpaceClassifier(random_state=0).set_params(**options),
            time.process_time(),
        )
        model.fit(train.samples, np.array(train.classes)[train.y])
        seconds = time.process_time() - began
        accuracy = model.score(test.samples, np.array(test.classes)[test.y])
        print(
            f"{'auto' if options else 'defaults'}: {model.topology_} with {model.n_components_}, "
            f"{accuracy:.1%} on {len(test.y)} test sequences, {seconds:.1f} s of CPU to fit"
        )
        for trial in model.trials_:
            print(f"  {trial.topology} with {trial.n_components}: {trial.accuracy:.1%} validated")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
