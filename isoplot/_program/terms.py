"""The repeated terms of a long sum, `min` or `max`, each made into one step.

Terms that differ only in their numbers become the same *composite* operation, with the numbers as
arguments. Three hundred spheres are then three hundred rows of one kind, and not three thousand.
"""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain
from operator import itemgetter

from .._graph.node import Node, apply, constant, variable
from .._graph.operations import Operation
from .._util.types import AnyFunction
from .arithmetic import Jax
from .program import Program, Step

_CHAINS = ("add", "minimum", "maximum", "smooth_minimum", "logical_and", "logical_or")

_REPEATS = 8  # terms of one shape, from which the calls that the shape needs are repaid
_SHARE = 0.04  # of the program, that they must make up as well
_LONGEST = 48  # steps; within a longer term there is enough to prune
_WIDEST = 3  # arguments that are not numbers

# For each step, its operation and its arguments: an earlier step k as k, and argument k as ~k.
Shape = tuple[tuple[Operation, tuple[int, ...]], ...]


def composite(name: str, build: Callable[..., Node], arity: int) -> Operation:
    """An operation that does several steps. Programs run its body in their own arithmetic."""
    root = build(*map(variable, range(arity)))
    body = Program([root])

    def form(run: AnyFunction) -> AnyFunction:
        return lambda *args: run(dict(enumerate(args)))[0]

    numpy, jax, rule = form(body.evaluate), form(partial(body.run, Jax())), form(body.bound)
    return Operation(name, arity, numpy, jax, rule, cost=body.cost, total=root.is_total, body=body)


def heads_of(program: Program) -> list[int]:
    """The top of the chain that each slot is a link of. A sum's constant is no link."""
    steps = program.steps
    uses = Counter(chain(program.outputs, *[args for _, args, _ in steps]))
    links = {result: operation for operation, _, result in steps if operation.name in _CHAINS}
    heads = list(range(program.size))
    for operation, args, result in reversed(steps):
        if result in links and (operation.name != "add" or args[1] not in program.constants):
            for arg in args:
                if links.get(arg) is operation and uses[arg] == 1:
                    heads[arg] = heads[result]
    return heads


def with_terms_joined(program: Program, heads: list[int]) -> list[Step]:
    """Steps that compute the same results, in the same slots."""
    terms: dict[int, list[Step]] = {}
    owners = _owners(program, heads)
    for step in program.steps:
        terms.setdefault(owners[step[-1]], []).append(step)
    shapes: dict[tuple[Shape, tuple[bool, ...]], list[tuple[int, list[int]]]] = {}
    for result, steps in terms.items():
        if 1 < len(steps) <= _LONGEST:
            shape, args = _shape_of(steps, program.constants)
            numbers = tuple([arg in program.constants for arg in args])
            if numbers.count(False) <= _WIDEST:
                shapes.setdefault((shape, numbers), []).append((result, args))
    for (shape, _), alike in shapes.items():
        if len(alike) >= _REPEATS and len(alike) * len(shape) >= _SHARE * len(program.steps):
            terms.update(_joined(shape, alike, program.constants))
    return sorted(chain.from_iterable(terms.values()), key=itemgetter(-1))


def _owners(program: Program, heads: list[int]) -> list[int]:
    """The result of the term through which each slot is used."""
    links = Counter(heads)
    owners = [-1] * program.size
    for slot in program.outputs:
        owners[slot] = slot
    for _, args, result in reversed(program.steps):
        is_link = links[heads[result]] >= _REPEATS - 1
        owner = owners[result] = result if is_link else owners[result]
        for arg in args:
            owners[arg] = arg if is_link or owners[arg] not in (-1, owner) else owner
    return owners


def _shape_of(steps: list[Step], constants: dict[int, float]) -> tuple[Shape, list[int]]:
    places: dict[int, int] = {}
    shape: list[tuple[Operation, tuple[int, ...]]] = []
    args: list[int] = []
    for operation, slots, result in steps:
        own = []
        for slot in slots:
            if slot in constants or slot not in places:
                places[slot] = ~len(args)
                args.append(slot)
            own.append(places[slot])
        places[result] = len(shape)
        shape.append((operation, tuple(own)))
    return tuple(shape), args


def _joined(
    shape: Shape, alike: list[tuple[int, list[int]]], constants: dict[int, float]
) -> dict[int, list[Step]]:
    """One step for each term. A number that they all share stays in the operation."""
    columns = zip(*(args for _, args in alike), strict=True)
    shared = tuple(constants.get(c[0]) if len(set(c)) == 1 else None for c in columns)
    operation, free = _operation(shape, shared), [k for k, n in enumerate(shared) if n is None]
    return {result: [(operation, tuple([args[k] for k in free]), result)] for result, args in alike}


@lru_cache(maxsize=256)
def _operation(shape: Shape, shared: tuple[float | None, ...]) -> Operation:
    def build(*free: Node) -> Node:
        waiting = list(free)[::-1]
        args = [waiting.pop() if number is None else constant(number) for number in shared]
        nodes: list[Node] = []
        for operation, places in shape:
            nodes.append(apply(operation, *(nodes[k] if k >= 0 else args[~k] for k in places)))
        return nodes[-1]

    return composite("term", build, sum(number is None for number in shared))
