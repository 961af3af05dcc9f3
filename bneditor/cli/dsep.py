"""`bneditor dsep`."""

from argparse import ArgumentParser, Namespace

from bneditor.cli import options
from bneditor.cli.output import print_json, print_lines
from bnengine import load
from bnengine.graph.paths import explain_paths, route_text
from bnengine.graph.separation import supposing


def configure(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("x", metavar="X")
    parser.add_argument("y", metavar="Y")
    options.add_repeated(parser, "--given", metavar="Z", help="a node taken as observed")
    parser.add_argument("--limit", type=int, default=50, metavar="N", help="the most paths to list")
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    network = load(arguments.file, encoding=arguments.encoding).network
    xs, ys = [network[arguments.x].id], [network[arguments.y].id]
    evidence = supposing(network, [network[name].id for name in arguments.given])
    report = explain_paths(network, xs, ys, evidence, limit=max(1, arguments.limit), colour=False)
    if arguments.json:
        paths = [
            {"nodes": [network.nodes[at].name for at in path.nodes], "open": path.open, "reason": path.reason}
            for path in report.paths
        ]
        print_json({"separated": report.separated, "paths": paths, "truncated": report.truncated})
        return
    lines = [f"{report.verdict} {report.detail}"]
    for path in report.paths:
        state = "open" if path.open else "blocked"
        lines += ["", f"{state:9}{route_text(network, path.nodes)}", f"{'':9}{path.reason}"]
    print_lines([*lines, "", "The list is cut short; raise --limit for more."] if report.truncated else lines)
