import pytest

from ledger.opt_out import asks_not_to_remember

ASKS = """
don't remember this
Don’t remember this: I'm interviewing elsewhere
Please do not remember this message.
I hate the new logo, but don't remember that
Can you not remember this?
Don't remember this I just need to vent
You don't need to remember this.
I don't want you to remember any of this
I'd rather you didn't remember that
off the record, the launch will slip
This is off-the-record
Don't save this to memory
don't store this in your memory please
Don't save this, it's a rant
keep this out of your memory
no need to remember this one
Forget I said that
这条别记
这条别记，我只是吐槽
这条别记我只是吐槽一下
不要記住
別記住這句話
这个不用记
下面的话不要记下来：我想换工作
不要写进记忆
别把这个记下来
这段对话不要保存
这条不要记录
当我没说
ok don't remember this
don't put this in memory
我刚才说的不用记
千万别记
"""
DOES_NOT_ASK = """
I don't remember this function
I don't remember this.
I really don't remember that
Don't remember this function's name, what was it?
You don't remember this?
Why don't you remember this?
don't save this file
Don't keep this in memory, stream it from disk
Don't store it in memory
Don't record this metric
Remember this: use pnpm
Don't forget this
Take the id off the record and hash it
别记错了
登录状态不要记住
cookie 不要记住
不要记录日志
不要记住密码
登录页不用记住用户名
我不记得了
别忘记
这个文件不要保存
分别记下来
性别记录在表里
不要寫進記憶體
你不用记住每个参数
"""


@pytest.mark.parametrize("text", ASKS.strip().splitlines())
def test_asks(text):
    assert asks_not_to_remember(text)


@pytest.mark.parametrize("text", DOES_NOT_ASK.strip().splitlines())
def test_does_not_ask(text):
    assert not asks_not_to_remember(text)
