"""English words that say little about what a question is after."""

# Words that are not searched for.
GRAMMAR_WORDS = frozenset(
    """
    a about also am an and anyone anything are aren as at be because been being but by can could
    couldn d did didn do does doesn doing don done ever for from had hadn has hasn have haven having
    he her here hers herself him himself his how i if in is isn it its itself just kind kinds let
    like likely ll m may me might must my myself of on onto or ought our ours ourselves please re s
    shall she should shouldn so some someone something sort such t than that the their theirs them
    themselves then there these they this those to upon us ve very was wasn we were weren what
    whatever when whenever where whether which while who whom whose why will with would wouldn you
    your yours yourself
    """.split()
)

# These are searched for, since "only before a merge" differs from "after all merges".
QUALIFIERS = frozenset(
    """
    above after again against all another any before below between both cannot down during each
    either else few further into many more most much no nor not off once only other out over own
    same through too under until up within without
    """.split()
)

# Words that say nothing about a text's subject.
STOP_WORDS = GRAMMAR_WORDS | QUALIFIERS

# Beside a period, these ask for all that was recorded then: "what did we learn last week".
RECORDING_WORDS = frozenset(
    """
    accomplish accomplished activity add added change changed changes create created discover
    discovered discuss discussed everything figure figured find findings finish finished found
    latest learn learned learnings learnt list log logged memories memory news note noted notes
    progress record recorded remember remembered save saved show since store stored summarise
    summarize summary talk talked team update updates worked working write written wrote
    何 学 記録 保存
    """.split()
)

# Words that frame a question more often than they are its subject.
LIGHT_WORDS = frozenset(
    """
    get gets got getting go goes going gone went make makes made making take takes took taken
    give gives gave given put use uses used using want wants need needs try tried keep know think
    say says said tell mention mentioned happen happens happened work works thing things way ways
    type types lot one ones new really actually currently current recently usually still already
    always never often right well good best long later soon now exactly specific main various
    """.split()
)
