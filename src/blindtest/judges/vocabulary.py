"""The fixed word lists of the built-in judges. A change here is a new revision of those judges."""

from functools import lru_cache

from blindtest.text import STOP_WORDS, stem, words


def _words(text: str) -> frozenset[str]:
    return frozenset(words(text))


_SYNONYMS = """
    2 two | 3 three | 4 four | 5 five | 6 six | 7 seven | 8 eight | 9 nine | 10 ten | 11 eleven | 12 twelve
    | 13 thirteen | 14 fourteen | 15 fifteen | 16 sixteen | 17 seventeen | 18 eighteen | 19 nineteen
    | 20 twenty | 0 zero | first 1st | second 2nd | third 3rd | fourth 4th | fifth 5th
    | january jan | february feb | august aug | september sep sept | october oct | november nov
    | december dec
    | run ran | write wrote written | hold held | build built | lose lost loss | break broke broken
    | send sent | keep kept | take took taken | grow grew grown growth | choose chose chosen
    | throw threw thrown
    | freeze froze frozen | hang hung | make made | find found | give gave given | see saw seen | say said
    | go went gone goes going | use used using | think thought | know knew known | fail failure | pay paid
    | index indices | certificate cert | database db | configuration config configure misconfigured
    | environment env | directory dir folder | repository repo | application app | argument arg
    | parameter param | documentation doc | dependency dep | library lib | statistics stats | maximum max
    | minimum min | authentication auth | memory ram | postgresql postgres | kubernetes k8s
    | upgrade update bump | increase raise | decrease reduce lower | remove delete | missing lack absent
    | old older outdated stale obsolete | new newer latest newest | wrong incorrect | large big huge larger
    | small tiny smaller | full fill | need require requirement | compatible compatibility incompatible
    | revert rollback | restart reboot | permission privilege | typo misspelled | rename renaming
"""
_CANONICAL = {stem(word): stem(group.split()[0]) for group in _SYNONYMS.split("|") for word in group.split()}


@lru_cache(maxsize=1 << 16)
def term(word: str) -> str:
    """What a word is compared as: its stem, or the stem that stands for its synonyms."""
    if not word.isascii():
        return word[:6]  # Other languages inflect at the end too.
    stemmed = stem(word)
    return _CANONICAL.get(stemmed, stemmed)


def _terms(text: str) -> frozenset[str]:
    return frozenset(map(term, words(text)))


NEGATIONS = _words(
    """
    not no never neither nor cannot can't couldn't didn't doesn't don't hadn't hasn't haven't isn't aren't
    wasn't weren't won't wouldn't shouldn't cant didnt doesnt dont isnt wasnt
    nicht kein keine keinen nie pas jamais aucun aucune nunca ningun ninguna não niet geen не нет
    """
)

FUNCTION_WORDS = (
    STOP_WORDS
    | NEGATIONS
    | _words(
        """
        der das dem des ein eine einen einem einer und oder ist sind wurde wurden von mit für auf aus bei
        nach weil dass sich hat haben beim vom
        im zu zum zur auch wir es le la les un une du de et ou est sont était été dans
        pour sur avec que qui ne ce cette au aux parce el los las una del y en por para con porque se su al
        fue está estaba il di che è da em um uma foi het een van и в на с что это из за по был была было
        """
    )
)

CLOSING = _terms(
    """
    auto automatic automatically autoclosed close closure resolve resolution solve ticket case issue request
    thread inactivity inactive activity response respond reply hear back further follow followup reopen
    mark thank thanks regards best kind hello hi dear team support contact reach feel free help assistance
    happy glad sorry apologies customer user client reporter requester report state say describe mention
    original message summary subject description confirm confirmation day week hour business period pending
    await wait receive provide information detail action take need persist continue question survey feedback
    satisfaction rate experience system bot stale contribution recent consider assume longer status note
    agent time anytime hesitate know new open policy notice complain ask write accordance inquiry
    archive update record
    """
)
"""What closing notices are made of."""

FILLER = _terms(
    """
    root cause reason problem issue ticket case customer thank thanks hello hi hey ok okay yes yeah sorry
    resolve resolution solve solution fix answer question explain explanation identify identification
    clarify clarification guidance information understand confirm confirmation acknowledge acknowledgment
    diagnosis likely probably possibly possible actually basically simply seem appear turn think believe
    guess know see say find look try want use make go take give way thing lot bit well good great sure
    happen occur result lead mean relate regard specific clear proper properly correctly able etc e g eg ie
    approximately http https www com
    """
)
"""Words about an answer, which any answer to any case might hold."""

AFTERCARE = _terms(
    """
    monitor alert verify validate retest afterwards next step apply staging production rollout roll document
    runbook recur recurrence prevent future contact escalate recommend suggest consider hope evidence symptom
    """
)
"""What advice after any diagnosis is made of. In an answer it names no other cause."""

COMMON = _terms(
    """
    add allow application approach available bad behavior behaviour bug call change check close code come
    command configuration correct create current data database day default different documentation end error
    example exist expect fail feature file first follow function help high hour implement implementation
    include keep last later line log long low main many method minute need network new next normal number
    open option order part people performance place point process project provide put query report request
    restart return right run second send server service set setting show side slow start state step stop
    support system team test time today tool type update user value version wait week work wrong year ago
    access address apply base complete custom detail display functionality general handle important initial
    instruction multiple name necessary pass prevent previous quick setup simple source structure workaround
    id maximum minimum size
    """
)
"""Words that turn up in many unrelated cases, and so prove little."""

ABSENCE = _terms("missing fail forget forgot forgotten omit unable stop disable skip lose unset")
"""A clause with one of these may mean the same as a negated one: "the index is missing", "no index"."""

REMEDIES = _terms(
    """
    add create enable set install restore grant renew rebuild need should must ensure fix now upgrade run make
    """
)
"""A remedy names what was absent: "added an index" agrees with "there was no index"."""

FAULTS = _terms(
    """
    missing expired exhausted full leak deadlock corrupt broken stale wrong invalid timeout contention lag
    overflow overload outage bug crash fail failure mismatch conflict race drift skew bloat throttle
    saturation unreachable blocked denied revoked faulty bad typo starvation spike loss
    """
)
"""A clause with one of these names a cause of its own."""

OPPOSITES = tuple(
    (_words(one), _words(other))
    for one, other in (
        ("high large big long many", "low small short few"),
        ("increase raise increasing raising", "decrease lower reduce decreasing lowering reducing"),
        ("increased raised", "decreased lowered reduced"),
        ("enable enabling", "disable disabling"),
        ("enabled", "disabled"),
        ("upgrade upgrading", "downgrade downgrading"),
        ("ahead", "behind"),
        ("true", "false"),
    )
)
"""Words of one form only, since "it was disabled" agrees with "enable it"."""

HEDGES = _words("maybe perhaps possibly alternatively either possibility possibilities candidates might")
"""A sentence with one of these offers a guess."""

LINKS = _words("it its this that they them then so because since which when while after unlike")
"""A clause with one of these carries on a thought, and is no item of a list."""
