"""Reads a Markdown rule file into items: one for each list item, paragraph or table row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.front_matter import front_matter_plugin

PARSER = MarkdownIt("commonmark").enable("table").disable("inline").use(front_matter_plugin)
# Bullets as word processors and Chinese keyboards make them.
OTHER_BULLETS = re.compile(
    r"^([ \t]*)(?:[•◦▪‣●○■·・－＊–—][ \t\u3000\xa0]*|[-*+][\u3000\xa0]|\d{1,3}[、）] ?)(?=\w|[*`\[])", re.M
)
CHECKBOX = re.compile(r"\[[ xX]\] ")
BOLD_ONLY = re.compile(r"\*\*[^*]{1,60}\*\*")
# Cursor's front matter is often not valid YAML (`globs: **/*.ts`), so its two settings are read by line.
GLOBS = re.compile(r"^globs:(.*(?:\n[ \t]*- .*)*)", re.M)
ALWAYS = re.compile(r"^alwaysApply:\s*true", re.M)
LISTS = ("bullet_list", "ordered_list")
CODE = ("fence", "code_block")


@dataclass
class Item:
    line: int
    text: str
    context: str = ""
    detail: str = ""  # the code block that follows it
    skipped: str = ""  # why it is no memory


def read_items(markdown: str) -> tuple[list[Item], str]:
    """The items, and the files that the rules are limited to, if any."""
    blocks = SyntaxTreeNode(PARSER.parse(OTHER_BULLETS.sub(r"\1- ", markdown))).children
    front = next((block.content for block in blocks if block.type == "front_matter"), "")
    globs = GLOBS.search(front)
    files = "" if not globs or ALWAYS.search(front) else " ".join(re.sub(r"[\[\]\"']|- ", " ", globs[1]).split())
    return list(_walk(blocks, [])), "" if files in ("*", "**", "**/*") else files


def _walk(blocks: Sequence[SyntaxTreeNode], above: list[str]) -> Iterator[Item]:
    headings: dict[str, str] = {}
    lead_in: list[str] = []
    for block in blocks:
        context = [*above, *list(headings.values())[-2:]]
        line = block.map[0] + 1 if block.map else 0
        before, after = block.previous_sibling, block.next_sibling
        if block.type == "heading":
            headings = {tag: text for tag, text in headings.items() if tag < block.tag} | {block.tag: _text(block)}
        elif block.type == "paragraph":
            text = _text(block)
            opens_list = after is not None and after.type in LISTS
            is_label = opens_list and (text.rstrip("*_ ").endswith((":", "：")) or bool(BOLD_ONLY.fullmatch(text)))
            detail = after.content.strip() if after and after.type in CODE else ""
            yield Item(line, text, _join(context), detail, "it is the context of the list below" if is_label else "")
            in_item = block.parent is not None and block.parent.type == "list_item"
            lead_in = [text] if is_label or (opens_list and in_item) else []
            continue
        elif block.type in LISTS:
            for entry in block.children:
                yield from _walk(entry.children, context + lead_in)
        elif block.type == "blockquote":
            yield from _walk(block.children, context)
        elif block.type == "table":
            head, *rows = (row for part in block.children for row in part.children)
            for row in rows:
                cells = (f"{_text(h)}: {_text(c)}" for h, c in zip(head.children, row.children, strict=False))
                yield Item(row.map[0] + 1 if row.map else line, "; ".join(cells), _join(context))
        elif block.type in CODE and not (before and before.type == "paragraph"):
            yield Item(line, "", skipped="a code block that no paragraph introduces")
        elif block.type == "html_block":
            # Rules are often wrapped in tags of the writer's own; only the tags and comments are set aside.
            inner = re.sub(
                r"<!--.*?(?:-->|\Z)|^[ \t]*</?[\w-]+[^<>\n]*>[ \t]*$", _keep_lines, block.content, flags=re.S | re.M
            )
            if inner.strip() and inner != block.content:
                yield from _walk(SyntaxTreeNode(PARSER.parse("\n" * (line - 1) + inner)).children, context)
            else:
                yield Item(line, inner.strip(), _join(context), skipped="" if inner.strip() else "a comment or a tag")
        lead_in = []


def _keep_lines(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _text(block: SyntaxTreeNode) -> str:
    text = " ".join(block.children[0].content.split()) if block.children else ""
    return text[4:] if CHECKBOX.match(text) else text


def _join(context: list[str]) -> str:
    return " › ".join(part.strip("*_:： ")[:120] for part in context if part)
