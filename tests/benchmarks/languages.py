"""The same topics in several languages, by real crawls of the Debian Administrator's Handbook on loopback.

python -m tests.benchmarks.languages [en es ja zh] [--english-topics] [-s NAME=VALUE]

A topic's relevant pages are the R pages of one chapter. Harvest is their share of the first R pages after the table
of contents, recall the share of them within 2R, and kept the F1 of the output against the relevant pages fetched.
"""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import mean

from tests.support.web import A, Crawls, Web, reply

BOOK = Path("/usr/share/doc/debian-handbook/html")
EDITIONS = {"en": "en-US", "es": "es-ES", "ja": "ja-JP", "zh": "zh-CN"}
TOPICS = {  # every chapter of five pages or more, in the order of EDITIONS, but for the case study
    "1": (
        "the Debian project and its community",
        "el proyecto Debian y su comunidad",
        "Debian プロジェクトとそのコミュニティ",
        "Debian 项目及其社区",
    ),
    "5": ("package format and dpkg", "formato de paquetes y dpkg", "パッケージの形式と dpkg", "软件包格式与 dpkg"),
    "6": (
        "updating packages with APT",
        "actualizar paquetes con APT",
        "APT によるパッケージの更新",
        "使用 APT 更新软件包",
    ),
    "8": ("basic system configuration", "configuración básica del sistema", "システムの基本設定", "系统基本配置"),
    "9": ("Unix services", "servicios Unix", "Unix サービス", "Unix 服务"),
    "10": ("network infrastructure", "infraestructura de red", "ネットワークインフラ", "网络基础设施"),
    "11": (
        "mail, web and file servers",
        "servidores de correo, web y archivos",
        "メール、ウェブ、ファイルサーバ",
        "邮件、网页和文件服务器",
    ),
    "13": (
        "graphical desktop applications",
        "aplicaciones de escritorio gráfico",
        "グラフィカルデスクトップのアプリケーション",
        "图形桌面应用程序",
    ),
    "14": ("security", "seguridad", "セキュリティ", "安全"),
    "A": ("derivative distributions", "distribuciones derivadas", "派生ディストリビューション", "衍生发行版"),
    "B": ("how a computer works", "cómo funciona un ordenador", "コンピュータの仕組み", "计算机的工作原理"),
}


def pages_in(folder):
    return {f"{A}/{path.relative_to(folder)}": reply(200, path.read_bytes()) for path in folder.rglob("*.html")}


def chapter_pages(chapter):
    title = re.compile(rf"<title[^>]*>(Chapter\s{chapter}|Appendix\s{chapter}|{chapter}\.\d+)\.\s")
    return {f"{A}/{path.name}" for path in (BOOK / "en-US").glob("*.html") if title.search(path.read_text("utf-8"))}


def score(web, topic, relevant, settings, spider="shark"):
    web.hits.clear()
    with tempfile.TemporaryDirectory() as folder:
        settings = ("FOCUSED_RELEVANCE=semantic", "CONCURRENT_REQUESTS=1", *settings)
        arguments = {
            "seeds": f"{A}/index.html",
            "domains": A.removeprefix("http://"),
            "max_pages": 2 * len(relevant) + 1,
        }
        result = Crawls(web, Path(folder))(*settings, spider=spider, topic=topic, **arguments)
        assert result.status == 0, result.said
        kept = set(result.kept) - {arguments["seeds"]}
    fetched = [url for url in web.asked if url in web.pages][1:]
    found = relevant & set(fetched)
    harvest = len(relevant & set(fetched[: len(relevant)])) / len(relevant)
    return harvest, len(found) / len(relevant), 2 * len(kept & found) / max(len(kept) + len(found), 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("languages", nargs="*", default=list(EDITIONS))
    parser.add_argument("--english-topics", action="store_true", help="whatever the language of the pages")
    parser.add_argument("-s", dest="settings", action="append", default=[], metavar="NAME=VALUE")
    options, web = parser.parse_args(), Web()
    for language in options.languages:
        web.pages = pages_in(BOOK / EDITIONS[language])
        column = 0 if options.english_topics else list(EDITIONS).index(language)
        rows = [
            score(web, topics[column], chapter_pages(chapter), options.settings) for chapter, topics in TOPICS.items()
        ]
        harvest, recall, kept = map(mean, zip(*rows, strict=True))
        each = " ".join(f"{row[0]:.1f}" for row in rows)
        print(
            f"{language}  harvest {harvest:.2f}  recall {recall:.2f}  kept {kept:.2f}  harvest by topic {each}",
            flush=True,
        )
    web.stop()


if __name__ == "__main__":
    main()
