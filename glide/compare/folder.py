"""Which files of a folder are frames, and which frame each belongs to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from glide.compare.frame_data import FrameData, Problem, Size
from glide.compare.frame_files import FrameFile, read_frame
from glide.errors import AssetError, UsageError
from glide.images import IMAGE_SUFFIXES
from glide.output_folder import FileList, is_unchanged, list_path, read_list
from glide.traces.pictures import FRAMES, RAW_SUFFIXES, is_front_picture
from hw.cards import CardSpec

_FILE_KINDS = {"display": "picture", "color": "colour buffer"}


class FolderContents:
    """A folder with a list of files holds one run of ours. In any other folder, every picture is a frame."""

    def __init__(self, path: Path, size: Size | None) -> None:
        self.path = path
        self.listed = _current_list(path)
        self._files: dict[int, dict[str, FrameFile]] = defaultdict(dict)
        self._problems: dict[int, list[Problem]] = defaultdict(list)
        self._unlisted: list[str] = []
        entries = [one for one in _visible_entries(path) if not self._is_listed_front_picture(one.name)]
        files = [FrameFile.at(one, size) for one in entries if one.suffix.lower() in IMAGE_SUFFIXES + RAW_SUFFIXES]
        if self.listed:
            files = [file for file in files if file.has_own_name]
        elif not files:
            raise UsageError(f"{path}: this folder holds no frames: no PNG, BMP or .raw files, and no capture")
        self._left_out = sorted({one.name for one in entries} - {file.path.name for file in files})
        for number, file in zip(_frame_numbers(files), files, strict=True):
            self._add(number, file)
        if self.listed:
            self._find_missing(self.listed, size)
        else:
            self._find_incomplete_frames()
        self._keeps_aux = any("aux" in files for files in self._files.values())

    @property
    def card(self) -> CardSpec | None:
        if not self.listed or "card" not in self.listed.header:
            return None
        try:
            return CardSpec.from_stored(self.listed.header)
        except ValueError as error:
            raise AssetError(f"{list_path(self.path, FRAMES)}:1: {error}") from error

    @property
    def numbers(self) -> list[int]:
        return sorted(self._files.keys() | self._problems.keys())

    def read(self, number: int) -> FrameData:
        data = read_frame(number, list(self._files.get(number, {}).values()))
        return replace(
            data,
            kept_buffers=data.kept_buffers | ({"aux"} if self._keeps_aux else set()),
            problems=(*data.problems, *self._problems.get(number, ())),
        )

    def _is_listed_front_picture(self, name: str) -> bool:
        return self.listed is not None and name in self.listed.files and is_front_picture(name)

    def _add(self, number: int, file: FrameFile) -> None:
        name = file.path.name
        if self.listed and name not in self.listed.files:
            self._problems[number].append(Problem("the folder has a file that its last run did not write"))
            self._unlisted.append(name)
        elif (rival := self._files[number].setdefault(file.holds, file)) is not file:
            raise UsageError(f"{self.path}: both {rival.path.name} and {name} are named as frame {number}")

    def _find_missing(self, listed: FileList, size: Size | None) -> None:
        for name in filterfalse(is_front_picture, listed.files):
            file = FrameFile.at(self.path / name, size)
            if file.named_frame is not None and not file.path.is_symlink() and not file.path.exists():
                self._problems[file.named_frame].append(Problem(f"{name} is missing", file.holds))

    def _find_incomplete_frames(self) -> None:
        """A frame needs a picture or a colour buffer if any frame has one, and both if any frame has both."""
        kinds = [files.keys() & _FILE_KINDS.keys() for files in self._files.values()]
        most = max(kinds, key=len)
        for number, own in zip(self._files, kinds, strict=True):
            for buffer in sorted(most - own) if len(own) < len(most) else ():
                text = f"the folder has a {_FILE_KINDS[buffer]} only for other frames"
                self._problems[number].append(Problem(text, buffer))

    def notes(self) -> Iterator[str]:
        if self._unlisted:
            yield (
                f"The last run did not write {_some(self._unlisted)} in {self.path}. Move such files away or, to take "
                f"every picture there for a frame, delete {list_path(self.path, FRAMES)}."
            )
        if self._left_out:
            yield f"In {self.path}, these are not frames, and were left out: {_some(self._left_out)}."


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def _current_list(folder: Path) -> FileList | None:
    """A finished run's list no longer applies once none of its files is left, as after `rm folder/*`."""
    listed = read_list(folder, FRAMES)
    if listed and listed.complete and listed.files:
        return listed if any(is_unchanged(folder, *entry) for entry in listed.files.items()) else None
    return listed


def _visible_entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise UsageError(f"{folder}: cannot read: {error.strerror}") from error


def _frame_numbers(files: Sequence[FrameFile]) -> list[int]:
    """Take the last number that differs between the names. Names with no number count from 0, in order."""
    unnumbered = [file for file in files if not file.numbers]
    if len(unnumbered) == len(files):
        return list(range(len(files)))
    if unnumbered:
        raise UsageError(f"{unnumbered[0].path}: unlike the other pictures there, it has no frame number in its name")
    named = [file.named_frame for file in files if file.named_frame is not None]
    if len(named) == len(files) and (len(set(named)) > 1 or len({file.numbers for file in files}) == 1):
        return named
    from_the_right = zip(*(reversed(file.numbers) for file in files), strict=False)
    differing = (list(numbers) for numbers in from_the_right if len(set(numbers)) > 1)
    return next(differing, [file.numbers[-1] for file in files])
