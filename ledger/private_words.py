"""The vocabulary of private matters, as patterns over flattened text."""

from ledger.words import compile_phrases, either

# People

_PARTNER = either("""
    wife|husband|spouse|(?:girl|boy)friend|fianc[eé]e?|lover|mistress|significant other|ex(?![\\w-])
    ex-(?:wife|husband|partner|(?:girl|boy)friend)
""")
_NEAR = either(f"""
    {_PARTNER}|partner|mum|mom|mother|dad|father|parents?|son|daughter|kids?|child|children|baby|toddler|brother|sister
    grand(?:ma|pa|mother|father)|aunt|uncle|cousin|niece|nephew|friend|roommate|boss|manager|colleague|co-?worker
    teammate|co-?founder
""")
_ZH_PARTNER = (
    "(?:老婆|老公|妻子|丈夫|太太|媳妇|爱人|[男女]朋友|[男女]友|未婚[夫妻]|伴侣|另一半|前妻|前夫|前[男女]友|情人(?!节))"
)
_ZH_NEAR = either(f"""
    {_ZH_PARTNER}|妈妈?|爸爸?|母亲|父亲|父母|儿子|女儿|孩子|小孩|宝宝|娃|哥哥?|姐姐?|弟弟?|妹妹?|爷爷|奶奶|外[公婆]
    婆婆|公公|岳[父母]|家人|朋友|室友|同事|老板
""")
# A summary calls the speaker "the user", and then starts with it; anywhere else a user belongs to a product.
_PERSON = rf"(?:i|my|me|he|she|his|her|(?:my|our) {_NEAR}|(?:^|(?<=^the ))user)"
_ZH_PERSON = rf"(?:(?:我|(?<![其吉])他|她)(?![们司方国行院])|本人|^用户|{_ZH_NEAR})"
PERSON = compile_phrases(_PERSON, _ZH_PERSON)

# Health

# These tell of somebody's health or love life, unless the talk is of work.
_CONDITION = either(r"""
    (?:pre-?)?diabet(?:es|ic)|cancer|tumou?r|leuk[ae]+mia|lymphoma|melanoma|asthma(?:tic)?|epilep(?:sy|tic)|seizures?
    migraines?|hypertension|(?:high|low) (?:blood (?:pressure|sugar)|cholesterol)|arrhythmia|afib|an[ae]+mi[ac]|copd
    (?:heart|kidney|liver|lung|thyroid|skin|autoimmune|chronic|medical) (?:disease|condition|failure|attack|illness)
    \w{3,12}itis|osteoporosis|gout|lupus|fibromyalgia|multiple sclerosis|crohn'?s|ibs|co?eliac|ulcers?
    parkinson'?s(?! law)|alzheimer'?s|dementia|hiv|herpes|tuberculosis|pneumonia|long covid
    eczema|psoriasis|shingles|hyp(?:o|er)thyroid\w*|hashimoto'?s|endometriosis|pcos|(?:peri)?menopaus\w+|kidney stones?
    chronic (?:pain|fatigue)|back pain|sciatica|scoliosis|(?:herniated|slipped) dis[ck]|carpal tunnel
    concussion|tinnitus|vertigo|glaucoma|cataracts?|insomnia|sleep apno?ea|narcolepsy|cerebral palsy|tourette'?s
    adhd|autis(?:m|tic)|asperger'?s|neurodivergent|dyslexi[ac]|dyspraxi[ac]|dyscalculia|ocd|ptsd|bipolar|schizo\w+
    (?:clinical|postpartum|postnatal) depression|(?:anxiety|eating|panic|personality) (?:disorder|attacks?)
    anorexi[ac]|bulimi[ac]|suicidal|self-harm|alcoholi(?:sm|c(?! (?:drink|beverage)))
    aa meetings?|(?:years?|months?) sober
    colou?r[ -]?blind(?:ness)?|(?:deuter|prot|trit)an(?:opia|omaly)|hard of hearing|hearing (?:aids?|loss)|low vision
    (?:visually|hearing)[ -]impaired|legally blind|wheelchair|amputee|pacemaker|immunocompromi[sz]ed
    allerg(?:y|ies|ic(?! to (?:orms?|boilerplate|jargon|meetings|buzzwords)))
    anaphyla\w+|(?:lactose|gluten)[ -]intoleran\w+|hay fever
    pregnan(?:t|cy)|miscarri\w+|abortion|ivf|infertil\w+|fertility treatments?|breastfeeding|morning sickness|trimester
    (?:sick|medical|maternity|paternity) leave|off sick|hospitali[sz]ed
    in (?:the )?(?:hospital|icu|rehab|remission|therapy)
    chemo(?:therapy)?|radiotherapy|dialysis|biopsy|colonoscopy
    \w{3,12}ectomy|(?:hip|knee|eye|heart) (?:replacement|op)|physio(?:therapy)?
    (?:having|had|has|after|from|for) (?:\w+ )?surgery|psychotherapy|psychiatrist|therapist|tested positive
    (?:doctor'?s?|dentist|dental|medical|hospital|therapy) (?:appointment|session)s?
    (?:raynaud|m[eé]ni[eè]re|sj[oö]gren|addison|cushing|huntington|hodgkin)'?s|stoma
    heart murmur|ehlers-danlos|hospice|postpartum|wisdom teeth|root canal|a1c|quit (?:drinking|smoking)
    [a-z]{2,9}(?:azepam|oxetine|pril|sartan|olol|cillin|mycin|prazole|triptan|glutide|[iu]mab)|keppra|lamotrigine
    insulin|metformin|ozempic|wegovy|statins?|warfarin|lisinopril|levothyroxine|prednisone|epi-?pen|inhaler|hrt
    antidepressants?|ssris?|sertraline|zoloft|prozac|fluoxetine|lexapro|escitalopram|wellbutrin|bupropion|xanax
    adderall|ritalin|vyvanse|concerta|methadone|blood thinners?|beta[ -]blockers?|sleeping pills?|birth control
    divorc(?:e|ed|ing)(?! (?:\w+ )?from (?:the|reality))|widow(?:ed|er)|custody (?:battle|hearing)
    (?:couples?|marriage) (?:therapy|counsell?ing)|(?:having|had) an affair|cheat(?:ed|ing) on (?:me|him|her)
""")
_ZH_CONDITION = either("""
    糖尿病|(?<![提降])[高低]血[压糖脂]|血[压糖脂][偏有点很太]{0,2}[高低]|心脏病|冠心病
    心律不齐|心梗|脑梗|(?<![其集命选高])中风(?!险)|癌|肿瘤|白血病|哮喘|气喘|癫痫
    偏头痛|痛风|尿酸[偏]?高|关节炎|风湿|红斑狼疮|甲[亢减]|甲状腺|[乙丙]肝
    脂肪肝|[肝肺肾胃肠鼻咽]炎|[胃肾肝]病|胃溃疡|[肾胆]结石|肺结核
    艾滋|爱滋|梅毒|湿疹|银屑病|荨麻疹|贫血|痔疮|[颈腰]椎病|椎间盘|腰突|腱鞘炎
    肩周炎|骨折|耳鸣|青光眼|白内障|干眼症|帕金森|阿[尔兹]\\w?海默
    痴呆|失智|慢性病|多囊|痛经|更年期|生理期|月经|[抑忧躁]郁|焦虑症
    强迫症|恐慌症|惊恐发作|双相|精神分裂|思觉失调|自闭症|孤独症
    [多过]动症|注意力缺陷|[阅读写]{2}障碍|厌食症|暴食症|失眠|自残|轻生
    酗酒|戒[酒毒]|色[盲弱]|弱视|高度近视|[听视]障|失明|耳聋
    听力(?:不好|障碍|受损|下降)|助听器|轮椅|残疾|残障|身心障碍|(?<![超通经跳不绕越])过敏(?![感捷])|不耐受|乳糜泻
    怀孕|有孕|孕期|备孕|孕[早中晚]期|预产期|产检|(?<![物主])流产(?![品生])|堕胎|试管婴儿|不孕|哺乳期
    坐月子|[产病]假|(?<![产发])生病(?![毒变])|(?<![挡记])住院|(?<![支退导])出院
    [化放]疗|透析|洗肾|(?:做|动)[了过]?个?(?:(?![个的])[\u3400-\u9fff]){0,3}手术(?!室)|开刀|复诊|回诊|看病|看医生|心理(?:咨询|咨商|治疗|医生)|精神科|身心科
    康复治疗|心脏支架|[起长出]了?疹子|褪黑素|戒烟|摔[断伤]|扭伤|拔牙|[左右]耳(?:听不|失聪)
    胰岛素|二甲双胍|优甲乐|舍曲林|氟西汀|百忧解|专注达|华法林|他汀|(?:降压|降糖|安眠|避孕|止痛)药
    离婚|离异|丧偶|(?<![部充])分居(?![中然])|(?<![找画输导])出轨(?![迹道])|外遇|婚外情
    失恋|(?<![部区])分手(?![动机工续册])|相亲(?!相)|谈恋爱|暗恋|出柜
""")
CONDITION = compile_phrases(_CONDITION, _ZH_CONDITION)

# These have everyday senses too, so they count only when said of a person.
_AILMENT = either(r"""
    sick(?! (?:of|idea))|ill|unwell|illness|disease|disorder(?! in)|syndrome|diagnosis|symptoms|infection|injur(?:y|ed)
    depress(?:ion|ed)|anxiety|burnout|mental health|addiction|sober
    rehab|covid|flu|fever|stroke(?![ -](?:width|colou?r))
    rsi|disabilit(?:y|ies)|(?<='m )disabled|(?<= am )disabled|deaf|blind(?! (?:spot|to))|stutter|stammer|(?<=have )ms
    (?<=get )headaches|(?<=on the )spectrum|transitioning(?! (?:to|from|the|our|this|it))
    therapy|counsell?(?:ing|or)|surgery|transplant|hospital|doctor|gp|\w{3,12}ologist|psychologist|midwife|mri
    medications?|meds|medicine|pills?|prescriptions?|antibiotics|painkillers|lithium|\d+ ?mg
    blood (?:pressure|sugar|type|tests?)|cholesterol|bad (?:back|knee|hip)|(?:knee|wrist|neck|chest|joint|shoulder) pain
    (?:back|knee|wrist|neck|shoulder|hip)s? (?:is killing|hurts?|aches?|is acting up)|eyesight|screen reader
    (?<=an )operation(?= (?:next|on my|tomorrow|last))|(?:can't|cannot) (?:eat|drink|hear well|see well)
    broken? (?:my |his |her )?(?:arm|leg|wrist|ankle|hip|ribs?)|expecting (?:a baby|twins|(?:our|my) \w+ (?:baby|child))
""")
_ZH_BODY = "(?:[腰胃腿肝肾肺牙背]|膝盖|心脏|眼睛|[视听]力|耳朵|身体|颈椎|手腕|肩膀|睡眠)"
_ZH_AILMENT = either(rf"""
    (?![毛弊通语])[\u3400-\u9fff]{{0,5}}?(?<![毛弊通语延诟])[病症](?![毒例历结下人房区床])|发烧|感冒|桥本
    新冠|阳了|焦虑|受伤|手术|医院(?![信的里]|工作|上班)|体检|结节|囊肿|息肉
    [吃服停][\u3400-\u9fff]{{0,4}}药|血[压糖脂型]|不能吃|社恐
    {_ZH_BODY}(?:一直|有点|很)?(?:不太?好|不舒服|[疼痛差]|做过|装了|有问题)
""")
_LINK = either(r"""
    am|is|are|was|been|be|have|has|had|having|got|get|gets|take|takes|taking|took|on|in|at|to|with|from|for|of|off|need
    suffer\w*|struggl\w+|liv(?:e|es|ing)|deal\w*|recover\w+|diagnosed|treated|prescribed|manag\w+|start\w*|developed
    see|sees|seeing|go|goes|going|through|feel\w*|use|uses|wear|wears|carry|a|an|the|my|some|also|still|just|now|\w+ly
    severe|mild|bad|chronic|very|quite|bit|new|daily|weekly|type|stage|\d+|one|two|\w+ (?:weeks|months)|red[ -/]green
    breast|lung|skin|social|knee|back|heart|eye|peanut|nut|food|shellfish
""")
_ZH_LINK = either("""
    [的有是得患了在对要去做也还都就刚才会很被家]|自己|最近|现在|目前|一直
    已经|正在|每天|每周.?|长期|经常|从小|天生|有点|确诊|查出来?
    [今明昨去][天年]|[上下这本]个?[周月].?|周.|需要|服用|[吃打看坐戴]|严重|[轻中重]度|慢性|[一二12]型|红绿
""")

# Work

_PRODUCT = either(r"""
    apps?|apis?|software|platform|product|project|startup|module|service|feature|dashboard|website|portal|pipeline
    data(?:sets?|bases?)?|tables?|columns?|fields?|schema|forms?|records?|registry|models?|classifier|detection|tracker
    screening|prediction|calculator|endpoints?|enum|labels?|tags?|codes?|filters?|templates?|pages?|picker|validation
    research|study|studies|trials?|cohort|papers?|articles?|essay|thesis|course|lesson|chapter|campaign|charity
    patients?|clinics?|ward|clients?|customers?|cases?|policy|policies|safe|friendly|accessible|palettes?|warnings?
    branch|dropdown|codebase|scripts?|requests?|approval|entitlement
""")
_ZH_PRODUCT = either("""
    系统|软[件体]|平台|产品|项目|专案|模[块组型板]|服务|功能|页面|网站|应用
    小程序|数据|资料[库集表]|字段|栏位|表[单格]|接口|标签|编码|记录
    筛查|识别|检测|预测|算法|研究|试验|论文|文章|科普|课程|文案|患者|病人
    病[例历]|科室|客户|顾客|案件|政策|制度|流程|友好|提示|校验
    申请|审批|费用|结算|排班|阈值|随访|默认|列表
""")
WORK = compile_phrases(
    rf"""
    {_PRODUCT}|(?<!^)(?<!^the )users?|people|students|employees|guests|readers|characters?|novel|story|menu|icd|fhir
    medical|clinical|nurse|pharmacist|speciali[sz]\w+|work(?:s|ing)? (?:on|as|in|with)|build(?:ing)?|dos(?:es|ing)
    terms?|translate|abbreviate|spell|i(?:'m| am) an? (?:\w+ )?(?:therapist|psychiatrist|physio)
    """,
    f"{_ZH_PRODUCT}|(?<!^)用户|使用者|员工|学生|读者|角色|主角|小说|剧本|菜单|医疗"
    f"|科医[生师]|临床|护士|药师|开发|剂量|术语|翻译|过敏[原源]|人群|诊断标准",
)
RULE = compile_phrases("always|never|must|should|use|write|show|list", "一律|统一|必须|应该|都要|[要需]?标[注明]|写成")

_NO_JOB = r"(?<!'m a )(?<! am a )(?<! is a )(?<!'m an )(?<! am an )"
_NO_PRODUCT = rf"(?![\w-]| (?:\w+ )?{_PRODUCT}\b)"
_ZH_NO_PRODUCT = rf"(?!(?:(?![所因请别不要])[\u3400-\u9fff]){{0,3}}{_ZH_PRODUCT}|科| ?app)"

# What is private wherever it stands

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = rf"(?:on |in )?(?:the )?(?:\d\w*|{_MONTH}\b|today|tomorrow|next)"
_IDENTITY = either("""
    woman|man|female|male|girl|guy|non-?binary|trans(?:gender)?|cis(?:gender)?|genderfluid|intersex
    gay|lesbian|bi(?:sexual)?|queer|asexual|pansexual|polyamorous
""")
_ZH_IDENTITY = "(?:[男女](?:[生性人的]|孩子?|程序员|工程师)|跨性别|非二元|[同双无]性恋|同志|拉拉| ?gay)"
_AGE = r"(?:\d+[ -]years?[ -]old )"
_ATTACHED = either(r"""
    married(?! to (?:the|this|that|any|it))|engaged(?! (?:in|with|by|as|an?|the)\b)
    dating|seeing someone|in a relationship
""")
_ZH_CONTACT = "(?:手机号|电话号|身[份分]证|护照号|银行卡|信用卡号|卡号|社保号|住址|家庭地址|微信号|家的?地址)"
_CONTACT = either(r"""
    (?:phone|mobile|cell|whatsapp|passport|licen[sc]e|id|card|account|insurance) (?:number|no)|ssn|social security|iban
    (?:phone|mobile|cell|number|whatsapp|passport|national id|account|(?:credit|debit) card)(?: is|:) \W?\w{0,2}\d\d
    (?:home|mailing|postal|street) address|address(?: is|:) \d+\w? [a-z]
    (?:wechat(?: id)?|(?:telegram|signal|line) (?:id|handle))(?: is|:) @?\w
    (?:personal|private) (?:e-?mail|phone|number|cell|mobile)
""")

# In each language: health, relationships, gender, birthday, then contact details.
PERSONAL = compile_phrases(
    rf"""
    {_PERSON}(?:'s|'m|'ve)? (?:{_LINK} ){{0,5}}{_NO_JOB}(?:{_CONDITION}|{_AILMENT}){_NO_PRODUCT}
    (?<!patients )(?<!users )(?<!people )diagnosed with(?! (?:the|a profiler))|suffers from (?:\w+ )?{_AILMENT}
    (?:my|his|her|user's) (?:\w+ )?{_PARTNER}|\w+'s {_PARTNER}
    (?:my|user's) partner(?! (?:at|in|on|firm|team|company|org\w*)\b){_NO_PRODUCT}
    (?:i|he|she|we|user)(?:'m|'re|'s| am| is| are| was| got| just got)(?: getting| now| \w+ly)? {_ATTACHED}
    (?:i'm|i am|user is) (?:single|separated)(?![\w-])
    (?:i|we) (?:just )?(?:broke|split) up(?! (?:the|this|that|our|an?|into)\b)
    \w+ and i are (?:separating|dating|engaged|married|getting married)
    (?:i'm|i am|we're|we are) (?:due|expecting) in {_MONTH}
    (?:my|our) (?:anniversary with|wedding|marriage|honeymoon|break-?up|sex life|love life){_NO_PRODUCT}
    (?:i'm|i am|(?:user|he|she) is|(?:identif\w+|came out) as|^as) (?:an? )?{_AGE}?{_IDENTITY}(?![\w-]| of\b)
    (?:my|user's) (?:gender|pronouns|sexual orientation|sexuality){_NO_PRODUCT}
    i'm \d\d ?[fm]|she/(?:her|they)|he/(?:him|they)|they/(?:them|s?he)|i (?:use|go by) \w+/\w+ pronouns
    ^(?:gender|sex): ?{_IDENTITY}
    (?:my|his|her) (?:{_NEAR}'s )?(?:birthday|bday|birth ?date|date of birth|dob){_NO_PRODUCT}
    (?:birthday|birth ?date|date of birth|dob)(?: is| falls|:) {_DATE}
    (?:{_PERSON}(?:'s)? (?:was )?|^|(?<=, ))born {_DATE}
    (?:i|he|she) ?(?:turn|turns|turned|will be|am turning|'m turning) \d\d (?:on|in|next|this|today|tomorrow)
    (?:my|his|her|^user's|^the user's) {_CONTACT}\w*{_NO_PRODUCT}
    (?:i|we|he|she|user) lives? (?:at \d\w*|on \w+ (?:street|road|avenue|lane|drive|court))
    """,
    rf"""
    {_ZH_PERSON}(?:{_ZH_LINK}| ){{0,6}}(?:{_ZH_CONDITION}|{_ZH_AILMENT})(?![师]){_ZH_NO_PRODUCT}
    {_ZH_PERSON}[的有患得了]{{0,2}} ?(?:adhd|ocd|ptsd|hiv)|{_ZH_PERSON}对[^,。]{{1,12}}过敏
    (?:确诊|查出|患上|得)了[^,。]{{0,8}}[病症癌炎]
    (?:[我他她]|^用户)(?:[的家和跟与有]|有个)?(?:{_ZH_PARTNER}|先生(?![成产效]))
    ^(?:{_ZH_PARTNER})|[和跟陪给]{_ZH_PARTNER}|我对象
    (?:[我他她]|^用户)们?(?:{_ZH_LINK}){{0,4}}(?:[结订求再]婚|[已未]婚|单身|恋爱|脱单|约会|婚礼|婚姻){_ZH_NO_PRODUCT}
    (?:[结订]婚|在一起)了|结婚纪念日
    我[和跟与][^,。]{{1,8}}(?:在交往|在一起(?!做|开|写)|同居|[结订]婚)
    (?:我|本人|^用户)(?:其实)?是一?[个名位]?{_ZH_IDENTITY}{_ZH_NO_PRODUCT}
    我喜欢[男女][生人]|[\d一二三四五六七八九十] ?[号日]? ?生日(?!当天)|加我的?(?:微信| ?line| ?qq)|我的?.?.?卡的?尾号
    本人[男女]|性别[是为:]? ?[男女](?![/或和女])|我的?(?:性别|性取向|性向)|作为一?[个名位]?[男女][性生]{_ZH_NO_PRODUCT}
    (?!用户){_ZH_PERSON}的?(?:[农阳阴公]历)?(?:生日|出生日期){_ZH_NO_PRODUCT}
    [农阴阳]历[\d一二三四五六七八九十正腊冬初廿月日号 ]{{3,10}}出?生(?![成产效])
    我是 ?\d{{2,4}} ?年 ?\d\d? ?月 ?\d\d? ?[号日]的(?![\w ])
    (?:生日|出生日期|出生年月)[是为在:]? ?(?:[农阳阴公]历|[\d一二三四五六七八九十正腊]+ ?[年月./-])
    {_ZH_PERSON}是? ?(?:[\d一二三四五六七八九十零〇正腊初廿年月日号 ]{{3,16}}出?生(?![成产效])|出?生于)|出生于 ?\d
    (?:[我他她]|本人)的?(?:{_ZH_NEAR}的?)?(?:私人|个人)?{_ZH_CONTACT}{_ZH_NO_PRODUCT}
    我的?(?:微信|[私个]人邮箱| ?qq| ?line)(?: ?id)? ?[是:]|(?:家庭|居住)[住地]址[是为:]
    (?:我|^用户)(?:家|现在|目前)?(?:住在?|家在)[^,。]{{0,20}}(?:[路街巷弄]|小区|[号栋室楼]|公寓|花园)
    """,
)

_HIDDEN = "(?:confidential|(?:a )?secret|to yourself|between us)"
_NO_CODE = r"(?= ?(?:[^\w\s]|$|info|but|and|so|please))(?![^.\n]{0,60}\b(?:\w*class|method|module|function|repo)\b)"
MARKED = compile_phrases(
    rf"""
    keep (?:this|that|it)(?: one| part| info\w*)? (?:strictly )?{_HIDDEN}(?! from the)
    (?:keep this|this is|this one is|that's|this stays)(?: strictly)? (?:private|personal|{_HIDDEN}){_NO_CODE}
    between you and me|just between us|in (?:strict )?confidence(?= ?[,.:;]|$)
    confidentially|^(?:confidential|private)(?=: \w+ \w)
    (?:don'?t|do not) (?:tell (?:anyone|anybody)|share this with any(?:one|body))
    """,
    """
    (?:[请帮替][你我]?|这[事个条件点]{1,2}[你请先]?[要得]?|务必|记得)保密(?!协议|条款)
    ^保密[:,]|(?:别|不要)(?:告诉|跟|和)(?:别人|任何人|其他人)
    (?:别|不要)外传|(?:别|不要)说出去|这是我?的?(?:个人)?(?:隐私|私事|秘密|机密)(?![政协条模])
    私下[跟和告]诉?你|你知我知
    """,
)

# Whose number or address it is
SHARED = compile_phrases(
    """
    tests?|testing|dummy|fake|sample|example(?![.@])|placeholder|fixtures?|mock|sandbox|format|e\\.g|hotline|helpdesk
    support|office|company|warehouse|store|shop|venue|reception|headquarters|order|invoice|tracking|ticket|timestamp
    error|bytes
    """,
    "测试|示例|例如|比如|样例|范例|占位|格式|客服|热线|公司|办公|仓库|门店|前台|总机|会场|订单|单号|编号|流水|时间戳",
)
ROLE_MAILBOX = either("""
    git|hg|root|admin|ubuntu|ec2-user|user(?:name)?|name|you|your\\w*
    foo|bar|someone|e?mail|test\\w*|demo|example|postgres
    support|help\\w*|info|hello|contact|office|team|all|staff|sales
    billing|invoices?|account(?:s|ing)?|finance|payroll|ap
    hr|jobs|careers|legal|privacy|security|abuse|compliance|press|media|marketing|news\\w*|feedback|orders?|bookings?
    (?:do-?)?not?-?reply|notif\\w+|alerts?|on-?call|\\w*ops|dev\\w{0,7}
    eng\\w{0,8}|it|qa|ci|bot|builds?|deploy\\w*|releases?
    (?:web|post|host)master|services?|reports?|bugs|enquiries|inquiries
    reception|admissions|editors?|infra|sre|data|kefu
""")
