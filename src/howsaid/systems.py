"""The names of a task's systems: a member, `a+b/rule` for a fusion, and `final`."""

from itertools import combinations

FINAL = "final"
ALL_CLASSES = "all classes"  # In an audit: the output that stands for a whole classifier.
PAPER_RULES = ("mean", "max", "ul", "ut", "uw", "cw")
LEARNED_RULE = "stack"
ORACLE_RULE = "ut-oracle"  # Its threshold is the best on the test data. Never a result.


def rules_of(recipe: str) -> tuple[str, ...]:
    return PAPER_RULES if recipe == "paper" else (*PAPER_RULES, LEARNED_RULE)


def fusions(members: list[str], recipe: str) -> list[str]:
    """Every rule over every subset of two or more members, in the study's order."""
    subsets = (s for size in range(2, len(members) + 1) for s in combinations(members, size))
    return [f"{'+'.join(subset)}/{rule}" for subset in subsets for rule in rules_of(recipe)]


def parts_of(system: str) -> tuple[list[str], str]:
    """A system's members and its rule, which is empty for a single member.

    >>> parts_of("egemaps+praat/uw")
    (['egemaps', 'praat'], 'uw')
    """
    members, _, rule = system.partition("/")
    return members.split("+"), rule
