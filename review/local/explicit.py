"""Recognise an explicit request to remember, and the words that only lead into a statement."""

import re

_FLAGS = re.VERBOSE | re.IGNORECASE
_FILLER = r"""
    (?:oh|ok|okay|and|but|so|also|btw|by\ the\ way|fyi|anyway|plus|p\.?s\.?|heads[ -]up|one\ more\ thing|just\ so\ you\ know
       |for\ (?:the\ record|context|future\ reference)|note\ that|side\ note|reminder(?=:)|note(?=:))(?=[\s,:])
  | (?:哦|噢|嗯|好的?|[还還]有)(?=[\s，,：:]) | [对對]了 | 另外 | [顺順]便(?:[说說提](?:一?下|一句))?
"""
_WHERE = r"""
    (?:for|in|across)\ (?:this|the|all|every|future|later|next|good)(?:\ \w{1,20}){0,2} | going\ forward | from\ now\ on
  | globally | permanently
"""
_WHERE_ZH = r"(?:在|[对對])?(?:[这這][个個]|本|所有)(?:[项項]目|[专專]案|[仓倉][库庫])[里裡中]?"
_REQUEST = rf"""
    (?:(?:please|pls|just|I\ (?:want|need)\ you\ to)\ )?
    (?: (?:remember|memori[sz]e|keep\ in\ mind|make\ a\ note|(?:save|add|commit)(?:\ this)?\ to\ (?:your\ )?memory
          |note\ (?:this\ )?(?:down|(?=for\ )))
        (?:\ (?:this|that|these|the\ following)(?:\ \w{{1,20}})??)? ,?\ ?(?:{_WHERE})? \ ?(?:[:,—–]|-\ )
      | remember\ (?:(?:{_WHERE})\ )?that\ (?=(?:\S{{1,40}}\ ){{2}})
      | remember\ (?=(?:I|we|my|our)\b) )
  | (?:[请請]你?|你要?|[帮幫]我|[给給]我|麻[烦煩]你?)?
    (?: (?:[记記](?:住|一下|下[来來]?|好|着|著)|牢[记記])(?:一下|[这這]?一?[点點条條]|一件事|[这這]几[点條条])?[了啊哈哦吧]?
        [\s，,：:]+ (?:{_WHERE_ZH}[，,：:])?
      | [记記]住(?=用|我[们們的是]|咱|以[后後]|[别別]|不要|所有|[这這][个個][项項]目) )
"""
_FILLERS = rf"(?:(?:{_FILLER})[\s,，:：—-]{{0,4}}){{0,3}}"
_OPENING_REQUEST = re.compile(rf"{_FILLERS}(?:{_REQUEST})\s*", _FLAGS)
_LEAD_IN = re.compile(rf"{_FILLERS}(?:(?:{_REQUEST})\s*)?", _FLAGS)
_CLOSING_REQUEST = re.compile(
    r"""(?: (?:please\ )?(?:remember\ (?:that|this|it)|keep\ (?:that|this)\ in\ mind)(?:\ please|\ for\ next\ time)?
          | (?:[这這][个個点點条條])?(?:[请請]|你|[帮幫]我|[给給]我)?[记記](?:住|一下|下[来來])[了啊哈哦吧]? )[.!。！]?""",
    _FLAGS,
)


def match_request(text: str, start: int) -> int | None:
    """Where the thing to remember begins, if the clause at `start` opens with "remember:" or the like."""
    match = _OPENING_REQUEST.match(text, start)
    return match.end() if match else None


def is_closing_request(clause: str) -> bool:
    """Whether the clause is a bare "remember that", which points at the words before it."""
    return bool(_CLOSING_REQUEST.fullmatch(clause))


def skip_lead_in(text: str, start: int) -> int:
    """The position after any "also", "btw" or "remember:" at `start`."""
    match = _LEAD_IN.match(text, start)
    return match.end() if match else start
