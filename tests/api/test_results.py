from focused import Results
from tests.support.web import A, page


def test_results_are_marked_reviewed_audited_and_judged_again(web, crawl):
    web.pages = {f"{A}/{subject}/{n}": page(subject=subject) for subject in ("birds", "taxes") for n in range(6)}
    web.pages[f"{A}/"] = page(*web.pages)
    results = Results(crawl(spider="bfs").out)

    def subjects():
        return {page["url"].split("/")[3] for page in results.pages()} - {""}

    def judge(question):
        asked.append(question.url)
        return "taxes" not in question.url

    assert [page.url for page in results.mark(f"{A}/birds/0", False).went] == [f"{A}/birds/0"]
    assert not results.why(f"{A}/birds/0").kept
    results.mark(f"{A}/birds/0", None)

    assert len(results.rejudge("taxes", preview=True).came) == 6
    assert subjects() == {"birds"}
    results.rejudge("taxes")
    assert subjects() == {"taxes"}
    results.undo_rejudge()

    asked = []
    assert results.review(judge, questions=3).kept == results.status()["kept"] == 7
    assert len(set(asked)) == 3
    assert results.audit(judge, questions=5)["precision"]["high"] > 0.9
