"""Our networks in the peers' own terms, built from arrays so that their file readers play no part."""

import numpy as np
import pyagrum as gum

ENGINES = [(engine, threads) for engine in ("LazyPropagation", "ShaferShenoyInference") for threads in (1, 2)]


def to_pyagrum(network):
    peer = gum.BayesNet()
    for node in network:
        peer.add(gum.LabelizedVariable(node.name, node.name, list(node.state_names)))
    for node in network:
        for parent in reversed(node.parents):  # pyAgrum's first variable is its fastest
            peer.addArc(network.nodes[parent].name, node.name)
        peer.cpt(node.name).fillWith(node.distribution.probabilities.ravel().tolist())
    return peer


def pyagrum_engine(peer, engine, threads):
    inference = getattr(gum, engine)(peer)
    inference.setNumberOfThreads(threads)
    return inference


def read_all(inference, names):
    inference.makeInference()
    return [inference.posterior(name).tolist() for name in names]


def to_compiled_knowledge(network):
    """(the program that gives all marginals, its variables by name)."""
    from ck.pgm import PGM
    from ck.pgm_circuit.marginals_program import MarginalsProgram
    from ck.pgm_compiler import DEFAULT_PGM_COMPILER

    model = PGM()
    variables = {node.name: model.new_rv(node.name, node.state_names) for node in network}
    for node in network:
        family = [variables[network.nodes[member].name] for member in (node.id, *node.parents)]
        cells = np.moveaxis(node.distribution.probabilities, -1, 0).ravel().tolist()
        model.new_factor(*family).set_dense().set_flat(*cells)
    return MarginalsProgram(DEFAULT_PGM_COMPILER(model)), variables
