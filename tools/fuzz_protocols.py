"""Fuzzes one protocol's parser with atheris, against the rules of the conformance suite.

    uv venv /tmp/fuzz && uv pip install --python /tmp/fuzz/bin/python atheris -e .
    /tmp/fuzz/bin/python tools/fuzz_protocols.py zebra-ssi -max_total_time=600

Arguments after the protocol go to libFuzzer. A failing input is saved as `crash-*`: its first
byte chooses the chunk size, and the rest is the stream. Keep that stream in the tests.
"""

import pickle
import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))


def main(name: str, options: list[str]) -> None:
    with atheris.instrument_imports(include=["drivers"]):
        from drivers.registry import protocol_type
        from tests.support import conformance

        driver = protocol_type(name)
    settings = conformance.new(name).settings
    expected = conformance.samples(name)
    good = list(conformance.frames(name, expected))
    empty = len(pickle.dumps(driver(settings)))

    def check(data: bytes) -> None:
        size, stream = (data[0] if data else 0) + 1, data[1:]
        made = []

        def make() -> object:
            made.append(driver(settings))
            return made[-1]

        conformance.check_stream(make, stream, size, good, expected)
        assert conformance.growth(made[-1], empty) < conformance.MOST_STATE_BYTES

    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate([*good, b"".join(good)]):
            Path(corpus, str(number)).write_bytes(b"\x02" + seed)
        atheris.Setup(
            [sys.argv[0], corpus, "-max_len=1200", "-print_final_stats=1", *options], check
        )
        atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
