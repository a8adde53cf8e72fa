"""The `howsaid` command. Each subcommand imports only what it needs."""

import argparse
import os
import sys
from pathlib import Path

from howsaid import __version__
from howsaid.errors import InputError, choices, plain_cause

_SLURM = "profiles/slurm"


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments[:1] == ["run"]:
            _run(arguments[1:])
        options = _parser().parse_args(arguments)
        options.command(options)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if (cause := plain_cause(error)) is None:
            raise
        print(f"howsaid: {cause}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "howsaid", description="Does a model hear the tone, or read the words?"
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("run", help="run ./study.yaml, else the demo; takes Snakemake's arguments")

    init = commands.add_parser("init", help="write a starter study")
    init.add_argument("folder", type=Path, help="where to write study.yaml")
    init.add_argument(
        "corpus",
        type=Path,
        nargs="?",
        help="a table or a folder of audio (default: look in the folder)",
    )
    init.set_defaults(command=_init)

    check = commands.add_parser("check", help="list every problem of a study and its corpora")
    check.add_argument("study", type=Path)
    check.add_argument(
        "--only", nargs="+", metavar="NAME", help="check just these tasks, models or audits"
    )
    check.set_defaults(command=_check)

    predict = commands.add_parser("predict", help="label audio; CSV on standard output")
    predict.add_argument(
        "model", type=Path, help="such as results/tasks/TASK or results/models/MODEL"
    )
    predict.add_argument("audio", type=Path, nargs="+", help="files, folders or tables")
    predict.add_argument("--store", type=Path, help="keep and reuse features here")
    predict.add_argument("--cores", type=int, help="default: all")
    predict.set_defaults(command=_predict)

    fetch = commands.add_parser("fetch", help="download a corpus that is openly available")
    fetch.add_argument("corpus", help="ravdess, emodb, vivae, emns or jnv")
    fetch.add_argument("folder", type=Path, nargs="?", help="default: data/CORPUS")
    fetch.set_defaults(command=_fetch)
    return parser


def _run(arguments: list[str]) -> None:
    from howsaid.config.load import read_yaml
    from howsaid.fingerprint import PIPELINE

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", default=[])
    parser.add_argument("--directory", "-d", default=".")
    parser.add_argument("--cores", "-c", "--jobs", "-j", nargs="?", const="all")
    parser.add_argument("--profile")
    given = parser.parse_known_args(arguments)[0]
    own, extra = Path(given.directory, "study.yaml"), []
    if not given.configfile and own.is_file():
        given.configfile = [own]
        extra += ["--configfile", str(own)]
    for path in given.configfile:  # Snakemake would answer broken YAML with a traceback.
        read_yaml(path)
    if not given.cores and not given.profile:
        extra += ["--cores", "all"]
    if given.profile == _SLURM and not Path(_SLURM).exists():
        arguments = [word.replace(_SLURM, str(PIPELINE / _SLURM)) for word in arguments]
    extra += ["--snakefile", str(PIPELINE / "Snakefile")]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *extra, *arguments])


def _init(options: argparse.Namespace) -> None:
    from howsaid.starter import write_starter

    study = write_starter(options.folder, options.corpus)
    print(f"Wrote {study}. Read it, then in that folder: howsaid run")


def _check(options: argparse.Namespace) -> None:
    from joblib import cpu_count

    from howsaid.check import check_study, describe
    from howsaid.config.load import load_study
    from howsaid.store import Workplace

    study = load_study([options.study], {"only": options.only} if options.only else None)
    print(describe(check_study(study, Workplace(Path(study.store).expanduser(), cpu_count()))))
    print("No problems found.")


def _predict(options: argparse.Namespace) -> None:
    from howsaid.api import predict
    from howsaid.spreadsheet import write_csv

    table = predict(options.model, options.audio, store=options.store, cores=options.cores)
    write_csv(table, sys.stdout.buffer)


def _fetch(options: argparse.Namespace) -> None:
    from howsaid.corpora.fetch import SOURCES, fetch

    if options.corpus not in SOURCES:
        raise InputError(
            f"{options.corpus} has no direct download. {choices(options.corpus, list(SOURCES))}"
        )
    source, folder = SOURCES[options.corpus], options.folder or Path("data", options.corpus)
    print(
        f"{options.corpus} comes from {source.address} under the licence {source.licence}.",
        flush=True,
    )
    print(f"{fetch(source, folder)} clips. In a study: {{path: {folder}, layout: {source.layout}}}")
