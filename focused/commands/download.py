"""`scrapy download`: fetch the encoder or a country database ahead of a crawl."""

from argparse import Namespace

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake, did_you_mean
from focused.core.terminal import printable


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[options] model|geoip ..."

    def short_desc(self) -> str:
        return "Download the sentence encoder (model) or a country database (geoip)"

    def execute(self, args: list[str], opts: Namespace) -> None:
        downloads = {"model": self._model, "geoip": self._geoip}
        names = [name.lower() for name in args]
        if not names:
            raise Mistake("say what to download: model, geoip or both")
        for name in names:
            if name not in downloads:
                raise Mistake(f"there is no download called {name!r}; {did_you_mean(name, downloads)}")
        for name in dict.fromkeys(names):
            downloads[name]()

    def _model(self) -> None:
        from focused.relevance.encoders.encoder import download_encoder

        print(printable(f"The encoder is ready in {download_encoder(self.config.encoder)}"))

    def _geoip(self) -> None:
        from focused.core.identity import user_agent
        from focused.documents.countries.dbip import CREDIT, download_database

        path = download_database(self.config.geoip_url, user_agent(self.config))
        print(printable(f"The country database is ready in {path}"))
        print(CREDIT)
        if self.config.geoip_db:
            print("Crawls will use it once FOCUSED_GEOIP_DB is unset.")
