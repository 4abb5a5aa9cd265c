"""Reads a Markdown rule file into items: one for each list item, paragraph or table row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.front_matter import front_matter_plugin

from ledger.sources import safe_text

# The parser drops what lies deeper than `maxNesting`, and a list takes two levels.
PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline").use(front_matter_plugin)
# Bullets as word processors and Chinese keyboards make them.
OTHER_BULLETS = re.compile(
    r"^([ \t]*)(?:[•◦▪‣●○■·・－＊–—][ \t\u3000\xa0]*|\d{1,3}[、）] ?)(?=[^\s•◦▪‣●○■·・－＊–—])", re.M
)
OTHER_SPACES = re.compile(r"^([ \t]*(?:[-*+]|#{1,6}|\d{1,3}[.)]))[\u3000\xa0]", re.M)
CHECKBOX = re.compile(r"\[[ xX]\] ")
BOLD_ONLY = re.compile(r"\*\*[^*]{1,60}\*\*")
INCLUDE = re.compile(r"@[\w~./-]+\.\w+(?: @[\w~./-]+\.\w+)*")
TAG_OR_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|^[ \t]*</?[\w-][^<>\n]*>[ \t]*$", re.S | re.M)
# Cursor's, Claude Code's and Copilot's names. Cursor's is often not valid YAML (`globs: **/*.ts`), so is read by line.
GLOBS = re.compile(r"^(?:globs|paths|applyTo):(.*(?:\n[ \t]*- .*)*)", re.M)
ALWAYS = re.compile(r"^alwaysApply:\s*true", re.M)
LISTS = ("bullet_list", "ordered_list")
CODE = ("fence", "code_block")
LABELLED = (*LISTS, "paragraph", "blockquote", "table")
CONTEXT_CHARACTERS = 120  # of each heading or parent item


@dataclass
class Item:
    """Its secrets are masked."""

    line: int
    text: str
    context: str = ""
    detail: str = ""  # the code block that follows it
    skipped: str = ""  # why it is no memory


def read_items(markdown: str) -> tuple[list[Item], str]:
    """The items, and the files that the rules are limited to, if any."""
    blocks = _parse(OTHER_BULLETS.sub(r"\1- ", OTHER_SPACES.sub(r"\1 ", markdown)).lstrip("\n"))
    front = next((block.content for block in blocks if block.type == "front_matter"), "")
    globs = GLOBS.search(front)
    files = "" if not globs or ALWAYS.search(front) else " ".join(re.sub(r"[\[\]\"']|- ", " ", globs[1]).split())
    first_line = len(markdown) - len(markdown.lstrip("\n")) + 1
    return list(_walk(blocks, [], first_line)), "" if files in ("*", "**", "**/*") else safe_text(files)


def _parse(markdown: str) -> list[SyntaxTreeNode]:
    return SyntaxTreeNode(PARSER.parse(markdown)).children


def _walk(blocks: Sequence[SyntaxTreeNode], above: list[str], first_line: int) -> Iterator[Item]:
    headings: dict[str, str] = {}
    lead_in: list[str] = []
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        context, lead_in = [*above, *list(headings.values())[-2:], *lead_in], []
        line = first_line + (block.map[0] if block.map else 0)
        code = after.content.strip() if after and after.type in CODE else ""
        if block.type == "heading":
            headings = {tag: text for tag, text in headings.items() if tag < block.tag}
            if code:
                yield _make_item(line, _text(block), [*above, *list(headings.values())[-2:]], code)
            elif after is None or (after.type == "heading" and after.tag <= block.tag):
                yield Item(line, "", skipped="a heading with nothing under it")
            headings[block.tag] = _shorten(_text(block))
        elif block.type == "paragraph":
            text = _text(block)
            is_label = _is_label(text, after)
            in_item = block.parent is not None and block.parent.type == "list_item"
            if is_label or (in_item and after is not None and after.type in LISTS):
                lead_in = [_shorten(text)]
            if is_label and len(text) <= CONTEXT_CHARACTERS:
                yield Item(line, "", skipped="it is the context of what follows")
            elif INCLUDE.fullmatch(text):
                yield Item(line, "", skipped="it only includes another file; import that one too")
            else:
                yield _make_item(line, text, context, code)
        elif block.type in LISTS:
            for entry in block.children:
                yield from _walk(entry.children, context, first_line)
        elif block.type == "blockquote":
            yield from _walk(block.children, context, first_line)
        elif block.type == "table":
            head, *rows = (row for part in block.children for row in part.children)
            for row in rows:
                cells = (f"{_text(h)}: {_text(c)}" for h, c in zip(head.children, row.children, strict=False))
                yield _make_item(first_line + row.map[0] if row.map else line, "; ".join(cells), context)
        elif block.type in CODE and not (before and before.type in ("paragraph", "heading")):
            yield Item(line, "", skipped="a code block that no paragraph or heading introduces")
        elif block.type == "html_block":
            # Rules are often wrapped in tags of the writer's own; only the tags and comments are set aside.
            inner = TAG_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), block.content)
            if not inner.strip():
                yield Item(line, "", skipped="a comment or a tag")
            elif inner != block.content:
                yield from _walk(_parse(inner), context, line)
            else:
                yield _make_item(line, " ".join(inner.split()), context)


def _is_label(text: str, after: SyntaxTreeNode | None) -> bool:
    if after is None or after.type not in LABELLED:
        return False
    # A bold line above a paragraph is as likely to be a rule of its own.
    return text.rstrip("*_ ").endswith((":", "：")) or (after.type in LISTS and bool(BOLD_ONLY.fullmatch(text)))


def _make_item(line: int, text: str, context: list[str], code: str = "") -> Item:
    # Together, as the sentence may be all that shows its code block to be a secret.
    text, _, detail = safe_text(f"{text}\n{code}").partition("\n")
    return Item(line, text, " › ".join(filter(None, context)), detail)


def _text(block: SyntaxTreeNode) -> str:
    text = " ".join(block.children[0].content.split()) if block.children else ""
    return text[4:] if CHECKBOX.match(text) else text


def _shorten(label: str) -> str:
    """Masked before the cut, which could otherwise leave half a secret."""
    return safe_text(label).replace("**", "").strip("*_:： ")[:CONTEXT_CHARACTERS]
