"""Finds the columns that could identify someone, by their values as well as their headers.

Nothing that is found here is given a role unless she gives it one herself.
"""

import datetime
import re
import statistics
from collections import Counter
from collections.abc import Callable
from enum import Enum
from itertools import groupby, pairwise

from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import dates, words
from bayesdesk.importing.vocabulary.given_names import GIVEN_NAMES
from bayesdesk.importing.vocabulary.glossary import english, unaccented
from bayesdesk.language import strata
from bayesdesk.lazy import lazy


class Identifier(Enum):
    """The first five tell one patient from another, the surest first."""

    PATIENT = "patients' numbers"
    ID = "identifiers"
    RECORD = "record numbers"
    NAME = "names"
    POSSIBLE = "what may be names or codes"
    PART_OF_NAME = "parts of names"
    OTHER_NAME = "names of staff or relatives"
    SHARED = "what may be names"
    OTHER_ID = "reference numbers"
    BIRTH = "dates of birth"
    DATE = "dates that may be of birth"
    CONTACT = "contact details"


KEYS = tuple(Identifier)[:5]
DOUBTFUL = (Identifier.POSSIBLE, Identifier.SHARED)
# A header must be one of these by itself, so it can be a word that in a label would be too loose.
_CENTRES = (*strata.CENTRES, "institution", "inst", "icu")
_MATCHED = (strata.PAIR, "match", "set")
_ABOUT_A_CENTRE = {
    "number", "id", "code", "name", "recruiting", "randomisation", "treating", "matched", "gp",
}  # fmt: skip

# Headers, in the words of the glossary
_PATIENT = "patient|subject|participant|person|volunteer|respondent|individual"
_PERSON = f"{_PATIENT}|child|baby|mother|woman|client|resident|donor|recipient|case|record|animal"
_STAFF = (
    r"doctor|surgeon|consultant|nurse|midwife|registrar|trainee|operator|gp|provider|attending|"
    r"assessor|rater|reader|observer|examiner|interviewer|investigator|\w+(ician|[gpt]ist|rapher)"
)
_RELATIVE = "father|parent|partner|spouse|husband|wife|family|carer|caregiver|guardian|kin|nok"
_OTHER_PERSON = re.compile(rf"\b({_STAFF}|{_RELATIVE}|by)( name)?$")
_NUMBER = "(number|id|code|key|ref)"
_OWN_NUMBER = re.compile(
    rf"\b(({_PERSON}|patients|chart|file|folder|screening|randomi[sz]ation) {_NUMBER}|"
    rf"{_NUMBER} ({_PERSON})|mrn|nhs|chi(?! (sq|2))|ssn|urn|uhid|ipp|nhc|bsn|cpr|pesel|dni)\b"
)
_SHARED_NUMBER = re.compile(  # a hospital's number, or a patient's number at the hospital
    rf"((hospital|unit|clinic|study|trial) {_NUMBER}|{_NUMBER} (hospital|study))"
)
_BARE_ID = re.compile(r"((unique|anon\w*|pseudo\w*) )?[psu]? ?id( number| code)?|pseudonym|seqn")
_OTHER_NUMBER = re.compile(rf"\w {_NUMBER}$|^(ref|serial|barcode|accession|episode|encounter)$")
_NAME = re.compile(rf"((full|patients|{_PERSON})( s)? )?name( ({_PERSON}|and surname|\w*name))?")
_PART_OF_NAME = re.compile(
    r"\b((first|last|given|family|maiden) name|name (first|last)|surname|forename|"
    r"nickname|initials)\b"
)
_BIRTH = re.compile(r"^birth$|\b(birth (date|years|days|months)|(date|years) birth)\b")
_CONTACT = re.compile(r"\b(address|post ?code|phone|e ?mail)\b")
_CATEGORY = re.compile(
    rf"\b({'|'.join(_CENTRES)}|group|arm|treat\w*|drug|regimen|diagnosis|procedure|operation|type|"
    r"race|ethnic\w*|region|country|city|state|status|outcome|category|class|cause|specialty|unit|"
    r"home|practice|facility|batch|lot|location|department|service|team|area|district|county|"
    r"insurance|payer|occupation|education|religion|language|marital|species|organism|pathogen|"
    r"histology|device|brand|method|technique|indication|reason|source|setting|agent|therapy|"
    r"condition|disease|symptom|colou?r|diet|feed|period|quarter|months|days|season)\b"
)
_AMOUNT = re.compile(
    r"\b(costs?|price|charges?|income|salary|count|load|copies|platelets?|plt|population|total|n|"
    r"events|exposure|patients|days|years|time|weight|volume|area|dose|steps|value|outcome|ml|l|"
    r"y|g|grams|bwt?|birthweight|wt|kcal|wbc)\b"
)
_GROUPING = re.compile(
    r"\b(pair|match\w*|set|block|cluster|litter|cohort|level|age|score|grade|stage|visit|weeks|"
    r"hours|cycle|x|t)\b"
)

# Values
_PARTICLE = re.compile(r"\b(van|von|de[rnl]?|d[aiu]|la|al|bin) ")
_FULL_NAME = re.compile(
    r"(A[Aa'’-]*\.?,? |A\.){1,3}(A[Aa'’-]+|(A\.){1,2})|Aa{2,} A"
)  # A: a capital
_CHINESE_NAME = re.compile(r"[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁張劉陳楊黃趙吳]\w{1,2}")
_INITIALS = re.compile(r"([A-Z]\.? ?){2,3}")
_TITLED = re.compile(r"(mrs?|ms|miss|dr|prof|herr|frau|mme|mlle|sra?|baby of)\.? \w", re.IGNORECASE)
_ORDINARY = re.compile(
    r"\b(care|dose|high|low|mild|severe|acute|chronic|disease|failure|cancer|left|right|north\w*|"
    r"south\w*|east\w*|west\w*|general|royal|university|st|new|not|number|never|other|only|plus|"
    r"control|placebo|total|american|asian|white|black|surgery|school|batch|study|none|very|"
    r"good|poor|agree|disagree|current|former|single|married|male|female|self|"
    r"senior|junior|present|absent|\w*employed|"
    rf"jan(uary)?|feb(ruary)?|\w+day|{_STAFF}|{_RELATIVE}|mother|{'|'.join(_CENTRES)})\b"
)
_CITATION = re.compile(r"[^\W\d]{2}.*(\W(19|20)\d\d[a-z]?\b|\bet al\b)")
_REACHES = re.compile(
    r"\S+@\S+\.\w+|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|\d{4} [A-Z]{2}|(\+|\(?0)\d[\d ()/-]{8,}|"
    r"\(\d{3}\) ?\d{3}-\d{4}|"
    r"(?i:\d+\w?,? .*\b(street|st|road|rd|avenue|ave|lane|close|drive|rue)\b.*)"
)
_LONG_NUMBER = re.compile(r"\d{5,}|0\d{3,}|\d{2,}([ .-]\d{2,}){2,}(-\d+)?|\d{6}[-/ ]\d{2,5}")
_LETTERED = re.compile(r"(?=.*[A-Za-z])(?=(.*\d){3})[A-Za-z]{0,5}[-/_ ]?[\dA-Z][\dA-Za-z/_-]+")

_SAMPLE = 120  # lines from the top, and as many from all through the table
_ROWS_EACH = 8  # a value that more rows share is likelier a category than one person
_MANY_WORDS = 6  # different capitalised words; few categories have more, and surnames do
_LIFETIME = 20  # years; no study recruits for longer, but its patients' ages differ by more


class _Column:
    def __init__(self, table: SheetTable, index: int) -> None:
        self.header = english(table.headers[index])
        self.index = index
        self.is_amount = bool(_AMOUNT.search(self.header))
        self.is_category = bool(_CATEGORY.search(self.header))
        lines = table.lines
        some = lines[:_SAMPLE] + lines[_SAMPLE :: len(lines) // _SAMPLE + 1]
        self._cells = [line[index].strip().removesuffix(".0") for line in some]  # from a program

    @lazy
    def cells(self) -> list[str]:
        missing = set(filter(words.is_missing, set(self._cells)))
        return [cell for cell in self._cells if cell not in missing]

    @lazy
    def values(self) -> list[str]:
        return list(dict.fromkeys(self.cells))

    def nearly_all(self, test: Callable[[str], object]) -> bool:
        some = self.values[:30]
        return sum(map(bool, map(test, some))) > 0.7 * len(some)

    @property
    def are_shared(self) -> bool:
        return len(self.cells) > _ROWS_EACH * len(self.values)


def sort_of(table: SheetTable, index: int) -> Identifier | None:
    """How the column could identify someone, if it could."""
    if index not in table.judged:
        column = _Column(table, index)
        sort = None if _are_citations(column) else _by_header(column) or _by_values(column)
        table.judged[index] = sort
    return table.judged[index]


def in_table(table: SheetTable) -> dict[int, Identifier]:
    """The columns that could identify someone, by index."""
    return {i: sort for i in range(len(table.headers)) if (sort := sort_of(table, i))}


def _are_citations(column: _Column) -> bool:
    """“Ash 2011” is a study, even under “Name” or “ID”."""
    if not column.nearly_all(_CITATION.match) or _OWN_NUMBER.search(column.header):
        return False
    return not (column.nearly_all(dates.is_date) or column.nearly_all(_LETTERED.fullmatch))


def _by_header(column: _Column) -> Identifier | None:
    header = column.header
    for pattern, sort in (
        (_OWN_NUMBER.search, Identifier.PATIENT),
        (_BARE_ID.fullmatch, Identifier.ID),
        (_PART_OF_NAME.search, Identifier.PART_OF_NAME),
        (_NAME.fullmatch, Identifier.NAME),
        (_BIRTH.search, Identifier.BIRTH),
        (_CONTACT.search, Identifier.CONTACT),
    ):
        if pattern(header):
            return sort
    if _SHARED_NUMBER.fullmatch(header):
        rows_each = 15 if re.search("|".join(strata.STUDIES), header) else 5
        few = len(column.values) <= min(len(column.cells) / rows_each, 40)
        return None if few and not _are_record_numbers(column) else Identifier.RECORD
    # “Child” may be a Child–Pugh class, and “case” may say case or control.
    is_person = re.fullmatch(_PERSON if len(column.values) > 3 else _PATIENT, header)
    if is_person and not column.nearly_all(words.is_yes_or_no):
        is_text = column.nearly_all(lambda text: not re.search(r"\d", text))
        return Identifier.NAME if is_text else Identifier.PATIENT
    if header.endswith(" id") and not column.is_category:
        return Identifier.OTHER_ID
    if _OTHER_NUMBER.search(header) and not (column.is_amount or column.is_category):
        are_long = column.nearly_all(lambda text: sum(map(str.isdigit, text)) > 2)
        if are_long and len(column.values) > len(column.cells) / 2:
            return Identifier.OTHER_ID
    if re.search(r"\b(lat|latitude|lon|longitude|gps)\b", header):  # four places find a house
        return Identifier.CONTACT if column.nearly_all(re.compile(r".*\D\d{4}").match) else None
    return None


def _by_values(column: _Column) -> Identifier | None:
    if not column.values or re.fullmatch(r"-?\d*[.,·]\d+", column.values[0]):
        return None
    if max(map(len, column.values)) < 5 and "".join(column.values).isdigit():
        is_padded = column.nearly_all(_LONG_NUMBER.fullmatch) and _are_record_numbers(column)
        return Identifier.RECORD if is_padded else _if_numbering(column)
    if _are_dates(column):
        return Identifier.DATE if _may_be_births(column) else None
    if column.nearly_all(_REACHES.fullmatch):
        return Identifier.CONTACT
    if _are_record_numbers(column):
        is_category = column.is_category and len(column.values) < len(column.cells) / 4
        return None if is_category else Identifier.RECORD
    if column.nearly_all(_LONG_NUMBER.fullmatch) and _may_be_references(column):
        return Identifier.OTHER_ID
    if words.names_studies(column.header):
        return _if_numbering(column)
    if _OTHER_PERSON.search(column.header):
        are_names = _are_rare_words(column, 1) or _are_names(column) or _are_codes(column)
        return Identifier.OTHER_NAME if are_names else None
    if _are_names(column):
        return Identifier.NAME
    if column.is_category:
        return _if_numbering(column)
    if not column.are_shared and (_are_codes(column) or _look_like_names(column)):
        return Identifier.POSSIBLE
    are_words = _are_rare_words(column, _MANY_WORDS) and column.nearly_all(str.istitle)
    if are_words or _look_like_names(column):
        return Identifier.SHARED
    return _if_numbering(column)


def _are_dates(column: _Column) -> bool:
    """Five digits are a spreadsheet's day number only under a header that speaks of dates."""
    least = 5 if "date" in column.header.split() else 6
    return column.nearly_all(lambda text: len(text) >= least and dates.is_date(text))


def _may_be_births(column: _Column) -> bool:
    """Dates with no header to vouch for them, or a generation apart and old or out of order."""
    years = [year for year in map(dates.year_of, column.values[:60]) if year]
    years = [year for year in years if 1900 < year <= datetime.date.today().year]
    if not column.header or not years:
        return bool(years)
    in_order = years in (sorted(years), sorted(years, reverse=True)) and len(years) > 5
    are_old = statistics.median(years) < datetime.date.today().year - 2 * _LIFETIME
    return max(years) - min(years) >= _LIFETIME and (are_old or not in_order)


def _are_record_numbers(column: _Column) -> bool:
    """Long numbers of one length that are not round, or codes of letters and digits."""
    if column.nearly_all(_LONG_NUMBER.fullmatch):
        lengths = set(map(len, column.values))
        alike = len(lengths) == 1 or (len(lengths) == 2 and min(lengths) > 5) or min(lengths) > 6
        return alike and _may_be_references(column)
    return _are_codes(column) and column.nearly_all(lambda text: sum(map(str.isdigit, text)) > 4)


def _may_be_references(column: _Column) -> bool:
    return not (column.is_amount or column.nearly_all(lambda text: text.endswith("00")))


def _are_codes(column: _Column) -> bool:
    is_dose = column.nearly_all(lambda text: text[0].isdigit() and text[-1].islower())  # 100mg
    is_figure = is_dose or column.nearly_all(words.is_figure)
    return column.nearly_all(_LETTERED.fullmatch) and not is_figure


def _are_names(column: _Column) -> bool:
    values = [unaccented(text) for text in column.values[:60] if not re.search(r"\d", text)]
    if len(values) <= len(column.values[:60]) / 2:
        return False
    named = sum(
        bool(_TITLED.match(text) or GIVEN_NAMES.intersection(re.split(r"\W+", text.casefold())))
        for text in values
        if len(text.split()) < 5 and not _ORDINARY.search(text.casefold())
    )
    if column.is_category:  # hospitals are named after people too
        return named > 0.7 * len(values) and not column.are_shared
    return named >= max(len(values) / 4, min(len(values), 2))


def _are_rare_words(column: _Column, more_than: int) -> bool:
    """Words that are not among the ordinary ones, as surnames and initials are."""

    def is_one(text: str) -> bool:
        is_word = not re.search(r"\d", text) and not words.is_yes_or_no(text)
        return is_word and len(text) > 1 and not _ORDINARY.search(english(text))

    return len(column.values) > more_than and column.nearly_all(is_one)


def _look_like_names(column: _Column) -> bool:
    """Whether the values are shaped like full names or initials, in any alphabet."""

    def is_name(text: str) -> bool:
        bare = _PARTICLE.sub("", text)
        shape = "".join("A" if c.isupper() else "a" if c.isalpha() else c for c in bare)
        is_shaped = _FULL_NAME.fullmatch(shape) or _CHINESE_NAME.fullmatch(text)
        return bool(is_shaped) and not _ORDINARY.search(english(text))

    are_initials = len(column.values) > _MANY_WORDS and column.nearly_all(_INITIALS.fullmatch)
    return are_initials or (len(column.values) > 2 and column.nearly_all(is_name))


def _if_numbering(column: _Column) -> Identifier | None:
    """Short numbers, where a sheet usually says who each row is: in its first columns."""
    if column.is_amount or column.header in _CENTRES:
        return None
    if column.index < 3 and _counts_up_in_runs(column):
        return Identifier.POSSIBLE
    if (column.index and column.header) or column.are_shared:
        return None
    are_round = column.nearly_all(re.compile(r"(19|20)\d\d|\d*0").fullmatch)
    are_numbers = len(column.values) > 4 and all(len(t) == 4 and t.isdigit() for t in column.values)
    is_likely = column.header in ("number", "code") or (are_numbers and not are_round)
    return Identifier.POSSIBLE if is_likely else None


def _counts_up_in_runs(column: _Column) -> bool:
    """1, 1, 1, 2, 2, 2, … under any header but those of what several patients share."""
    if column.is_category or _GROUPING.search(column.header) or words.names_studies(column.header):
        return False
    cells = column.cells[:_SAMPLE]
    runs = [re.sub(r"^\D*", "", text) for text, _ in groupby(cells)]
    return _MANY_WORDS < len(runs) == len(set(runs)) < 0.6 * len(cells) and counts_up(runs)


def names_categories(header: str) -> bool:
    return bool(_CATEGORY.search(english(header)))


def counts_up(cells: list[str]) -> bool:
    """Whether these number the rows."""
    if len(cells) < 5 or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    steps = [later - earlier for earlier, later in pairwise(map(int, cells))]
    return steps.count(1) > 0.7 * len(steps)


def is_matching(header: str) -> bool:
    """Whether it says whom each patient was matched with. Its codes may be a patient's own."""
    return _place_in(header) in _MATCHED


def _place_in(header: str) -> str:
    named = set(english(header).split()) - _ABOUT_A_CENTRE
    named = named - set(strata.STUDIES) or named  # “Study site” is a site
    return named.pop() if len(named) == 1 else ""


def centre_rank(table: SheetTable, index: int) -> int | None:
    """If the column gives each patient's centre or other stratum: 0 for the surest such header."""
    places = (*_MATCHED, *_CENTRES, *strata.STUDIES, *strata.AREAS)
    header = _place_in(table.headers[index])
    if header not in places or (header not in _MATCHED and sort_of(table, index)):
        return None
    # Not a sample: the two of a pair may be far apart. And a few may have lost their partner.
    counts = [n for cell, n in Counter(table.cells(index)).items() if not words.is_missing(cell)]
    are_places = 0 < len(counts) <= sum(counts) * (0.6 if header in _MATCHED else 0.5)
    return places.index(header) if are_places else None
