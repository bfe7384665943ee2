"""The `f(x, y) =` that may open an equation."""

from dataclasses import dataclass

from ..._graph.node import COORDINATES, Node
from .library import FIRM, FUNCTIONS, TIME
from .mistakes import Mistake
from .names import Vocabulary, nearest_name
from .tokens import CASES, OPENERS, SHUTTERS, Token


@dataclass(frozen=True)
class Heading:
    name: Token
    coordinates: list[Token]  # the arguments that aren't parameters
    body: list[Token]

    @property
    def hides_function(self) -> bool:
        """Whether it could also be a call, as `Ai(x) =` could."""
        return self.name.text.lower() in FUNCTIONS.keys() - FIRM.keys()

    @property
    def is_of_pair(self) -> bool:
        """Whether it names a parametric curve, as in `r(t) = (cos t, sin t)`."""
        depth = 0
        for token in self.body:
            depth += (token.kind in OPENERS) - (token.kind in SHUTTERS)
            if depth == 0 or depth == 1 and token.kind == ",":
                break
        is_pair = token.kind == "," and self.body[0].kind in ("(", "[")
        return is_pair and len(self.coordinates) == 1

    def time(self) -> dict[str, Node]:
        """The name that a parametric curve has for t."""
        return {self.coordinates[0].text: TIME}

    def variables(self) -> list[str] | None:
        """The names that it gives the coordinates, unless they are the usual ones."""
        names = [word.text for word in self.coordinates]
        if sorted(name.lower() for name in names) == list("xyz"[: len(names)]):
            return None
        if len(names) > 3 or len(set(names)) < len(names):
            cause = "a function takes 1, 2 or 3 different coordinates; make the rest parameters"
            raise Mistake(cause, self.coordinates[0], self.coordinates[-1])
        return names

    def resolved_body(self, names: Vocabulary) -> list[Token]:
        """The body, which may use no coordinate that the heading lacks."""
        body = names.resolve(self.body)
        allowed = {token.node for token in names.resolve([*self.coordinates, body[-1]])}
        for token in body:
            if token.node in COORDINATES and token.node not in allowed:
                raise Mistake("this coordinate is not among the function's arguments", token)
        return body


def heading_of(tokens: list[Token], names: Vocabulary) -> Heading | None:
    """The heading of `g(t) = ...` or `y(x) = ...`; but `sin(x) = y` and `x(x) = y` have none."""
    if tokens[0].text in ("y", "Y") and tokens[1].kind == "=":  # y = f(x) = ...
        tokens = tokens[2:]
    kinds = [token.kind for token in tokens]
    equals = kinds.index("=") if "=" in kinds else 0
    more_arguments = [",", "word"] * (equals // 2 - 2)
    if kinds[:equals] != ["word", "(", "word", *more_arguments, ")"]:
        return None
    name, arguments = tokens[0], tokens[2:equals:2]
    subject, inputs = names.value(name.text), [names.value(word.text) for word in arguments]
    is_coordinate = subject in COORDINATES and subject not in inputs and inputs[0] in COORDINATES
    is_new = not names.knows(name.text) and not nearest_name(name.text, functions=FIRM)
    if not (is_new or is_coordinate):
        return None
    coordinates = [word for word in arguments if not names.is_parameter(word.text)]
    heading = Heading(name, coordinates, tokens[equals + 1 :])
    return None if name.is_latex and heading.hides_function else heading


def without_arguments(tokens: list[Token]) -> list[Token]:
    """Resolved tokens, in which the `x(t) =` of a parametric curve has become `x =`."""
    dropped: set[int] = set()
    for place, token in enumerate(tokens[:-4]):
        is_first = place == 0 or tokens[place - 1].kind in (",", "and", "row", CASES)
        if is_first and token.node in COORDINATES and tokens[place + 2].node is TIME:
            kinds = [following.kind for following in tokens[place + 1 : place + 5]]
            dropped.update(range(place + 1, place + 4) if kinds == ["(", "value", ")", "="] else ())
    return [token for place, token in enumerate(tokens) if place not in dropped]
