"""The words of decision records, in the languages that they are commonly written in.

Each table is a regular expression. A new language is a few more alternatives in each.
"""

import re

# Labels: headings, keys and table cells.
STATUS = (
    r"(?:(?:decision|adr|current|document) )?(?:status|state)|statut|état|estado|estatus|stato"
    r"|situação|tila|stav|durum|статус|состояние|стан|ステータス|状態|状况|状态|狀態|상태"
)
DATE = r"date|datum|fecha|data|dato|дата|日付|日期|날짜|일자"
DECISION = (
    r"decisions?(?: outcome)?|proposal|décision|résultat de la décision|decisi[oó]n|decisão"
    r"|decisione|entscheidung|beschluss|besluit|beslissing|beslut\w*|decyzja|karar|решение|рішення"
    r"|決定(?:事項|内容)?|意思決定|決策|决策|决定|결정(?: ?사항)?"
)
CONTEXT = (
    r"context\w*|considered options|consequences|conséquences|consecuencias|consequências|contesto"
    r"|[ck]ontext\w*|kontekst|hintergrund|konsequenzen|bağlam|контекст|последствия"
    r"|背景|コンテキスト|文脈|上下文|배경|맥락|컨텍스트"
)

# "Replaced by X" and "replaces X". The first is always tried first.
SUPERSEDED_BY = (
    r"super[sc]e+ded|supersed+ed|replaced|obsoleted|overridden|overruled"
    r"|(?:deprecated|rejected|retired|withdrawn|abandoned)(?= (?:by|in favou?r of))"
    r"|(?:ersetzt|abgelöst)(?= (?:durch|von)\b|\W*$)|überholt|remplacée?|supplantée?"
    r"|(?:re+mplazad|su[bs]+titu[ií]d|superad|sostituit|superat)[ao]|vervangen|ersatt|erstattet"
    r"|zastąpion\w+|замен[её]н\w*|замінен\w+"
)
SUPERSEDES = (
    r"super[sc]e+des?|super[sc]eding|replaces|obsoletes|ersetzt|remplace|re+mplaza|sustituye"
    r"|substitui|sostituisce|vervangt|ersätter|erstatter|zastępuje|заменяет|замінює"
)
AMENDS = r"amend(?:s|ed)|extend(?:s|ed)"
# These languages put the verb last or set no spaces, so a whole clause is searched.
UNSPACED_SUPERSEDES = (
    r"を\s*(?:置き?換|廃止|上書き)|^\W*(?:取代|替代|替换)(?!\W*$)"
    r"|[을를]\s*(?:대체|폐기)(?!\s*[됨되된])"
)
UNSPACED_SUPERSEDED_BY = r"置き?換|上書き|取代|替代|替换|대체"

# The other statuses.
ENDED = (
    r"rejected|deprecated|depreciated|withdrawn|obsolete|abandon+ed|declined|reverted|reversed"
    r"|revoked|rescinded|retracted|retired|cancell?ed|discarded|dropped|denied|refused|archived"
    r"|outdated|discontinued|inactive|invalid(?:ated)?|historical|expired|removed|won['’]?t \w+"
    r"|not (?:accepted|approved|adopted|pursued)|no longer \w+"
    r"|abgelehnt|verworfen|veraltet|zurückgezogen|obsolet|rejetée?|refusée?|dépréciée?|obsolète"
    r"|abandonnée?|annulée?|caduque?"
    r"|(?:rechazad|obsolet|deprecad|descartad|retirad|rejeitad|depreciad|descontinuad|revogad"
    r"|cancelad|rifiutat|respint|deprecat)[ao]"
    r"|afgewezen|verworpen|verouderd|vervallen|avvisad|avvist|forkastet|utgått|odrzucon\w+"
    r"|przestarzał\w+|wycofan\w+|reddedildi|отклон[её]н\w*|устарел\w*|отмен[её]н\w*|відхилен\w+"
)
UNSPACED_ENDED = (
    r"却下|棄却|否決|否認|不採用|不採択|非承認|廃止|廃案|破棄|非推奨|撤回|取り?下げ|取り?消|無効"
    r"|废弃|廢棄|弃用|棄用|废止|廢止|作废|拒绝|拒絕|否决|驳回|过时|폐기|거부|기각|반려|철회"
)
OPEN = (
    r"propos\w+|draft|pending|on hold|open|(?:in |under )?review|under|deferred|postponed|wip|tbd"
    r"|rfc|in (?:discussion|consideration)|suspended|stagnant"
    r"|vorgeschlagen|vorschlag|entwurf|brouillon|propuest[ao]|borrador"
    r"|rascunho|bozza|voorgesteld|voorstel|föreslagen|foreslått|proponowan\w+|предлож\w+|черновик"
)
UNSPACED_OPEN = r"提案|検討中|草案|下書き|保留|ドラフト|提议|提議|草稿|待定|제안|초안|검토"
ACCEPTED = (
    r"ac+ept\w*|ap+ro[vb]\w+|adopt\w+|agreed|decided|implement\w+|active|final\w*|done|complete\w*"
    r"|amended|living|current|valid|reviewed|released|shipped|in progress"
    r"|akzeptiert|angenommen|entschieden"
    r"|beschlossen|approuvée?|validée?|aceit[ao]|accettat[ao]|geaccepteerd|godkänd|godkjent"
    r"|zaakceptowan\w+|kabul|принят\w*|прийнят\w+"
)
UNSPACED_ACCEPTED = r"承認|採用|採択|受理|決定|確定|接受|采纳|採納|批准|通过|승인|채택|수락|확정"
PARTLY = re.compile(
    r"(?i)\b(part(ly|ial\w*|iel\w*|s of)|in part|sections?|teilweise|parcial\w*|parzial\w*"
    r"|gedeeltelijk|częściowo|частично)\b|一部|部分|일부|부분"
)
