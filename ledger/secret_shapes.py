"""Secrets that can be told by their own shape or by the syntax around them."""

import re

PRIVATE_KEY = re.compile(
    r"""-----BEGIN[A-Z0-9 ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
    (?:(?:(?!-----).)*+-----END[A-Z0-9 ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
      # The end was cut off: take the headers and whatever still reads as base64.
      |(?:(?:[\s>]|\\[rn])*+(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+|[A-Za-z0-9+/=]{16,}+|M[IH][\w+/]++))++
       (?:(?:\r?\n|\\n)[A-Za-z0-9+/=]++(?![^\r\n".…]))?)""",
    re.VERBOSE | re.DOTALL,
)

_VENDORS = {
    "anthropic_key": r"sk-ant-[\w-]{16,}",
    "api_key": r"sk-[\w-]{16,}|(?:gsk_|xai-|pplx-|r8_|nvapi-|tvly-|pcsk_|lsv2_|sk_(?!live|test))[\w-]{28,}"
    r"|[\da-f]{32}\.[A-Za-z\d]{16}\b",
    "aws_key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}",
    "alibaba_key": r"LTAI[A-Za-z0-9]{12,}",
    "tencent_key": r"AKID[A-Za-z0-9]{28,}",
    "volcengine_key": r"AKLT[\w-]{28,}",
    "github_token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
    "gitlab_token": r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}",
    "google_key": r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
    "slack_token": r"(?:xox[abceprs]|xapp)-[\w-]{10,}",
    "stripe_key": r"[sr]k_(?:live|test)_\w{10,}|whsec_\w{20,}",
    "huggingface_token": r"hf_[A-Za-z0-9]{30,}",
    "npm_token": r"npm_[A-Za-z0-9]{30,}",
    "pypi_token": r"pypi-Ag[\w-]{30,}",
    "sendgrid_key": r"SG\.[\w-]{16,}+\.[\w-]{16,}",
    "telegram_token": r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
    "jwt": r"eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++)*",
    "token": r"(?:do[opr]_v1_|shp(?:at|ss|ca)_|dckr_pat_|hv[sb]\.|lin_api_|ntn_|sntry[su]_|glsa_|sbp_|PMAK-|ATATT"
    r"|AGE-SECRET-KEY-)[\w=-]{24,}",
}
# A key may follow an escaped line break, as it does in pasted JSON.
VENDOR_KEY = re.compile(
    r"(?:\b(?<!-)|(?<=\\n))(?=[\w.:-]{15})(?:{})".replace(
        "{}", "|".join(f"(?P<{name}>{shape})" for name, shape in _VENDORS.items())
    ),
    re.ASCII,
)

AUTHORIZATION = re.compile(
    r"(?:[Aa]uthorization\W{1,5}(?i:basic|token|bot)|Bearer|bearer|BEARER|Basic(?= [A-Za-z\d+/]{10,200}=))"
    r" {1,5}(?P<value>[\w.~+/=-]{6,}+)",
    re.ASCII,
)

_ARGUMENT = r"""(?P<quote>['"])?(?P<value>(?(quote)[^'"\n]{1,200}|[!#-&(-_a-~]++))"""
# Whatever stands in one of these places is a secret.
PLACES = [
    (name, re.compile(place, re.ASCII))
    for name, place in [
        ("password", r"://[^\s:/@\[]{0,100}+:(?!\d{1,5}[?#\"',])(?P<value>[!-.0-~]{1,200})@(?=[\w\[${<])"),
        ("password", r":(?<!REDACTED:)(?P<value>[!-9;-~]{1,100})@tcp\("),
        ("password", rf"m(?:ysql|ariadb)\w{{0,8}}(?: [^\s|;&]{{1,80}}+){{0,10}}? -p(?!\d+:\d"
        rf"|ort\b|assword\b){_ARGUMENT}"),
        ("password", rf"sshpass -p ?{_ARGUMENT}"),
        ("password", rf"docker login(?: [^\s|;&]{{1,80}}+){{0,10}}? -p {_ARGUMENT}"),
        ("password", rf"redis-cli(?: [^\s|;&]{{1,80}}+){{0,10}}? -a {_ARGUMENT}"),
        ("password", rf"curl(?: [^\s|;]{{1,200}}+){{0,12}}? (?:-u|--user) ['\"]?[^\s:]{{0,100}}+:{_ARGUMENT}"),
        ("password", r"(?:IDENTIFIED(?: WITH \w{1,40})? BY|identified by"
        r"|(?:WITH|LOGIN|ENCRYPTED) PASSWORD) '(?P<value>[^'\n]{1,200})'"),
        ("password", r"<[Pp]assword>(?P<value>[^<\n]{1,200})</"),
        ("password", r"(?:账号|[帳賬帐]號"
        r"|用[户戶]名)[/和、]?密[码碼][是为為:： ]{1,3}[\w.@-]{1,60} ?/ ?(?P<value>[!-~]++)"),
        ("password", r"cred(?:ential)?s(?: are|:) [\w.@-]{1,60}(?::| ?/ ?)(?P<value>(?=[!-~]{0,40}\d)[!-~]++)"),
        ("password", r"assphrase(?: is|:) (?P<value>(?:(?!\w+ed\b|that|with|from|your)[a-z]{4,12}\b ?){4,24}(?<! ))"),
        ("token", r"https?://(?P<value>(?=[A-Za-z]{0,40}\d)[A-Za-z\d]{20,200}+)@"),
        ("token", r"Cookie: (?P<value>[\w.-]{1,60}=[!#-&(-:<-~]{12,}+(?:; [\w.-]{1,60}=[!#-&(-:<-~]++)*+)"),
        ("webhook", r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks|/bot/v2/hook)/(?P<value>[\w/-]{20,})"),
        ("webhook", r"webhook/send\?key=(?P<value>[\w-]{20,})"),
    ]
]  # fmt: skip
