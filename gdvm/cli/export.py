"""`gdvm export`: write a run's model, latent vectors, figures, report and script."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from gdvm.cli import inspect, own_images
from gdvm.cli.progress import ProgressBar
from gdvm.data.own.caveat import leak_caveat
from gdvm.errors import InputError, TrainingError, check_choice
from gdvm.runs import disk_cap, side_by_side
from gdvm.runs.arm import Arm, Run
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.workers.pool import default_workers

SUMMARY = "write a run's model, latent vectors, figures, report and script"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="a run's id or name")
    add("--out", "-o", type=Path, metavar="PATH", help="a folder or NAME.zip (default: gdvm-RUN)")
    add("--only", metavar="PARTS", help="some of model,onnx,latents,figures,report,script")
    add("--variant", help="which of the run's models (default: gdvm)")
    add("--force", action="store_true", help="replace files that are there")
    own_images.configure(parser)
    add = parser.add_argument_group("figures").add_argument
    add("--view", default="pca", help="above 2-D: pca (default), plane, tsne or umap")
    add("--classes", default="", metavar="4~7~9", help="the plane's (default: the most confused)")
    add("--size", default="", metavar="WxH", help="in inches, as in 6.75x2.5")
    add("--no-ellipses", action="store_true", help="leave out the ellipses of sigma")


def write(path: Path, content: bytes) -> None:
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device must not be replaced by a file.
        else:
            files.write_bytes(path, content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None


def complete(store: Store, run: Run, arms: Sequence[Arm]) -> None:
    """Train those of the run's arms that were evicted or left unfinished."""
    if not (missing := [arm for arm in arms if not (arm.is_watched or store.outcome(arm))]):
        return
    with Scheduler(store, min(len(missing), default_workers())) as scheduler:
        disk_cap.check_trainable(missing, scheduler.devices())
        print("This run was evicted or left unfinished. Training it now.", file=sys.stderr)
        with files.writing_to(store.root):
            Shelf(store).add(run)
        total = sum(arm.steps[-1] for arm in missing)
        with ProgressBar() as bar:
            statuses = scheduler.train(
                missing, lambda now: bar.show_step("Training", sum(s.step for s in now), total)
            )
        for status in statuses:
            if status.state == "failed":
                raise TrainingError(status.message)
        disk_cap.enforce(store, scheduler.devices())


def _includes_own_images(notice: str | None, answer: str | None) -> bool:
    if notice is None:
        return False
    if answer is None and not sys.stdin.isatty():  # A script goes on, with the safe answer.
        print(f"{notice} They are left out. For them, add --own-images include.", file=sys.stderr)
        return False
    return own_images.are_included(notice, answer)


def run(args: argparse.Namespace) -> int:
    from gdvm.export import parts, saved
    from gdvm.export.client import ExportClient
    from gdvm.export.figure_options import FigureOptions

    options = FigureOptions(args.view, args.classes, args.size, not args.no_ellipses)
    store, wanted = Store(), list(parts.FILES)
    if args.only is not None:
        wanted = [check_choice("--only", p.strip().lower(), wanted) for p in args.only.split(",")]
    if isinstance(located := saved.locate(store, args.run, args.variant), Path):
        raise InputError(f"{located} is a path. Name a run by its id or its name.")
    chosen, arm = located
    if args.only is None:
        wanted = parts.offered(arm)
    name = Shelf(store).name(chosen.id)
    if args.run != chosen.id:  # A name stands for a watched network with those beside it.
        chosen = side_by_side.with_neighbours(Shelf(store), chosen)
    out = args.out or Path(parts.stem(chosen, name))
    as_zip = out.suffix.lower() == ".zip"
    targets = [out] if as_zip else [out / file for part in wanted for file in parts.FILES[part]]
    if not args.force and (existing := next(filter(Path.exists, targets), None)):
        raise InputError(f"{existing} is there already. Choose another --out, or add --force.")
    if wanted != ["script"]:
        complete(store, chosen, chosen.arms)

    notice = parts.own_images_notice(chosen) if "report" in wanted else None
    with_images = _includes_own_images(notice, args.own_images)

    contents, remarks = {}, {}
    with ExportClient(store) as client:
        for part in dict.fromkeys(wanted):
            if reason := parts.obstacle(store, arm, part):
                if args.only:
                    raise InputError(reason)
                print(f"Left out: {part}. {reason}", file=sys.stderr)
                continue
            with ProgressBar() as bar:
                for file in parts.FILES[part]:
                    contents[file], remarks[file] = client.export(
                        chosen,
                        arm,
                        file,
                        name,
                        own_images=with_images,
                        options=options,
                        report=bar.show,
                    )
    if as_zip:
        write(out, parts.zipped(contents))
    for file, content in contents.items():
        if not as_zip:
            write(out / file, content)
        print(f"{out / file}  {remarks[file]}".rstrip())
    if caveat := leak_caveat(arm.profile.data):
        print(inspect.printable(f"Warning: {caveat}"), file=sys.stderr)
    return 0
