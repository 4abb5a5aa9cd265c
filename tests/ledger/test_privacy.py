import pytest

from ledger.privacy import is_private, private_spans

PRIVATE = """
My birthday is March 3
I was born on 4 July 1988
User's date of birth is 1990-02-11
Sam's birthday is on the 14th
I turn 40 next Tuesday
我的生日是三月五号
我是1992年8月出生的
用户生日是 5 月 2 日
我媽的生日快到了
I'm a woman
I am non-binary
my pronouns are they/them
I use she/they pronouns
农历三月初八生的
我下个月要做膝盖手术
I have Raynaud's
我是女生
本人男
I have type 2 diabetes
I'm allergic to peanuts
Allergic to shellfish
The user has ADHD and prefers short answers
I've been on sertraline since May
I take 20mg of citalopram every morning
I see my therapist on Thursdays
No meetings on Tuesday mornings because of my dialysis
I'm colorblind so never use red and green in the dashboard
I'm red-green colour blind
I'm 14 weeks pregnant
My son has autism
my dad was diagnosed with Parkinson's
Priya is on maternity leave
Tom has cancer
I use a wheelchair
I'm deaf
I get migraines from bright pages
I'm recovering from knee surgery
I have a doctor's appointment at 3
I struggle with anxiety
I broke my wrist last week
Chemo is on Thursdays
I've got plantar fasciitis
my blood pressure is up again
我有糖尿病
我对花生过敏
对青霉素过敏
用户患有高血压
我最近在吃抗抑郁药
我每週三要去洗腎
我懷孕了
我妈住院了
老王下周做手术
我有 ADHD
我是色弱所以页面别用红绿
我腰不好
我儿子确诊了哮喘
我有桥本氏病
我每天都要吃药
我在看心理医生
My wife works nights
I'm getting divorced
I'm gay
I'm dating someone from the design team
we broke up last month
I'm married
I'm recently married
I'm a trans woman
my partner and I are moving in together
我老婆叫小雨
我跟女朋友分手了
我正在办离婚
我下个月结婚
我單身
My number is 415-555-0132
call me on +44 7700 900123
(212) 555-0198
13912345678
有事打 139 1234 5678
我的手機是 0912-345-678
jane.doe@gmail.com
My personal email is kit@example.org
发到 lin_wz@163.com
I live at 12 Elm Street
Send it to 221B Baker Street
我家住在朝阳区幸福路 18 号
寄到文三路 100 号 3 栋 2 单元
110101199003071234
身分證 A123456789
SSN 078-05-1120
my passport number is X1234567
6222 0212 3456 7890
card 4539578763621486
[private] I am interviewing elsewhere
[private:pay] 80k
We are being acquired. Keep this confidential.
between you and me, the launch will slip
这事你要保密，我准备跳槽
別告訴別人，我要離職了
I use a screen reader
We're expecting in April
My mother is in hospice
I'm turning 30 on Monday
我心脏装了支架
我農曆八月十五生日
加我微信 abc_123
"""
PUBLIC = """
我们做骨科手术导航软件
农历正月初一生效
Add a birthday column to the users table
The birthday field is optional
Store the user's date of birth as ISO 8601
Send customers a birthday coupon
gender is an enum with three values
用户生日字段用 date 类型
性别字段不能为空
The health check endpoint is /healthz
健康检查接口是 /health
We build software for diabetes clinics
I'm building a diabetes app
I have a cancer dataset with 40k rows
My diabetes tracker is written in Swift
Patients with hypertension get a red badge
Insulin doses are always in units
Use a colorblind-safe palette
Allergy warnings must be shown on the menu
I work on cancer research
I'm a doctor
I'm a therapist
I am a cardiologist
这个项目是糖尿病随访系统
我在做一个抑郁症筛查小程序
患者的过敏史必须标红
我们医院的住院系统用 Oracle
我是肿瘤科医生
离婚案件的文书一律用仿宋
我先生成一份报告
我的毛病是爱写长函数
这个对象不能为空
我的手机端页面有问题
git clone git@github.com:acme/app.git
Write to support@acme.com
Alerts go to oncall@acme.io
ssh deploy@prod.acme.com
install react@18.2.0 and use logo@2x.png
The server is 192.168.100.200:8080
version 10.15.7 on port 5432
timestamp 1735689600000
订单号 13912345678
测试手机号用 13800138000
Use the test card 4242 4242 4242 4242
Our office is at 500 Market Street
客服电话 400-820-8820
commit a1234567890abcdef
550e8400-e29b-41d4-a716-446655440000
Make this method private
keep it private to the module
The repo is private
签了保密协议才能看
I'm sick of flaky tests
I disabled the cache
I have disabled telemetry
I'm not married to this design
we broke up the monolith
I'm single-threading this
run brew doctor
I diagnosed the bug
my stroke width is 2
The parent process kills its child
My business partner handles billing
I live in the terminal
2 weeks down the road
Use pnpm here
部分手机不兼容
超过敏感阈值就告警
其中风险最大的是支付
产生病毒告警
物流产品线
糖尿病随访间隔默认 3 个月
我的病人列表要按床号排序
病假申请要主管审批
Rename the diabetes branch
This is private, so the subclass can't call it
My account number field is too short
error code 404-123-4567
"""


@pytest.mark.parametrize("text", PRIVATE.strip().splitlines())
def test_private(text):
    assert is_private(text)


@pytest.mark.parametrize("text", PUBLIC.strip().splitlines())
def test_not_private(text):
    assert private_spans(text) == []


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("I have ADHD, so keep answers short.", ["I have ADHD"]),
        ("😀 回答短一点，我有偏頭痛。用 uv。", ["我有偏頭痛"]),
        (
            "I live at 12 Elm St., Springfield, IL 62704, so use CST.",
            ["I live at 12 Elm St.", "Springfield", "IL 62704"],
        ),
        ("I was born on March 3, 1990. Use tabs.", ["I was born on March 3", "1990"]),
        ("Use tabs. [private] I resign in May. It is settled.", ["[private] I resign in May. It is settled."]),
        ("I resign in May. [private]", ["I resign in May. [private]"]),
        ("I resign in May. Keep this between us.", ["I resign in May. Keep this between us."]),
    ],
)
def test_spans_cover_the_private_clauses(text, clauses):
    assert [text[start:end] for start, end in private_spans(text)] == clauses
