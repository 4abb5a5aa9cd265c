"""Take secrets out of text before it is stored or shown to a model."""

import re

from ledger.words import either

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

_PRIVATE_KEY = re.compile(
    r"""-----BEGIN[A-Z0-9 ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
    (?:(?:(?!-----).)*+-----END[A-Z0-9 ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
      # Cut off: take the headers and whatever still reads as base64.
      |(?:(?:\s|\\[rn])*+(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+|[A-Za-z0-9+/=]{16,}+))++
       (?:(?:\r?\n|\\n)[A-Za-z0-9+/=]++(?![^\r\n"]))?)""",
    re.VERBOSE | re.DOTALL,
)

_VENDORS = {
    "anthropic_key": r"sk-ant-[\w-]{16,}",
    "api_key": r"sk-[\w-]{16,}|(?:gsk_|xai-|pplx-|r8_|nvapi-|tvly-|pcsk_|lsv2_|sk_)[\w-]{28,}",
    "aws_key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}",
    "alibaba_key": r"LTAI[A-Za-z0-9]{12,}",
    "tencent_key": r"AKID[A-Za-z0-9]{28,}",
    "volcengine_key": r"AKLT[\w-]{28,}",
    "github_token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
    "gitlab_token": r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}",
    "google_key": r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",
    "slack_token": r"(?:xox[abeprs]|xapp)-[\w-]{10,}",
    "stripe_key": r"[sr]k_(?:live|test)_\w{10,}|whsec_\w{20,}",
    "huggingface_token": r"hf_[A-Za-z0-9]{30,}",
    "npm_token": r"npm_[A-Za-z0-9]{30,}",
    "pypi_token": r"pypi-Ag[\w-]{30,}",
    "sendgrid_key": r"SG\.[\w-]{16,}+\.[\w-]{16,}",
    "telegram_token": r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
    "jwt": r"eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)*",
    "token": r"(?:do[opr]_v1_|shp(?:at|ss|ca)_|dckr_pat_|hv[sb]\.|lin_api_|ntn_|sntry[su]_|glsa_|sbp_|PMAK-|ATATT"
    r"|AGE-SECRET-KEY-)[\w=-]{24,}",
}
_VENDOR_KEY = re.compile(
    r"(?<![\w-])(?=[\w.:-]{15})(?:" + "|".join(f"(?P<{name}>{shape})" for name, shape in _VENDORS.items()) + ")",
    re.ASCII,
)

_PASSWORD_NAMES = either("""
    pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pw|pin(?: code| number)?)|(?<=[_.-])pass
    密[码碼]|口令|暗[号號]|pin ?[码碼]
""")
_KEY_NAMES = either("""
    secret(?:[_ -]?key(?:_base)?)?|token|credentials?|(?<![a-z])(?:auth|key|sig|sk|cookie|sessionid)
    (?:api|app|access|account|private|signing|encryption|master|license|auth)key
    [密秘私金][钥鑰]|令牌|[权權]杖|授[权權][码碼]
""")
_NAME = re.compile(
    rf"(?=[acekmpstl密口暗秘私金令权權授])(?:(?P<password>{_PASSWORD_NAMES})|{_KEY_NAMES})(?![a-z])", re.I | re.A
)
_LINK = re.compile(
    r"""(?P<assigned>(?:\\?["']\]?|\*\*|`)?[ \t]{0,20}(?::\ ?str\ ?=|:=|=>|[:=：＝](?![:=]))(?:\*\*(?=\ ))?[ \t]{0,20})
    |(?P<said>(?:\ (?:for|of|to|on)(?:\ [\w.@'-]{1,40}){1,4}?)?
        \ (?:is|was|(?:(?:is|was|has\ been)\ )?(?:(?:changed|set|reset)\ )?to)(?:\ (?:now|still|just))?(?::\s{0,3}|\ )
      |\ ?(?:[都就也还還]|现在|現在|已经?|已經|默认|預設|统一|統一){0,2}
        (?:是|[为為]|用|(?:改|[换換]|[设設][置定]?|重置|更新)[成为為]了?)[:：]?\s{0,3})
    |[ ]?""",
    re.I | re.A | re.X,
)
_VALUE = re.compile(
    r"""(?:\\?["'`]|[“‘「『])(?P<quoted>(?:[^"'`”’」』\n\\]|\\[^"\n]){1,4096}+)(?:\\?["'`]|[”’」』])|(?P<bare>[!-~]++)"""
)
# Each of these names the place of a secret whatever it looks like.
_PLACES = [
    ("password", re.compile(r"://[^\s:/@]{0,100}+:(?P<value>[^\s/]{1,200})@(?=[\w\[$])")),
    ("password", re.compile(r"(?:mysql|mariadb)\w{0,8} [^\n|;&]{0,200}?(?<= )-p['\"]?(?P<value>[!#-&(-~]++)")),
    ("password", re.compile(r"(?:sshpass|docker login|redis-cli)[^\n|;&]{0,200}? -[pa] ['\"]?(?!\d{2,5}\b)(?P<value>[!#-&(-~]++)")),
    ("password", re.compile(r"curl [^\n|;]{0,300}?(?:-u|--user) ['\"]?[^\s:]{0,100}:(?P<value>[!#-&(-~]++)")),
    ("password", re.compile(r"(?:IDENTIFIED BY|identified by) '(?P<value>[^'\n]{1,200})'")),
    ("webhook", re.compile(r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks|/bot/v2/hook)/(?P<value>[\w/-]{20,})", re.A)),
]  # fmt: skip
_AUTHORIZATION = re.compile(
    r"(?:(?P<header>authorization\W{1,5}(?:bearer|basic|token))|bearer) {1,5}(?P<value>[\w.~+/=-]{6,}+)", re.I | re.A
)

_PLACEHOLDER = re.compile(
    r"""\[REDACTED|\$[{(]|\$[A-Za-z_:]+\Z|(?-i:\$[A-Z_][A-Z_\d]*\Z)|\{[{%]|[{<\[].*[}>\]]\Z|[{<\[][a-z_ -]*\Z|%\w+%|%[s(]
    |[\W_x]*\Z|(?:\w{1,8}[-_])?(?:x{4,}|\*{3,}|\.{3}|…)\Z|(?:your|my|the)[-_\ ][a-z_\ -]+\Z
    |(?:~|\.{0,2})/[\w.-]{1,24}(?:/[\w.-]{1,40})*/?\Z|[a-z]:\\|\w+://|\.env
    |(?:os|process|env|settings|config|self|secrets|vars?|request|args)[.\[]""",
    re.I | re.A | re.X,
)
# A call, a subscript or the name of a variable.
_CODE = re.compile(
    r"[A-Za-z_][\w.]*[(\[<](?:[\"'a-zA-Z_)]|\Z)|[A-Za-z_]+(?:\.[A-Za-z_]+)+\Z|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\Z|[a-z]+(?:_[a-z]+)+\Z"
)
_ORDINARY = re.compile(
    either(r"""
    str|string|text|bytes|int|bool|boolean|any|none|null|nil|undefined|true|false|yes|no|not|on|off|optional
    varchar.*|wrong|right|correct|incorrect|invalid|valid|weak|strong|empty|blank|short|long|fine|ok|okay|good|bad
    safe|secure|insecure|secret|private|public|same|different|unknown|unset|set|here|there|below|above|gone|lost
    mandatory|visible|hidden|random|unique|new|old|stale|sensitive|case-\w+|plain|plaintext|temporary|default
    necessary|simple|easy|hard|in|at|it|this|that|what|me|you|mine|yours|ready|available|known|kept|sent|shown
    bcrypt|scrypt|argon2\w*|pbkdf2\w*|sha-?\d+|md5|aes[\w-]*|rsa[\w-]*|ed25519|base64|utf-?8|oauth2?|[hr]s256
    1password|vault|bitwarden|keepass|keychain|lastpass|\d+-?(?:char|digit|bit|byte)\w*|\d\d?-\d\d|[a-z-]+(?:ed|ing|ly|ble)
    """),
    re.I,
)
_CLAUSE_ENDS = re.compile(r"[ \t]*+(?:[\r\n.,;!)}#&，。；！、）]|\Z|(?:and|but|for|so|if) |-)")
_UNIT = re.compile(r" ?(?:位|[个個次天年]|char|digit|bit|byte|token)")


def clean_text(text: str) -> str:
    """Replace what no database can store, NUL and lone surrogates, with U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def mask_secrets(text: str) -> str:
    """Replace each secret with `[REDACTED:name]`. Masking twice changes nothing more."""
    text = _PRIVATE_KEY.sub(_mark("private_key"), text)
    text = _VENDOR_KEY.sub(lambda key: _mark(str(key.lastgroup)) if _looks_random(key[0]) else key[0], text)
    text = _AUTHORIZATION.sub(lambda m: _mask_value(m, "token") if _looks_random(m["value"]) else m[0], text)
    for name, place in _PLACES:
        text = place.sub(lambda m, name=name: _mask_value(m, name), text)
    return _mask_named_values(text)


def _mark(name: str) -> str:
    return f"[REDACTED:{name}]"


def _mask_value(match: re.Match[str], name: str) -> str:
    if _PLACEHOLDER.match(match["value"]):
        return match[0]
    return (
        match.string[match.start() : match.start("value")]
        + _mark(name)
        + match.string[match.end("value") : match.end()]
    )


def _looks_random(value: str) -> bool:
    return bool(re.search(r"\d|[a-z][A-Z]|[A-Z]{12}|[a-z]{20}", value)) and not _PLACEHOLDER.match(value)


def _mask_named_values(text: str) -> str:
    pieces, done = [], 0
    for name in _NAME.finditer(text):
        if name.start() < done:
            continue
        link = _LINK.match(text, name.end())
        value = link and _VALUE.match(text, link.end(), link.end() + 4100)
        if not link or not value:
            continue
        start, end = value.span(value.lastgroup)
        if value["bare"]:
            end = start + len(re.split(r"&\w+=|;\w+=|[\"'`]", value["bare"])[0].rstrip(".,;:)}"))
        secret = text[start:end]
        if _PLACEHOLDER.match(secret) or _UNIT.match(text, end):
            continue
        if value["bare"] and (_CODE.match(value["bare"]) or _CODE.match(secret) or _ORDINARY.fullmatch(secret)):
            continue
        if name["password"]:
            ok = (
                (len(secret) >= 4
                and _looks_random(secret))
                or (link.lastgroup
                and (value["quoted"] or _CLAUSE_ENDS.match(text, end)))
            )
        else:
            ok = len(secret) >= 12 and _looks_random(secret) and " " not in secret and link.lastgroup
        if ok:
            pieces += [text[done:start], _mark("password" if name["password"] else "secret")]
            done = end
    return "".join([*pieces, text[done:]])
