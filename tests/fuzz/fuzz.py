"""fuzz.py TARGET FOLDER [SECONDS | FINDING...]: fuzz one target, or run its findings again. See docs/testing.md.

FOLDER keeps the corpus and any findings.
"""

import contextlib
import random
import sys
import tempfile
from pathlib import Path

import atheris

sys.path[0] = str(Path(__file__).resolve().parents[1])

# The native parts have their own instrumentation. The plain model has none, since it only judges.
with atheris.instrument_imports(include=["glide.traces", "glide.api.stream", "glide.driver", "glide.dropin"]):
    from fuzz.targets import TARGETS

OPTIONS = ["-max_len=16384", "-timeout=120", "-rss_limit_mb=2048", "-entropic_scale_per_exec_time=1"]


def main(name, folder, *rest):
    target, folder = TARGETS[name], Path(folder).resolve()
    corpus = folder / name
    corpus.mkdir(parents=True, exist_ok=True)
    if not rest or rest[0].isdigit():
        work = [str(corpus), f"-max_total_time={rest[0] if rest else 900}", "-print_final_stats=1"]
    else:
        work = [str(Path(finding).resolve()) for finding in rest]

    def mutate(data, max_size, seed):
        choices = random.Random(seed)
        if target.mutate and choices.random() < 0.5:
            return target.mutate(data, choices)[:max_size]
        return atheris.Mutate(data, max_size)

    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for number, seed in enumerate(target.seeds()):
            (corpus / f"seed-{number}").write_bytes(seed)
        arguments = [sys.argv[0], *OPTIONS, f"-artifact_prefix={corpus}-", *work]
        atheris.Setup(arguments, target.run, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
