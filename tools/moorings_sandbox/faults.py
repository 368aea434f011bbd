"""Faults ordered in advance, to rehearse an update that goes wrong. Each strikes once."""


class Faults:
    def __init__(self) -> None:
        self._failing: list[str] = []
        self._hanging: list[str] = []

    def fail(self, action: str) -> None:
        self._failing.append(action)

    def hang(self, action: str) -> None:
        self._hanging.append(action)

    def fails(self, action: str) -> bool:
        return _take(self._failing, action)

    def hangs(self, action: str) -> bool:
        return _take(self._hanging, action)


def _take(actions: list[str], action: str) -> bool:
    if action not in actions:
        return False
    actions.remove(action)
    return True
