import pytest

from ehrqa.clinical.vocabulary import drug_names, load_vocabulary, spelled_out
from ehrqa.errors import InputError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Incr Prograf to 2 mg q12h.", "increase tacrolimus to 2 mg every 12 hours."),
        ("D/C lisinopril, d/c home.", "discontinue lisinopril, discharge home."),
        ("Labs > Test: LDL > 100", "Labs > Test: LDL more than 100"),
        ("FHx: MGM w/ CRC", "family history: maternal grandmother with colorectal cancer"),
        ("You can tell us\nif it is red.", "You can tell us if it is red."),
    ],
)
def test_shorthand_and_brands_are_spelled_out(text, expected):
    assert spelled_out(text) == expected


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("BRILINTA, Toprol-XL and ASA", {"ticagrelor", "metoprolol", "aspirin"}),
        ("Entresto", {"sacubitril", "valsartan"}),
        ("Depakote (valproic acid)", {"valproate"}),
        ("Mounjaro, or inventedgliflozin", {"tirzepatide", "inventedgliflozin"}),
        ("In April, Christine played a sonata, except for the muse: a plan B.", set()),
        ("Cholesterol, potassium, glucose, albumin and lipase.", set()),
    ],
)
def test_drugs_are_named_by_their_generics(text, names):
    assert drug_names(text) == names


def test_a_site_adds_overrides_and_removes():
    site = load_vocabulary(
        'not_drugs = ["Allegra"]\n[shorthand]\nPT = "prothrombin time"\n'
        '[drugs]\nZorblex = ["zorbastine"]\n'
    )
    assert spelled_out("PT on Zorblex BID", site) == "prothrombin time on zorbastine twice daily"
    assert drug_names("Allegra takes zorbastine.", site) == {"zorbastine"}
    assert spelled_out("PT") == "physical therapy"


@pytest.mark.parametrize(
    "text", ["[drugs", "[other]", "[shorthand]\nA = 1", '[shorthand]\n"" = "a"', 'drugs.abc = "d"']
)
def test_a_bad_vocabulary_is_refused(text):
    with pytest.raises(InputError, match="vocabulary"):
        load_vocabulary(text)
