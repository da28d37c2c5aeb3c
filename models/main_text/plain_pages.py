"""Composes small, plain pages from labelled text.

The labelled pages are all large and modern. These teach the classifier that a page may have no menu, no class names
or one sentence, and that a section of an article is text whatever it is called.
"""

from html import escape

WRAPPERS = (
    *("{}", "{}", "{}", "<div>{}</div>", "<main>{}</main>", "<article>{}</article>", "<form>{}</form>"),
    *("<main><article>{}</article></main>", "<div id=content>{}</div>", "<div role=main>{}</div>"),
    *("<main><article><div class=entry-content>{}</div></article></main>", "<table><tr><td>{}</table>"),
)
PANELS = (
    "<details><summary>{}</summary>{}</details>",
    "<h3><button aria-expanded=false aria-controls=a>{}</button></h3><div id=a hidden>{}</div>",
    "<div class=faq-item><button class=faq-question>{}</button><div class='faq-answer hidden'>{}</div></div>",
    "<div class=accordion><button aria-expanded=false>{}</button><div class=panel style=display:none>{}</div></div>",
    "<div role=tablist><button role=tab>{}</button></div><div role=tabpanel hidden>{}</div>",
    "<div class=tab-content><div class='tab-pane fade' role=tabpanel aria-hidden=true><h3>{}</h3>{}</div></div>",
)


class Composer:
    def __init__(self, random, lines, other_lines, class_names):
        self.random, self.class_names = random, class_names
        self.lines = [line for line in lines if len(line) > 80]
        self.other_lines = [line for line in other_lines if len(line) > 80] or ["Other words."]
        self.text = []
        self.labels = [self.phrase(2) for _ in range(3)]

    def page(self):
        """The markup, and its main text."""
        choice, chance = self.random.choice, self.random.random
        self.linked = choice((0, 0, 0.03, 0.1, 0.25))
        wrapper, count = choice(WRAPPERS), choice((1, 1, 1, 2, 2, 3, 5, 8, 14, 40))
        parts = [self.heading(choice("1112"))] * (chance() < 0.7) + [self.paragraph()] * (chance() < 0.85)
        is_named = "<article" in wrapper or "<main" in wrapper
        parts += [self.section(is_named and count > 1) for _ in range(count - (len(parts) > 1))]
        if not is_named and chance() < 0.1:  # a wrapper may be named for the sidebar beside it, or for anything
            wrapper = f'<div class="{escape(choice(self.class_names)).replace("{", "").replace("}", "")}">{{}}</div>'
        if chance() < 0.35:  # links to other articles
            parts.append(
                f"<h2>{escape(self.phrase(2, self.other_lines))}</h2><ul>{self.links('<li><a href=x>{}</a>')}</ul>"
            )
        if chance() < 0.3:
            name = choice(("share", "share-buttons", "social-share", "post-tags", "advert", "newsletter-signup"))
            parts.append(f"<div class={name}>{escape(self.phrase(4, self.other_lines))}</div>")
        before = self.menu() * (chance() < 0.6) + self.notice() * (chance() < 0.15)
        after = self.aside() * (chance() < 0.45) + self.menu() * (chance() < 0.2) + self.footer() * (chance() < 0.5)
        return "<body>" + before + wrapper.format("".join(parts)) + after, "\n".join(self.text)

    def phrase(self, most, lines=None):
        words = self.random.choice(lines or self.lines).split()
        start = self.random.randrange(len(words))
        return " ".join(words[start : start + self.random.randint(1, most)]).strip(".,").capitalize()

    def kept(self, text):
        self.text.append(text)
        return escape(text)

    def heading(self, level):
        return f"<h{level}>{self.kept(self.phrase(5))}</h{level}>"

    def paragraph(self):
        line = self.lines.pop(0) if len(self.lines) > 3 else self.phrase(30)
        words = self.kept(line if self.random.random() < 0.7 else " ".join(line.split()[: self.random.randint(3, 14)]))
        marked = (f"<a href=x>{word}</a>" if self.random.random() < self.linked else word for word in words.split())
        return f"<p>{' '.join(marked)}</p>"

    def section(self, is_named):
        random = self.random
        inner = random.choice(
            [self.paragraph] * 6
            + [self.table, self.items, self.code, self.question, self.question, self.entry, self.bare]
        )()
        if random.random() < 0.35:
            inner = self.heading(random.choice("223")) + inner + (self.paragraph() if random.random() < 0.5 else "")
            for _ in range(random.choice((0, 1, 2, 3)) if is_named else 0):
                inner = f'<div class="{escape(random.choice(self.class_names))}">{inner}</div>'
        return inner

    def table(self):
        width, random = self.random.randint(2, 5), self.random
        head = "".join(f"<th>{self.kept(self.phrase(2))}" for _ in range(width)) if random.random() < 0.7 else ""
        rows = (
            "<td>".join(map(self.kept, ["", self.phrase(3), *(f"{random.random() * 99:.1f}" for _ in range(1, width))]))
            for _ in range(random.choice((1, 2, 4, 12)))
        )
        return f"<table><tr>{head}<tr>{'<tr>'.join(rows)}</table>"

    def items(self):
        form = self.random.choice(
            ("<ul><li>{}</ul>|<li>", "<ol><li>{}</ol>|<li>", "<p>{}</p>|<br>", "<dl><dt>{}</dl>|<dd>")
        )
        outer, between = form.split("|")
        return outer.format(between.join(self.kept(self.phrase(8)) for _ in range(self.random.randint(2, 6))))

    def code(self):
        return f"<pre>{self.kept(self.phrase(12).lower())}</pre>"

    def entry(self):
        """An entry of a reference manual, with labels that every entry repeats."""
        fields = "".join(
            f"<dt>{self.kept(label)}<dd>{self.paragraph()}" for label in self.random.sample(self.labels, 2)
        )
        return f"<dl><dt>{self.kept(self.phrase(3))}<dd>{self.paragraph()}<dl>{fields}</dl></dl>"

    def bare(self):
        """Text that stands in no paragraph, as on old pages."""
        form = self.random.choice(("{}<br>", "{}<hr>", "<div>{}</div>", "<center>{}</center>", "<address>{}</address>"))
        return form.format(self.kept(self.phrase(25)))

    def question(self):
        """An accordion or a set of tabs."""
        form, count = self.random.choice(PANELS), self.random.randint(1, 4)
        return "".join(form.format(self.kept(self.phrase(8) + "?"), self.paragraph()) for _ in range(count))

    def links(self, form):
        return "".join(form.format(escape(self.phrase(2, self.other_lines))) for _ in range(self.random.randint(1, 9)))

    def menu(self):
        items, line = self.links("<li><a href=x>{}</a>"), self.links("<a href=x>{}</a> | ")
        forms = ("<nav><ul>{0}</ul></nav>", "<nav>{1}</nav>", "<div class=menu>{1}</div>", "<div>{1}</div>")
        return self.random.choice((*forms, "<header><ul>{0}</ul></header>", "<ul>{0}</ul>")).format(items, line)

    def other_prose(self, most):
        return "".join(
            f"<p>{escape(self.random.choice(self.other_lines))}" for _ in range(self.random.randint(1, most))
        )

    def notice(self):
        name = self.random.choice(("cookie-banner", "cookie-notice", "consent", "modal"))
        return f"<div class={name}>{self.other_prose(3)}</div>"

    def aside(self):
        forms = ("<aside>{}</aside>", "<div class=sidebar>{}</div>", "<div id=comments>{}</div>")
        return self.random.choice(forms).format(self.other_prose(3))

    def footer(self):
        form = self.random.choice(("<footer>{}</footer>", "<footer><p>{}</footer>", "<div class=footer>{}</div>"))
        return form.format(escape(self.phrase(14, self.other_lines)))
