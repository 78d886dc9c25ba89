from typing import Any

from numpy.typing import NDArray

version: str

class OptionError(ValueError): ...
class DataError(ValueError): ...

def call(
    name: str, columns: dict[str, Any], options: dict[str, Any], /
) -> tuple[dict[str, dict[str, NDArray[Any]]], dict[str, Any], list[str]]: ...
def population_target(
    mean: object, density: object, columns: dict[str, Any], options: dict[str, Any], /
) -> tuple[dict[str, dict[str, NDArray[Any]]], dict[str, Any], list[str]]: ...
