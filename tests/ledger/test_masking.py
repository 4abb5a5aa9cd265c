import re

import pytest

from ledger.masking import clean_text, mask_secrets

# Keys are put together here so that no scanner takes this file for a leak.
NOISE = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"

# The secret stands between ‹ and ›.
SECRETS = r"""
the password is ‹hunter2›
The password is ‹swordfish›.
my wifi password is "‹correct horse battery›", thanks
the password for the staging db is ‹Tr0ub4dor&3› and the user is bob
I changed the password to ‹S3cret!›
log in with password ‹hunter22›
use ‹hunter2› as the password
Password: ‹letmein›
**Password:** ‹p4ssw0rd›
password for admin: ‹hunter2›
password is ‹Winter(2024)›
passphrase is ‹correct horse battery staple›
服务器密码我改成 ‹Abc123› 了
密码是‹ａｂｃ１２３›
OPENAI_KEY=‹abcdef0123456789abcdef01›
https://‹abc123def456ghi789jkl›@github.com/a/b
my PIN is ‹4821›
密码是 ‹abc123›
密码是‹abc123›，别告诉别人
數據庫密碼：‹xx›
数据库密码改成了 ‹Qw3rty!@#›。
用户名 admin 密码 ‹123456›
密码‹Abc@2024›登录
账号密码是 admin/‹Admin123›
密碼為「‹芝麻開門›」
口令：‹opensesame›
密钥是 ‹9f8e7d6c5b4a›
DB_PASSWORD=‹hunter2›
POSTGRES_PASSWORD=‹postgres›
MYSQL_ROOT_PASSWORD=‹secret›
DB_PASSWORD=‹correct_horse_battery›
SMTP_PASS=‹mailpass›
PGPASSWORD=‹swordfish› psql -h db
export API_KEY="‹9f86d081884c7d659a2feaa0c55ad015›"
JWT_SECRET=‹keyboardcat›
SECRET_KEY = '‹django-insecure-x!7(k2#v$9=q@w›'
aws_secret_access_key = ‹wJalrXUtnFEMI/K7MDENG/bPxRfiCYzzzzzzKEY1›
{"user": "bob", "password": "‹it's me›", "port": 5432}
{\"password\": \"‹hunter2›\"}
{"apiKey":"‹550e8400-e29b-41d4-a716-446655440000›"}
  password: ‹s3cr3t› # prod
config["password"] = "‹hunter›"
connect(user="bob", password="‹hunter›")
define('DB_PASSWORD', '‹hunter2›');
<password>‹hunter›</password>
Server=db;User Id=sa;Password=‹Pa55word›;Encrypt=true
postgres://bob:‹hunter2›@db.internal:5432/app
redis://:‹p@ss:word›@cache:6379
root:‹hunter2›@tcp(db:3306)/app
https://api.example.com/v1?access_token=‹abc123def456›&page=2
mysql -u root -p‹hunter2› app
tool --password ‹swordfish› --verbose
tool --token=‹abc123def456›
sshpass -p '‹my pass›' ssh host
redis-cli -h cache -a ‹hunter2›
curl -s -u bob:‹hunter2› https://example.com
CREATE USER bob IDENTIFIED BY '‹hunter›';
ALTER USER bob WITH PASSWORD '‹hunter›';
Authorization: Bearer ‹abc123.def456›
-H "Authorization: Basic ‹Ym9iOmh1bnRlcjI=›"
X-Api-Key: ‹0123456789abcdef›
Cookie: ‹sessionid=0123456789abcdef; theme=dark›
"""
HARMLESS = r"""
the password is stored in Vault
The password is wrong.
the password is required for login
Password is case-sensitive
the password is at least 12 characters
Password: must be 12 characters or more
Send the password to Alice.
I forgot the password to production.
Reset the password for user42
the password is in 1Password
Never log passwords or tokens
密码至少 12 位
密码是 8 位
密码用 bcrypt 加密
密码用 argon2id
密码是什么？
密码用 LDAP，不要自己存
令牌用 OAuth2.0
密码：8-20 位
密碼存在 Vault 裡
密钥用 KMS 管理
max_tokens=4096
MAX_TOKEN=4096
token: 128000
the token is base64-encoded
eos_token="<|endoftext|>"
password=$DB_PASSWORD
password: ${DB_PASSWORD}
token: {{ token }}
token: ${{ secrets.GITHUB_TOKEN }}
password: <your password>
API_KEY=your-api-key-here
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
password: ********
PASSWORD=
password = os.environ["DB_PASSWORD"]
password = getpass()
self.password = password
login(user, password=db_password)
def login(password: str) -> None:
password: z.string().min(8),
if password == other:
password = models.CharField(max_length=128)
password = input("Password: ") + input("Again: ")
"password": "Password"
"password": "请输入密码"
fields = ["old_password", "new_password1"]
The current password for this user will be lost.</li>
password_min_length=12
PASSWORD_FILE=/run/secrets/db
PWD=/home/bob/app2
private_key: ~/.ssh/id_ed25519
secret: app-tls-v2
postgres://bob:${PASSWORD}@db/app
http://localhost:8080/users/@me
git@github.com:acme/app.git
docker run mysql -p3306:3306
mkdir -p build && ssh -p 2222 host
Use Bearer authentication
Authorization: Bearer $TOKEN
commit 3f786850e387550fdab836ed7e6dc881de23001b
cache key: 550e8400-e29b-41d4-a716-446655440000
sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
pin to 3.11.7
tests pass: 120
sk-learn-pipeline-example-v2
task-1234567890abcdefghij
-----BEGIN PUBLIC KEY-----
"""


@pytest.mark.parametrize("marked", SECRETS.strip().splitlines())
def test_only_the_secret_is_masked(marked):
    masked = mask_secrets(re.sub("[‹›]", "", marked))
    assert re.sub(r"\[REDACTED:\w+\]", "█", masked) == re.sub("‹.*?›", "█", marked)


@pytest.mark.parametrize("text", HARMLESS.strip().splitlines())
def test_harmless_text_is_left_alone(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize(
    ("key", "name"),
    [
        (f"sk-{NOISE}", "api_key"),
        (f"sk-proj-{NOISE}", "api_key"),
        (f"sk-ant-api03-{NOISE}", "anthropic_key"),
        (f"AKIA{NOISE[:16].upper()}", "aws_key"),
        (f"LTAI{NOISE[:20]}", "alibaba_key"),
        (f"ghp_{NOISE}", "github_token"),
        (f"github_pat_{NOISE}", "github_token"),
        (f"glpat-{NOISE}", "gitlab_token"),
        (f"AIza{NOISE}", "google_key"),
        (f"xoxb-123-{NOISE}", "slack_token"),
        (f"sk_live_{NOISE}", "stripe_key"),
        (f"hf_{NOISE}", "huggingface_token"),
        (f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}", "jwt"),
    ],
)
@pytest.mark.parametrize("frame", ["{}", "用这个{}就行", "KEY='{}'.", "Bearer {}", "a\\n{}."])
def test_vendor_keys(key, name, frame):
    assert mask_secrets(frame.format(key)) == frame.format(f"[REDACTED:{name}]")


@pytest.mark.parametrize(
    "key",
    [
        f"{PEM}\n{NOISE}\nabc=\n{PEM.replace('BEGIN', 'END')}",
        f"{PEM}\\n{NOISE}\\n{PEM.replace('BEGIN', 'END')}",
        f"{PEM}\r\nProc-Type: 4,ENCRYPTED\r\n\r\n{NOISE}\r\n{NOISE}\r\nabc",
        f"{PEM} {NOISE} {NOISE}",
    ],
)
def test_private_keys_whole_or_cut_off(key):
    assert mask_secrets(f"Here:\n{key}\n\nWhy does it fail?") == "Here:\n[REDACTED:private_key]\n\nWhy does it fail?"


def test_a_value_on_the_next_line():
    assert mask_secrets("密码：\nabc123\n") == "密码：\n[REDACTED:password]\n"
    assert (
        mask_secrets("- name: DB_PASSWORD\n  value: hunter\n") == "- name: DB_PASSWORD\n  value: [REDACTED:password]\n"
    )
    assert mask_secrets("password:\n  sha256: true") == "password:\n  sha256: true"


def test_a_long_secret_is_masked_whole():
    assert mask_secrets(f"token={NOISE * 500} ok") == "token=[REDACTED:secret] ok"


def test_clean_text_replaces_only_what_cannot_be_stored():
    assert clean_text("a\x00b\ud83dc 😀\r\n\u200bＡ") == "a\ufffdb\ufffdc 😀\r\n\u200bＡ"
