"""Writing a file so that readers, and a crash, see the old version or the whole new one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft's path beside the file. The draft takes the file's place unless the block raises."""
    draft = path.with_name(f".{uuid4().hex[:8]}-{path.name[-100:]}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
