"""Finds and downloads a model's files with Hugging Face's client, which honours HF_HOME, HF_TOKEN and HF_ENDPOINT."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from focused.core.certificates import ca_file
from focused.core.errors import Failure

TIMEOUT = 10  # seconds for the hub to answer the first request


class NotDownloaded(Failure):
    """The model is not on this machine, and downloading was not allowed."""


class HubModel(NamedTuple):
    repository: str
    revision: str  # a commit
    files: Mapping[str, str]  # each one's SHA-256, by name

    def cached(self) -> Path | None:
        """The folder in Hugging Face's cache that holds all the files. This sends no request."""
        from huggingface_hub import constants

        folder = Path(constants.HF_HUB_CACHE, f"models--{self.repository.replace('/', '--')}/snapshots/{self.revision}")
        return folder if all((folder / name).is_file() for name in self.files) else None

    def damaged(self, folder: Path) -> list[str]:
        """The names of the files that the folder lacks, or holds with a wrong checksum."""
        return [name for name, digest in self.files.items() if _sha256(folder / name) != digest]

    def download(self, folder: Path | None = None) -> Path:
        """Download the files to a folder, or else to Hugging Face's cache, and return the folder that holds them."""
        import huggingface_hub as hub

        ca_file()  # The client reads SSL_CERT_FILE itself, but does not name it when it is wrong.
        failed = f"the encoder {self.repository} could not be downloaded"
        try:
            for name, digest in self.files.items():
                # A download retries for half a minute when there is no network. This request fails at once.
                hub.get_hf_file_metadata(hub.hf_hub_url(self.repository, name, revision=self.revision), timeout=TIMEOUT)
                path = Path(hub.hf_hub_download(self.repository, name, revision=self.revision, local_dir=folder))
                if _sha256(path) != digest:
                    path.resolve().unlink()
                    raise Failure(f"{failed}: {name} came damaged or changed, as its checksum is wrong")
        except hub.errors.OfflineModeIsEnabled:
            raise NotDownloaded(f"{failed}, as HF_HUB_OFFLINE is set") from None
        except hub.errors.HfHubHTTPError as error:
            raise Failure(f"{failed} (HTTP {error.response.status_code})") from None
        except Failure:
            raise
        except Exception as error:  # noqa: BLE001 (the client's HTTP library, and so its errors, depend on its version)
            raise Failure(f"{failed} ({str(error).partition('. ')[0] or type(error).__name__})") from None
        return path.parents[name.count("/")]


def _sha256(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
