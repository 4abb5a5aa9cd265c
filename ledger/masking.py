"""Take secrets out of text before it is stored or shown to a model."""

import re
from functools import partial

from ledger.secret_shapes import AUTHORIZATION, PLACES, PRIVATE_KEY, VENDOR_KEY
from ledger.words import Span, either, flatten

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

# The word that names a value sets how random the value must look before it is taken for a secret.
_NAME = re.compile(
    r"""(?=[acpkst密口秘私金令权授])(?:
        (?P<password>pass(?:word|wd|phrase|code)|(?<![a-z])pwd?|(?<=db_)pass|密码|口令)
      | (?P<pin>(?<![a-z])pin(?:\ code|\ number|\ ?码)?)
      | (?P<secret>secret(?:[_ -]?key(?:_base)?)?|token|credentials?|(?<![a-z])pass|[密秘私金]钥|令牌|权杖|授权码
          | (?:api|app|access|account|private|signing|encryption|master|licen[sc]e|auth|admin|service)[_ -]?key
          | (?<=[a-z]_)(?<!cache_)(?<!public_)(?<!primary_)(?<!foreign_)(?<!idempotency_)key(?==\w{20}))
      | (?P<key>key|(?<![a-z])(?:auth|sig|signature|sk|cookie|session_?id))
    )(?:_(?:\d|prod|production|dev|staging|test|live|value|confirm)|\d(?=["' ]?[:=]))?(?!(?<=[a-z])[a-z])""",
    re.ASCII | re.VERBOSE,
)
_LINK = re.compile(
    r"""(?P<assigned>
        (?:\ for(?:\ [\w.@-]{1,40}){1,3}(?=:\ )|\\?["']\]?|\*\*|`|\ ?\([^()\n]{1,30}\)
            |如下)?[ \t]{0,20}(?::\ ?str(?:ing)?\ ?=|:=|=>|[:=](?![:=]))
            (?:\*\*(?=\ ))?[ \t]{0,20}(?P<below>\r?\n[ \t]{0,20})?
      | \r?\n[ \t]{0,20}value:\ )
    | (?P<said>
        (?:\ (?:for|of|to|on)(?:\ [\w.@'-]{1,40}){1,4}?)?
            (?:'s|\ is|\ was|\ will\ be|\ (?:(?:is|was|has\ been)\ )?(?:changed|set|reset)\ to|(?P<to>\ to))
            (?:\ (?:now|still|just))?(?::\s{0,3}|\ )
      | \ ?(?:[我都就也还]|现在|已经?|默认|预设|统一){0,2}(?:是(?:原来的?|那个){0,2}
          |为|(?P<uses>用)|(?:修?改|换|设[置定]?|重置|更新)[成为]了?):?\s{0,3})
    | (?P<argument>(?:["'],\ ?|\()(?=["']))
    | \ {1,3} | (?<![!-~])""",
    re.ASCII | re.VERBOSE,
)
_QUOTED = re.compile(
    r"""\\"((?:[^"\\\n]){1,4096}+)\\"|"((?:[^"\\\n]|\\.){1,4096}+)"|'([^'\n]{1,4096}+)'|`([^`\n]{1,4096}+)`"""
    r"|[“‘「『]([^“‘「『”’」』\n]{1,200}+)[”’」』]"
)
# A bare value ends at a space, at Chinese text, or where the next parameter starts.
_BARE = re.compile(r"""["']?+((?:(?![&;,][\w ]{1,30}=|["'`](?!\w)|\\n|</)[!-~０-９Ａ-Ｚａ-ｚ])++)""", re.ASCII)
_LONGEST_JUDGED = 80
_NAMED_AFTER = re.compile(
    r"\b(?:use|enter|type) ['\"`]?(?P<value>[!#-&(-_a-~]{4,80}+)['\"`]? (?:as|for) (?:the|my|your) (?:\w+ )?password"
)

_PLACEHOLDER = re.compile(
    r""".*\[REDACTED|\$[{(]|\$[A-Za-z_:]+\Z|(?-i:\$[A-Z_][A-Z_\d]*\Z)
        |\{[{%]|\#\{|%\w+%|%[s(]|[{<\[](?:[^\d]*|.*[}>\]])\Z
    |(?u:[\W_]*)\Z|(?:\w{1,8}[-_]){0,3}(?:x{3,}|\*{3,}|\.{3}|…)\Z
        |(?:your|my|the)[-_\ ][a-z_\ -]*(?:key|token|password|secret|here)\Z
    |(?:~|\.{1,2})/|/(?:home|users|etc|var|run|tmp|opt|usr|root|srv|mnt|work|app|path)\b
        |(?-i:(?:/[a-z_.-]+){2,}/?\Z)|[a-z]:\\|\w+://|\.env
    |[\w/.-]+\.(?:pem|key|json|txt|ya?ml|p12|env)\Z
        |(?:os|process|env|settings|config|self|secrets|vars?|request|args)[.\[]""",
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)
# A call, a subscript, or a variable named after what it holds.
_CODE = re.compile(
    r"""[A-Za-z_][\w.:]*[(\[<](?:["'a-zA-Z_)]|\d+[)\]]|\Z)|[A-Z][A-Z\d]*(?:_[A-Z]+)+\Z"""
    r"|(?i:(?:[a-z_.]*[._])?(?:pass(?:word|wd)?|pwd?|secret|token|key)(?:[._][a-z_.]*)?\Z)"
    r"|[a-z]+(?:Password|Pwd?|Token|Key|Secret)\Z"
)
_ORDINARY = re.compile(
    either(r"""
    str|string|text|bytes|int|bool|boolean|any|none|null|nil|undefined|true|false|yes|no|not|on|off|optional|secretstr
    wrong|right|correct|incorrect|invalid|valid|weak|strong|empty|blank|short|long|fine|ok|okay|good|bad|too|also|never
    safe|secure|insecure|private|public|same|different|unknown|unset|set|reset|here|there|below|above|gone|lost|good
    mandatory|hidden|random|unique|new|old|stale|sensitive|case-\w+|plain|plaintext|temporary|default|important|enough
    necessary|simple|easy|hard|in|at|it|this|that|what|me|you|him|her|them|us|mine|yours|ready|known|kept|sent|shown|n/a
    forgotten|broken|stolen|chosen|given|taken|written|login|log|sign|users?|value|input|data|tbd|todo|hash|environment|env|the|an?|one|something
    bcrypt|scrypt|argon2\w*|pbkdf2\w*|sha-?\d+|md5|aes[\w-]*|rsa[\w-]*|sm[234]|ed25519|base64|utf-?8|oauth2?|[hre]s256
    1password|vault|bitwarden|keepass|keychain|lastpass|\d+\+?-?(?:char|digit|bit|byte)\w*|\d\d?(?:[-~]\d\d)?\+?
    [\w-]*-[a-z]+ed|[a-z-]+(?:ed|ly|ble)|(?:miss|work|fail|expir|chang|leak|pend|rotat|show|noth|someth|anyth)ing
    whatever|everywhere|theirs|ours|erc-?\d+.*
    """),
    re.IGNORECASE,
)
_ENDS_CLAUSE = re.compile(
    r"""[ \t]*+(?:[\r\n.,;!)}#&。、"'-]|\Z|(?:and|but|for|so|if|btw) |[a-z_]+="""
    r"""|[别请不记]|(?<= )[\u3400-\u9fff]{4})"""
)
_LABEL = re.compile(r"^password\W*$|password |\b(?:required|must|enter|invalid) |^required$|密码|请输入|^[,+)] |^ ")
_SLUG = re.compile(r"[a-z]{2,12}(?:[-_.:/](?:v?\d{1,2}|[a-z]{1,12}))++")
_SETS = re.compile(r"\b(?:(?:re)?set|changed?|updated?) ")
_TOOL = re.compile(r"[A-Za-z]+[\d.]{1,4}")
_COUNTS = re.compile(r" ?(?:[位个次天年]|char|digit|bit|byte|token)")


def clean_text(text: str) -> str:
    """Replace what a database cannot store, NUL and lone surrogates, with U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def mask_secrets(text: str) -> str:
    """Replace each secret with `[REDACTED:name]`. Masking again changes nothing."""
    # A mark can lay bare a secret that was joined to the one it replaced.
    for _ in range(3):
        text, before = _mask_once(text), text
        if text == before:
            break
    return text


def _mask_once(text: str) -> str:
    text = PRIVATE_KEY.sub(_mark("private_key"), text)
    text = VENDOR_KEY.sub(lambda key: _mark(str(key.lastgroup)) if _is_key(key[0]) else key[0], text)
    text = AUTHORIZATION.sub(partial(_mask_if_random, "token"), text)
    text = _NAMED_AFTER.sub(partial(_mask_if_random, "password"), text) if "password" in text else text
    for name, place in PLACES:
        text = place.sub(partial(_mask_value, name), text)
    return _mask_named_values(text)


def _mark(name: str) -> str:
    return f"[REDACTED:{name}]"


def _mask_value(name: str, match: re.Match[str]) -> str:
    if _PLACEHOLDER.match(match["value"][:_LONGEST_JUDGED]):
        return match[0]
    start, end = match.span("value")
    return match.string[match.start() : start] + _mark(name) + match.string[end : match.end()]


def _mask_if_random(name: str, match: re.Match[str]) -> str:
    value = match["value"][:_LONGEST_JUDGED]
    is_word = _ORDINARY.fullmatch(value) or _CODE.match(value)
    return _mask_value(name, match) if _looks_random(value) and not is_word else match[0]


def _is_key(value: str) -> bool:
    """Tell a key from a name such as `sk-learn-pipeline-v2` and from a blank such as `sk-xxxx`."""
    return not re.fullmatch(r"sk(?:[-_](?:v?\d{1,4}|[a-z]{1,14}))++", value) and not _PLACEHOLDER.match(
        value[:_LONGEST_JUDGED]
    )


def _looks_random(value: str) -> bool:
    return bool(re.search(r"\d|[a-z][A-Z].*[a-z][A-Z]|[a-z]{16}|[A-Z]{16}|\w[!@#$%^&*+]", value))


def _mask_named_values(text: str) -> str:
    flat = flatten(text)
    pieces, done = [], 0
    for name in _NAME.finditer(flat):
        if name.start() >= done and (span := _find_secret(text, name)):
            pieces += [text[done : span[0]], _mark("password" if name["password"] or name["pin"] else "secret")]
            done = span[1]
    return "".join([*pieces, text[done:]])


def _find_secret(text: str, name: re.Match[str]) -> Span | None:
    """Return the place of the value that follows a name, if that value is a secret."""
    link = _LINK.match(name.string, name.end())
    is_capital = text[name.start() : name.end()].isupper()
    # `define("DB_PASSWORD", "x")` and `setPassword("x")` give a value; a list of field names does not.
    if not link or (link["argument"] and not is_capital and not name.string.endswith(("set", "set_"), 0, name.start())):
        return None
    if quoted := _QUOTED.match(text, link.end()):
        start, end = quoted.span(quoted.lastindex or 0)
        value = text[start:end][:_LONGEST_JUDGED]
        is_label = bool(_LABEL.search(flatten(value)))
        is_secret = _fits_name(value, name, link, may_be_word=bool(link.lastgroup)) and not is_label
        return (start, end) if is_secret and not _PLACEHOLDER.match(value) else None
    bare = _BARE.match(text, link.end(), link.end() + _LONGEST_JUDGED)
    if not bare or _PLACEHOLDER.match(bare[1]) or not _is_bare_secret(text, name, link, bare):
        return None
    whole = _BARE.match(text, link.end()) or bare
    return whole.start(1), whole.start(1) + len(_trim(whole[1]))


def _is_bare_secret(text: str, name: re.Match[str], link: re.Match[str], bare: re.Match[str]) -> bool:
    flat, value = name.string, _trim(bare[1])
    end = bare.start(1) + len(value)
    if _PLACEHOLDER.match(value) or _COUNTS.match(flat, end) or (link["below"] and bare[1].endswith(":")):
        return False
    is_flag = flat.endswith("--", 0, name.start())
    # In `DB_PASSWORD=secret` and `--password=secret` even a common word is the real thing.
    if link[0] == "=" and (is_flag or text[name.start() : name.end()].isupper()) and value.isalpha():
        return bool(name["password"] or name["secret"]) and value.lower() not in ("true", "false", "none", "null")
    is_code = (_CODE.match(value) or _CODE.match(bare[1])) and not (link["said"] and "(" in value)
    # "令牌用 OAuth2.0" names a tool.
    is_topic = (link["uses"] or not link.lastgroup) and _TOOL.fullmatch(value) and name["secret"]
    if _ORDINARY.fullmatch(value) or is_code or is_topic:
        return False
    # "Set the password to swordfish" gives it, and "send the password to Alice" does not.
    is_sent = link["to"] and not _SETS.search(flat, max(0, name.start() - 40), name.start())
    is_given = is_flag or (link.lastgroup and not (link["below"] or link["uses"] or is_sent))
    return _fits_name(value, name, link, may_be_word=bool(is_given and _ENDS_CLAUSE.match(flat, end)))


def _fits_name(value: str, name: re.Match[str], link: re.Match[str], *, may_be_word: bool) -> bool:
    if name["pin"]:
        return value.isdigit() and 4 <= len(value) <= 8
    if name["password"]:
        is_random = len(value) >= (3 if link.lastgroup else 6) and _looks_random(value)
        return is_random or (may_be_word and not link["argument"])
    if " " in value or not value.isascii() or _SLUG.fullmatch(value):
        return False
    if name["secret"]:
        return len(value) >= (6 if link.lastgroup and not value.isdigit() else 16) and _looks_random(value)
    # Any mapping has keys, and a hash or UUID is a common one.
    return len(value) >= 20 and all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))


def _trim(value: str) -> str:
    """Leave the punctuation of the sentence or the code around a value where it is."""
    return value.rstrip(".,;:?}" if "(" in value else ".,;:?})")
