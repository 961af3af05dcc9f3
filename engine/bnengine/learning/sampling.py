"""Cases drawn from a network. The same seed gives the same cases."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np

from bnengine.cancel import NEVER, Cancel, Progress
from bnengine.cases.cells import folded
from bnengine.cases.encoded import MISSING, MOST_CELLS, Cases, check_seed, check_states
from bnengine.cases.sequences import key_headings
from bnengine.cases.stored import FilePath
from bnengine.cases.table import CaseTable, Codes
from bnengine.cases.writing import Part, write_parts
from bnengine.errors import ModelError
from bnengine.inference.factors import Factors
from bnengine.inference.samplers.forward import forward_program
from bnengine.model import Feature, Network
from bnengine.model.lowering import lower, refuse
from bnengine.model.project import Project, network_of
from bnengine.model.unrolling import unroll


@overload
def sample(network: Network | Project, count: int, *, frame: str | Literal[True], **options: Any) -> Any: ...
@overload
def sample(network: Network | Project, count: int, **options: Any) -> Cases: ...
def sample(  # type: ignore[misc]
    network: Network | Project,
    count: int,
    *,
    seed: int = 0,
    missing: float = 0.0,
    frame: str | bool = False,
    cancel: Cancel = NEVER,
    progress: Progress | None = None,
) -> Any:
    """Each value is left out, independently, with the probability `missing`. With `frame`, which may name
    the library, the cases come as a data frame."""
    network = network_of(network)
    if count * len(network) * _steps(network) > MOST_CELLS:
        raise ModelError(f"At most {MOST_CELLS:,} cells can be held at once. Write the cases to a file.")
    parts = list(_drawn(network, count, seed, missing, cancel, progress))
    states = np.concatenate([part.states for part in parts])
    numbers = {name: np.concatenate([part.numbers[name] for part in parts]) for name in parts[0].numbers}
    cases = replace(
        Cases.of(network, states, np.ones(len(states)), 2 + np.arange(len(states))), numbers=numbers
    )
    if network.timings:
        places = np.column_stack(np.divmod(np.arange(len(states)), _steps(network)))
        cases = replace(cases, places=places, place_names=key_headings(network))
    return cases.to_frame(frame if isinstance(frame, str) else None) if frame else cases


def sample_file(
    network: Network | Project,
    count: int,
    out: FilePath,
    *,
    seed: int = 0,
    missing: float = 0.0,
    cancel: Cancel = NEVER,
    progress: Progress | None = None,
) -> None:
    """The cases of `sample`, as CSV or xlsx. A missing value is `*`, or empty if that names a state."""
    network = network_of(network)
    texts = _texts(network)
    parts = (_part(part, *texts) for part in _drawn(network, count, seed, missing, cancel, progress))
    write_parts(out, "Cases", _header(network), parts)


def as_table(network: Network, cases: Cases, name: str) -> CaseTable:
    """Sampled cases as their file would be read."""
    texts, offsets = _texts(network)
    part = _part(cases, texts, offsets)
    return CaseTable(
        name,
        _header(network),
        True,
        ".",
        texts + [repr(number) for number in part.numbers],  # unlike `map`, this lets other threads run
        part.codes.T.copy(),
        cases.lines,
    )


def _steps(network: Network) -> int:
    return network.horizon.steps if network.timings else 1


def _header(network: Network) -> tuple[str, ...]:
    return (*(key_headings(network) if network.timings else ()), *(node.name for node in network))


def _part(cases: Cases, texts: list[str], offsets: Codes) -> Part:
    codes = offsets + cases.states
    numbers: list[float] = []
    for name, values in cases.numbers.items():
        present = np.flatnonzero(~np.isnan(values))
        codes[present, cases.names.index(name)] = len(texts) + len(numbers) + np.arange(len(present))
        numbers += values[present].tolist()
    if cases.places is not None:
        whole, keys = np.unique(cases.places + np.array([1, 0]), return_inverse=True)
        codes = np.hstack([len(texts) + len(numbers) + keys.reshape(-1, 2), codes], dtype=np.int32)
        numbers += whole.tolist()
    return Part(texts, codes, numbers)


def _texts(network: Network) -> tuple[list[str], Codes]:
    """(each node's mark for missing and then its states; where each node's states start)."""
    texts: list[str] = []
    firsts = []
    for node in network:
        star_is_a_state = any(
            folded(word) == "*" for state in node.states for word in (state.name, state.label)
        )
        texts.append("" if star_is_a_state else "*")
        firsts.append(len(texts))
        texts += node.state_names
    return texts, np.array(firsts, np.int32)


def _drawn(
    network: Network, count: int, seed: int, missing: float, cancel: Cancel, progress: Progress | None
) -> Iterator[Cases]:
    if not network:
        raise ModelError("The network has no nodes to draw cases from.")
    if count < 1:
        raise ModelError("Ask for one case or more.")
    if not 0 <= missing < 1:
        raise ModelError("The share of missing values must be at least 0 and less than 1.")
    check_states(network)
    check_seed(seed)
    refuse(network, "Generating cases", Feature.DECISIONS)
    draws, gaps = np.random.default_rng(seed).spawn(2)
    done = 0
    draw = _sequences if network.timings else _complete
    for cases in draw(network, count, draws, cancel):
        if missing:
            cases.states[gaps.random(cases.states.shape) < missing] = MISSING
            for name, numbers in cases.numbers.items():
                numbers[cases.states[:, cases.names.index(name)] == MISSING] = np.nan
        done += len(cases)
        if progress:
            progress(done / count / _steps(network))
        yield cases


def _sequences(network: Network, count: int, random: np.random.Generator, cancel: Cancel) -> Iterator[Cases]:
    """In long form: a row for each case and step."""
    unrolled = unroll(network)
    steps = network.horizon.steps
    column = {key: at for at, key in enumerate(unrolled.network.nodes)}
    columns = np.array([[column[unrolled.id_at(node.id, step)] for node in network] for step in range(steps)])
    done = 0
    for wide in _complete(unrolled.network, count, random, cancel):
        states = wide.states[:, columns].reshape(-1, len(network))
        numbers = {
            node.name: np.column_stack([wide.numbers[wide.names[at]] for at in own]).ravel()
            for node, own in zip(network, columns.T.tolist(), strict=True)
            if wide.names[own[0]] in wide.numbers
        }
        places = np.column_stack(np.divmod(done + np.arange(len(states)), steps))
        done += len(states)
        yield replace(Cases.of(network, states, np.empty(0), np.arange(0)), numbers=numbers, places=places)


def _complete(network: Network, count: int, random: np.random.Generator, cancel: Cancel) -> Iterator[Cases]:
    if Feature.QUANTITIES in network.features:
        from bnengine.learning.quantity_cases import drawn_cases

        yield from drawn_cases(network, count, random, cancel)
        return
    factors = Factors(lower(network))
    program = forward_program(factors, "direct", cancel)[0]
    variables = [factors.variable[node.id] for node in network]
    empty = Cases.of(network, np.empty((0, len(network)), np.int16), np.empty(0), np.arange(0))
    for start in range(0, count, program.batch):
        states = program.draw(min(program.batch, count - start), random)[0][:, variables]
        yield replace(empty, states=np.ascontiguousarray(states, np.int16))
