"""Networks of a chosen shape, for tests and benchmarks."""

import numpy as np

from bnengine.model import Gate, Network, Node, Table, make_states


def node(node_id, name, parents, distribution):
    if not hasattr(distribution, "parameters"):
        distribution = Table(distribution)
    states = make_states(f"s{index}" for index in range(distribution.shape[-1]))
    return Node(node_id, name, states, tuple(parents), distribution)


def with_random_tables(parents, seed=0, sizes=None, names=None):
    """`parents[i]` lists the parents of node i. Rows are drawn uniformly from the simplex."""
    rng = np.random.default_rng(seed)
    sizes = sizes or [2] * len(parents)
    return Network(
        node(
            i, names[i] if names else f"N{i}", above, rng.dirichlet([1] * sizes[i], [sizes[p] for p in above])
        )
        for i, above in enumerate(parents)
    )


def from_arrows(text, seed=0):
    """'A>B B>C' is a chain."""
    arrows = [arrow.split(">") for arrow in text.split()]
    names = list(dict.fromkeys(name for arrow in arrows for name in arrow))
    parents = [[names.index(a) for a, b in arrows if b == name] for name in names]
    return with_random_tables(parents, seed, names=names)


def chain(count, seed=0):
    return with_random_tables([[i - 1] if i else [] for i in range(count)], seed, [3] * count)


def polytree(count, seed=0):
    rng = np.random.default_rng(seed)
    parents = [[] for _ in range(count)]
    for new in range(1, count):
        old = int(rng.integers(new))
        if len(parents[old]) < 3 and rng.random() < 0.5:
            parents[old].append(new)
        else:
            parents[new].append(old)
    return with_random_tables(parents, seed, [3] * count)


def grid(side, seed=0):
    cells = range(side * side)
    return with_random_tables([[i - 1] * (i % side > 0) + [i - side] * (i >= side) for i in cells], seed)


def banded(count, reach, most_states, seed=0):
    """Each node has up to three parents among the `reach` nodes before it."""
    rng = np.random.default_rng(seed)
    parents = [(i - 1 - rng.permutation(min(i, reach))[: rng.integers(1, 4)]).tolist() for i in range(count)]
    return with_random_tables(parents, seed, rng.integers(2, most_states + 1, count).tolist())


def diagnostic(causes, findings, fan_in, seed=0):
    """Two layers of noisy-ORs. State s0 is "present"."""
    rng = np.random.default_rng(seed)
    priors = rng.uniform(0.001, 0.05, causes)
    nodes = [node(i, f"C{i}", [], [prior, 1 - prior]) for i, prior in enumerate(priors)]
    for i in range(findings):
        gate = Gate.noisy_or(rng.uniform(0.05, 0.95, fan_in).tolist(), rng.uniform(0.001, 0.02))
        nodes.append(node(causes + i, f"F{i}", rng.permutation(causes)[:fan_in].tolist(), gate))
    return Network(nodes)


def sampled_case(network, seed=0):
    """{name: state} for every node, drawn from the network, so that any part of it is possible."""
    rng = np.random.default_rng(seed)
    drawn = {}
    for node_id in network.order:
        each = network.nodes[node_id]
        row = each.distribution.probabilities[tuple(drawn[parent] for parent in each.parents)]
        drawn[node_id] = rng.choice(len(row), p=row)
    return {each.name: each.state_names[drawn[each.id]] for each in network}
