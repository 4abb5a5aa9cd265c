from datetime import date, datetime

import pytest

from review.expiry import find_expiry

# A Wednesday for the speaker, while it is still Tuesday in UTC.
SAID_AT = datetime.fromisoformat("2026-03-11T00:30+08:00")

LIMITED = """
2026-03-12 从今天到明天结束都不要发版
2026-03-13 until Friday
2026-03-13 Use the staging key until 5pm on Friday.
2026-03-16 No deploys till Monday
2026-03-20 freeze main until next Friday
2026-03-12 Don't merge before Friday
2026-03-31 through March 31
2026-04-02 I'm away until the 2nd of April
2027-01-15 hold releases until Jan 15th
2026-03-20 no deploys until the 20th
2026-04-05 code freeze from April 1 to April 5
2026-03-31 no refactors until 3/31
2027-03-01 until 2027-03-01
2026-03-25 for the next two weeks
2026-03-18 for the next week, ask Dana
2026-03-13 for the next 48 hours
2026-03-25 No deploys for two weeks
2026-03-15 this week
2026-03-15 I'm on call this week
2026-03-22 I'm out next week
2026-03-15 no releases until next week
2026-03-31 until the end of the month
2026-03-31 for the rest of the quarter
2026-06-30 until the end of Q2
2026-05-31 stay on Node 20 until June
2026-06-30 stay on Node 20 through June
2026-12-31 until the end of the year
2026-03-11 don't push today
2026-03-11 until end of day
2026-03-31 Send a report every Friday until March 31
2026-03-31 月底之前都不要改表结构
2026-03-13 周五之前别合并
2026-03-18 下週三之前不要發版
2026-03-15 这周先用测试库
2026-03-31 本月不接新需求
2026-12-31 年底前不升级
2026-04-30 四月底之前都用旧接口
2026-03-20 3 月 20 日之前不要动生产库
2026-03-20 20 号之前不要发版
2026-04-05 下个月5号之前别发版
2027-03-01 有效期到 2027 年 3 月 1 日
2026-03-25 接下来两周都别发版
2026-03-14 三天内不要重启
2026-04-11 未来一个月由小王值班
2026-03-11 今天先别提交
2026-03-13 封版到周五
2026-03-13 到后天为止都用备用线路
2026-03-15 周末之前不要发版
"""
UNLIMITED = """
every Friday
Never deploy on Fridays
Support runs Monday through Friday
Always send the report before Friday
每月 5 号之前交报表
每月 5 号之前都不要关账
每周五之前不要合并
周一到周五都要写日报
until the audit is done
审计结束之前不要删日志
The launch is on March 31
We moved the launch to March 31
发布推迟到周五
3 月 5 日上线了新版
Finish the slides before Friday
We used yarn until March
We chose Postgres this week
From today, don't use yarn
Starting next week, no more Jira
从今天起不要用 yarn
今天决定了，不用 yarn
从下周开始都用 bun
Today's build is not green
Keep logs for 30 days
Don't deploy for two days after a migration
日志保留 30 天
三天内回复客户
周末不要发版
月底不要发版
Don't support browsers before 2020
Don't touch records before March 1
3 月 20 日之前的订单不要改
No meetings before 10 on Monday
明天上线，不要用 yarn
Today we use pnpm, not npm
until February 30
until 9999-99-99
for the next 99999999999 years
Use Python 3.11 until further notice
go through 3/4 of the rows
wait until the 2nd retry
The calendar shows bookings for the next 30 days
Use pnpm
"""


@pytest.mark.parametrize("row", LIMITED.strip().splitlines())
def test_last_day(row):
    day, text = row.split(" ", 1)
    assert find_expiry(text, SAID_AT) == date.fromisoformat(day)


@pytest.mark.parametrize("text", UNLIMITED.strip().splitlines())
def test_no_expiry(text):
    assert find_expiry(text, SAID_AT) is None
