"""A worker process that exports and predicts, one order at a time.

It answers each order once, with "refused" or "failed" if it could not be carried out.
"""

import sys
import traceback
from pathlib import Path

from gdvm.errors import InputError, TrainingError
from gdvm.runs.store import Store
from gdvm.workers.process import Parent


def main(store: Store) -> None:
    parent = Parent()
    from gdvm.data.own import Ambiguous
    from gdvm.export.jobs import carry_out

    while order := parent.latest(wait=True):
        try:
            parent.send(**carry_out(store, order))
        except Ambiguous as error:
            parent.send(refused=str(error), choice=error.choice, options=error.options)
        except InputError as error:
            parent.send(refused=str(error))
        except TrainingError as error:
            parent.send(failed=str(error))
        except OSError as error:
            parent.send(failed=f"A file could not be read or written: {error.strerror}. Try again.")
        except Exception as error:
            traceback.print_exc()
            parent.send(failed=f"It failed with {type(error).__name__}. The terminal has details.")


if __name__ == "__main__":
    main(Store(Path(sys.argv[1])))
