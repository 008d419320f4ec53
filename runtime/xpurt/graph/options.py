"""The backend's options, which have the names of TensorFlow's RewriterConfig."""

import difflib
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from torch.fx import GraphModule

from pylog._settings import cleaned
from xpurt.graph.passes import constants, partitions, precision, removal, rewrites
from xpurt.graph.passes.custom import run_custom


class Pass(NamedTuple):
    name: str
    run: Callable[[GraphModule], None]
    repeats: bool = True  # or else it runs only in the last iteration


# In their default order.
_PASSES = {
    each.name: each
    for each in (
        Pass("model_pruning", removal.prune),
        Pass("debug_stripper", removal.strip_debugging),
        Pass("constant_folding", constants.fold_constants),
        Pass("shape_optimization", rewrites.simplify_shapes),
        Pass("arithmetic_optimization", rewrites.simplify_arithmetic),
        Pass("common_subgraph_elimination", removal.eliminate_common_subgraphs),
        Pass("auto_mixed_precision", precision.convert_to_bfloat16, repeats=False),
        Pass("remapping", partitions.fuse, repeats=False),
        Pass("layout_optimizer", partitions.free_layouts, repeats=False),
        Pass("memory_optimization", partitions.release_early, repeats=False),
    )
}
_OFF_BY_DEFAULT = ("debug_stripper", "auto_mixed_precision")
_TOGGLES = [name for name in _PASSES if name != "model_pruning"]
_GRAPPLER_NAMES = {
    "pruning": "model_pruning",
    "constfold": "constant_folding",
    "shape": "shape_optimization",
    "arithmetic": "arithmetic_optimization",
    "remap": "remapping",
    "layout": "layout_optimizer",
    "memory": "memory_optimization",
}
_SWITCHES = {"ON": True, "TRUE": True, "1": True, "OFF": False, "FALSE": False, "0": False}
_ITERATIONS = {"ONE": 1, "TWO": 2, "DEFAULT_NUM_ITERS": 2}
_DRIVER_OPTIONS = [
    "custom_optimizers",
    "disable_meta_optimizer",
    "disable_model_pruning",
    "fail_on_optimizer_errors",
    "inter_optimizer_verifier_config",
    "meta_optimizer_iterations",
    "meta_optimizer_timeout_ms",
    "min_graph_nodes",
    "optimizers",
    "post_optimization_verifier_config",
]


@dataclass(frozen=True)
class Options:
    passes: list[Pass]
    iterations: int
    min_graph_nodes: int
    timeout_ms: int  # none unless positive
    fail_on_errors: bool
    verify_each: bool
    verify_at_end: bool


def read_options(given: Mapping[str, object]) -> Options:
    """Raises ValueError, naming the option."""
    options = {cleaned(name).lower(): setting for name, setting in given.items()}
    known = _TOGGLES + _DRIVER_OPTIONS
    for name in options:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1, cutoff=0.8)
            hint = f"did you mean {close[0]}?" if close else f"it has {', '.join(known)}"
            raise ValueError(f"the pylog backend has no option {name!r}: {hint}")
    iterations = _number(options, "meta_optimizer_iterations", 2, _ITERATIONS)
    if iterations < 1:
        raise _invalid("meta_optimizer_iterations", iterations, "1 or more")
    passes = _choose_passes(options)
    return Options(
        passes=[] if _switch(options, "disable_meta_optimizer", False) else passes,
        iterations=iterations,
        min_graph_nodes=_number(options, "min_graph_nodes", 0, {}),
        timeout_ms=_number(options, "meta_optimizer_timeout_ms", 0, {}),
        fail_on_errors=_switch(options, "fail_on_optimizer_errors", False),
        verify_each=_verifier(options, "inter_optimizer_verifier_config", False),
        verify_at_end=_verifier(options, "post_optimization_verifier_config", True),
    )


def _invalid(name: str, setting: object, valid: str) -> ValueError:
    return ValueError(f"{name}={setting!r} is not valid: it is {valid}")


def _word(setting: object) -> str:
    return "DEFAULT" if setting is None else cleaned(setting).upper() or "DEFAULT"


def _switch(options: Mapping[str, object], name: str, default: bool) -> bool:
    found = (_SWITCHES | {"DEFAULT": default}).get(_word(options.get(name)))
    if found is None:
        raise _invalid(name, options[name], "ON, OFF, DEFAULT, True or False")
    return found


def _number(options: Mapping[str, object], name: str, default: int, words: dict[str, int]) -> int:
    word, words = _word(options.get(name)), words | {"DEFAULT": default}
    try:
        return words[word] if word in words else int(word)
    except ValueError:
        raise _invalid(name, options[name], f"a whole number or {', '.join(words)}") from None


def _verifier(options: Mapping[str, object], name: str, default: bool) -> bool:
    setting = options.get(name)
    if isinstance(setting, Mapping):
        for key in setting.keys() - {"structure_verifier"}:
            raise ValueError(f"{name} has no option {key!r}: it has only structure_verifier")
        setting = setting.get("structure_verifier")
    return _switch({name: setting}, name, default)


def _items(options: Mapping[str, object], name: str) -> list[Any]:
    setting = options.get(name) or []
    if isinstance(setting, str):
        return setting.split(",")
    return [*setting] if isinstance(setting, list | tuple) else [setting]


def _choose_passes(options: Mapping[str, object]) -> list[Pass]:
    custom = []
    for function in _items(options, "custom_optimizers"):
        if not callable(function):
            raise _invalid("custom_optimizers", function, "a list of callables")
        name = getattr(function, "__name__", type(function).__name__)
        custom.append(Pass(name, functools.partial(run_custom, function)))

    def is_on(name: str, default: bool) -> bool:
        if name == "model_pruning":
            return not _switch(options, "disable_model_pruning", not default)
        return _switch(options, name, default)

    order = [_pass_named(name, custom) for name in _items(options, "optimizers")]
    if not order:
        on = [each for name, each in _PASSES.items() if is_on(name, name not in _OFF_BY_DEFAULT)]
        return [p for p in on if p.repeats] + custom + [p for p in on if not p.repeats]
    for name, each in _PASSES.items():
        if is_on(name, each in order) != (each in order):
            state = "off, but is" if each in order else "on, but is not"
            raise ValueError(f"{name} is switched {state} in `optimizers`")
    return order + [each for each in custom if each not in order]


def _pass_named(given: object, custom: list[Pass]) -> Pass:
    known = _PASSES | {each.name.lower(): each for each in custom}
    name = cleaned(given).lower()
    found = known.get(name) or known.get(_GRAPPLER_NAMES.get(name, ""))
    if found is None:
        raise ValueError(f"`optimizers` has no pass {given!r}: there are {', '.join(known)}")
    return found
