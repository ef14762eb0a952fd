"""What the words in a name hint at. Geometry has the last word: see `shape_types`."""

import re
from functools import lru_cache
from typing import NamedTuple

from audit.words.vocabulary import (
    LOOSE_WORDS,
    MOUNTED,
    PART_WORDS,
    ROOM_OF_NOUN,
    SHELL,
    TYPE_OF_NOUN,
    TYPE_OF_WORD,
)

# Shorter words turn up by chance inside others.
_INSIDE_WORDS = {w: k for w, k in (TYPE_OF_NOUN | LOOSE_WORDS).items() if len(w) >= 4}
_INSIDE = re.compile("|".join(sorted(_INSIDE_WORDS, key=lambda word: (-len(word), word))))
_LONGEST_LABEL = 40


class Hints(NamedTuple):
    """Types, the likeliest first. The `plain` ones are named outright, and the `loose` ones not."""

    plain: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()


def camel_case(text: str) -> str:
    """Letters and digits only, so that it can stand in an address."""
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", text))


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", name)]


def label_of(name: str) -> str:
    """What to call a thing of no known type: its name, less numbers and words for parts."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z][a-z]+|[^\W\d_A-Z]+", name)
    telling = [word for word in words if word.lower() not in PART_WORDS] or words
    return camel_case(" ".join(dict.fromkeys(telling)))[:_LONGEST_LABEL]


def type_of_category(category: str) -> str:
    """Free text as a type: "tv stand" is a TVStand, and "eames chair" an EamesChair."""
    kind = camel_case(category)
    return TYPE_OF_NOUN.get(kind.lower(), kind)


def room_type_of(text: str) -> str | None:
    """By its last noun: "master bedroom 2" is a Bedroom, and "bedroom closet" is not."""
    words = [word for word in words_of(text) if len(word) > 1]
    nouns = ("".join(words[-count:]) for count in (2, 1))
    return next((ROOM_OF_NOUN[n] for n in nouns if n in ROOM_OF_NOUN), camel_case(text) or None)


@lru_cache(maxsize=10_000)
def type_hints(name: str) -> Hints:
    """Later words count for more: 'kitchen_coffee_table2' is a CoffeeTable."""
    if name.lower() in TYPE_OF_WORD:
        return Hints((TYPE_OF_WORD[name.lower()],))
    words, plain, loose = words_of(name), [], []
    end = len(words)
    while end:
        runs = {"".join(words[start:end]): start for start in range(max(end - 3, 0), end)}
        if run := next((run for run in runs if run in TYPE_OF_WORD), None):
            if _is_the_thing(TYPE_OF_WORD[run], words[end:]):
                plain.append(TYPE_OF_WORD[run])
            end = runs[run]
        else:
            end -= 1
            inside = _INSIDE.findall(words[end].replace("standard", " "))
            loose += [_INSIDE_WORDS[word] for word in reversed(inside)]
    return Hints(tuple(plain), tuple(loose))


def _is_the_thing(kind: str, after: list[str]) -> bool:
    """A wall_clock is no wall, and a floor_mat no floor."""
    if kind == "Floor":
        return all(len(word) == 1 or word in PART_WORDS for word in after)
    return kind not in SHELL or MOUNTED.isdisjoint(after)
