"""Small PDF and office files, made for tests."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile


def pdf(*pages, title="", link=None, scanned=False, locked=False):
    """Each page is a list of lines, or a content stream. `link` covers the first line of each."""
    annotation = f"/Annots[<</Subtype/Link/Rect[30 775 400 792]/A<</S/URI/URI({link})>>>>]" if link else ""
    picture = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q " if scanned else ""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    parts = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</Title({title})/CreationDate(D:20240305120000Z)>>",
    ]
    for lines in pages:
        shown = " ".join(f"({line}) '" for line in lines)
        stream = lines if isinstance(lines, str) else f"{picture}BT /F 10 Tf 20 TL 40 800 Td {shown} ET"
        resources = "/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        parts.append(f"<</Type/Page/Parent 2 0 R{resources}{annotation}/Contents {len(parts) + 2} 0 R>>")
        parts.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    file, table = "%PDF-1.4\n", ""
    for number, part in enumerate(parts, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{part}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]" if locked else ""
    trailer = f"trailer\n<</Size {len(parts) + 1}/Root 1 0 R/Info 4 0 R{lock}>>\nstartxref\n{len(file)}\n%%EOF"
    return f"{file}xref\n0 {len(parts) + 1}\n0000000000 65535 f \n{table}{trailer}".encode()


def package(members):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            with archive.open(name, "w") as member:
                for piece in [content.encode()] if isinstance(content, str) else content:
                    member.write(piece)
    return file.getvalue()


def docx(body, link=""):
    """`body` is WordprocessingML, in which the relation `r1` is the link."""
    spaces = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="urn:relationships"'
    return package(
        {
            "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": f'<Relationships><Relationship Id="r1" Target="{link}"/></Relationships>',
        }
    )


def opendocument(kind, body):
    """`body` is what stands in office:body."""
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "text", "table", "draw", "xlink", "p"))
    content = f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr("mimetype", kind)
        archive.writestr("content.xml", content)
    return file.getvalue()


def pptx(*slides):
    """Each slide is the DrawingML of its shapes. Their files are numbered backwards, as after reordering."""
    spaces = 'xmlns:p="urn:p" xmlns:a="urn:a" xmlns:r="urn:r"'
    numbers = range(len(slides), 0, -1)
    listed = "".join(f'<p:sldId id="{255 + n}" r:id="r{n}"/>' for n in numbers)
    relations = "".join(f'<Relationship Id="r{n}" Target="slides/slide{n}.xml"/>' for n in numbers)
    return package(
        {
            "ppt/presentation.xml": f"<p:presentation {spaces}><p:sldIdLst>{listed}</p:sldIdLst></p:presentation>",
            "ppt/_rels/presentation.xml.rels": f"<Relationships>{relations}</Relationships>",
            **{
                f"ppt/slides/slide{n}.xml": f"<p:sld {spaces}>{s}</p:sld>" for n, s in zip(numbers, slides, strict=True)
            },
        }
    )


def scan(printed):
    """The first page of a PDF, as a PDF that holds only a picture of it."""
    import pypdfium2

    original, copy, file = pypdfium2.PdfDocument(printed)[0], pypdfium2.PdfDocument.new(), BytesIO()
    picture, page = pypdfium2.PdfImage.new(copy), copy.new_page(*original.get_size())
    picture.set_bitmap(original.render(scale=3, grayscale=True))
    picture.set_matrix(pypdfium2.PdfMatrix().scale(*original.get_size()))
    page.insert_obj(picture)
    page.gen_content()
    copy.save(file)
    return file.getvalue()


def xlsx(rows, link=None, formats=None, merged=()):
    from openpyxl import Workbook

    book, file = Workbook(), BytesIO()
    book.active.title = "Rates"
    for row in rows:
        book.active.append(row)
    book.active["A1"].hyperlink = link
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file)
    return file.getvalue()


def xls(rows):
    from xlwt import Workbook, easyxf

    book, file = Workbook(), BytesIO()
    sheet = book.add_sheet("Rates")
    for down, row in enumerate(rows):
        for across, value in enumerate(row):
            sheet.write(
                down, across, value, easyxf(num_format_str="YYYY-MM-DD" if hasattr(value, "year") else "General")
            )
    book.save(file)
    return file.getvalue()
